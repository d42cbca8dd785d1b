package plan

import (
	"fmt"
	"strconv"

	"github.com/benchpipe/benchpipe/cmd/bench-init/internal/dataset"
)

func (p planner) drop() Plan {
	return Plan{
		Announcement: "dropping old tables...",
		Label:        "drop tables",
		Stages:       []Stage{serial(Job{sql("drop table if exists %s", p.allTables())})},
		Aftermath:    "No table was dropped.",
	}
}

func (p planner) create() Plan {
	accounts := p.createTable(p.Accounts, p.fillfactor())
	if p.Partitions > 0 {
		// A partitioned table has no storage, so it can be neither unlogged nor filled.
		accounts = sql("create table %s(%s) partition by %s (%s)%s",
			p.Accounts.Name, p.Accounts.Columns, p.Method, p.Accounts.Key, inTablespace("tablespace", p.Tablespace))
	}
	stages := []Stage{serial(Job{
		p.createTable(p.History, ""),
		p.createTable(p.Tellers, p.fillfactor()),
		accounts,
		p.createTable(p.Branches, p.fillfactor()),
	})}
	if p.Partitions > 0 {
		stages = append(stages, p.createPartitions())
	}
	return Plan{
		Announcement: "creating tables...",
		Label:        "create tables",
		Stages:       stages,
		Aftermath:    "Not all tables were created, and no rows were loaded.",
	}
}

func (p planner) createTable(t dataset.Table, with string) Statement {
	return sql("create %s %s(%s)%s%s", p.tableKind(), t.Name, t.Columns, with, inTablespace("tablespace", p.Tablespace))
}

func (p planner) createPartitions() Stage {
	var job Job
	for i := range p.Partitions {
		job = append(job, sql("create %s %s partition of %s for values %s%s",
			p.tableKind(), partitionName(p.Accounts, i), p.Accounts.Name, p.bounds(i), p.fillfactor()))
	}
	return Stage{Announcement: fmt.Sprintf("creating %d partitions...", p.Partitions), Jobs: []Job{job}}
}

func (p planner) bounds(i int) string {
	if p.Method == Hash {
		return fmt.Sprintf("with (modulus %d, remainder %d)", p.Partitions, i)
	}
	from, to := "minvalue", "maxvalue"
	if i > 0 {
		from = strconv.FormatInt(p.Accounts.RangeStart(i, p.Partitions), 10)
	}
	if i < p.Partitions-1 {
		to = strconv.FormatInt(p.Accounts.RangeStart(i+1, p.Partitions), 10)
	}
	return fmt.Sprintf("from (%s) to (%s)", from, to)
}

func (p planner) tableKind() string {
	if p.Unlogged {
		return "unlogged table"
	}
	return "table"
}

func (p planner) fillfactor() string { return fmt.Sprintf(" with (fillfactor=%d)", p.Fillfactor) }

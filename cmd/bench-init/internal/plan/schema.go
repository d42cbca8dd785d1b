package plan

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/benchpipe/benchpipe/cmd/bench-init/internal/dataset"
)

func (p planner) drop() Plan {
	dropTables := sql("drop table if exists %s", names(p.Data.Tables))
	plan := Plan{
		Announcement: "dropping old tables...",
		Label:        "drop tables",
		Stages:       []Stage{serial(Job{dropTables})},
		Aftermath:    "No table was dropped.",
	}
	if p.Data.Suite == nil {
		return plan
	}
	description := "-- " + strings.ReplaceAll(dropTables.SQL, "\n", " ") + ", and the suite's other objects"
	if !p.Replace {
		description += ", if they bear its mark"
	}
	job := slices.Concat(Job{sql("begin")}, asWritten(p.Data.BeforeDrop...), Job{{Task: DropOld, SQL: description}})
	if len(p.layout.Later) == 0 || p.layout.Later[0] != Create { // Otherwise that action commits.
		job = append(job, sql("commit"))
	}
	plan.Stages = []Stage{serial(job)}
	plan.Aftermath = unchanged
	return plan
}

const unchanged = "Nothing was dropped or created."

func (p planner) create() Plan {
	// A suite's own statements come after the partitions of the tables before
	// them, which they may refer to. pgbench makes its partitions last.
	var tables, partitions Job
	for _, statement := range p.Data.Schema {
		if t := statement.Table; statement.SQL == "" {
			create := p.createTable(t)
			create.Origin = statement.Origin
			tables, partitions = append(tables, create), append(partitions, p.createPartitions(t)...)
		} else {
			tables, partitions = append(append(tables, partitions...), asWritten(statement)...), nil
		}
	}
	plan := Plan{Announcement: "creating tables...", Label: "create tables"}
	if p.Data.Suite != nil {
		job := append(p.marked(append(tables, partitions...)), sql("commit"))
		if earlier := p.layout.Earlier; len(earlier) == 0 || earlier[len(earlier)-1] != Drop { // Otherwise that action has begun.
			job = slices.Insert(job, 0, sql("begin"))
		}
		plan.Stages = []Stage{serial(job)}
		plan.Aftermath = unchanged
		return plan
	}
	plan.Stages = []Stage{serial(tables)}
	if partitions != nil {
		plan.Stages = append(plan.Stages, Stage{Announcement: fmt.Sprintf("creating %d partitions...", len(partitions)), Jobs: []Job{partitions}})
	}
	plan.Aftermath = "Not all tables were created, and no rows were loaded."
	return plan
}

func (p planner) createTable(t *dataset.Table) Statement {
	tablespace := inTablespace("tablespace", p.Tablespace)
	if p.partitions(t) > 0 { // it has no storage, so it can be neither unlogged nor filled
		return sql("create table %s(%s) partition by %s (%s)%s", t.Name, t.Columns, p.Method, t.PartitionBy, tablespace)
	}
	return sql("create %s %s(%s)%s%s", p.tableKind(), t.Name, t.Columns, p.fillfactor(t), tablespace)
}

func (p planner) createPartitions(t *dataset.Table) (job Job) {
	for i := range p.partitions(t) {
		job = append(job, sql("create %s %s partition of %s for values %s%s",
			p.tableKind(), partitionName(t, i), t.Name, p.bounds(t, i), p.fillfactor(t)))
	}
	return job
}

func (p planner) bounds(t *dataset.Table, i int) string {
	if p.Method == Hash {
		return fmt.Sprintf("with (modulus %d, remainder %d)", p.Partitions, i)
	}
	from, to := "minvalue", "maxvalue"
	if i > 0 {
		from = strconv.FormatInt(dataset.RangeStart(t.PartitionMax, i, p.Partitions), 10)
	}
	if i < p.Partitions-1 {
		to = strconv.FormatInt(dataset.RangeStart(t.PartitionMax, i+1, p.Partitions), 10)
	}
	return fmt.Sprintf("from (%s) to (%s)", from, to)
}

func (p planner) tableKind() string {
	if p.Unlogged {
		return "unlogged table"
	}
	return "table"
}

func (p planner) fillfactor(t *dataset.Table) string {
	if t.Unpadded || p.Fillfactor == t.ImpliedFillfactor {
		return ""
	}
	return fmt.Sprintf(" with (fillfactor=%d)", p.Fillfactor)
}

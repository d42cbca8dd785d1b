package plan

import (
	"slices"

	"github.com/benchpipe/benchpipe/cmd/bench-init/internal/dataset"
	"github.com/benchpipe/benchpipe/internal/suite"
)

func (p planner) vacuum() Plan {
	var first, partitions, last []Statement
	for _, t := range p.Data.Tables {
		// A parent needs statistics of its own. Before version 18, gathering them
		// always analyzes the partitions too.
		command := "vacuum analyze"
		switch {
		case p.separately(t) == nil:
			first = append(first, sql("vacuum analyze %s", t.Name))
		case p.layout.ServerVersion >= 18:
			first = append(first, sql("analyze only %s", t.Name))
		default:
			command, last = "vacuum", append(last, sql("analyze %s", t.Name))
		}
		for _, partition := range p.separately(t) {
			partitions = append(partitions, sql("%s %s", command, partition.Name))
		}
	}
	return Plan{Announcement: "vacuuming...", Label: "vacuum", Aftermath: "The rows are intact, but not all are vacuumed.",
		Stages: []Stage{eachAlone(append(first, partitions...)), eachAlone(last)}}
}

// primaryKeys can be repeated after a failure: the keys of the tables appear
// together, and a partition that has its key is left alone.
func (p planner) primaryKeys() Plan {
	if p.Data.Indexes != nil {
		return p.indexes()
	}
	addKey := func(relation, column string) Statement {
		return sql("alter table %s add primary key (%s)%s", relation, column, inTablespace("using index tablespace", p.IndexTablespace))
	}
	var partitions, tables []Statement
	workers := p.Jobs
	for _, t := range p.Data.Tables {
		if t.Key == "" {
			continue
		}
		tables = append(tables, addKey(t.Name, t.Key))
		if t.PartitionBy == "" { // its key may be nullable, and a partition would get a NOT NULL of its own
			continue
		}
		for _, partition := range p.separately(t) { // the parent's key then adopts these
			if workers = 1; !partition.HasKey {
				partitions = append(partitions, addKey(partition.Name, t.Key))
			}
		}
	}
	ofPartitions := eachAlone(partitions)
	if len(partitions) >= p.Jobs { // every connection is busy, and the server's workers would only add a merge
		for i, key := range partitions {
			ofPartitions.Jobs[i] = transaction(sql("set local max_parallel_maintenance_workers = 0"), key)
		}
	}
	return Plan{Announcement: "creating primary keys...", Label: "primary keys", Aftermath: "The rows are intact, but no table got its primary key.",
		Stages: []Stage{ofPartitions, serial(transaction(append(indexWorkers(workers), tables...)...))}}
}

// indexes runs a suite's statements, those of each table on a connection.
func (p planner) indexes() Plan {
	plan := Plan{Announcement: "creating indexes...", Label: "indexes", Aftermath: "The rows are intact, but no index was made."}
	// A statement about no one table may be needed by any that follows.
	together := p.Jobs == 1 || slices.ContainsFunc(p.Data.Indexes, func(s dataset.Statement) bool { return s.Table == nil })
	var jobs []Job
	jobOf := map[*dataset.Table]int{}
	for _, statement := range p.Data.Indexes {
		if together {
			statement.Table = nil
		}
		if _, begun := jobOf[statement.Table]; !begun {
			jobOf[statement.Table], jobs = len(jobs), append(jobs, nil)
		}
		jobs[jobOf[statement.Table]] = append(jobs[jobOf[statement.Table]], asWritten(statement)...)
	}
	settings := indexWorkers(p.Jobs / len(jobs))
	if p.IndexTablespace != "" {
		settings = append(settings, sql("set local default_tablespace = %s", suite.Quote(p.IndexTablespace)))
	}
	if len(jobs) == 1 {
		plan.Stages = []Stage{serial(transaction(slices.Concat(settings, p.marked(jobs[0]), p.task(RecordDone))...))}
		return plan
	}
	// All that these make belongs to a table and goes with it, so it needs no mark.
	for i, job := range jobs {
		jobs[i] = transaction(slices.Concat(settings, job)...)
	}
	plan.Stages = []Stage{{Jobs: jobs}, serial(p.task(RecordDone))}
	plan.Aftermath = "The rows are intact, but not all tables got their indexes."
	plan.StartOver = true
	return plan
}

// indexWorkers lets the server build an index with so many processes.
func indexWorkers(processes int) Job {
	const defaultWorkers = 2
	if processes-1 <= defaultWorkers {
		return nil
	}
	return Job{sql("set local max_parallel_maintenance_workers = %d", processes-1)}
}

func (p planner) foreignKeys() Plan {
	// A partitioned table counts as logged, whatever its partitions are, and a
	// logged table cannot refer to an unlogged one.
	var job Job
	partitioned := slices.ContainsFunc(p.Data.Tables, func(t *dataset.Table) bool { return !p.layout.Tables[t].Ordinary })
	for _, t := range p.Data.Tables {
		if relation := p.layout.Tables[t]; partitioned && relation.Ordinary && relation.Unlogged {
			job = append(job, sql("alter table %s set logged", t.Name))
		}
	}
	return Plan{
		Announcement: "creating foreign keys...",
		Label:        "foreign keys",
		Stages:       []Stage{serial(transaction(slices.Concat(job, p.marked(asWritten(p.Data.ForeignKeys...)), p.task(RecordDone))...))},
		Aftermath:    "The rows are intact, but no foreign key was added.",
	}
}

// separately returns the partitions of a table, if there are connections to share them.
func (p planner) separately(t *dataset.Table) []Partition {
	if p.Jobs == 1 {
		return nil
	}
	return p.layout.Tables[t].Partitions
}

func eachAlone(statements []Statement) Stage {
	var stage Stage
	for _, statement := range statements {
		stage.Jobs = append(stage.Jobs, Job{statement})
	}
	return stage
}

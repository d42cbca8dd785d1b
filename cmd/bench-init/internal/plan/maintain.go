package plan

import "github.com/benchpipe/benchpipe/cmd/bench-init/internal/dataset"

func (p planner) vacuum() Plan {
	plan := Plan{Announcement: "vacuuming...", Label: "vacuum", Aftermath: "The rows are intact, but not all are vacuumed."}
	var statements []Statement
	for _, t := range []dataset.Table{p.Branches, p.Tellers, p.Accounts, p.History} {
		if t.Name == p.Accounts.Name && p.byPartition() {
			continue
		}
		statements = append(statements, sql("vacuum analyze %s", t.Name))
	}
	// The parent needs statistics of its own. Before version 18, gathering them
	// always analyzes the partitions too.
	var last []Stage
	if p.byPartition() {
		command := "vacuum analyze"
		if p.layout.ServerVersion >= 18 {
			statements = append(statements, sql("analyze only %s", p.Accounts.Name))
		} else {
			command, last = "vacuum", []Stage{serial(Job{sql("analyze %s", p.Accounts.Name)})}
		}
		for _, partition := range p.layout.Partitions {
			statements = append(statements, sql("%s %s", command, partition.Name))
		}
	}
	plan.Stages = append([]Stage{eachAlone(statements)}, last...)
	return plan
}

// primaryKeys can be repeated after a failure: the keys of the three tables
// appear together, and a partition that has its key is left alone.
func (p planner) primaryKeys() Plan {
	plan := Plan{Announcement: "creating primary keys...", Label: "primary keys", Aftermath: "The rows are intact, but no table got its primary key."}
	addKey := func(relation, column string) Statement {
		return sql("alter table %s add primary key (%s)%s", relation, column, inTablespace("using index tablespace", p.IndexTablespace))
	}
	var statements []Statement
	if p.byPartition() { // the parent's key then adopts these
		for _, partition := range p.layout.Partitions {
			if !partition.HasKey {
				statements = append(statements, addKey(partition.Name, p.Accounts.Key))
			}
		}
		plan.Stages, statements = []Stage{eachAlone(statements)}, nil
	}
	const defaultWorkers = 2
	if workers := p.Jobs - 1; workers > defaultWorkers && !p.byPartition() {
		statements = append(statements, sql("set local max_parallel_maintenance_workers = %d", workers))
	}
	for _, t := range []dataset.Table{p.Branches, p.Tellers, p.Accounts} {
		statements = append(statements, addKey(t.Name, t.Key))
	}
	plan.Stages = append(plan.Stages, serial(transaction(statements...)))
	return plan
}

func (p planner) foreignKeys() Plan {
	reference := func(from, to dataset.Table) Statement {
		return sql("alter table %[1]s add constraint %[1]s_%[2]s_fkey foreign key (%[2]s) references %[3]s", from.Name, to.Key, to.Name)
	}
	// A partitioned table counts as logged, whatever its partitions are, and a
	// logged table cannot refer to an unlogged one.
	var statements []Statement
	for _, name := range p.layout.Unlogged {
		statements = append(statements, sql("alter table %s set logged", name))
	}
	return Plan{
		Announcement: "creating foreign keys...",
		Label:        "foreign keys",
		Stages: []Stage{serial(transaction(append(statements,
			reference(p.Tellers, p.Branches),
			reference(p.Accounts, p.Branches),
			reference(p.History, p.Branches),
			reference(p.History, p.Tellers),
			reference(p.History, p.Accounts),
		)...))},
		Aftermath: "The rows are intact, but no foreign key was added.",
	}
}

func (p planner) byPartition() bool { return p.Jobs > 1 && len(p.layout.Partitions) > 0 }

func eachAlone(statements []Statement) Stage {
	var stage Stage
	for _, statement := range statements {
		stage.Jobs = append(stage.Jobs, Job{statement})
	}
	return stage
}

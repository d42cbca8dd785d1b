package plan

import (
	"strings"

	"github.com/benchpipe/benchpipe/cmd/bench-init/internal/dataset"
)

// maxDirectHashPartitions bounds the cost of filling hash partitions directly,
// for which every id is hashed once per partition.
const maxDirectHashPartitions = 128

// A piece is rows and the relation that they go into.
type piece struct {
	relation string
	rows     dataset.Slice
	whole    bool // nothing else goes into the relation, and it is a plain table
}

// generate never lets the branches, whose count is taken for the scale, be
// committed before all other rows are.
func (p planner) generate(byClient bool) Plan {
	side, fill := "server-side", func(part piece) Statement { return Statement{SQL: part.rows.InsertInto(part.relation)} }
	if byClient {
		side, fill = "client-side", p.copy
	}
	plan := Plan{Announcement: "generating data (" + side + ")...", Label: side + " generate"}
	emptyAll := sql("truncate table %s", p.allTables())
	small := []Statement{fill(p.wholeTable(p.Branches)), fill(p.wholeTable(p.Tellers))}
	accounts := p.accountPieces(byClient)

	if p.loaders() == 1 || len(accounts) == 1 {
		statements := append([]Statement{emptyAll}, small...)
		for _, part := range accounts {
			statements = append(statements, fill(part))
		}
		plan.Stages = []Stage{serial(transaction(statements...))}
		plan.Aftermath = "The load is one transaction: the tables hold what they held before it."
		return plan
	}

	load := Stage{Undo: emptyAll.SQL}
	for _, part := range accounts {
		job := Job{fill(part)}
		if part.whole && byClient { // FREEZE needs the TRUNCATE in its own transaction
			job = transaction(sql("truncate table %s", part.relation), fill(part))
		}
		load.Jobs = append(load.Jobs, job)
	}
	finish := transaction(append([]Statement{sql("truncate table %s, %s", p.Branches.Name, p.Tellers.Name)}, small...)...)
	plan.Stages = []Stage{serial(Job{emptyAll}), load, {Jobs: []Job{finish}, Undo: emptyAll.SQL}}
	plan.Aftermath = "No new data set was loaded: " + p.Branches.Name + ", which gives a run its scale, is filled last."
	return plan
}

// loaders returns how many connections may fill the accounts. Foreign keys
// need the branches first, which only a single transaction makes safe.
func (p planner) loaders() int {
	if p.layout.HasForeignKeys {
		return 1
	}
	return p.Jobs
}

func (p planner) wholeTable(t dataset.Table) piece {
	return piece{t.Name, t.All(), p.layout.Ordinary[t.Name]}
}

func (p planner) accountPieces(byClient bool) []piece {
	var pieces []piece
	if slice := p.partitionRows(byClient); slice != nil {
		for i := range p.Partitions {
			pieces = append(pieces, piece{partitionName(p.Accounts, i), slice(i, p.Partitions), true})
		}
		return pieces
	}
	n := p.loaders()
	if n == 1 {
		return []piece{p.wholeTable(p.Accounts)}
	}
	for i := range n { // these share the table, and so cannot freeze
		pieces = append(pieces, piece{p.Accounts.Name, p.Accounts.Range(i, n), false})
	}
	return pieces
}

// partitionRows returns the function that gives each partition its rows, or nil
// if the rows have to go through the parent.
func (p planner) partitionRows(byClient bool) func(i, n int) dataset.Slice {
	switch {
	case !p.layout.Ours || p.Partitions == 0:
		return nil
	case p.Method == Range:
		return p.Accounts.Range
	case byClient && p.Partitions <= maxDirectHashPartitions:
		return p.Accounts.Hash
	}
	return nil
}

func (p planner) copy(part piece) Statement {
	statement := Statement{Rows: &part.rows}
	var options []string
	if p.layout.Ours {
		statement.Format = dataset.Binary
		options = append(options, "format binary")
	}
	statement.SQL = copySQL(part.relation, options)
	if part.whole && p.layout.ServerVersion >= 14 { // before that, FREEZE saved the vacuum no work
		statement.SQL, statement.Unfrozen = copySQL(part.relation, append(options, "freeze on")), statement.SQL
	}
	return statement
}

func copySQL(target string, options []string) string {
	if len(options) == 0 {
		return "copy " + target + " from stdin"
	}
	return "copy " + target + " from stdin with (" + strings.Join(options, ", ") + ")"
}

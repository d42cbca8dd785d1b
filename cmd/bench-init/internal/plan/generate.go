package plan

import (
	"slices"
	"strings"

	"github.com/benchpipe/benchpipe/cmd/bench-init/internal/dataset"
)

const (
	// maxDirectHashPartitions bounds the cost of filling hash partitions directly,
	// for which every id is hashed once per partition.
	maxDirectHashPartitions = 128
	// minSharedRows is the size from which connections share a table.
	minSharedRows = 10_000
	// minBinarySharers is how many connections it takes to beat one that sends
	// binary rows with FREEZE: two gain less than the vacuum then loses.
	minBinarySharers = 3
)

// A piece is rows and the relation that they go into.
type piece struct {
	relation string
	rows     dataset.Slice
	whole    bool // nothing else goes into the relation, and it is a plain table that is emptied first
}

// generate never lets the tables that give a run its scale be committed before
// all other rows are.
func (p planner) generate(byClient bool) Plan {
	side, fill := "server-side", func(part piece) Statement { return Statement{SQL: part.rows.InsertInto(part.relation)} }
	if byClient {
		side, fill = "client-side", p.copy
	}
	plan := Plan{Announcement: "generating data (" + side + ")...", Label: side + " generate"}
	emptyAll := p.truncateAll()
	var all, finish Job
	var last []*dataset.Table
	var loads []Stage // one for each family, since progress follows one at a time
	family := ""
	for _, t := range p.Data.Tables {
		if t.Last {
			last = append(last, t)
		}
		for _, part := range p.pieces(t, byClient) {
			job := Job{fill(part)}
			if all = append(all, job...); t.Last {
				finish = append(finish, job...)
				continue
			}
			if part.whole && byClient { // FREEZE needs the TRUNCATE in its own transaction
				job = transaction(sql("truncate table %s", part.relation), fill(part))
			}
			if t.Family != family {
				family, loads = t.Family, append(loads, Stage{Undo: emptyAll.SQL})
			}
			loads[len(loads)-1].Jobs = append(loads[len(loads)-1].Jobs, job)
		}
	}
	after := append(p.marked(asWritten(p.Data.AfterLoad...)), p.task(RecordDone)...)
	if p.loaders() == 1 || !slices.ContainsFunc(loads, func(stage Stage) bool { return len(stage.Jobs) > 1 }) {
		if emptyAll.SQL != "" {
			all = slices.Insert(all, 0, emptyAll)
		}
		plan.Stages = []Stage{serial(append(p.task(RecordAttempt), transaction(append(all, after...)...)...))}
		plan.Aftermath = "The load is one transaction: the tables hold what they held before it."
		return plan
	}
	if plan.Aftermath = "No new data set was loaded."; last != nil {
		finish = slices.Insert(finish, 0, sql("truncate table %s", names(last)))
		plan.Aftermath = "No new data set was loaded: " + last[0].Family + ", which gives a run its scale, is filled last."
	}
	start := Job{emptyAll}
	if p.Data.Suite != nil {
		start = transaction(emptyAll, Statement{Task: RecordEmptying})
	}
	plan.Stages = slices.Concat([]Stage{serial(start)}, loads, []Stage{{Jobs: []Job{transaction(append(finish, after...)...)}, Undo: emptyAll.SQL}})
	return plan
}

// truncateAll empties the tables before a load. It has no SQL if all are kept.
func (p planner) truncateAll() Statement {
	emptied := slices.DeleteFunc(slices.Clone(p.Data.Tables), func(t *dataset.Table) bool { return p.layout.Kept[t] })
	if len(emptied) == 0 {
		return Statement{}
	}
	return sql("truncate table %s", names(emptied, p.layout.AlsoEmptied...))
}

// loaders returns how many connections may fill the tables. Foreign keys need
// the scale's table first, which only a single transaction makes safe. Nor could
// anything else take new rows back out of a table whose own rows are kept.
func (p planner) loaders() int {
	addsToKept := false
	for t := range p.layout.Kept {
		addsToKept = addsToKept || t.Rows > 0
	}
	if p.layout.HasForeignKeys || addsToKept {
		return 1
	}
	return p.Jobs
}

func (p planner) pieces(t *dataset.Table, byClient bool) (pieces []piece) {
	if t.Rows == 0 {
		return nil
	}
	if slice := p.partitionRows(t, byClient); slice != nil {
		for i := range p.Partitions {
			pieces = append(pieces, piece{partitionName(t, i), slice(i, p.Partitions), true})
		}
		return pieces
	}
	n := (p.loaders() + t.Copies - 1) / t.Copies
	if byClient && p.isBinary(t) && p.canFreeze() && p.layout.Tables[t].Ordinary && n < minBinarySharers {
		n = 1
	}
	if n == 1 || t.Last || t.Rows < minSharedRows {
		return []piece{{t.Name, t.All(), p.layout.Tables[t].Ordinary && !p.layout.Kept[t]}}
	}
	for i := range n { // these share the table, and so cannot freeze
		pieces = append(pieces, piece{t.Name, t.Range(i, n), false})
	}
	return pieces
}

// partitionRows returns the function that gives each partition its rows, or nil
// if the rows have to go through the parent.
func (p planner) partitionRows(t *dataset.Table, byClient bool) func(i, n int) dataset.Slice {
	switch {
	case !p.layout.Ours || p.partitions(t) == 0 || t.PartitionBy != t.Key:
		return nil
	case p.Method == Range:
		return t.Range
	case byClient && p.Partitions <= maxDirectHashPartitions:
		return t.Hash
	}
	return nil
}

func (p planner) copy(part piece) Statement {
	t := part.rows.Table
	statement, target := Statement{Rows: &part.rows, Origin: t.RowsFile}, part.relation+t.CopyColumns()
	var options []string
	if p.isBinary(t) {
		statement.Format = dataset.Binary
		options = append(options, "format binary")
	}
	statement.SQL = copySQL(target, options)
	if part.whole && p.canFreeze() {
		statement.SQL, statement.Unfrozen = copySQL(target, append(options, "freeze on")), statement.SQL
	}
	return statement
}

// isBinary needs known column types, which a suite's rows do not have.
func (p planner) isBinary(t *dataset.Table) bool { return p.layout.Ours && t.RowsFile == "" }

// canFreeze is false where FREEZE would save the vacuum no work.
func (p planner) canFreeze() bool { return p.layout.ServerVersion >= 14 }

func copySQL(target string, options []string) string {
	if len(options) == 0 {
		return "copy " + target + " from stdin"
	}
	return "copy " + target + " from stdin with (" + strings.Join(options, ", ") + ")"
}

package recorder

import (
	"cmp"
	"hash/maphash"
	"slices"

	"github.com/benchpipe/benchpipe/cmd/bench-capture/internal/session"
	"github.com/benchpipe/benchpipe/cmd/bench-capture/internal/shape"
	"github.com/benchpipe/benchpipe/cmd/bench-capture/internal/statement"
	"github.com/benchpipe/benchpipe/cmd/bench-capture/internal/traffic"
)

const (
	// maxShapes bounds the memory. Transactions of any further shape share one.
	maxShapes = 20_000
	// maxNames keeps a table by name readable. The rarest shapes share rareName.
	maxNames = 200
	rareName = "other"
)

// A shapeTable numbers the shapes of transactions. They get their names at the
// end, when those of the scripts are known.
type shapeTable struct {
	seed    maphash.Seed
	numbers map[uint64]int // by the hash of the shape's key
	shapes  []tracedShape
}

type tracedShape struct {
	stem         string // its name, unless that is taken
	transactions int64
}

func newShapeTable() shapeTable {
	return shapeTable{seed: maphash.MakeSeed(), numbers: map[uint64]int{}}
}

// find returns the number of a transaction's shape.
func (table *shapeTable) find(queries []*session.Query, isBlock, isAborted bool) int {
	all := make([]*statement.Statement, 0, len(queries))
	for _, q := range queries {
		if !q.Failed || isAborted { // A script lacks the failures that a savepoint undid.
			all = append(all, q.Statements...)
		}
	}
	all = traffic.AsInScript(all, isBlock)
	hash := maphash.String(table.seed, shape.Key(all))
	stem := ""
	number, isKnown := table.numbers[hash]
	if !isKnown && len(table.shapes) >= maxShapes {
		hash = 0
		stem = rareName
		number, isKnown = table.numbers[hash]
	}
	if !isKnown {
		number = len(table.shapes)
		table.numbers[hash] = number
		table.shapes = append(table.shapes, tracedShape{stem: cmp.Or(stem, shape.Stem(all))})
	}
	table.shapes[number].transactions++
	return number
}

// names returns each shape's name, which is that of its script if it has one.
func (table *shapeTable) names(scripts []*shape.Shape) []string {
	names := make([]string, len(table.shapes))
	namer := shape.Namer{}
	for _, script := range scripts {
		name := namer.Name(script.Stem())
		if number, isTraced := table.numbers[maphash.String(table.seed, script.Key())]; isTraced {
			names[number] = name
		}
	}
	var unnamed []int
	for number, name := range names {
		if name == "" {
			unnamed = append(unnamed, number)
		}
	}
	slices.SortStableFunc(unnamed, func(a, b int) int { return cmp.Compare(table.shapes[b].transactions, table.shapes[a].transactions) })
	for _, number := range unnamed {
		names[number] = rareName
		if stem := table.shapes[number].stem; len(namer) < maxNames && stem != rareName {
			names[number] = namer.Name(stem)
		}
	}
	return names
}

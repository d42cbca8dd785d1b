package shape

import (
	"slices"
	"strconv"

	"github.com/benchpipe/benchpipe/cmd/bench-capture/internal/statement"
)

// A pass is a block with all its turns in the sampled transactions.
type pass struct {
	steps []*step
	// starts has the first turn of each transaction, and then the number of all turns.
	starts []int
}

func (p *pass) transactions() int { return len(p.starts) - 1 }

func (p *pass) isLoop() bool { return p.starts[p.transactions()] != p.transactions() }

// A step is one statement of a script, with what it is to take from earlier ones and give to later ones.
type step struct {
	*statement.Statement
	pass     *pass
	observed [][]statement.Value // for each slot, in each turn
	cells    []*cell

	// replacements has the SQL that stands for a slot, by the slot's index.
	replacements map[int]string
	// prefix goes before the variables of its result. It is empty unless later steps use that.
	prefix string
}

// A cell is a value of a statement, or one column of a batch.
type cell struct {
	statement.Cell
	step *step
	// variable gives its value, if that does not come from the data.
	variable string
	// fresh is set if it is a key that the script makes up.
	fresh *freshKey
}

// readPasses takes the values of each block off the observations.
func readPasses(blocks []block, sample []observation) []*pass {
	passes := make([]*pass, len(blocks))
	for i, b := range blocks {
		p := &pass{starts: []int{0}}
		for _, s := range b {
			p.steps = append(p.steps, &step{Statement: s, pass: p, observed: make([][]statement.Value, len(s.Slots)), replacements: map[int]string{}})
		}
		for t := range sample {
			turns, _ := strconv.Atoi(sample[t].next()) // It was written by observe.
			for range turns {
				for _, s := range p.steps {
					for slot := range s.observed {
						s.observed[slot] = append(s.observed[slot], statement.Value(sample[t].next()))
					}
				}
			}
			p.starts = append(p.starts, p.starts[t]+turns)
		}
		passes[i] = p
	}
	return passes
}

// findCells lists the cells in the order in which Render asks for them.
func (s *step) findCells() {
	for i := range s.Slots {
		if s.replacements[i] != "" {
			continue
		}
		s.Slots[i].Render(s.observed[i], func(found statement.Cell) string {
			s.cells = append(s.cells, &cell{Cell: found, step: s})
			return ""
		})
	}
}

// valuesFor returns the cell's one value for each turn of a pass. That is its
// own pass, or else an earlier one that is no loop. It returns nil if the cell has
// several values for one such turn.
func (c *cell) valuesFor(p *pass) []statement.Value {
	own := c.step.pass
	if p != own && p.isLoop() {
		return nil
	}
	if p == own && !c.InBatch {
		return c.Values
	}
	values := make([]statement.Value, p.starts[p.transactions()])
	for i := range values {
		turns := c.Values[i : i+1]
		if p != own {
			turns = c.Values[own.starts[i]:own.starts[i+1]]
		}
		for _, list := range turns {
			for value := range list.All() {
				if values[i] != "" && values[i] != value {
					return nil
				}
				values[i] = value
			}
		}
	}
	return values
}

// sameTexts reports whether two lists have the same values, be they literals or parameters.
func sameTexts(a, b []statement.Value) bool {
	return a != nil && slices.EqualFunc(a, b, func(x, y statement.Value) bool { return x.String() == y.String() })
}

func varies(values []statement.Value) bool {
	return slices.ContainsFunc(values, func(v statement.Value) bool { return v != values[0] })
}

func neverRepeats(values []statement.Value) bool {
	seen := make(map[string]bool, len(values))
	for _, value := range values {
		if seen[value.String()] || value == statement.Null {
			return false
		}
		seen[value.String()] = true
	}
	return true
}

// integers returns the values as numbers, or nil unless all are integers as a program prints them.
func integers(values []statement.Value) []int64 {
	numbers := make([]int64, len(values))
	for i, value := range values {
		number, err := strconv.ParseInt(value.String(), 10, 64)
		if err != nil || strconv.FormatInt(number, 10) != value.String() {
			return nil
		}
		numbers[i] = number
	}
	return numbers
}

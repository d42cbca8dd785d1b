// Package shape groups transactions that differ only in their values, keeps a
// sample of those, and writes each group as a script with its data.
package shape

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	"github.com/benchpipe/benchpipe/cmd/bench-capture/internal/statement"
	"github.com/benchpipe/benchpipe/cmd/bench-capture/internal/traffic"
)

// longestBody is the most statements of a loop that is recognized as one.
const longestBody = 16

// A block is statements that come one or more times in a row.
type block []*statement.Statement

// fold finds the loops of a transaction. It returns its blocks, and how often each ran.
func fold(all []*statement.Statement) (blocks []block, turns []int) {
	const usualBlocks = 8
	blocks = make([]block, 0, min(len(all), usualBlocks))
	turns = make([]int, 0, cap(blocks))
	for len(all) > 0 {
		body, best := 1, 1
		for length := 1; length <= min(longestBody, len(all)/2); length++ {
			n := 1
			for (n+1)*length <= len(all) && sameKeys(all[:length], all[n*length:(n+1)*length]) {
				n++
			}
			if n > 1 && n*length > best*body {
				body, best = length, n
			}
		}
		blocks, turns, all = append(blocks, all[:body]), append(turns, best), all[body*best:]
	}
	return blocks, turns
}

func sameKeys(a, b block) bool {
	return slices.EqualFunc(a, b, func(x, y *statement.Statement) bool { return x.Key == y.Key })
}

func keyOf(blocks []block) string {
	size := len(blocks)
	for _, b := range blocks {
		for _, s := range b {
			size += len(s.Key) + 1
		}
	}
	var key strings.Builder
	key.Grow(size)
	for _, b := range blocks {
		for _, s := range b {
			key.WriteString(s.Key)
			key.WriteByte(';')
		}
		key.WriteByte(';')
	}
	return key.String()
}

// No value is empty, so none holds this.
const separator = "\x00\x00"

// An observation is one transaction in a single string: its search_path, and
// for each block the number of its turns and then the values of each turn.
type observation string

func observe(t *traffic.Transaction, blocks []block, turns []int) observation {
	var o strings.Builder
	all := t.SQL
	o.WriteString(string(cmp.Or(t.SearchPath, unknownPath)) + separator)
	for i, b := range blocks {
		o.WriteString(strconv.Itoa(turns[i]) + separator)
		for _, s := range all[:len(b)*turns[i]] {
			for _, value := range s.Values {
				o.WriteString(string(value))
				o.WriteString(separator)
			}
		}
		all = all[len(b)*turns[i]:]
	}
	return observation(strings.Clone(o.String())) // without the builder's spare room
}

// next takes the first field.
func (o *observation) next() string {
	field, rest, _ := strings.Cut(string(*o), separator)
	*o = observation(rest)
	return field
}

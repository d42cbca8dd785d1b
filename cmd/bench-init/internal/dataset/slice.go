package dataset

import "fmt"

// A Slice is the rows of a table whose ids run from First to Last and, if
// Modulus is not 0, belong in the hash partition with that Remainder. It is
// empty if Last is below First.
type Slice struct {
	Table              *Table
	First, Last        int64
	Modulus, Remainder uint64
}

// All returns every row of the table.
func (t *Table) All() Slice { return Slice{Table: t, First: 1, Last: t.Rows} }

// Range returns part i, from 0, of n consecutive parts: the rows of pgbench's
// range partition i+1. The last parts may be short or empty.
func (t *Table) Range(i, n int) Slice {
	return Slice{Table: t, First: RangeStart(t.Rows, i, n), Last: min(RangeStart(t.Rows, i+1, n)-1, t.Rows)}
}

// RangeStart returns the lower bound of part i of n, of the numbers 1 to last.
func RangeStart(last int64, i, n int) int64 {
	width := (last + int64(n) - 1) / int64(n)
	return int64(i)*width + 1
}

// Hash returns the rows that PostgreSQL puts in hash partition i of n.
func (t *Table) Hash(i, n int) Slice {
	return Slice{Table: t, First: 1, Last: t.Rows, Modulus: uint64(n), Remainder: uint64(i)}
}

func (s Slice) holds(id int64) bool {
	return s.Modulus == 0 || partitionHash(id)%s.Modulus == s.Remainder
}

// InsertInto returns a statement with which the server generates the rows of a
// slice of pgbench's that has no Modulus.
func (s Slice) InsertInto(relation string) string {
	t := s.Table
	values := t.Key
	if t.perBranch > 0 {
		values += fmt.Sprintf(", (%s - 1) / %d + 1", t.Key, t.perBranch)
	}
	values += ", 0"
	if t.hasFiller {
		values += ", ''"
	}
	return fmt.Sprintf("insert into %s(%s) select %s from generate_series(%d, %d) as %s",
		relation, t.filled, values, s.First, s.Last, t.Key)
}

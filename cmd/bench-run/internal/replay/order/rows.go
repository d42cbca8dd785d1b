package order

import (
	"hash/maphash"
	"slices"
	"strconv"
	"strings"

	"github.com/benchpipe/benchpipe/internal/trace"
)

// mostKeys is how many rows of one statement are told apart. More count as any.
const mostKeys = 64

// A rowSet says which rows of a table are meant. Its zero value is none that
// exist yet, as for an insert.
type rowSet struct {
	any bool
	// keys stand for the rows. That of a single integer column is its value.
	// Different rows may share a key, which only orders more than is needed.
	keys []int64
}

var anyRows = rowSet{any: true}

var keySeed = maphash.MakeSeed()

// rowsOf returns the rows that some columns' values select. With byRow, the
// values are those of an insert, one for each row. Otherwise they are the
// alternatives of a condition.
func rowsOf(columns []column, known []trace.Key, byRow bool) rowSet {
	var keys []int64
	for _, c := range columns {
		if !isComparable(c.Type) {
			continue
		}
		values := valuesOf(known, c.Name)
		if len(values) == 0 || len(values) > mostKeys {
			return anyRows
		}
		parts := make([]int64, len(values))
		for i, value := range values {
			var isPlain bool
			if parts[i], isPlain = keyOf(c.Type, value); !isPlain {
				return anyRows
			}
		}
		if keys = combine(keys, parts, byRow); keys == nil {
			return anyRows
		}
	}
	return rowSet{any: keys == nil, keys: keys}
}

// combine adds one more column to keys. It returns nil if that cannot be done.
func combine(keys, parts []int64, byRow bool) []int64 {
	if keys == nil {
		return parts
	}
	if byRow && len(keys) != len(parts) || !byRow && len(keys)*len(parts) > mostKeys {
		return nil
	}
	var combined []int64
	for i, key := range keys {
		for j, part := range parts {
			if !byRow || i == j {
				combined = append(combined, int64(maphash.Comparable(keySeed, [2]int64{key, part})))
			}
		}
	}
	return combined
}

func valuesOf(known []trace.Key, column string) []string {
	for _, key := range known {
		if key.Column == column {
			return key.Values
		}
	}
	return nil
}

func mentions(known []trace.Key, column string) bool {
	return slices.ContainsFunc(known, func(key trace.Key) bool { return key.Column == column })
}

func isInteger(columnType string) bool {
	return columnType == "smallint" || columnType == "integer" || columnType == "bigint"
}

// isComparable reports whether equal values of a type can be known by their
// spelling. A time, for one, can be written in many ways.
func isComparable(columnType string) bool {
	return isInteger(columnType) || slices.Contains([]string{"text", "character varying", "uuid", "citext"}, columnType)
}

var uuidPunctuation = strings.NewReplacer("-", "", "{", "", "}", "")

// keyOf returns a number that is equal for equal values of a comparable type.
func keyOf(columnType, value string) (key int64, isPlain bool) {
	if isInteger(columnType) {
		key, err := strconv.ParseInt(strings.TrimSpace(value), 10, 64)
		return key, err == nil
	}
	if columnType == "uuid" {
		value = uuidPunctuation.Replace(value)
	}
	// A collation may ignore the case.
	return int64(maphash.String(keySeed, strings.ToLower(value))), true
}

// parentRows returns the rows of a foreign key's table that a statement's values refer to.
func parentRows(key foreignKey, parent *table, values []trace.Key, byRow bool) rowSet {
	renamed := make([]trace.Key, len(key.Columns))
	for i, name := range key.Columns {
		renamed[i] = trace.Key{Column: key.Targets[i], Values: valuesOf(values, name)}
	}
	return rowsOf(parent.Key, renamed, byRow)
}

// searchedParents returns the parent rows among whose children a condition
// searches, as in "DELETE FROM lines WHERE order_id = 7". Such a search cannot
// find a row that is inserted for another parent.
func (c *Catalog) searchedParents(t *table, condition []trace.Key) rowSet {
	for _, key := range t.Parents {
		if parents := parentRows(key, c.table(key.Table), condition, false); !parents.any {
			return parents
		}
	}
	return anyRows
}

// insertedParents returns the parent rows of an insert, by all its table's foreign keys.
func (c *Catalog) insertedParents(t *table, values []trace.Key) rowSet {
	var keys []int64
	for _, key := range t.Parents {
		parents := parentRows(key, c.table(key.Table), values, true)
		if parents.any {
			return anyRows
		}
		keys = append(keys, parents.keys...)
	}
	return rowSet{any: keys == nil, keys: keys}
}

package shape

import (
	"maps"
	"regexp"
	"slices"
	"strings"
)

// A Schema is what the statements of a suite show of their database: some columns of each table.
type Schema map[string]map[string]bool

// SchemaOf returns what the shapes show.
func SchemaOf(shapes []*Shape) Schema {
	schema := Schema{}
	for _, shape := range shapes {
		for _, s := range slices.Concat(shape.blocks...) {
			for _, access := range s.Accesses {
				if schema[access.Table] == nil {
					schema[access.Table] = map[string]bool{}
				}
				for _, key := range slices.Concat(access.Keys, access.Set) {
					schema[access.Table][key.Column] = true
				}
			}
		}
	}
	return schema
}

// referenceName is how applications name a column that refers to a row: order_id, orderId or orderid.
var referenceName = regexp.MustCompile(`^(.+?)_?(?i:id|uuid|fk)$`)

// namesTable reports whether a column is named for a table, as order_id is for
// orders and for shop_order, and as parent_category_id is for categories.
func namesTable(column, table string) bool {
	const shortest = 3
	parts := referenceName.FindStringSubmatch(column)
	if parts == nil {
		return false
	}
	stem := letters(parts[1])
	table = letters(table)
	for _, plural := range [][2]string{{"", ""}, {"s", ""}, {"es", ""}, {"ies", "y"}, {"people", "person"}} {
		root, isPlural := strings.CutSuffix(table, plural[0])
		singular := root + plural[1]
		if isPlural && (singular == stem || min(len(stem), len(singular)) >= shortest && (strings.HasSuffix(singular, stem) || strings.HasSuffix(stem, singular))) {
			return true
		}
	}
	return false
}

func letters(name string) string { return strings.ToLower(strings.ReplaceAll(name, "_", "")) }

// namesAnother reports whether a column is named for any other table than the given one.
func (schema Schema) namesAnother(column, table string) bool {
	return !namesTable(column, table) && slices.ContainsFunc(slices.Collect(maps.Keys(schema)), func(other string) bool { return namesTable(column, other) })
}

// isOwnID reports whether a column has one of the usual names for the key of its table.
func isOwnID(column, table string) bool {
	return slices.Contains([]string{"id", "uuid", "pk"}, strings.ToLower(column)) || namesTable(column, table)
}

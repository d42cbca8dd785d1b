package shape

import (
	"maps"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/benchpipe/benchpipe/cmd/bench-capture/internal/statement"
)

// The log has no results. So that a value came from an earlier statement shows
// only in this: the client had not used it before, and it stands in a column that
// is named for the one that came back.

// A source is a column of a step's result.
type source struct {
	step   *step
	column string
	name   string // in the result
	// values are those of the first cell that took it, for each turn of the step.
	values []statement.Value
}

// linkResults gives each cell that came from an earlier result the variable that will hold it.
func (w *writer) linkResults() {
	var sources []*source // the latest first
	for i, s := range w.steps {
		for _, c := range s.cells {
			if from := w.findSource(c, sources, w.steps[:i]); from != nil {
				if from.step.prefix == "" {
					from.step.prefix = w.newName(from.step.Result.Table) + "_"
				}
				c.variable = from.step.prefix + from.name
			}
		}
		sources = append(w.sourcesOf(s), sources...)
	}
}

// sourcesOf returns the columns of a step's result that the client cannot have known.
func (w *writer) sourcesOf(s *step) []*source {
	result := s.Result
	// Within a loop, only a row that is always there can be used. A batch gives several.
	if result == nil || s.pass.isLoop() && s.mayFindNothing() || result.IsNew && slices.ContainsFunc(s.cells, func(c *cell) bool { return c.InBatch }) {
		return nil
	}
	names := maps.Clone(result.Names)
	if result.HasAll {
		for column := range w.schema[result.Table] {
			if plainIdentifier.MatchString(column) {
				names[column] = column
			}
		}
		if !slices.ContainsFunc(slices.Collect(maps.Keys(names)), func(column string) bool { return isOwnID(column, result.Table) }) {
			names["id"] = "id"
		}
	}
	var sources []*source
	for _, column := range slices.Sorted(maps.Keys(names)) {
		isGenerated := !slices.Contains(result.Given, column) && (len(names) == 1 || isOwnID(column, result.Table))
		if isGenerated || !result.IsNew {
			sources = append(sources, &source{step: s, column: column, name: names[column]})
		}
	}
	return sources
}

var plainIdentifier = regexp.MustCompile(`^[A-Za-z_]\w*$`)

// mayFindNothing reports whether the step's result can be empty.
func (s *step) mayFindNothing() bool { return !s.Result.IsNew || s.Result.MayExist }

// findSource returns the source of a cell's value, or nil if the log does not show one.
func (w *writer) findSource(c *cell, sources []*source, earlier []*step) *source {
	for _, from := range sources {
		if !from.isNamedBy(c.Place) {
			continue
		}
		values := c.valuesFor(from.step.pass)
		if sameTexts(from.values, values) || from.values == nil && from.couldGive(values) && isNew(c, earlier) {
			from.values = values
			return from
		}
	}
	for _, from := range sources {
		values := c.valuesFor(from.step.pass)
		if sameTexts(from.values, values) && w.isNoCoincidence(c, values, from.step.Result.Table) {
			return from
		}
		if from.values == nil && w.looksGenerated(from, c, values) && isNew(c, earlier) {
			from.values = values
			return from
		}
	}
	return nil
}

// isNamedBy reports whether the names say that a place takes the source's column.
func (from *source) isNamedBy(place statement.Place) bool {
	table := from.step.Result.Table
	isKey := isOwnID(from.column, table)
	isReference := referenceName.MatchString(from.column) && !strings.EqualFold(from.column, "uuid")
	switch {
	case place.Column == "":
		return false
	case place.Table == table && place.Use == statement.Matched && place.Column == from.column:
		return true
	case place.Table == table && place.Use == statement.Inserted:
		return false // Another row of the same table has its own values.
	case isKey && namesTable(place.Column, table), isReference && place.Column == from.column:
		return true
	}
	// The result refers to another table, whose row is now looked up.
	return place.Use == statement.Matched && isOwnID(place.Column, place.Table) && namesTable(from.column, place.Table)
}

// couldGive reports whether the source could have had these values.
func (from *source) couldGive(values []statement.Value) bool {
	switch {
	case values == nil:
		return false
	case from.step.mayFindNothing():
		return len(values) == 1 || varies(values)
	}
	return neverRepeats(values)
}

// looksGenerated reports whether the values themselves show that they are new
// ids, where no column's name does: they are integers that rise and never repeat.
func (w *writer) looksGenerated(from *source, c *cell, values []statement.Value) bool {
	const (
		fewest      = 8
		risingShare = 0.75
		// A larger sample has lost its order, but no other integers are all different then.
		largeSample = 1000
	)
	column := c.Place.Column
	mayRefer := column == "" || referenceName.MatchString(column) && !w.schema.namesAnother(column, from.step.Result.Table)
	if from.step.mayFindNothing() || c.Place.Use != statement.Inserted || !mayRefer || len(values) < fewest {
		return false
	}
	numbers := integers(values)
	rising := 0
	for i := 1; i < len(numbers); i++ {
		if numbers[i] > numbers[i-1] {
			rising++
		}
	}
	return numbers != nil && neverRepeats(values) && (len(values) >= largeSample || float64(rising) >= risingShare*float64(len(values)-1))
}

// isNoCoincidence reports whether a cell that always had the value of a table's
// key is that key. Small integers are often equal by chance.
func (w *writer) isNoCoincidence(c *cell, values []statement.Value, table string) bool {
	const fewest = 8
	if !varies(values) {
		return false
	}
	if integers(values) == nil {
		return true
	}
	column := c.Place.Column
	isElsewhere := w.schema.namesAnother(column, table) || c.Place.Table != table && isOwnID(column, c.Place.Table) && c.Place.Use == statement.Matched
	return len(values) >= fewest && !isElsewhere && (column == "" || referenceName.MatchString(column))
}

// isNew reports whether, in most transactions, none of the earlier steps has the cell's value.
func isNew(c *cell, earlier []*step) bool {
	const mostTransactions = 100
	own := c.step.pass
	transactions := min(own.transactions(), mostTransactions)
	known := 0
	for t := range transactions {
		value := c.Values[own.starts[t]].Items()[0].String()
		if slices.ContainsFunc(earlier, func(s *step) bool { return s.hasKey(t, value, c.Place) }) {
			known++
		}
	}
	return 10*known < 9*transactions
}

// hasKey reports whether the step has a value in a transaction, in a place that may be the same as the given one.
func (s *step) hasKey(transaction int, value string, place statement.Place) bool {
	for _, c := range s.cells {
		column := c.Place.Column
		isRelated := column == place.Column || column == "" || place.Column == "" || namesTable(place.Column, c.Place.Table) || namesTable(column, place.Table)
		if c.variable != "" || !isRelated || c.Hint == "limit" {
			continue
		}
		for _, list := range c.Values[s.pass.starts[transaction]:s.pass.starts[transaction+1]] {
			if slices.ContainsFunc(list.Items(), func(v statement.Value) bool { return v.String() == value }) {
				return true
			}
		}
	}
	return false
}

var (
	versionName = regexp.MustCompile(`(?i)version|revision|lock|(^|_)(ver|rev|v)$`)
	stateName   = regexp.MustCompile(`(?i)status|state|step|stage|phase`)
)

// followVersions finds an update that checks a row's version and raises it by
// one. The logged version is long out of date, so the script takes the row's own.
func (s *step) followVersions() {
	for checked := range s.Slots {
		place := s.Slots[checked].Place()
		old := integers(s.observed[checked])
		if s.Command != "UPDATE" || place.Use != statement.Matched || place.Reference == "" || old == nil {
			continue
		}
		isVersion := versionName.MatchString(place.Column) || varies(s.observed[checked]) && !stateName.MatchString(place.Column)
		hasOtherKey := slices.ContainsFunc(s.Slots, func(other statement.Slot) bool {
			return other.Place().Use == statement.Matched && other.Place().Column != place.Column
		})
		if !isVersion || !hasOtherKey {
			continue
		}
		if place.IsRaised {
			s.replacements[checked] = place.Reference
		}
		for assigned := range s.Slots {
			other := s.Slots[assigned].Place()
			isNext := func(old int64, value statement.Value) bool { return strconv.FormatInt(old+1, 10) == value.String() }
			if other.Use == statement.Assigned && other.Column == place.Column && slices.EqualFunc(old, s.observed[assigned], isNext) {
				s.replacements[checked] = place.Reference
				s.replacements[assigned] = "(" + place.Reference + " + 1)"
			}
		}
	}
}

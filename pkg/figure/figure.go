// Package figure is the catalogue of the numbers that describe a run, such as
// tps and p99, and the one place that writes a number with its unit.
//
// Formats, gates, comparisons and trends all go by the catalogue. To add a
// figure that a generator reports for a whole run, add its entry and have the
// generator write it under that name.
//
// Code names a figure by its constant, so that the compiler finds a typo. A name
// from a user goes through Parse, and one from a file through Lookup.
package figure

import (
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"
)

// A Figure describes one number that a run can have.
type Figure struct {
	Name    string // in JSON, in gates and in the titles of plain columns
	Title   string // short, for the heading of a column that people read
	Meaning string // in a phrase, for an axis or a help text
	Unit    Unit
	Better  Direction
	Source  Source
	// Comparable means that comparisons, trends and --max-regression take it.
	Comparable bool
	// Share means that it is compared as a percentage of all transactions. Such
	// counts are mostly 0, to which nothing has a ratio, so they change by points.
	Share bool
	// Repeats says which value stands for several repeats in a single row.
	Repeats Statistic
	// Field is the field of a transaction that it needs, if a log may lack that.
	Field string
}

// A Direction says which values of a figure are better.
type Direction int

// The directions.
const (
	Neither Direction = iota
	Higher
	Lower
)

// A Source says where a figure comes from.
type Source string

// The sources.
const (
	// Transactions yield the figure for any span of time and any part of a run.
	Transactions Source = "transactions"
	// Run marks a figure that says what was measured, and not how well it went.
	Run Source = "run"
	// Suite marks a figure that the suite defines for a whole run.
	Suite Source = "suite"
	// Queries marks a figure that sums up the queries of a query set.
	Queries Source = "queries"
	// Storage marks a figure that a key-value store reports for a whole run.
	Storage Source = "storage"
	// Cost marks what the measured system used in a whole run, per transaction.
	Cost Source = "cost"
	// Replay marks a figure that says how closely a whole replay kept to its log.
	Replay Source = "replay"
	// Probe marks the last reading of the metric that has the figure's name.
	Probe Source = "probe"
)

// Sections returns the sources that report figures for a whole run. Each is the
// key of an object of figures, in an #end line and in a total's JSON.
func Sections() []Source { return []Source{Storage, Cost} }

// A Statistic picks one value for several repeats.
type Statistic int

// The statistics. An extreme keeps a stall in one repeat from being hidden.
const (
	Median Statistic = iota
	Lowest
	Highest
)

// All returns every figure but the percentiles, in the order of columns.
func All() []Figure { return slices.Clone(catalogue) }

// From returns the figures that have one of the sources, without the percentiles.
func From(sources ...Source) []Figure {
	return slices.DeleteFunc(All(), func(f Figure) bool { return !slices.Contains(sources, f.Source) })
}

// OfWholeRuns returns the figures that a run has only once, and no window or
// script has.
func OfWholeRuns() []Figure { return From(append(Sections(), Suite, Replay, Queries)...) }

// Names returns the names of figures.
func Names(figures []Figure) []string {
	names := make([]string, len(figures))
	for i, f := range figures {
		names[i] = f.Name
	}
	return names
}

// Percentile returns the latency at a rank from 0 to 100, such as 99.9.
func Percentile(rank float64) Figure {
	name := "p" + strconv.FormatFloat(rank, 'f', -1, 64)
	return Figure{Name: name, Title: name, Meaning: name + " latency", Unit: Milliseconds, Better: Lower, Source: Transactions, Comparable: true}
}

// Rank returns 99.9 for "p99.9", and false for the name of any other figure.
func Rank(name string) (rank float64, isPercentile bool) {
	digits, hasPrefix := strings.CutPrefix(name, "p")
	if !hasPrefix {
		return 0, false
	}
	rank, err := strconv.ParseFloat(digits, 64)
	if err != nil || !(0 <= rank && rank <= 100) {
		return 0, false
	}
	return math.Abs(rank), true // "p-0" is p0
}

// places has the index in the catalogue of each name.
var places = func() map[string]int {
	byName := map[string]int{}
	for i := range catalogue {
		byName[catalogue[i].Name] = i
	}
	return byName
}()

// Lookup returns the figure that has a name, and whether there is one.
func Lookup(name string) (Figure, bool) {
	if i, isListed := places[name]; isListed {
		return catalogue[i], true
	}
	if rank, isPercentile := Rank(name); isPercentile {
		return Percentile(rank), true
	}
	return lookUpMetric(name)
}

// Named returns the figure for each name. Like [Of], it panics for an unknown one.
func Named(names ...string) []Figure {
	figures := make([]Figure, len(names))
	for i, name := range names {
		figures[i] = Of(name)
	}
	return figures
}

// Of returns the figure that has a name, which must be a constant or have been
// checked. It panics for any other, since going on would give a wrong number.
func Of(name string) Figure {
	f, known := Lookup(name)
	if !known {
		panic(fmt.Sprintf("the catalogue has no figure %q", name))
	}
	return f
}

// Parse returns the figure that a user names in a condition, or an error that
// lists the choices.
func Parse(name string) (Figure, error) {
	if f, known := Lookup(name); known && f.Source != Run && f.Source != Probe {
		return f, nil
	}
	return Figure{}, fmt.Errorf("unknown figure %q: want %s", name, choices(append(From(Transactions), OfWholeRuns()...)))
}

// ParseComparable is Parse for a figure that is to be compared.
func ParseComparable(name string) (Figure, error) {
	if f, known := Lookup(name); known && f.Comparable {
		return f, nil
	}
	comparables := slices.DeleteFunc(All(), func(f Figure) bool { return !f.Comparable })
	return Figure{}, fmt.Errorf("%q cannot be compared: want %s", name, choices(comparables))
}

func choices(figures []Figure) string {
	return strings.Join(Names(figures), ", ") + ", or a percentile such as p99.9"
}

// Column returns the name of the figure's column of plain numbers. A duration's
// has its unit, as in "p99_ms", unless its name does. The geomean goes by its name alone.
func (f Figure) Column() string {
	if f.Source == Metrics {
		return f.Title
	}
	if f.Unit == Milliseconds && !strings.Contains(f.Name, "_ms_") && f.Name != Geomean {
		return f.Name + "_ms"
	}
	return f.Name
}

// ComparedUnit returns the unit of the figure's values in a comparison or a trend.
func (f Figure) ComparedUnit() Unit {
	if f.Share {
		return Percent
	}
	return f.Unit
}

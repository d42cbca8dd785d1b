package answer

import (
	"cmp"
	"slices"
	"strings"

	"github.com/benchpipe/benchpipe/internal/study"
	"github.com/benchpipe/benchpipe/pkg/figure"
	"github.com/benchpipe/benchpipe/pkg/result"
)

func (b *builder) tiles() []Tile {
	if !b.OfRuns {
		return b.trendTiles()
	}
	var tiles []Tile
	for _, g := range b.groups() {
		tiles = append(tiles, b.groupTiles(g)...)
	}
	return append(tiles, b.troubleTiles()...)
}

// trendTiles give the levels of a sole history.
func (b *builder) trendTiles() []Tile {
	trends := slices.DeleteFunc(slices.Clone(b.Trends), func(t *Trend) bool { return !t.HasCourse() })
	if len(trends) != 1 {
		return nil
	}
	t := trends[0]
	var tiles []Tile
	for _, course := range t.Shown() {
		level, newest := Current(course)
		tile := Tile{
			Label:  t.Heading(course.Figure),
			Value:  FormatCompared(course.Figure, level),
			Detail: "current level; newest: " + FormatCompared(course.Figure, newest),
		}
		// A level that the newest results have left must not stand for today.
		for _, d := range t.Departures {
			if d.Figure == course.Figure {
				tile.Value = FormatCompared(d.Figure, d.New)
				tile.Detail = "newest; the level was " + FormatCompared(d.Figure, d.Old)
				tile.Alarm = d.Worsening() > 0
			}
		}
		tiles = append(tiles, tile)
	}
	return tiles
}

// Current returns the median of a figure's last level, and its newest value.
func Current(course result.Trend) (level, newest float64) {
	return course.Levels[len(course.Levels)-1].Median, course.Values[len(course.Values)-1]
}

func (b *builder) groupTiles(g *study.Group) []Tile {
	isAlone := len(b.Study.Groups) == 1
	switch {
	case g.Searches != nil && len(b.Study.Runs) > 1:
		return b.capacityTiles(g)
	case hasGeomeans(g):
		return []Tile{b.bestTile(g, figure.Geomean, study.Join(": ", g.Name, figure.Geomean))}
	case isAlone && len(g.Configurations) == 1:
		return configurationTiles(g.Configurations[0])
	}
	model := g.Model()
	fastest := b.bestTile(g, figure.TPS, study.WordsFor(model).Rate)
	if g.UnitsDiffer() {
		fastest = b.bestTile(g, figure.OpsPerSec, TitleOf(figure.OpsPerSec, model))
	} else if ranksBySustained(g) {
		fastest = b.bestTile(g, figure.SustainedTPS, "sustained "+study.WordsFor(model).Rate)
	}
	if !isAlone {
		fastest.Label = study.Join(": ", g.Name, fastest.Label)
		return []Tile{fastest}
	}
	tiles := []Tile{fastest}
	if model.Total().Has(figure.PerMinute) {
		tiles = append(tiles, b.bestTile(g, figure.PerMinute, TitleOf(figure.PerMinute, model)))
	}
	return append(tiles, b.bestTile(g, Tail(model), Tail(model)+" latency"))
}

// capacityTiles never give the throughput of the fastest trial, which is one that failed.
func (b *builder) capacityTiles(g *study.Group) []Tile {
	var tiles []Tile
	for i, name := range g.SearchNames() {
		tile := Tile{Label: study.Join(": ", b.workloadOf(g), study.Join(", ", "Capacity", name)), Value: figure.Missing, Detail: noCapacity}
		if capacity := g.Searches[i].Answer; capacity != nil {
			tile.Detail = DescribeCapacity(capacity)
			if capacity.Rate > 0 && !capacity.Unfinished {
				tile.Value = figure.PerSecond.Format(capacity.Rate)
			}
		}
		tiles = append(tiles, tile)
	}
	return tiles
}

func configurationTiles(c *study.Configuration) []Tile {
	run := c.Typical()
	row := c.Summary.Row()
	tileOf := func(label, name, unit string) Tile {
		return Tile{Label: label, Value: row.Format(name), Detail: study.Join(", ", unit, describeRepeats(c, name))}
	}
	tiles := []Tile{tileOf("Throughput", figure.TPS, study.WordsFor(run).Transaction+"s/s")}
	if row.Has(figure.PerMinute) {
		tiles = append(tiles, tileOf(study.Capitalize(TitleOf(figure.PerMinute, run)), figure.PerMinute, ""))
	}
	if study.CountsOps(run) {
		tiles = append(tiles, Tile{Label: "Operations", Value: row.Format(figure.OpsPerSec), Detail: "per second"})
	}
	for _, name := range []string{figure.P50, Tail(run), figure.Max} {
		// If nothing succeeded, empty tiles say that there is no latency.
		if row.Has(name) || row[figure.OK] == 0 {
			tiles = append(tiles, tileOf("Latency, "+name, name, ""))
		}
	}
	return slices.Compact(tiles)
}

// describeRepeats says how a figure comes from the repeats, if there are any.
func describeRepeats(c *study.Configuration, name string) string {
	summary := c.Summary
	switch {
	case len(c.Runs) == 1:
		return ""
	case figure.Of(name).Repeats == figure.Highest:
		return "greatest of " + study.Plural(summary.Runs, "run")
	case summary.Runs < 2 || !summary.Min.Has(name):
		return "median of " + study.Plural(summary.Runs, "run")
	}
	return "median of " + study.Plural(summary.Runs, "run") + ", " + summary.Min.Format(name) + " to " + summary.Max.Format(name)
}

// bestTile names a group's winner in a figure or, without one, gives the range.
// It never denies a winner that the verdicts name.
func (b *builder) bestTile(g *study.Group, name, label string) Tile {
	comparisons := b.comparisonsOf(g)
	if best := bestOf(g, comparisons, name, b.options.Criteria); best != nil {
		superlative := "Lowest "
		if figure.Of(name).Better == figure.Higher {
			superlative = "Highest "
		}
		return Tile{Label: superlative + label, Value: best.Summary.Median.Format(name), Detail: g.Names()[slices.Index(g.Configurations, best)]}
	}
	tile := Tile{Label: label, Value: formatRange(g, name), Detail: "no clear winner"}
	switch winner := soleWinner(comparisons); {
	case len(g.Configurations) == 1:
		tile.Detail = describeRepeats(g.Configurations[0], name)
	case countVerdicts(comparisons)[result.Invalid] > 0:
		tile.Detail = "no winner: a comparison is invalid"
	case winner != "":
		tile.Detail = describeWins(winner, comparisons) + ", but does not always lead in this figure"
	case slices.ContainsFunc(comparisons, func(c *Comparison) bool { return c.winner() != "" }):
		tile.Detail = "the verdicts name several winners"
	case g.MostRepeats() == 1:
		tile.Detail += ": one run each proves nothing"
	}
	return tile
}

func formatRange(g *study.Group, name string) string {
	var values []float64
	for _, c := range g.Configurations {
		if value, known := c.Summary.Median[name]; known {
			values = append(values, value)
		}
	}
	if len(values) == 0 {
		return figure.Missing
	}
	format := figure.Of(name).Unit.Format
	return strings.Join(slices.Compact([]string{format(slices.Min(values)), format(slices.Max(values))}), " to ")
}

// comparisonsOf returns those between whole configurations of a group.
func (b *builder) comparisonsOf(g *study.Group) []*Comparison {
	var comparisons []*Comparison
	for _, c := range b.Comparisons {
		isMember := func(side *result.Configuration) bool {
			return slices.Contains(g.Configurations, b.Study.ConfigurationOf(side.Runs[0]))
		}
		if c.IsWhole() && isMember(c.Old) && isMember(c.New) {
			comparisons = append(comparisons, c)
		}
	}
	return comparisons
}

// bestOf returns the configuration that is best in a figure, or nil. It either
// beats every other, or has the best median and is of a side that wins in every
// row of a grid. The second holds even if that side does about as well with 4
// threads as with 8.
func bestOf(g *study.Group, comparisons []*Comparison, name string, criteria result.Criteria) *study.Configuration {
	all := configurationsOf(g)
	if i := slices.Index(all, result.Winner(all, name, criteria)); i >= 0 {
		return g.Configurations[i]
	}
	best := slices.MinFunc(g.Configurations, func(x, y *study.Configuration) int {
		order := cmp.Compare(x.Summary.Median.Value(name), y.Summary.Median.Value(name))
		if figure.Of(name).Better == figure.Higher {
			return -order
		}
		return order
	})
	isBestAWinner := false
	winningSides := map[string]bool{}
	for _, row := range result.Partition(comparisons, func(c *Comparison) string { return c.Old.Describe(c.Part) }) {
		configurations := []*result.Configuration{row[0].Old}
		sides := []string{row[0].BaseName}
		for _, c := range row {
			configurations = append(configurations, c.New)
			sides = append(sides, c.OtherName)
		}
		winner := result.Winner(configurations, name, criteria)
		if winner == nil {
			return nil
		}
		winningSides[sides[slices.Index(configurations, winner)]] = true
		isBestAWinner = isBestAWinner || slices.Contains(best.Runs, winner.Runs[0])
	}
	if !isBestAWinner || len(winningSides) > 1 {
		return nil
	}
	return best
}

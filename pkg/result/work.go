package result

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strconv"

	morestats "github.com/aclements/go-moremath/stats"

	"github.com/benchpipe/benchpipe/pkg/stream"
)

const (
	// invalidRatio is how many times one side's work must be the other's to make
	// a comparison invalid: half as much again.
	invalidRatio = 1.5
	// shownRatio is the least that is worth showing.
	shownRatio = 1.02
	// shownEstimateRatio is the same for the server's estimates of a table's rows,
	// which differ a little between equal tables.
	shownEstimateRatio = 1.1
	// smallTable is the number of rows below which a table that the scripts fill
	// or empty may hold anything, as a queue does.
	smallTable = 10_000
)

// A WorkMeasure says what a WorkDifference counts.
type WorkMeasure string

// The measures.
const (
	TableRows   WorkMeasure = "table_rows"
	RowsPerCall WorkMeasure = "rows_per_call"
	HitRate     WorkMeasure = "hit_percent"
)

// A WorkDifference is something that two sides did not have or do alike, beyond the noise.
type WorkDifference struct {
	Measure WorkMeasure `json:"measure"`
	Name    string      `json:"name"`              // of the table, the script or the verb
	Command int         `json:"command,omitempty"` // of the script, from 1
	Old     float64     `json:"old"`
	New     float64     `json:"new"`
	// Invalidates means that it is large and was not meant, so the verdict is Invalid.
	Invalidates bool `json:"invalidates"`
}

// Subject names the table or command, or the lookups.
func (d WorkDifference) Subject() string {
	switch {
	case d.Measure == TableRows:
		return "table " + d.Name
	case d.Measure == RowsPerCall:
		return fmt.Sprintf("command %d of %s", d.Command, Quote(d.Name))
	case d.Name != "":
		return "the hit rate of " + Quote(d.Name)
	}
	return "the hit rate"
}

// Format writes Old or New with its unit.
func (d WorkDifference) Format(value float64) string {
	number := strconv.FormatFloat(value, 'g', 3, 64)
	if value >= 100 {
		number = strconv.FormatFloat(value, 'f', 0, 64)
	}
	switch {
	case d.Measure == HitRate:
		return number + "%"
	case number == "1":
		number += " row"
	default:
		number += " rows"
	}
	if d.Measure == RowsPerCall {
		return number + " a call"
	}
	return number
}

// DescribeWork words one of the comparison's differences in work.
func (c *Comparison) DescribeWork(d WorkDifference) string {
	verb := "has"
	if d.Measure == HitRate {
		verb = "is"
	}
	return fmt.Sprintf("%s %s %s with %s, but %s with %s", d.Subject(), verb, d.Format(d.New), c.SideName(c.New), d.Format(d.Old), c.SideName(c.Old))
}

// ratio returns the larger value over the smaller. It is infinite if only one is
// 0, and 1 if both are.
func ratio(a, b float64) float64 {
	if a == b {
		return 1
	}
	return max(a, b) / min(a, b)
}

// workDifferences returns all that there are, with the tables first, since they
// explain the rest.
func (c *Comparison) workDifferences() []WorkDifference {
	tables, ownTables := c.tableDifferences()
	all := slices.Concat(tables, c.commandDifferences(ownTables), c.hitRateDifferences())
	for i := range all {
		all[i].Invalidates = all[i].Invalidates && !c.WorkMayDiffer
	}
	return all
}

// commandDifferences compares the rows a call of the commands that both sides called.
func (c *Comparison) commandDifferences(ownTables map[string]bool) []WorkDifference {
	olds := commandSamples(c.Old)
	news := commandSamples(c.New)
	rewritten := c.rewrittenScripts()
	var differences []WorkDifference
	for _, work := range workOf(c.New.Counted()).Work {
		key := commandKey{work.Name, work.Command}
		if !c.concerns(work.Name) || rewritten[work.Name] || !differBeyondNoise(olds[key], news[key]) {
			continue
		}
		d := WorkDifference{Measure: RowsPerCall, Name: work.Name, Command: work.Command, Old: pooled(olds[key]).mean(), New: pooled(news[key]).mean()}
		// How much a command finds in a table that the scripts fill depends on their
		// speed. That it finds nothing at all does not.
		followsSpeed := min(d.Old, d.New) > 0 && slices.ContainsFunc(work.Reads, func(table string) bool { return ownTables[table] })
		d.Invalidates = isFarApart(olds[key], news[key]) && !followsSpeed
		differences = append(differences, d)
	}
	slices.SortStableFunc(differences, func(a, b WorkDifference) int { return cmp.Compare(ratio(b.Old, b.New), ratio(a.Old, a.New)) })
	return differences
}

// rewrittenScripts returns those whose text was changed so that their commands
// no longer correspond by number.
func (c *Comparison) rewrittenScripts() map[string]bool {
	layouts := func(side *Configuration) map[string][]int {
		numbers := map[string][]int{}
		for _, work := range side.Counted()[0].Details.Work {
			numbers[work.Name] = append(numbers[work.Name], work.Command)
		}
		return numbers
	}
	olds := layouts(c.Old)
	rewritten := map[string]bool{}
	for script, numbers := range layouts(c.New) {
		isEdited := slices.ContainsFunc(c.Differences, func(d Difference) bool { return d.Name == "script_hash."+script })
		rewritten[script] = isEdited && !slices.Equal(numbers, olds[script])
	}
	return rewritten
}

type commandKey struct {
	script  string
	command int
}

// commandSamples returns, for each command, a sample from each run that called it.
func commandSamples(side *Configuration) map[commandKey][]workSample {
	samples := map[commandKey][]workSample{}
	for _, run := range side.Counted() {
		for _, work := range run.Details.Work {
			if work.Calls > 0 {
				key := commandKey{work.Name, work.Command}
				samples[key] = append(samples[key], newWorkSample(work))
			}
		}
	}
	return samples
}

// A workSample sums up what some calls found: rows, or 1 for a hit.
type workSample struct {
	calls   float64
	sum     float64
	squares float64
}

func newWorkSample(work stream.Work) workSample {
	rows := float64(work.Rows)
	// Another producer may leave the squares out. They are least if all the calls
	// that found any rows found equally many.
	leastSquares := rows * rows / float64(max(work.Calls-work.Empty, 1))
	return workSample{calls: float64(work.Calls), sum: rows, squares: max(work.RowsSquared, leastSquares)}
}

func pooled(samples []workSample) workSample {
	var all workSample
	for _, s := range samples {
		all.calls += s.calls
		all.sum += s.sum
		all.squares += s.squares
	}
	return all
}

func (s workSample) mean() float64 { return s.sum / s.calls }

// variance is that of one call.
func (s workSample) variance() float64 {
	return max(s.squares-s.sum*s.mean(), 0) / max(s.calls-1, 1)
}

// differBeyondNoise reports whether the sides' calls find different amounts, by
// more than both the luck of the calls and the differences between runs explain.
func differBeyondNoise(olds, news []workSample) bool {
	if len(olds) == 0 || len(news) == 0 {
		return false
	}
	before := pooled(olds)
	after := pooled(news)
	return ratio(before.mean(), after.mean()) >= shownRatio && callsDiffer(before, after, 0) && areApart(means(olds), means(news))
}

// isFarApart reports whether a difference is large enough to void a verdict. It
// allows for some noise between runs, which a few runs need not show.
func isFarApart(olds, news []workSample) bool {
	const runNoise = 0.05
	before := pooled(olds)
	after := pooled(news)
	return ratio(before.mean(), after.mean()) >= invalidRatio && callsDiffer(before, after, runNoise)
}

func means(samples []workSample) []float64 {
	values := make([]float64, len(samples))
	for i, s := range samples {
		values[i] = s.mean()
	}
	return values
}

// callsDiffer tests two sets of calls as if each call were independent. Besides,
// each set's mean may be off by runNoise, as a share of it.
func callsDiffer(a, b workSample, runNoise float64) bool {
	const (
		// A suite has dozens of commands, and their rows are far from normal, so
		// this is much more than the usual 2.
		standardErrors = 5
		// A few calls may agree by chance, and so seem to have no spread.
		fewestCalls = 5
	)
	if min(a.calls, b.calls) < fewestCalls {
		// No luck explains that one side found nothing and the other a great deal.
		const manyRows = 100
		return min(a.sum, b.sum) == 0 && max(a.mean(), b.mean()) >= manyRows && max(a.variance(), b.variance()) == 0
	}
	// Equal sides have one spread, and the side that happened to miss the rare
	// large calls does not show it.
	variance := max(a.variance(), b.variance())
	ofCalls := math.Sqrt(variance/a.calls + variance/b.calls)
	ofRuns := runNoise * math.Hypot(a.mean(), b.mean())
	return math.Abs(a.mean()-b.mean()) > standardErrors*math.Hypot(ofCalls, ofRuns)
}

// areApart reports whether the values of two sides' runs differ by more than
// those of one side do. With one run a side, nothing says that they do not.
func areApart(olds, news []float64) bool {
	const mostChance = 0.001
	low, high := olds, news
	if morestats.Mean(low) > morestats.Mean(high) {
		low, high = high, low
	}
	// A gap that is much wider than either side's own range needs no test, which
	// two or three runs could hardly pass.
	gap := ratio(slices.Max(low), slices.Min(high))
	widestRange := max(ratio(slices.Min(low), slices.Max(low)), ratio(slices.Min(high), slices.Max(high)))
	ranges := 8.0
	if gap >= invalidRatio {
		ranges = 3
	}
	if slices.Max(low) < slices.Min(high) && math.Log(gap) >= ranges*math.Log(widestRange) {
		return true
	}
	test, err := morestats.TwoSampleTTest(&morestats.Sample{Xs: low}, &morestats.Sample{Xs: high}, morestats.LocationDiffers)
	return err == nil && test.P < mostChance
}

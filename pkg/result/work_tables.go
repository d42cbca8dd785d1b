package result

import (
	"cmp"
	"slices"

	"github.com/benchpipe/benchpipe/pkg/stats"
)

// A tableCount is the rows that one run found in a table.
type tableCount struct {
	startMicros int64
	rows        float64
	isEstimated bool
}

// tableCounts returns, for each table, the counts of the runs that know its rows.
func tableCounts(side *Configuration) map[string][]tableCount {
	counts := map[string][]tableCount{}
	for _, run := range side.Counted() {
		for _, table := range run.Details.Tables {
			if table.Rows != nil {
				count := tableCount{startMicros: run.StartMicros, rows: float64(*table.Rows), isEstimated: table.Estimated}
				counts[table.Name] = append(counts[table.Name], count)
			}
		}
	}
	return counts
}

func rowsIn(counts []tableCount) []float64 {
	rows := make([]float64, len(counts))
	for i, count := range counts {
		rows[i] = count.rows
	}
	return rows
}

// tableDifferences also returns the tables whose size is the scripts' own doing.
func (c *Comparison) tableDifferences() (differences []WorkDifference, ownTables map[string]bool) {
	ownTables = map[string]bool{}
	olds := tableCounts(c.Old)
	news := tableCounts(c.New)
	for _, table := range workOf(c.New.Counted()).Tables {
		before := rowsIn(olds[table.Name])
		after := rowsIn(news[table.Name])
		if len(before) == 0 || len(after) == 0 {
			continue // A missing estimate is no difference.
		}
		both := slices.Concat(olds[table.Name], news[table.Name])
		d := WorkDifference{Measure: TableRows, Name: table.Name, Old: stats.Median(before), New: stats.Median(after)}
		isOwn := table.Resized && (max(d.Old, d.New) < smallTable || c.sharesDatabase() && onlyGrew(both))
		ownTables[table.Name] = isOwn

		leastShown := shownRatio
		if slices.ContainsFunc(both, func(count tableCount) bool { return count.isEstimated }) {
			leastShown = shownEstimateRatio
		}
		switch {
		case !isOwn && (slices.Min(before) == 0) != (slices.Min(after) == 0):
			// One failed restore among the rounds is no noise, and a median would hide it.
			d.Old = slices.Min(before)
			d.New = slices.Min(after)
			d.Invalidates = true
		case ratio(d.Old, d.New) >= leastShown && areApart(before, after):
			d.Invalidates = ratio(d.Old, d.New) >= invalidRatio && !isOwn
		default:
			continue
		}
		differences = append(differences, d)
	}
	return differences, ownTables
}

// sharesDatabase reports whether each side found the data that the other left.
func (c *Comparison) sharesDatabase() bool {
	return !slices.ContainsFunc(c.Differences, func(d Difference) bool {
		return slices.Contains([]string{"host", "port", "database", "set.search_path"}, d.Name)
	})
}

// onlyGrew reports whether a table had rows from the start, gained some, and lost
// none from run to run, as when scripts add to it and nothing resets it.
func onlyGrew(counts []tableCount) bool {
	inOrder := rowsIn(slices.SortedFunc(slices.Values(counts), func(a, b tableCount) int { return cmp.Compare(a.startMicros, b.startMicros) }))
	for i := 1; i < len(inOrder); i++ {
		if inOrder[i]*shownEstimateRatio < inOrder[i-1] {
			return false
		}
	}
	return inOrder[0] > 0 && inOrder[len(inOrder)-1] > inOrder[0]*shownEstimateRatio
}

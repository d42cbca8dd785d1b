package command

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/benchpipe/benchpipe/pkg/figure"
	"github.com/benchpipe/benchpipe/pkg/stream"
)

// withFigure returns a run in which a figure of whole runs has a value, which
// must be a multiple of 30.
func withFigure(entry figure.Figure, value int64, id string, start int64, labels ...string) string {
	if entry.Source == figure.Queries {
		r := steady(id, 1, 10, time.Duration(value)*time.Millisecond).at(start, labels...)
		r.QuerySet = new(stream.QuerySet)
		return r.String()
	}
	if entry.Source == figure.Suite {
		r := steady(id, 2, value/30, time.Millisecond).at(start, labels...)
		r.PerMinute = &stream.PerMinute{Name: "a", Label: "orders"} // Every other transaction is an "a".
		return r.String()
	}
	return detailed(steady(id, 1, 10, time.Millisecond).at(start, labels...), fmt.Sprintf(`%q:{%q:%d}`, entry.Source, entry.Name, value))
}

// The test names no figure, so an entry that is added to the catalogue must pass as it is.
func TestEachFigureOfTheCatalogueIsInEveryFormatGateComparisonAndTrend(t *testing.T) {
	for _, entry := range figure.OfWholeRuns() {
		t.Run(entry.Name, func(t *testing.T) {
			name := entry.Name
			one := withFigure(entry, 420, "r", 0)
			agg(t, one).exits(0).prints(entry.Column() + "=420")
			agg(t, one, asJSON).exits(0).prints(fmt.Sprintf("%q:420", name))
			agg(t, one, "--format=csv").exits(0).prints(","+entry.Column(), ",420")
			agg(t, one, "--format=tsv").exits(0).prints("\t"+entry.Column(), "\t420")
			agg(t, one, "--format=markdown").exits(0).prints("| "+entry.Column()+" |", "| 420")
			agg(t, one, "--format=prometheus").exits(0).prints(fmt.Sprintf("figure=%q} ", name))

			limit := "420"
			if entry.Unit == figure.Milliseconds {
				limit += "ms"
			}
			archive := agg(t, one, "--format=stream").exits(0).stdout
			agg(t, archive, "--assert="+name+"<="+limit).exits(0)
			agg(t, archive, "--assert="+name+"<"+limit).exits(3, name+" is 420")

			gate := "--max-regression=" + name + "=10%"
			if !entry.Comparable {
				agg(t, one, "--trend", gate).exits(1, "cannot be compared")
				return
			}
			values := [2]int64{300, 600} // the good one, and the bad one
			if entry.Better == figure.Higher {
				values = [2]int64{600, 300}
			}
			var rounds, nights strings.Builder
			for i := range int64(8) {
				id := fmt.Sprint("r", i)
				rounds.WriteString(withFigure(entry, values[i%2], id, 3*i, fmt.Sprint("side=", i%2), fmt.Sprint("repeat=", i/2+1)))
				nights.WriteString(withFigure(entry, values[i/5], id, 86400*i))
			}
			agg(t, rounds.String(), "--compare=side").exits(0).prints(fmt.Sprint("\n ", entry.Column(), " ", values[0]))
			agg(t, rounds.String(), "--compare=side", gate).exits(3, name+" changed by")
			agg(t, rounds.String(), "--compare=side=1", gate).exits(0)
			agg(t, nights.String(), "--trend").exits(0).prints(name + " went from")
			agg(t, nights.String(), "--trend", gate).exits(3, name+" went from")
		})
	}
}

func TestEachFigureOfTransactionsIsInTheSheetsAndTheGates(t *testing.T) {
	text := steady("r", 1, 10, time.Millisecond).String()
	sheet := agg(t, text, "--format=csv").exits(0)
	for _, entry := range figure.From(figure.Transactions) {
		sheet.prints("," + entry.Column() + ",")
		agg(t, text, "--assert="+entry.Name+">"+entry.Unit.Limit(1000)).exits(3, entry.Name+" is ")
	}
	agg(t, text, "--assert=tsp>0").exits(1, `unknown figure "tsp"`)
}

package report

import (
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/benchpipe/benchpipe/cmd/bench-plot/internal/chart"
	"github.com/benchpipe/benchpipe/cmd/bench-plot/internal/digest"
	"github.com/benchpipe/benchpipe/cmd/bench-plot/internal/streamtest"
	"github.com/benchpipe/benchpipe/internal/answer"
)

const ms = time.Millisecond

func read(t *testing.T, log *streamtest.Log, options Options) *digest.Set {
	t.Helper()
	set, err := digest.Read(nil, strings.NewReader(log.String()), digest.Options{
		KeepRun:    func(map[string]string) bool { return true },
		KeepMetric: options.Metrics.Needs,
	})
	if err != nil {
		t.Fatal(err)
	}
	return set
}

func reportOn(t *testing.T, log *streamtest.Log, metrics ...string) *Report {
	t.Helper()
	options := Options{Metrics: metrics}
	r, err := New(read(t, log, options), options)
	if err != nil {
		t.Fatal(err)
	}
	return r
}

func tableOf(t *testing.T, section Section, title string) answer.Table {
	t.Helper()
	return tableIn(t, slices.Concat(section.Lead, section.Tables), title)
}

func tableIn(t *testing.T, tables []answer.Table, title string) answer.Table {
	t.Helper()
	i := slices.IndexFunc(tables, func(table answer.Table) bool { return table.Title == title })
	if i < 0 {
		t.Fatalf("there is no table %q", title)
	}
	return tables[i]
}

func wantIn(t *testing.T, what, text string, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if !strings.Contains(text, part) {
			t.Errorf("%q is not in %s:\n%s", part, what, text)
		}
	}
}

// chartOf returns the first chart of a kind in the overview.
func chartOf(t *testing.T, r *Report, kind Kind) *chart.Chart {
	t.Helper()
	for _, section := range r.Overview {
		for _, plan := range section.Charts {
			if c := plan.Build(); plan.Kind == kind && c != nil {
				return c
			}
		}
	}
	t.Fatalf("there is no %s chart", kind)
	return nil
}

// values writes a panel as "name: x=y x=y[low..high]; name: ...".
func values(panel chart.Panel) string {
	unit := panel.Y.Unit
	if panel.Rows != nil {
		unit = panel.X.Unit
	}
	var all []string
	for _, series := range panel.Series {
		text := series.Name + ":"
		for _, p := range series.Points {
			text += fmt.Sprintf(" %.4g=%s", p.X, unit.Format(p.Y))
			if series.Shape != chart.Band && p.Low < p.High {
				text += "[" + unit.Format(p.Low) + ".." + unit.Format(p.High) + "]"
			}
		}
		all = append(all, text)
	}
	return strings.Join(all, "; ")
}

func want[T any](t *testing.T, got T, wanted string) {
	t.Helper()
	if text := fmt.Sprint(got); text != wanted {
		t.Errorf("\n got %s\nwant %s", text, wanted)
	}
}

func headings(c *chart.Chart) string {
	var labels []string
	for _, panel := range c.Panels {
		labels = append(labels, panel.Y.Label)
	}
	return strings.Join(labels, "|")
}

func notesOf(c *chart.Chart) []string {
	var notes []string
	for _, note := range c.Notes {
		notes = append(notes, fmt.Sprint(note.Kind, " ", note.From, " ", note.To))
	}
	return notes
}

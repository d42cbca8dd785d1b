package answer

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/benchpipe/benchpipe/internal/study"
	"github.com/benchpipe/benchpipe/pkg/figure"
	"github.com/benchpipe/benchpipe/pkg/result"
)

// A Wait is the time that the server's sessions spent on one wait event.
type Wait struct {
	Event   string
	Seconds float64
	Percent float64 // of the time in all events
}

// Waits returns those that runs recorded, summed up and with the longest first.
func Waits(runs ...*result.Run) []Wait { return WaitsNamed(result.NameWaits(runs), runs...) }

// GroupWaitNames returns the names under which the waits of configurations can be set side by side.
func GroupWaitNames(configurations []*study.Configuration) result.WaitNames {
	var runs []*result.Run
	for _, c := range configurations {
		runs = append(runs, c.Counted()...)
	}
	return result.NameWaits(runs)
}

// WaitsNamed is Waits with names that hold for other runs too.
func WaitsNamed(names result.WaitNames, runs ...*result.Run) []Wait {
	seconds := map[string]float64{}
	var total float64
	for _, run := range runs {
		for event, spent := range run.Details.Waits {
			seconds[names[event]] += spent
			total += spent
		}
	}
	var waits []Wait
	for event, spent := range seconds {
		if spent > 0 {
			waits = append(waits, Wait{Event: event, Seconds: spent, Percent: 100 * spent / total})
		}
	}
	slices.SortFunc(waits, func(a, b Wait) int { return cmp.Or(cmp.Compare(b.Seconds, a.Seconds), cmp.Compare(a.Event, b.Event)) })
	return waits
}

func (w Wait) String() string { return fmt.Sprintf("%s (%s)", w.Event, figure.Share(w.Percent, 0)) }

// configurationWaits are those of one configuration, which has at least one.
type configurationWaits struct {
	name  string // empty if it is the only one
	waits []Wait
}

// waitFindings say, for each group, where the server's sessions spent their time.
func (b *builder) waitFindings() []Finding {
	var findings []Finding
	for _, g := range b.Study.Groups {
		var all []configurationWaits
		names := GroupWaitNames(g.Configurations)
		for i, name := range g.Names() {
			if len(g.Configurations) == 1 {
				name = ""
			}
			if waits := WaitsNamed(names, g.Configurations[i].Counted()...); len(waits) > 0 {
				all = append(all, configurationWaits{name: name, waits: waits})
			}
		}
		if len(all) > 0 {
			findings = append(findings, Finding{Kind: KindWaits, Subject: g.Name, Text: describeWaits(all), Tables: []Table{waitsTable(all)}})
		}
	}
	return findings
}

func describeWaits(all []configurationWaits) string {
	const (
		opening   = "The server's sessions spent most time on "
		mostNamed = 3
	)
	var words []string
	if len(all) == 1 {
		waits := all[0].waits
		for _, wait := range waits[:min(len(waits), mostNamed)] {
			words = append(words, wait.String())
		}
		return study.Join(": ", all[0].name, opening+strings.Join(words, ", then ")+".")
	}
	for _, alike := range result.Partition(all, func(c configurationWaits) string { return c.waits[0].Event }) {
		switch {
		case len(alike) == 1:
			words = append(words, fmt.Sprintf("%s with %s", alike[0].waits[0], alike[0].name))
		case len(alike) == len(all):
			words = append(words, describeMainWait(alike)+" in every configuration")
		default:
			words = append(words, describeMainWait(alike)+" in "+study.Plural(len(alike), "configuration"))
		}
	}
	return opening + strings.Join(words, "; ") + "."
}

// describeMainWait gives the range of the share of a main wait that configurations have in common.
func describeMainWait(alike []configurationWaits) string {
	var percents []float64
	for _, c := range alike {
		percents = append(percents, c.waits[0].Percent)
	}
	ends := slices.Compact([]string{figure.Share(slices.Min(percents), 0), figure.Share(slices.Max(percents), 0)})
	return fmt.Sprintf("%s (%s)", alike[0].waits[0].Event, strings.Join(ends, " to "))
}

// waitsTable lists fewer waits of each configuration, the more configurations there are.
func waitsTable(all []configurationWaits) Table {
	const mostRows = 8
	type row struct {
		Wait
		of string
	}
	each := max(mostRows/len(all), 2)
	var rows []row
	for _, c := range all {
		for _, wait := range c.waits[:min(len(c.waits), each)] {
			rows = append(rows, row{Wait: wait, of: c.name})
		}
	}
	return Tabulate("What the sessions waited for", rows,
		TextColumn("wait", func(r row) string { return r.Event }),
		NumberColumn("share", figure.Percent, func(r row) float64 { return r.Percent }),
		NumberColumn("time", figure.Milliseconds, func(r row) float64 { return 1e3 * r.Seconds }),
		TextColumn("configuration", func(r row) string { return r.of }),
	).withNote("Estimated from samples of the sessions' wait events, over all repeats.")
}

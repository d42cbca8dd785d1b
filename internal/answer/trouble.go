package answer

import (
	"cmp"
	"fmt"
	"maps"
	"slices"

	"github.com/benchpipe/benchpipe/internal/study"
	"github.com/benchpipe/benchpipe/pkg/figure"
	"github.com/benchpipe/benchpipe/pkg/result"
	"github.com/benchpipe/benchpipe/pkg/stream"
)

// outageFindings give each outage with its time by the clock. One in a warm-up
// counts too, since the run after it meets a server that has just restarted.
func (b *builder) outageFindings() []Finding {
	const mostOutages = 10
	var findings []Finding
	for _, run := range b.runsWithOutages() {
		phase := "run"
		switch run.Phase {
		case stream.PhaseWarmup:
			phase = "warm-up"
		case stream.PhaseLoad:
			phase = "load"
		default:
		}
		for _, outage := range run.Outages {
			text := fmt.Sprintf("Outage of %s from %s, %s into the %s", figure.Milliseconds.Format(millisOf(outage)),
				study.Timestamp(outage.StartMicros), tenths(float64(outage.StartMicros-run.StartMicros)/1e6), phase)
			if !outage.Recovered {
				text += "; it was not over when the " + phase + " ended"
			}
			findings = append(findings, Finding{Kind: KindOutage, Subject: b.Study.RunName(run), Text: text + ".", Tone: Bad})
		}
	}
	return firstFew(findings, mostOutages, "outage")
}

// runsWithOutages returns those of any phase.
func (b *builder) runsWithOutages() []*result.Run {
	return slices.DeleteFunc(slices.Clone(b.runs), func(run *result.Run) bool { return len(run.Outages) == 0 })
}

func millisOf(outage result.Outage) float64 {
	return float64(outage.EndMicros-outage.StartMicros) / 1e3
}

// A tally counts some transactions over all runs, so that no median hides them.
type tally struct {
	count, all float64
	isKnown    bool // of every run
}

func tallyOf(runs []*result.Run, name string) tally {
	t := tally{isKnown: len(runs) > 0}
	for _, run := range runs {
		total := run.Total()
		t.count += total[name]
		t.all += total.Count()
		t.isKnown = t.isKnown && total.Has(name)
	}
	return t
}

// share never rounds a few successes away.
func (t tally) share() string {
	percent := 100 * t.count / t.all
	if t.count < t.all && percent > 99.9 {
		return ">99.9%"
	}
	return figure.Percent.Format(percent)
}

func (b *builder) failureFindings() []Finding {
	runs := b.Study.Runs
	failed := tallyOf(runs, figure.Failed)
	if failed.count == 0 {
		return nil
	}
	text := fmt.Sprintf("%s of %s failed (%s), which the latencies leave out.",
		figure.Count.Format(failed.count), study.Plural(failed.all, study.WordsFor(runs[0]).Transaction), failed.share())
	finding := Finding{Kind: KindFailures, Text: text, Tone: Bad}
	if len(runs) > 1 {
		finding.Subject = "All " + study.Plural(len(runs), "run")
	}
	if byCode, _ := result.Errors(runs); len(byCode) > 0 {
		codes := slices.Sorted(maps.Keys(byCode))
		commonest := slices.MaxFunc(codes, func(a, b string) int { return cmp.Compare(byCode[a].Count, byCode[b].Count) })
		finding.Detail = "The commonest cause is " + describeError(commonest, byCode[commonest].Example) + "."
	}
	return []Finding{finding}
}

// troubleTiles sum up what nobody should have to look for.
func (b *builder) troubleTiles() []Tile {
	runs := b.Study.Runs
	var tiles []Tile
	for _, name := range []string{figure.Failed, figure.Skipped} {
		t := tallyOf(runs, name)
		detail := "of " + figure.Count.Format(t.all)
		if t.count > 0 {
			detail = t.share() + " " + detail
		}
		if len(runs) > 1 {
			detail += " in all " + study.Plural(len(runs), "run")
		}
		if t.count > 0 || name == figure.Failed && t.isKnown {
			tiles = append(tiles, Tile{Label: study.Capitalize(name), Value: figure.Count.Format(t.count), Detail: detail, Alarm: t.count > 0})
		}
	}
	tiles = append(tiles, b.outageTiles()...)
	if inDoubt := countEvents(runs, stream.EventCommitUnknown); inDoubt > 0 {
		tiles = append(tiles, Tile{Label: "In doubt", Value: figure.Count.Format(inDoubt), Detail: "may have committed", Alarm: true})
	}
	if countEvents(runs, stream.EventCheckFailed) > 0 {
		tiles = append(tiles, Tile{Label: "Consistency check", Value: "failed", Detail: "see the warnings", Alarm: true})
	}
	return tiles
}

func (b *builder) outageTiles() []Tile {
	var millis float64
	var outages, unmeasured int
	for _, run := range b.runsWithOutages() {
		for _, outage := range run.Outages {
			millis += millisOf(outage)
			outages++
			if !study.IsMeasured(run) {
				unmeasured++
			}
		}
	}
	if outages == 0 {
		return nil
	}
	detail := "in " + study.Plural(outages, "outage")
	if unmeasured > 0 {
		detail += fmt.Sprintf(", %d of them before the measurement", unmeasured)
	}
	return []Tile{{Label: "Without a connection", Value: figure.Milliseconds.Format(millis), Detail: detail, Alarm: true}}
}

func countEvents(runs []*result.Run, kind string) float64 {
	var count float64
	for _, run := range runs {
		for _, event := range run.Events {
			if event.Kind == kind {
				count++
			}
		}
	}
	return count
}

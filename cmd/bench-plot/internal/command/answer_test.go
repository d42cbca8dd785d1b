package command

import (
	"fmt"
	"html"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/benchpipe/benchpipe/cmd/bench-plot/internal/streamtest"
	"github.com/benchpipe/benchpipe/pkg/stream"
)

var tag = regexp.MustCompile(`(\s*<[^>]*>)+\s*`)

// firstScreen returns the text of a report above its contents, with "|" between
// its pieces, and the whole page.
func firstScreen(t *testing.T, log *streamtest.Log, args ...string) (text, page string) {
	t.Helper()
	got := plot(t, log.String(), append(args, "--format=html")...)
	if got.status != 0 {
		t.Fatal(got.stderr)
	}
	_, top, _ := strings.Cut(got.stdout, "</header>")
	top, _, _ = strings.Cut(top, "<nav")
	return html.UnescapeString(tag.ReplaceAllString(top, "|")), html.UnescapeString(got.stdout)
}

func round(i int) string { return fmt.Sprint("repeat=", i+1) }

func TestTheRecordedWaitsAreToldAndNoChartSuggestsAnother(t *testing.T) {
	log := &streamtest.Log{Details: &stream.Details{Waits: map[string]float64{"CPU": 1, "Client/ClientRead": 3}}}
	log.Open(stream.PhaseRun)
	for second := range 3 {
		log.Sample(float64(second), stream.SourceServer, "active_sessions:CPU", 2).Steady(second, second+1, 5, ms)
	}
	text, page := firstScreen(t, log.Close(3))
	wantAll(t, text, "most time on Client/ClientRead (75%), then CPU (25%)")
	wantAll(t, page, `"head":"Client/ClientRead","values":["75%"]`)
	wantAll(t, svgText(t, plot(t, log.String(), "--chart=metrics").stdout), "sessions spent most time on Client/ClientRead (75%)")
}

func TestASuitesOwnFigureIsToldAndDrawn(t *testing.T) {
	log := &streamtest.Log{PerMinute: &stream.PerMinute{Name: "t", Label: "new orders"}}
	text, _ := firstScreen(t, log.Run(5, ms, "clients=1"))
	wantAll(t, text, "|300 new orders a minute.|", "|New orders a minute|300|")
	_, page := firstScreen(t, log.Run(10, ms, "clients=2"))
	wantAll(t, page, ">new orders a minute</th>", ">New orders a minute</text>", `"head":"2","values":["600"]`)
}

func TestTheTilesNameTheWinnerOfTheVerdicts(t *testing.T) {
	log := new(streamtest.Log)
	for i := range 4 {
		for _, threads := range []string{"threads=1", "threads=2", "threads=4"} {
			log.Run(20+i, 4*ms, "engine=badger", threads, round(i)).Run(40+i, 2*ms, "engine=pebble", threads, round(i))
		}
	}
	text, _ := firstScreen(t, log, "--chart=bars")
	wantAll(t, text, "|pebble wins all 3 comparisons.|", "|Highest wu/s|41.5|pebble")
	if strings.Contains(text, "no clear winner") {
		t.Errorf("the tiles deny the verdicts: %s", text)
	}
}

func TestATrendOpensWithALossInItsLastNights(t *testing.T) {
	log := new(streamtest.Log)
	for night := range 14 {
		rate := 99 + night%3
		if night >= 12 {
			rate = 42
		}
		log.Run(rate, ms, round(0)).Wait(24 * time.Hour)
	}
	text, page := firstScreen(t, log)
	wantAll(t, page, `"values":["100","42"],"notes":["left the level"]`)
	if !strings.HasPrefix(text, "|The newest 2 results have left the level: tps went from 100 to 42 (-58.0%)") {
		t.Errorf("the report opens with %s", text)
	}
}

func TestASideThatFailsIsExplainedByItsError(t *testing.T) {
	log := new(streamtest.Log)
	for i := range 4 {
		statements := []stream.Statement{{Query: "UPDATE unchanged", Calls: 10, Millis: 10}}
		log.Details = &stream.Details{Statements: statements}
		log.Run(20, ms, "target=old", round(i))

		log.Details = &stream.Details{Statements: statements, Errors: map[string]stream.Errors{"42P01": {Count: 20, Example: "no such table"}}}
		log.Open(stream.PhaseRun, "target=new", round(i)).Steady(0, 2, 10, ms)
		for range 20 {
			log.Transaction(1.99, "t", stream.Error, ms)
		}
		log.Close(2)
	}
	text, _ := firstScreen(t, log, "--chart=bars")
	verdict, _, _ := strings.Cut(text, "|Changes")
	wantAll(t, verdict, "|worse: ", "42P01", "no such table")
	if strings.Contains(verdict, "UPDATE unchanged") {
		t.Errorf("an unchanged statement is blamed: %s", verdict)
	}
}

func TestAChangeThatIsNotThatOfTheMediansIsExplained(t *testing.T) {
	log := new(streamtest.Log)
	for i, rate := range []int{30, 60, 64, 66} {
		log.Run(10, ms, "target=old", round(i)).Run(rate, ms, "target=new", round(i))
	}
	text, _ := firstScreen(t, log, "--chart=bars")
	wantAll(t, text, "tps +425.1%", "The change is the mean of the 4 rounds' own changes", "The medians, 10 and 62, differ by +520.0%")
}

func TestAnOutageInTheWarmUpIsTold(t *testing.T) {
	log := new(streamtest.Log).Open(stream.PhaseWarmup).Steady(0, 1, 5, ms).Event(2.5, stream.EventConnectionBack, "", 1500*ms).Close(3).Run(5, ms)
	text, page := firstScreen(t, log)
	wantAll(t, text, "Outage of 1.5 s from 2026-12-23 04:26:41 UTC, 1 s into the warm-up.", "|Without a connection|1.5 s|")
	wantAll(t, page, `"notes":["outage"]`, `<td class="text">outage</td><td>-2 s</td><td>1.5 s</td>`)
}

func TestAnOutageIsCutWithItsRun(t *testing.T) {
	log := newRun().Steady(0, 1, 5, ms).Event(5, stream.EventConnectionBack, "", 4000*ms).Steady(5, 7, 5, ms).Close(7)
	text, page := firstScreen(t, log, "--from=4")
	wantAll(t, text, "Outage of 1 s ", "|Without a connection|1 s|")
	wantAll(t, page, `<td class="text">outage</td><td>4 s</td><td>1 s</td>`)
}

func TestEveryDownloadHasANameOfItsOwn(t *testing.T) {
	log := new(streamtest.Log)
	for i := range 2 {
		for _, target := range []string{"target=a", "target=b", "target=B"} {
			log.Run(5+i, ms, target, round(i))
		}
	}
	_, page := firstScreen(t, log, "--chart=bars,latency")
	var names []string
	for _, match := range regexp.MustCompile(`(?:download|data-file)="([^"]*)"`).FindAllStringSubmatch(page, -1) {
		if slices.Contains(names, match[1]) {
			t.Errorf("two downloads are called %s", match[1])
		}
		names = append(names, match[1])
	}
	wantAll(t, strings.Join(names, " "), "t-results.csv", "target-a-totals.csv", "target-b-totals.2.csv", "target-a-latency", "target-b-against-target-a-changes.csv")
}

func TestAStatementAmongTheCausesTakesOneLineAtFirst(t *testing.T) {
	for query, shortened := range map[string]bool{"UPDATE t": false, "UPDATE " + strings.Repeat("t, ", 50): true} {
		log := new(streamtest.Log)
		for i := range 4 {
			for side, target := range []string{"target=old", "target=new"} {
				log.Details = &stream.Details{Statements: []stream.Statement{{Query: query, Calls: 10, Millis: float64(10 + 90*side)}}}
				log.Run(20-10*side, time.Duration(1+side)*ms, target, round(i))
			}
		}
		text, _ := firstScreen(t, log, "--chart=bars")
		if wantAll(t, text, strings.TrimSpace(query)); strings.Contains(text, "Show the whole table") != shortened {
			t.Errorf("want the table shortened: %t, in %s", shortened, text)
		}
	}
}

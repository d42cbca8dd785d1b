package plot

import (
	"fmt"
	"html"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/benchpipe/benchpipe/e2e/internal/harness"
	"github.com/benchpipe/benchpipe/pkg/stream"
)

// A steadyRun is a run of ten seconds, whose one client is never idle.
type steadyRun struct {
	id        string
	phase     stream.Phase
	after     time.Duration // from a fixed time to its start
	labels    map[string]string
	perSecond int64
	outage    [2]int64 // the seconds between which there is no connection
	warning   string
	waits     map[string]float64
}

func (r steadyRun) String() string {
	const seconds = 10
	start := 1798e12 + r.after.Microseconds()
	text := (&stream.Run{ID: r.id, Tool: "bench-run", StartMicros: start, Phase: r.phase, Labels: r.labels}).AppendLine(nil)
	addEvent := func(second int64, event stream.Event) {
		event.Run = r.id
		event.TimeMicros = start + second*1e6
		text = event.AppendLine(text)
	}
	var count int64
	for second := range int64(seconds) {
		if lost, back := r.outage[0], r.outage[1]; lost <= second && second < back {
			if second == lost {
				addEvent(lost, stream.Event{Kind: stream.EventConnectionLost})
			}
			if second == back-1 {
				addEvent(back, stream.Event{Kind: stream.EventConnectionBack, DurationMicros: (back - lost) * 1e6})
			}
			continue
		}
		for i := range r.perSecond {
			end := start + second*1e6 + i*1e6/r.perSecond
			text = (&stream.Transaction{Run: r.id, EndMicros: end, Name: "t", Latency: time.Second / time.Duration(r.perSecond), Ops: 1}).AppendLine(text)
			count++
		}
	}
	if r.warning != "" {
		addEvent(seconds, stream.Event{Kind: stream.EventWarning, Message: r.warning, Warning: &stream.Warning{Kind: "saturated"}})
	}
	end := &stream.End{Run: r.id, EndMicros: start + seconds*1e6, Outcome: stream.Complete, Transactions: count, Details: &stream.Details{Waits: r.waits}}
	return string(end.AppendLine(text))
}

const saturated = "the generator was saturated"

func failoverLog() string {
	warmup := steadyRun{id: "w", phase: stream.PhaseWarmup, perSecond: 50, outage: [2]int64{2, 3}}
	run := steadyRun{id: "r", phase: stream.PhaseRun, after: 10 * time.Second, perSecond: 50, outage: [2]int64{3, 7}}
	run.warning = saturated
	run.waits = map[string]float64{"IO:WalSync": 6, "CPU": 2}
	return warmup.String() + run.String()
}

// roundsLog has five rounds of two values of a label. The second has half the rate.
func roundsLog(label, first, second string) string {
	var log strings.Builder
	for i := range int64(10) {
		round, side := i/2, i%2
		run := steadyRun{id: fmt.Sprint("r", i), phase: stream.PhaseRun, after: time.Duration(i) * 11 * time.Second}
		run.labels = map[string]string{label: []string{first, second}[side], "repeat": fmt.Sprint(round + 1)}
		run.perSecond = (100 + 2*round) / (1 + side)
		run.waits = map[string]float64{"CPU": 4, "Lock:tuple": float64(6 * side)}
		if side == 1 {
			run.warning = saturated
		}
		log.WriteString(run.String())
	}
	return log.String()
}

// nightsLog has twenty nights, of which the last six have half the rate.
func nightsLog() string {
	var log strings.Builder
	for night := range int64(20) {
		run := steadyRun{id: fmt.Sprint("n", night), phase: stream.PhaseRun, after: time.Duration(night) * 24 * time.Hour, perSecond: 100 + night%3}
		if night >= 14 {
			run.perSecond /= 2
		}
		run.warning = fmt.Sprint(saturated, " in night ", night+1)
		log.WriteString(run.String())
	}
	return log.String()
}

// An answer is what bench-agg's JSON says of its whole input.
type answer struct {
	Headline string
	Findings []struct{ Kind, Subject, Text, Detail string }
	Tiles    []struct{ Label, Value string }
	Warnings []struct{ Kind, Text string }
}

// A jsonLine is what the test needs of any line of bench-agg's JSON.
type jsonLine struct {
	Type, Run string
	TPS       float64
	Latency   map[string]float64 `json:"latency_ms"`
	Answer    *answer
}

func oneLine(text string) string { return strings.Join(strings.Fields(text), " ") }

// wordsOfTable, and its like for the other formats, leave out markup and line breaks.
func wordsOfTable(text string) string { return oneLine(strings.ReplaceAll(text, "\n# ... ", " ")) }

func wordsOfMarkdown(text string) string {
	return oneLine(html.UnescapeString(regexp.MustCompile(`\\(.)`).ReplaceAllString(text, "$1")))
}

func (r report) words() string {
	_, body, _ := strings.Cut(string(r), "<main")
	body = regexp.MustCompile(`(?s)<(script|svg).*?</(script|svg)>`).ReplaceAllString(body, "")
	body = regexp.MustCompile(`</?(span|strong|b)\b[^>]*>`).ReplaceAllString(body, "")
	return oneLine(html.UnescapeString(regexp.MustCompile(`<[^>]*>`).ReplaceAllString(body, " ")))
}

// wantAnswer requires a format to have every finding, in order, and every warning.
func wantAnswer(t *testing.T, format, words string, want *answer) {
	t.Helper()
	rest := words
	for _, finding := range want.Findings {
		for _, text := range []string{finding.Subject, finding.Text, finding.Detail} {
			_, after, found := strings.Cut(rest, oneLine(text))
			if !found {
				t.Fatalf("%s lacks %q, or has it out of order:\n%.3000s", format, text, words)
			}
			rest = after
		}
	}
	for _, warning := range want.Warnings {
		if !strings.Contains(words, warning.Text) {
			t.Errorf("%s lacks the warning %q", format, warning.Text)
		}
	}
}

// wantTotals requires the table and the markdown to have each total of the JSON.
func wantTotals(t *testing.T, lines []jsonLine, table, markdown string) {
	t.Helper()
	var headings []string
	var inTable, inMarkdown []row
	for line := range strings.Lines(table) {
		if cells := strings.Fields(line); strings.HasPrefix(strings.Join(cells, " "), "# time secs") {
			headings = cells[1:]
		} else if len(cells) > 0 && cells[0] == "total" {
			inTable = append(inTable, rowsOf([][]string{headings, cells})...)
		}
	}
	for line := range strings.Lines(markdown) {
		cells := regexp.MustCompile(` *\| *`).Split(strings.TrimSpace(line), -1)
		if slices.Contains(cells, "tps") {
			headings = cells
		} else if len(cells) == len(headings) {
			inMarkdown = append(inMarkdown, rowsOf([][]string{headings, cells})...)
		}
	}
	totals := slices.DeleteFunc(slices.Clone(lines), func(line jsonLine) bool { return line.Type != "total" })
	if len(inTable) != len(totals) {
		t.Fatalf("the table has %d totals, and the JSON %d", len(inTable), len(totals))
	}
	for i, total := range totals {
		at := slices.IndexFunc(inMarkdown, func(r row) bool { return r["run"] == total.Run })
		if at < 0 {
			t.Fatalf("the markdown lacks run %s", total.Run)
		}
		for _, cells := range []row{inTable[i], inMarkdown[at]} {
			if !roundsTo(total.TPS, cells["tps"]) || !roundsTo(total.Latency["p99"], cells["p99_ms"]) {
				t.Errorf("run %s: got %v, where the JSON has %+v", total.Run, cells, total)
			}
		}
	}
}

func TestEveryFormatGivesTheSameAnswer(t *testing.T) {
	t.Parallel()
	const recorded = "../release/testdata/fc52e60/"
	for _, c := range []struct {
		name, path string
		question   []string // for bench-agg; the report finds it by itself
		slice      []string // for both
		says       []string // what the findings and warnings must hold, the headline's part first
	}{
		{name: "failover", path: harness.WriteFile(t, "failover.log", failoverLog()),
			says: []string{"30 transactions a second for 10 s", "Outage of 4 s", "Outage of 1 s", "IO:WalSync (75%)", saturated}},
		{name: "sliced failover", path: harness.WriteFile(t, "sliced.log", failoverLog()), slice: []string{"--from=5"},
			says: []string{"30 transactions a second for 5 s", "Outage of 2 s", saturated}},
		{name: "sweep", path: harness.WriteFile(t, "sweep.log", roundsLog("clients", "1", "8")),
			says: []string{"from 52 (8 clients) to 104 (1 client)", "Lock:tuple (60%)", saturated}},
		{name: "experiment", path: harness.WriteFile(t, "experiment.log", roundsLog("target", "old", "new")), question: []string{"--compare=target"},
			says: []string{"worse: tps -50.0%", "Lock:tuple (60%)", saturated}},
		{name: "search", path: recorded + "search.log", says: []string{"191 tps meets p50<50ms"}},
		{name: "trend", path: harness.WriteFile(t, "nights.log", nightsLog()), question: []string{"--trend"},
			says: []string{"tps went from 101 to 50", "in night 20"}},
		{name: "engine grid", path: recorded + "report", says: []string{"skiplist wins 1 of 3", "2 inconclusive", "pebble against skiplist, mixed", "fits in memory"}},
	} {
		t.Run(c.name, func(t *testing.T) {
			t.Parallel()
			agg := func(args ...string) string {
				return harness.Command(t, "bench-agg", slices.Concat(args, c.slice, []string{c.path})...).MustRun().Stdout
			}
			lines := harness.JSONLines[jsonLine](t, agg(append(c.question, "--format=json")...))
			want := lines[0].Answer
			if want == nil || want.Headline == "" || !strings.Contains(want.Headline, c.says[0]) {
				t.Fatalf("got the answer %+v, want a headline with %q", want, c.says[0])
			}
			for _, text := range c.says[1:] {
				if !strings.Contains(fmt.Sprint(*want), text) {
					t.Errorf("the answer lacks %q: %+v", text, *want)
				}
			}

			page := reportOn(t, "", append(c.slice, c.path)...)
			wantAnswer(t, "the table", wordsOfTable(agg(c.question...)), want)
			wantAnswer(t, "the markdown", wordsOfMarkdown(agg(append(c.question, "--format=markdown")...)), want)
			wantAnswer(t, "the report", page.words(), want)
			for _, tile := range want.Tiles {
				if got := page.headline(html.EscapeString(tile.Label)); got != tile.Value {
					t.Errorf("the report's %q is %q, and the JSON's %q", tile.Label, got, tile.Value)
				}
			}
			wantTotals(t, harness.JSONLines[jsonLine](t, agg("--format=json")), agg(), agg("--format=markdown"))
			if repeats := repeatsOf(t, c.path); len(repeats) > 0 {
				wantRows(t, "the report's results", slices.Concat(page.tables("Results")...), repeats, "configuration", "on disk")
			}
		})
	}
}

func TestTheReportOfATableOrOfJSONHasItsOutages(t *testing.T) {
	t.Parallel()
	for _, c := range []struct{ options, outage string }{
		{"--from=5 --format=table", "Outage of 2 s"},
		{"--from=5 --format=json", "Outage of 2 s"},
		{"--to=6 --format=table", "Outage of 3 s"},
		{"--to=6 --format=json", "Outage of 3 s"},
		{"-i1 --format=table", "Outage of 1 s"}, // It is in the warm-up, whose events only the table lists.
	} {
		summary := harness.Command(t, "bench-agg", strings.Fields(c.options)...).Stdin(failoverLog()).MustRun().Stdout
		reportOn(t, summary).wantText(t, c.outage, saturated)
	}
}

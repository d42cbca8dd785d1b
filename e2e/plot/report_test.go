package plot

import (
	"encoding/json"
	"html"
	"math"
	"os"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/benchpipe/benchpipe/e2e/internal/harness"
)

// A report is the text of an HTML report.
type report string

func reportOn(t *testing.T, input string, args ...string) report {
	t.Helper()
	return report(harness.Command(t, "bench-plot", append(args, "--format=html")...).Stdin(input).MustRun().Stdout)
}

func readReport(t *testing.T, path string) report {
	t.Helper()
	text, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	return report(text)
}

// headline returns the value under a label, or "".
func (r report) headline(label string) string {
	match := regexp.MustCompile(`<dt>` + regexp.QuoteMeta(label) + `</dt><dd class="value">([^<]*)`).FindStringSubmatch(string(r))
	if match == nil {
		return ""
	}
	return html.UnescapeString(match[1])
}

// A panel is what hovering over one reads out.
type panel struct {
	Series []struct{ Name string }
	Stops  []struct {
		Head          string
		Values, Notes []string
	}
}

// chart returns the panels of the first chart of a kind.
func (r report) chart(t *testing.T, kind string) []panel {
	t.Helper()
	_, rest, _ := strings.Cut(string(r), `<figure data-chart="`+kind+`">`)
	_, rest, _ = strings.Cut(rest, `<script type="application/json">`)
	var panels []panel
	if err := json.NewDecoder(strings.NewReader(rest)).Decode(&panels); err != nil {
		t.Fatalf("the %s chart: %v", kind, err)
	}
	return panels
}

// values returns what a series reads out, from left to right.
func (p panel) values(series int) []string {
	var values []string
	for _, stop := range p.Stops {
		values = append(values, stop.Values[series])
	}
	return values
}

func (p panel) heads() []string {
	var heads []string
	for _, stop := range p.Stops {
		heads = append(heads, stop.Head)
	}
	return heads
}

func (r report) wantText(t *testing.T, texts ...string) {
	t.Helper()
	for _, text := range texts {
		if !strings.Contains(string(r), text) {
			t.Errorf("the report lacks %q", text)
		}
	}
}

func wantList(t *testing.T, what string, got []string, want ...string) {
	t.Helper()
	if !slices.Equal(got, want) {
		t.Errorf("%s: got %q, want %q", what, got, want)
	}
}

// wantNumber compares a figure as it is shown, such as "1,204" or "850 µs", with
// a number or with milliseconds. It allows for rounding to three digits.
func wantNumber(t *testing.T, what, shown string, want float64) {
	t.Helper()
	digits, rest, _ := strings.Cut(strings.ReplaceAll(shown, ",", ""), " ")
	got, err := strconv.ParseFloat(digits, 64)
	unit, _, _ := strings.Cut(rest, " ")
	if scale, isTime := map[string]float64{"ns": 1e-6, "µs": 1e-3, "s": 1e3}[unit]; isTime {
		got *= scale
	}
	if err != nil || math.Abs(got-want) > 0.0075*want {
		t.Errorf("%s is shown as %q, want %v", what, shown, want)
	}
}

// A total is bench-agg's account of a run, which the charts must agree with.
type total struct {
	Labels  map[string]string
	TPS     float64
	Ops     float64            `json:"ops_per_sec"`
	Latency map[string]float64 `json:"latency_ms"`
}

func totalsOf(t *testing.T, input string, files ...string) []total {
	t.Helper()
	output := harness.Command(t, "bench-agg", append(files, "--format=json", "--phase=run")...).Stdin(input).MustRun().Stdout
	return harness.JSONLines[total](t, output)
}

func (r report) wantHeadlines(t *testing.T, what string, want total) {
	t.Helper()
	wantNumber(t, what+": throughput", r.headline("Throughput"), want.TPS)
	for _, figure := range []string{"p50", "p99", "max"} {
		wantNumber(t, what+": "+figure, r.headline("Latency, "+figure), want.Latency[figure])
	}
}

package command

import (
	"bytes"
	"encoding/xml"
	"errors"
	"fmt"
	"image/png"
	"io"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/benchpipe/benchpipe/cmd/bench-plot/internal/streamtest"
	"github.com/benchpipe/benchpipe/pkg/cli"
	"github.com/benchpipe/benchpipe/pkg/stream"
)

const ms = time.Millisecond

type outcome struct {
	status         int
	stdout, stderr string
}

func plot(t testing.TB, stdin string, args ...string) outcome {
	var stdout, stderr strings.Builder
	env := &cli.Env{Program: "bench-plot", Args: args, Stdin: strings.NewReader(stdin), Stdout: &stdout, Stderr: &stderr}
	return outcome{New(env).Execute(t.Context(), env), stdout.String(), stderr.String()}
}

// svgText parses an SVG strictly and returns its text, a line for each element.
func svgText(t testing.TB, svg string) string {
	t.Helper()
	var text strings.Builder
	for decoder := xml.NewDecoder(strings.NewReader(svg)); ; {
		token, err := decoder.Token()
		if errors.Is(err, io.EOF) {
			return text.String()
		} else if err != nil {
			t.Fatalf("the SVG is malformed: %v", err)
		}
		if data, ok := token.(xml.CharData); ok && len(bytes.TrimSpace(data)) > 0 {
			text.WriteString(string(data) + "\n")
		}
	}
}

func wantAll(t *testing.T, text string, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if !strings.Contains(text, part) {
			t.Errorf("%q is not in\n%.3000s", part, text)
		}
	}
}

func newRun(labels ...string) *streamtest.Log {
	return new(streamtest.Log).Open(stream.PhaseRun, labels...)
}

func steady() string { return new(streamtest.Log).Run(10, ms).String() }

func TestAwkwardInputGivesASensibleChartInEveryFormat(t *testing.T) {
	fifty := new(streamtest.Log)
	for i := range 50 {
		fifty.Run(i+1, ms, fmt.Sprint("build=", i))
	}
	notANumber := regexp.MustCompile(`NaN|Inf\b`)
	for name, test := range map[string]struct {
		input  string
		status int
		shows  string
	}{
		"one sample":    {newRun().Transaction(0.5, "t", stream.OK, 317290*time.Microsecond).Close(1).String(), 0, "300 ms"},
		"flat":          {steady(), 0, "1 ms"},
		"zero latency":  {newRun().Steady(0, 2, 5, 0).Close(2).String(), 0, "Latency over time"},
		"all failed":    {newRun().Transaction(0.5, "t", stream.Deadlock, ms).Close(2).String(), 0, "No transaction succeeded"},
		"none finished": {newRun().Close(3).String(), 0, "No transaction succeeded"},
		"no length":     {newRun().Transaction(0, "t", stream.OK, ms).Close(0).String(), 0, "Latency over time"},
		"very slow":     {newRun().Transaction(7300, "t", stream.OK, 7300*time.Second).Close(7301).String(), 0, "10,000 s"},
		"cut off":       {newRun().Steady(0, 2, 5, ms).String() + "r1\t17980000003", 2, "Throughput over time"},
		"fifty series":  {fifty.String(), 0, "build=49"},
		"two failures":  {newRun("a=1").Close(1).Open(stream.PhaseRun, "a=2").Close(0).String(), 0, "a=2"},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			outputs := map[string]string{}
			for _, format := range []string{"svg", "html", "text", "pdf", "png"} {
				args := []string{"--format", format}
				if format == "png" {
					args = append(args, "--chart=throughput", "--width=320")
				}
				got := plot(t, test.input, args...)
				if outputs[format] = got.stdout; got.status != test.status {
					t.Fatalf("%s: exit status %d: %s", format, got.status, got.stderr)
				}
			}
			wantAll(t, svgText(t, outputs["svg"]), test.shows)
			wantAll(t, outputs["html"], test.shows)
			wantAll(t, outputs["pdf"], "%PDF-", "%%EOF")
			if found := notANumber.FindString(outputs["svg"] + outputs["html"] + outputs["text"]); found != "" {
				t.Errorf("an output has %s", found)
			}
			if config, err := png.DecodeConfig(strings.NewReader(outputs["png"])); err != nil || config.Width != 640 {
				t.Errorf("the PNG is %+v: %v", config, err)
			}
		})
	}
}

func TestACutOffStreamIsDrawnAndReported(t *testing.T) {
	got := plot(t, newRun().Steady(0, 1, 2, ms).String()+"r1\t17980000003", "--format=html")
	wantAll(t, got.stderr, "cut off in line 4")
	wantAll(t, got.stdout, "cut off in line 4", "<svg")
}

func TestEveryChartOfAnIncompleteInputSaysSo(t *testing.T) {
	text := svgText(t, plot(t, newRun().Steady(0, 1, 2, ms).String()).stdout)
	if got := strings.Count(text, "· incomplete input\n"); got != 4 {
		t.Errorf("%d charts say so, want all 4", got)
	}
}

func TestAFailedCheckIsPassedOn(t *testing.T) {
	got := plot(t, newRun().Steady(0, 1, 2, ms).Event(1, stream.EventCheckFailed, "3 commits are lost", 0).Close(1).String(), "--format=html")
	if got.status != cli.ExitFailed {
		t.Errorf("exit status %d", got.status)
	}
	wantAll(t, got.stderr, "3 commits are lost")
	wantAll(t, got.stdout, "<li>run r1 failed its consistency check: 3 commits are lost", "Consistency check")
}

func TestUsersTextStaysText(t *testing.T) {
	const hostile = `</script></text><img src=x>&amp;"'日本語`
	log := newRun("k="+hostile).Transaction(0.1, hostile, stream.OK, ms).Transaction(0.2, "\x1b[2J\x00\xff", stream.OK, ms).
		Event(0.5, hostile, hostile, 0).Event(0.5, stream.EventWarning, hostile, 0).
		Sample(0, stream.SourceServer, "lag_bytes:"+hostile, 1).Close(1).String()
	wantAll(t, svgText(t, plot(t, log).stdout), "\n"+hostile+"\n", `\x1b[2J\x00`)
	for _, format := range []string{"svg", "html"} {
		if out := plot(t, log, "--format", format, "--title", hostile).stdout; strings.Contains(out, "<img") || !strings.Contains(out, "日本語") {
			t.Errorf("%s: a name became markup, or was lost", format)
		}
	}
	if out := plot(t, log, "--format=text", "--chart=steps").stdout; strings.Contains(out, "\x1b") || !strings.Contains(out, `\x1b[2J`) {
		t.Errorf("a name can control the terminal: %q", out)
	}
}

func TestAFolderGetsOneFilePerChart(t *testing.T) {
	folder := filepath.Join(t.TempDir(), "charts")
	log := new(streamtest.Log).Run(5, ms, "to=../x").Run(5, ms, "to=/X").String()
	if got := plot(t, log, "--chart=bars,heatmap", "-o", folder+"/"); got.status != 0 {
		t.Fatal(got.stderr)
	}
	names, _ := filepath.Glob(filepath.Join(folder, "*"))
	for i, name := range names {
		names[i] = filepath.Base(name)
	}
	if want := []string{"bars.svg", "to-x-heatmap.2.svg", "to-x-heatmap.svg"}; !slices.Equal(names, want) {
		t.Errorf("got %v, want %v", names, want)
	}
}

func TestChoosingChartsAndRuns(t *testing.T) {
	log := new(streamtest.Log).Run(5, ms, "clients=1").Run(6, ms, "clients=2").Run(7, ms, "clients=4").String()
	titles := regexp.MustCompile(`font-size="17"[^>]*>([^<]*)`)
	for args, want := range map[string]string{
		"":                      "Scaling with clients|Throughput and latency compared",
		"--chart=spectrum,bars": "Latency by percentile|Throughput and latency compared",
		"--where=clients=2":     "Throughput over time|Latency over time|Latency heatmap|Latency by percentile",
		"--chart=heatmap --where=clients=1 --where=clients=4": "Latency heatmap|Latency heatmap",
	} {
		var got []string
		for _, match := range titles.FindAllStringSubmatch(plot(t, log, strings.Fields(args)...).stdout, -1) {
			got = append(got, match[1])
		}
		if strings.Join(got, "|") != want {
			t.Errorf("%s: got %q, want %s", args, got, want)
		}
	}
}

func TestLookalikeRunsAreNamedAfterTheirFiles(t *testing.T) {
	for _, test := range []struct {
		before, after []string
		byFile        bool
	}{
		{[]string{"clients=1"}, []string{"clients=1"}, true},
		{[]string{"clients=1", "repeat=1"}, []string{"clients=1"}, true},
		{nil, []string{"clients=1"}, true},
		{[]string{"repeat=1"}, []string{"repeat=2"}, false},
		{[]string{"clients=1"}, []string{"clients=2"}, false},
	} {
		t.Chdir(t.TempDir())
		for name, labels := range map[string][]string{"before": test.before, "after": test.after} {
			log := strings.ReplaceAll(new(streamtest.Log).Run(5, ms, labels...).String(), "r1", name)
			if err := os.WriteFile(name+".log", []byte(log), 0o600); err != nil {
				t.Fatal(err)
			}
		}
		text := svgText(t, plot(t, "", "before.log", "after.log").stdout)
		if !strings.Contains(text, "Throughput and latency") || test.byFile != (strings.Contains(text, "\nbefore.log") && strings.Contains(text, "\nafter.log")) {
			t.Errorf("%v and %v are drawn as\n%.300s", test.before, test.after, text)
		}
	}
}

func TestARefusalNamesTheCauseAndLeavesNoFile(t *testing.T) {
	probed := newRun("clients=1").Sample(0, stream.SourceHost, "load_average", 1).Close(1).String()
	for _, test := range []struct{ input, args, message string }{
		{"", "-o out.svg", "no run in the input"},
		{"\n\n", "-o out/", "no run in the input"},
		{"hello, world\n", "-o out.html", "neither a benchpipe stream nor a pgbench log"},
		{steady() + "r1\tbad\n", "-o out.html", "standard input:23:"},
		{steady(), "-o out.jpg", "cannot tell the format of out.jpg"},
		{steady(), "-o out.svg --format png", "contradicts"},
		{steady(), "-o out/ --format html", "give -o the name of a file"},
		{steady(), "-o nowhere/out.svg", "there is no folder nowhere"},
		{steady(), "-o out.svg --chart pie", "want one of throughput, latency"},
		{steady(), "-o out.html --chart latency,scaling", "It needs runs with different numbers of threads or clients"},
		{probed, "-o out.svg --where clients=2", "The input has clients=1"},
		{probed, "-o out.svg --metric cpu", "The input has host.load_average"},
		{newRun().Window(0, 5, "", ms).Close(5).String(), "-o out.svg -i 1", "multiple of 5s"},
		{newRun().Transaction(3e7, "t", stream.OK, ms).String(), "-o out.svg", "longer interval"},
	} {
		t.Chdir(t.TempDir())
		got := plot(t, test.input, strings.Fields(test.args)...)
		wantAll(t, got.stderr, test.message)
		if left, _ := os.ReadDir("."); got.status != cli.ExitUsage || len(left) > 0 {
			t.Errorf("%s: exit status %d, and left %v", test.args, got.status, left)
		}
	}
}

func TestAPDFWithoutATemporaryFolderIsAnError(t *testing.T) {
	t.Setenv("TMPDIR", filepath.Join(t.TempDir(), "missing"))
	wantAll(t, plot(t, steady(), "--format=pdf").stderr, "set TMPDIR")
}

func TestAnInputIsNeverOverwritten(t *testing.T) {
	path := filepath.Join(t.TempDir(), "run.txt")
	if err := os.WriteFile(path, []byte(steady()), 0o600); err != nil {
		t.Fatal(err)
	}
	wantAll(t, plot(t, "", path, "-o", path).stderr, "would replace the input")
	if kept, _ := os.ReadFile(path); string(kept) != steady() {
		t.Error("the input has changed")
	}
}

func TestAnArchiveIsDrawnInItsOwnWindows(t *testing.T) {
	log := newRun().Window(0, 60, "", ms, ms).Window(60, 60, "", ms).Close(120).String()
	wantAll(t, svgText(t, plot(t, log).stdout), "windows of 60 s")
}

func TestTheReportOnALargeGridStaysSmall(t *testing.T) {
	log := new(streamtest.Log)
	for i := range 80 {
		log.Open(stream.PhaseRun, fmt.Sprint("clients=", i+1)).Steady(0, 40, 1, ms).Close(40)
	}
	got := plot(t, log.String(), "--format=html")
	wantAll(t, got.stdout, "have no charts here", "<summary>80 clients</summary>")
	if size := len(got.stdout); size > 3e6 {
		t.Errorf("the report has %d bytes", size)
	}
}

func TestTextShowsASpikeAndAGap(t *testing.T) {
	log := newRun().Steady(0, 300, 2, ms).Steady(300, 301, 40, ms).Steady(301, 500, 2, ms).Steady(800, 1000, 2, ms).Close(1000)
	want, err := os.ReadFile("testdata/spike.txt")
	if got := plot(t, log.String(), "--format=text").stdout; err != nil || got != string(want) {
		t.Errorf("%v; got\n%s", err, got)
	}
}

// The three files are one real run with a warm-up, a checkpoint and an outage,
// as version 1 of each format has it.
func TestAnArchiveAndItsTableAndJSONGiveTheSameCharts(t *testing.T) {
	for _, name := range []string{"run.log.zst", "run.table", "run.json"} {
		got := plot(t, "", "testdata/v1/"+name, "--format=html", "--chart=throughput,latency")
		if got.status != 0 {
			t.Fatal(got.stderr)
		}
		wantAll(t, got.stdout, `"value">640<`, `"value">41.8 ms<`, `"value">2.9 s<`, "0.0496% of 16,125",
			`"head":"-2.591 s","values":["730"]`, `"head":"14.5 s","values":["–","–","–","–","–"],"notes":["outage"]`,
			`"head":"3.5 s","values":["10.7 ms","24.4 ms","103 ms","128 ms","128 ms"]`, "checkpoint: the server started a checkpoint")
	}
}

func TestARunGivenTwiceIsRefused(t *testing.T) {
	table, err := os.ReadFile("testdata/v1/run.table")
	if err != nil {
		t.Fatal(err)
	}
	for _, got := range []outcome{
		plot(t, "", "testdata/v1/run.log.zst", "testdata/v1/run.json"),
		plot(t, "", "testdata/v1/run.table", "testdata/v1/run.json"),
		plot(t, string(table)+string(table)),
	} {
		if wantAll(t, got.stderr, "counted twice"); got.status != cli.ExitUsage || got.stdout != "" {
			t.Errorf("exit status %d, and %d bytes of output", got.status, len(got.stdout))
		}
	}
}

func TestTotalsAloneAreDrawn(t *testing.T) {
	const totals = `{"type":"total","run":"r","phase":"run","secs":2,"ok":2468,"latency_ms":{"p50":1,"max":3}}` + "\n"
	wantAll(t, svgText(t, plot(t, totals).stdout), "Throughput and latency\n", "\n1,234\n")
}

func TestASummaryThatIsCutOffAnywhereIsNeverTakenForWhole(t *testing.T) {
	for _, name := range []string{"run.table", "run.json"} {
		text, err := os.ReadFile("testdata/v1/" + name)
		if err != nil {
			t.Fatal(err)
		}
		for length := len(text) - 3; length > 0; length -= 97 {
			if got := plot(t, string(text[:length]), "--format=text"); got.status == 0 || got.stderr == "" {
				t.Errorf("%s cut after %d bytes: exit status %d, and the message %q", name, length, got.status, got.stderr)
			}
		}
	}
}

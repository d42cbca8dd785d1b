package command

import (
	"encoding/csv"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	hdrhistogram "github.com/HdrHistogram/hdrhistogram-go"

	"github.com/benchpipe/benchpipe/pkg/stream"
)

func TestTable(t *testing.T) {
	equal(t, "table", agg(t, "", "-i1", "--percentiles=50", "testdata/stall.log").exits(0).stdout,
		`# run r1 phase=run start=2026-12-23T04:26:40.000000Z tool=bench-run
#  time  secs     ok failed skipped   tps  ops/s min_ms mean_ms p50_ms max_ms
      0     1      1     0      0   1.000   1.000  1.000  1.000  1.000  1.000
      1     1      0     0      0     0.0     0.0      -      -      -      -
      2     1      0     0      0     0.0     0.0      -      -      -      -
      3     1      1     0      0   1.000   1.000 3200.0 3200.0 3200.0 3200.0
# total     4      2     0      0   0.500   0.500  1.000 1600.5  1.000 3200.0
# note: too few samples for p50 (needs 20) in the total and 2 of 4 windows
# answer: 0.5 transactions a second for 4 s, with a p99 latency of 3.2 s.
# end
`)
}

func TestNoFormatHasNaNOrInf(t *testing.T) {
	failing := steady("r", 2, 2, time.Millisecond)
	for i := range failing.transactions {
		failing.transactions[i].Status = stream.Error
	}
	notANumber := regexp.MustCompile(`(?i)\b(nan|inf)\b`)
	for _, r := range []run{failing, steady("r", 2, 0, 0), steady("r", 0, 0, 0)} {
		old := write(t, t.TempDir(), "old", r.String())
		for _, format := range []string{"table", "json", "csv", "tsv", "stream", "hlog", "prometheus"} {
			calls := [][]string{{}, {"-i1"}}
			if format == "table" || format == "json" || format == "csv" {
				calls = append(calls, []string{"--baseline", old})
			}
			for _, args := range calls {
				if got := agg(t, r.String(), append(args, "--format", format)...).exits(0); notANumber.MatchString(got.stdout) {
					got.fail("want only numbers")
				}
			}
		}
	}
}

func TestNamesStayText(t *testing.T) {
	const name = "=1+\"a\",\tb\n# c"
	r := steady("r", 1, 1, time.Millisecond).at(0, "@k="+name)
	r.transactions[0].Name = name
	output := func(format string) outcome { return agg(t, r.String(), "--by=name,@k", "--format", format).exits(0) }

	total := output("json").total()
	equal(t, "JSON", []string{total.Name, total.Labels["@k"]}, []string{name, name})
	output("table").prints(` 1.000 "=1+\"a\",\tb\n# c"` + "\n")
	output("prometheus").prints(`{phase="run",name="=1+\"a\",` + "\t" + `b\n# c",label__k="=1+`)
	output("tsv").prints("\t'=1+\"a\",\\tb\\n# c\t")
	rows, err := csv.NewReader(strings.NewReader(output("csv").stdout)).ReadAll()
	if err != nil || len(rows) != 2 {
		t.Fatalf("got %q, %v", rows, err)
	}
	equal(t, "CSV", rows[1][slices.Index(rows[0], "name")], "'"+name)
	for _, cell := range slices.Concat(rows...) {
		if strings.IndexAny(cell, "=+-@") == 0 {
			t.Errorf("a spreadsheet would evaluate %q", cell)
		}
	}
}

func TestHLogIsReadByHdrHistogram(t *testing.T) {
	r := steady("r", 3, 10, 5*time.Millisecond)
	r.transactions = slices.Delete(r.transactions, 10, 20)
	r.transactions[19].Name, r.transactions[19].Latency = "x, y", 70*time.Millisecond
	type interval struct {
		tag                           string
		startMillis, count, maxMillis int64
	}
	intervals := func(args ...string) (all []interval) {
		reader := hdrhistogram.NewHistogramLogReader(strings.NewReader(agg(t, r.String(), append(args, "--format=hlog")...).exits(0).stdout))
		for {
			h, err := reader.NextIntervalHistogram()
			if err != nil {
				t.Fatal(err)
			}
			if h == nil {
				return all
			}
			all = append(all, interval{h.Tag(), h.StartTimeMs() - epoch/1000, h.TotalCount(), h.Max() / 1e6})
		}
	}
	equal(t, "windows", intervals("-i1"), []interval{{"", 0, 10, 5}, {"", 1000, 0, 0}, {"", 2000, 10, 70}})
	equal(t, "totals", intervals("--by=name"), []interval{{"a", 0, 10, 5}, {"b", 0, 9, 5}, {"x%2C%20y", 0, 1, 70}})
}

func TestOutputFile(t *testing.T) {
	dir, text := t.TempDir(), steady("r", 2, 5, time.Millisecond).String()
	archive, sheet := filepath.Join(dir, "run.log.zst"), filepath.Join(dir, "run.csv")
	equal(t, "stdout", agg(t, text, "-o", archive).exits(0).stdout, "")
	equal(t, "magic number", read(t, archive)[:4], "\x28\xb5\x2f\xfd")
	agg(t, "", "-o", sheet, archive).exits(0)
	before := read(t, sheet)
	equal(t, "CSV", before, agg(t, text, "--format=csv").stdout)

	agg(t, text+"bad\n", "-i1", "-o", sheet).exits(1)
	equal(t, "the file after an error", read(t, sheet), before)
	files, _ := os.ReadDir(dir)
	equal(t, "files", len(files), 2)
}

func TestAnArchiveOfLongWindows(t *testing.T) {
	r := steady("r", 60, 2, time.Millisecond)
	r.events = []stream.Event{{Kind: stream.EventCheckpoint, TimeMicros: 9 * second}}
	archive := agg(t, r.String(), "--format=stream", "-i10").exits(0).stdout
	equal(t, "folded again", agg(t, archive, "--format=stream").exits(0).stdout, archive)
	agg(t, archive, asJSON, "-i20").exits(0).wantOK("window", 40, 40, 40)
	equal(t, "the output before a refusal", agg(t, archive, "-i1").exits(1, "finer than the 10s windows").stdout, "")
	agg(t, archive, "--baseline", write(t, t.TempDir(), "old", archive), "--max-regression=tps=0%").exits(0)
}

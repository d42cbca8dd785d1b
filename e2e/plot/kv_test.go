package plot

import (
	"path/filepath"
	"strings"
	"testing"

	"github.com/benchpipe/benchpipe/e2e/internal/harness"
)

func TestAReportFolderOfBenchKV(t *testing.T) {
	t.Parallel()
	reports := t.TempDir()
	harness.Tool(t, "bench-plot")
	options := "--backend pebble,skiplist --threads 1,2 --batch 1,8 --ops 300 --items 200 --memtable-size 1M --cache-size 1M --auto-plot batch"
	log := harness.Command(t, "bench-kv", append(strings.Fields(options), "--data-dir", t.TempDir(), "--report-dir", reports)...).MustRun().Stdout
	folders, _ := filepath.Glob(filepath.Join(reports, "*"))
	if len(folders) != 1 {
		t.Fatalf("the report folders are %q", folders)
	}

	totals := totalsOf(t, log)
	for name, r := range map[string]report{"--auto-plot": readReport(t, filepath.Join(folders[0], "report.html")), "the stream": reportOn(t, log)} {
		bars := r.chart(t, "bars")
		if len(totals) != 8 || len(bars[0].Stops) != 8 {
			t.Fatalf("%s: %d runs became %d bars", name, len(totals), len(bars[0].Stops))
		}
		for i, want := range totals {
			row := bars[0].Stops[i].Head
			if !strings.HasPrefix(row, want.Labels["engine"]+", batch="+want.Labels["batch"]+", "+want.Labels["threads"]+" thread") {
				t.Errorf("%s: the run %v is named %q", name, want.Labels, row)
			}
			wantNumber(t, name+": wu/s of "+row, strings.Join(bars[0].Stops[i].Values, ""), want.TPS)
			wantNumber(t, name+": ops/s of "+row, strings.Join(bars[1].Stops[i].Values, ""), want.Ops)
		}
		wantList(t, name+": the swept values", r.chart(t, "sweep")[1].heads(), "1", "8")
	}

	table := harness.Command(t, "bench-agg").Stdin(log).MustRun().Stdout
	wantList(t, "the swept values in bench-agg's table", reportOn(t, table).chart(t, "sweep")[1].heads(), "1", "8")

	charts := t.TempDir()
	harness.Command(t, "bench-plot", folders[0], "-o", charts).MustRun()
	for name, title := range map[string]string{
		"scaling": "Scaling with threads", "sweep": "Effect of batch", "bars": "Throughput and latency compared",
		"throughput": "Throughput over time", "latency": "Latency over time", "spectrum": "Latency by percentile",
		"steps": "Latency by verb", "storage": "Storage", "load": "Load progress",
		"pebble-batch-8-2-threads-heatmap": "Latency heatmap", "pebble-batch-8-2-threads-metrics": "Engine: size on disk",
	} {
		readReport(t, filepath.Join(charts, name+".svg")).wantText(t, ">"+title+"<")
	}
}

package report

import (
	"maps"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/benchpipe/benchpipe/cmd/bench-kv/internal/config"
	"github.com/benchpipe/benchpipe/cmd/bench-kv/internal/grid"
	"github.com/benchpipe/benchpipe/pkg/figure"
	"github.com/benchpipe/benchpipe/pkg/input"
	"github.com/benchpipe/benchpipe/pkg/result"
	"github.com/benchpipe/benchpipe/pkg/stream"
)

// measured is one second of units that each make two gets.
func measured(engine string, units float64, p50 time.Duration) grid.Measurement {
	latency := func(count float64) result.Figures {
		ms := float64(p50) / 1e6
		if count == 0 {
			return result.Figures{figure.OK: 0}
		}
		return result.Figures{figure.OK: count, figure.Samples: count, figure.P50: ms, figure.P99: 2 * ms, figure.P999: 3 * ms, figure.Max: 4 * ms}
	}
	total := latency(units)
	maps.Copy(total, result.Figures{figure.TPS: units, figure.OpsPerSec: 2 * units, figure.HarnessShare: 0.1, figure.DiskBytes: 3 << 19, figure.WriteAmp: 2.5})
	run := &result.Run{Outcome: stream.Complete, Parts: map[input.Key]result.Figures{{}: total}}
	if run.Labels = map[string]string{"engine": engine, "repeat": "4"}; units > 0 {
		total[figure.HitRate], run.Parts[input.Key{Step: "get"}] = 25, latency(2*units)
	}
	return grid.Measurement{Run: run, Configuration: grid.Configuration{Workload: "a\tb", Engine: engine, Threads: 2}}
}

func interrupted(m grid.Measurement) grid.Measurement {
	m.Outcome = stream.Interrupted
	return m
}

func sample() []*summary {
	return summarize([]grid.Measurement{
		measured("x", 9000, 500), measured("y", 400, time.Millisecond),
		measured("x", 1000, 7000), measured("x", 2000, 1000), interrupted(measured("x", 2, 1)),
		interrupted(measured("z", 0, 0)),
	})
}

func TestConsoleReport(t *testing.T) {
	report := string(consoleReport(&config.Config{}, nil, &grid.Results{}, sample()))
	_, got, _ := strings.Cut(report, "\n\n")
	const want = `a b on x, threads=2
  2,000 wu/s (median of 3; min 1,000, max 9,000)
  4,000 ops/s (median of 3; min 2,000, max 18,000)
        count   p50   p99  p99.9    max
  get   4,000  1 µs  2 µs  *3 µs  28 µs
  unit  2,000  1 µs  2 µs  *3 µs  28 µs
  hit rate 25%, harness 10% of the time
  1.5 MiB on disk (at rest), write amplification 2.5
  left out: repeat 4, interrupted at 2 wu/s

a b on y, threads=2
  400 wu/s
  800 ops/s
        count   p50    p99  p99.9   max
  get     800  1 ms  *2 ms  *3 ms  4 ms
  unit    400  1 ms  *2 ms  *3 ms  4 ms
  hit rate 25%, harness 10% of the time
  1.5 MiB on disk (at rest), write amplification 2.5

a b on z, threads=2 (interrupted: these figures are incomplete)
  0 ops/s
  no unit finished
  1.5 MiB on disk (at rest), write amplification 2.5

Ranked by wu/s:
  workload  threads  engine   wu/s    min    max  of best  ops/s  unit p99  on disk  write amp.
  a b             2  x       2,000  1,000  9,000     100%  4,000      2 µs  1.5 MiB         2.5
  a b             2  y         400      -      -      20%    800     *2 ms  1.5 MiB         2.5

* too few samples for this percentile
`
	if got != want {
		t.Errorf("got\n%s\nwant\n%s", got, want)
	}
}

func TestPointsTable(t *testing.T) {
	const want = "workload|engine|threads|sweep_param|sweep_value|op|count|p50_ns|p99_ns|p999_ns|max_ns|hit_rate|wu_per_s|ops_per_s\n" +
		`a\tb|x|2||1|get|4000|1000|2000|3000|28000|25.00|2000.00|4000.00` + "\n" +
		`a\tb|y|2||1|get|800|1000000|2000000|3000000|4000000|25.00|400.00|800.00` + "\n"
	if got := strings.ReplaceAll(string(pointsTable(sample(), layout{})), "\t", "|"); got != want {
		t.Errorf("got\n%s\nwant\n%s", got, want)
	}
}

func TestTimelineTable(t *testing.T) {
	table, configuration := newTimeline(layout{rate: true}), grid.Configuration{Workload: "w", Engine: "x", Threads: 1, Param: "batch", Value: "8", Rate: 0.5}
	table.add(grid.Sample{Configuration: configuration, Repeat: 2, Phase: stream.PhaseLoad, Elapsed: time.Millisecond, Source: stream.SourceHost, Metrics: map[string]float64{"cpu_percent": 1.5}})
	table.add(grid.Sample{Configuration: configuration, Repeat: 2, Phase: stream.PhaseRun, Elapsed: time.Second, Source: stream.SourceEngine, Metrics: map[string]float64{"disk_bytes": 1e12}})
	const want = "workload|engine|threads|sweep_param|sweep_value|phase|elapsed_s|metric|value|rate|repeat\n" +
		"w|x|1|batch|8|seed|0.001|host_cpu_percent|1.5|0.5|2\nw|x|1|batch|8|run|1.000|disk_bytes|1000000000000|0.5|2\n"
	if got := strings.ReplaceAll(table.text.String(), "\t", "|"); got != want {
		t.Errorf("got\n%s\nwant\n%s", got, want)
	}
}

func TestOnlyUnsteadyRepeatsAreWarnedOf(t *testing.T) {
	steady := summarize([]grid.Measurement{measured("s", 1000, 1), measured("s", 1100, 1)})
	got := gather(unsteady(slices.Concat(sample(), steady)))
	if len(got) != 1 || !strings.HasPrefix(got[0], "the repeats differ by over 20%") || !strings.HasSuffix(got[0], `(a b on x, threads=2)`) {
		t.Errorf("got %q", got)
	}
}

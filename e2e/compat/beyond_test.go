package compat

import (
	"fmt"
	"math"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/benchpipe/benchpipe/e2e/internal/harness"
	"github.com/benchpipe/benchpipe/e2e/internal/pgtest"
	"github.com/benchpipe/benchpipe/pkg/stream"
)

// records returns the records of one type in a stream.
func records[T any](t *testing.T, text string) []T {
	var found []T
	reader := stream.NewReader(strings.NewReader(text))
	for reader.Scan() {
		if record, ok := any(reader.Record()).(*T); ok {
			found = append(found, *record)
		}
	}
	pgtest.Must(t, reader.Err())
	return found
}

// wantPercentiles checks a report's percentiles against the successes that it is about.
func wantPercentiles(t *testing.T, report, layout string, all []stream.Transaction, about func(stream.Transaction) bool) {
	t.Helper()
	var latencies []time.Duration
	for _, transaction := range all {
		if transaction.Status == stream.OK && about(transaction) {
			latencies = append(latencies, transaction.Latency)
		}
	}
	slices.Sort(latencies)
	for name, perMille := range map[string]int{"p50": 500, "p90": 900, "p99": 990, `p99\.9`: 999, "max": 1000} {
		want := latencies[(len(latencies)*perMille+999)/1000-1].Seconds() * 1000
		pattern := fmt.Sprintf(layout, name)
		wantNear(t, pattern, figure(t, pattern, report), want, want/1000+0.001)
	}
}

func TestPercentilesAreThoseOfTheStream(t *testing.T) {
	t.Parallel()
	r := newRig(t)
	scripts := []string{
		harness.WriteFile(t, "quick.sql", "\\set d random(0, 2000)\n\\sleep :d us\nselect fail(:d % 4 = 0);"),
		harness.WriteFile(t, "slow.sql", "\\set d random(3, 9)\n\\sleep :d ms"),
	}
	result := harness.Command(t, "bench-run", "-n", "-c4", "-j2", "-t400", "-P1", "-f", scripts[0], "-f", scripts[1]).Env(r.db.Env()...).MustRun()
	all := records[stream.Transaction](t, result.Stdout)
	wantPercentiles(t, result.Stderr, `\nlatency %s = (\S+) ms`, all, func(stream.Transaction) bool { return true })
	for i, section := range strings.SplitN(result.Stderr, "SQL script ", 3)[1:] {
		wantPercentiles(t, section, ` - latency %s = (\S+) ms`, all, func(x stream.Transaction) bool { return x.Name == scripts[i] })
	}
	result.WantStderr("progress: 1.0 s, ")
}

func TestProgressLinesDescribeTheirSeconds(t *testing.T) {
	t.Parallel()
	r := newRig(t)
	// No transaction ends near the turn of the second, unless the machine stalls.
	script := harness.WriteFile(t, "s.sql", "\\set n :n + 1\n\\set d case when :n = 20 then 1500 else :n % 7 end\n\\sleep :d ms\nselect fail(:n % 5 = 0);")
	result := harness.Command(t, "bench-run", "-n", "-c3", "-t25", "-P1", "-Dn=0", "-f", script).Env(r.db.Env()...).MustRun()
	turn := records[stream.Run](t, result.Stdout)[0].StartMicros + 1e6
	first := slices.DeleteFunc(records[stream.Transaction](t, result.Stdout), func(x stream.Transaction) bool { return x.EndMicros >= turn })
	var latencies []float64
	for _, transaction := range first {
		if transaction.Status == stream.OK {
			latencies = append(latencies, transaction.Latency.Seconds()*1000)
		}
	}
	line := regexp.MustCompile(`progress: 1\.0 s.*`).FindString(result.Stderr)
	mean, deviation := meanAndDeviation(latencies)
	for pattern, want := range map[string]float64{
		`(\S+) tps`: float64(len(latencies)), `(\d+) failed`: float64(len(first) - len(latencies)), `lat (\S+)`: mean, `stddev (\S+),`: deviation,
	} {
		wantNear(t, pattern, figure(t, pattern, line), want, 0.001)
	}
	wantPercentiles(t, line, `, %s (\S+) ms`, first, func(stream.Transaction) bool { return true })
}

func TestEachCommandHasPercentilesAndStepWindows(t *testing.T) {
	t.Parallel()
	r := newRig(t)
	script := harness.WriteFile(t, "s.sql", "\\set n :n + 1\n\\sleep 2 ms\nselect fail(:n % 4 = 0);\n\\if false\nselect 'never';\n\\endif")
	result := harness.Command(t, "bench-run", "-nr", "-t20", "-Dn=0", "-f", script).Env(r.db.Env()...).MustRun()
	counts, sleepSum, sleepMax := map[string]int64{}, 0.0, 0.0
	for _, window := range records[stream.Window](t, result.Stdout) {
		for status, count := range window.Counts {
			counts[window.Step+" "+status] += count
		}
		if window.Step == `2: \sleep 2 ms` {
			sleepSum, sleepMax = sleepSum+float64(window.Latency.Sum), math.Max(sleepMax, float64(window.Latency.Max))
		}
	}
	const want = `map[1: \set n :n + 1 ok:20 2: \sleep 2 ms ok:20 3: select fail(:n % 4 = 0); ok:15 3: select fail(:n % 4 = 0); serialization:5 4: \if false ok:15]`
	if got := fmt.Sprint(counts); got != want {
		t.Errorf("steps:\n got %s\nwant %s", got, want)
	}
	averages, percentiles, _ := strings.Cut(result.Stderr, "statement latency percentiles")
	wantNear(t, "the sleep's average", figure(t, `(\S+) +0 \\sleep`, averages), sleepSum/20/1e6, 0.001)
	wantNear(t, "the sleep's maximum", figure(t, `(\S+) \\sleep`, percentiles), sleepMax/1e6, 0.001)
	if median := figure(t, `(?m)^ +(\S+) .*\\sleep`, percentiles); median < 1.99 || median > sleepMax/1e6+0.001 {
		t.Errorf("the sleep's median is %f ms", median)
	}
	result.WantStderr("- select 'never';", "(too few samples)")
}

func TestOurOwnNameOnlyAddsToTheSummary(t *testing.T) {
	t.Parallel()
	r := newRig(t)
	c := testCase{args: strings.Fields("-S -t 20 -r -L 100000 --max-tries=2 --failures-detailed")}.withScript("select fail(true);")
	theirs := observe(t, r.pgbench, r.db, c)
	ours := harness.Command(t, "bench-run", append(c.args, "--stream=none", "--random-seed=42")...).
		Dir(filepath.Dir(harness.WriteFile(t, mainScript, c.files[mainScript]))).Env(r.db.Env()...).MustRun()
	added := regexp.MustCompile(`(?m)^( - )?latency (p[\d.]+|max) = .*\n|^error 40001: .*\n|^ - statement latency percentiles.*\n(  .*\n)+`)
	if difference := firstDifference(theirs.maskOutput(theirs.Stdout)[1:], theirs.maskOutput(added.ReplaceAllString(ours.Stdout, ""))[1:]); difference != "" {
		t.Errorf("the summary differs %s", difference)
	}
}

func TestNoFigureIsNaNWhenNothingSucceeds(t *testing.T) {
	t.Parallel()
	r := newRig(t)
	script := harness.WriteFile(t, "s.sql", "select fail(true);")
	for args, want := range map[string]string{
		"-T2 -P1 -R100 -L1000 -b se@0": "0.0 tps, lat 0.000 ms stddev 0.000",
		"-C -t5 -R1e9 -L0.001":         "skipped",
		"-T1 -R0.0001":                 "processed: 0\n",
	} {
		result := harness.Command(t, "bench-run", append(strings.Fields(args), "-nr", "--random-seed=42", "-f", script)...).Env(r.db.Env()...).MustRun()
		if regexp.MustCompile(`\b(NaN|Inf)\b`).MatchString(result.WantStderr(want).Stderr + result.Stdout) {
			t.Error(result)
		}
	}
}

func TestANumberWithASuffixGetsAWarning(t *testing.T) {
	t.Parallel()
	harness.Command(t, "bench-run", "-nS", "-t1", "-R", "5000k").Env(newRig(t).db.Env()...).MustRun().WantStderr(`-R 5000k is read as 5000`)
}

func TestContinueOnError(t *testing.T) {
	t.Parallel()
	const body = "begin;\ninsert into pgbench_history (aid) values (:n);\nselect 1 / (:n::int % 2);\nend;\n"
	r := newRig(t)
	for _, script := range []string{body, pipeline(body)} {
		result, rows := r.logged(t, r.link, "\\set n :n + 1\n"+script, "-t 4 -Dn=0 -M prepared --continue-on-error --failures-detailed --max-tries=2")
		result.WantStdout("processed: 2/4", "other failures: 2 (50.000%)", "retries: 0")
		if got := r.db.Text("delete from pgbench_history returning aid"); got != "1\n3" || len(rows) != 2 {
			t.Errorf("committed %q and logged %v", got, rows)
		}
	}
	for _, script := range []string{`\set x 1 / 0`, `select 1 as a where false \gset`, "select pg_terminate_backend(pg_backend_pid());"} {
		harness.Command(t, r.link, "-n", "--continue-on-error", "-f", "-").Stdin(script).Env(r.db.Env()...).Run().WantStatus(2)
	}
}

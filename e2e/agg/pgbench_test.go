package agg

import (
	"math"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"
	"testing"

	"github.com/benchpipe/benchpipe/e2e/internal/harness"
	"github.com/benchpipe/benchpipe/e2e/internal/pgtest"
)

// The sleep makes the clients overlap, so that some cannot be serialized.
const conflicting = `begin isolation level repeatable read;
update counter set n = n + 1;
\sleep 1 ms
end;
`

// rounding covers the three decimals of pgbench's milliseconds.
const rounding = 0.00051

// A logged is a finished pgbench run.
type logged struct {
	t       *testing.T
	summary string
	files   []string
}

func runPgbench(t *testing.T, db *pgtest.DB, version pgtest.Version, options string) logged {
	dir := t.TempDir()
	args := append(strings.Fields("-n -l -c 4 -j 2 -P 100 "+options), // -P makes it measure latencies
		"-f", harness.WriteFile(t, "conflicting.sql", conflicting), "-f", harness.WriteFile(t, "quick.sql", "select 1"))
	result := harness.Command(t, pgtest.Program(t, version, "pgbench"), args...).Env(db.Env()...).Dir(dir).MustRun()
	files, err := filepath.Glob(filepath.Join(dir, "pgbench_log.*"))
	pgtest.Must(t, err)
	return logged{t, result.Stdout, files}
}

// figure returns the number behind a text in the summary, or 0 if there is none.
func (l logged) figure(pattern string) float64 {
	match := regexp.MustCompile(pattern + `([\d.]+)`).FindStringSubmatch(l.summary)
	if match == nil {
		return 0
	}
	value, err := strconv.ParseFloat(match[1], 64)
	pgtest.Must(l.t, err)
	return value
}

func (l logged) rows(options string) []row {
	return decode[row](l.t, harness.Command(l.t, "bench-agg", append(strings.Fields("--format json "+options), l.files...)...).MustRun())
}

func (l logged) want(got float64, pattern string, tolerance float64) {
	l.t.Helper()
	if want := l.figure(pattern); math.Abs(got-want) > tolerance {
		l.t.Errorf("got %v for %q, want %v\n%s", got, pattern, want, l.summary)
	}
}

func forVersions(t *testing.T, test func(*testing.T, pgtest.Version)) {
	t.Parallel()
	for _, version := range []pgtest.Version{pgtest.Oldest, pgtest.Latest} {
		t.Run(version.String(), func(t *testing.T) {
			t.Parallel()
			test(t, version)
		})
	}
}

// logOptions maps pgbench's options to those that bench-agg needs for such a log.
func logOptions() map[string]string {
	return map[string]string{
		"":                                  "",
		"--failures-detailed":               "",
		"--max-tries 2":                     "--seventh-column retries",
		"-R 2000":                           "--seventh-column lag",
		"-R 2000 -L 5":                      "--seventh-column lag",
		"-R 2000 -L 5 --max-tries 3":        "",
		"--max-tries 2 --failures-detailed": "--seventh-column retries",
	}
}

func TestTransactionLogsReproducePgbenchsSummary(t *testing.T) {
	forVersions(t, func(t *testing.T, version pgtest.Version) {
		db := newCounter(t, version)
		for options, reading := range logOptions() {
			l := runPgbench(t, db, version, "-t 50 "+options)
			total := l.rows(reading)[0]
			l.want(total.OK, "actually processed: ", 0)
			l.want(total.Failed, "number of failed transactions: ", 0)
			l.want(total.Skipped, "transactions skipped: ", 0)
			l.want(total.Retries, "total number of retries: ", 0)
			l.want(total.Latency["mean"], "latency average = ", rounding)
			l.want(total.Latency["stddev"], "latency stddev = ", rounding)
			l.want(total.Lag["mean"], "schedule lag: avg ", rounding)
			l.want(total.Lag["max"], `\(max `, rounding)
			// A log cannot show the time before its first transaction or after its last.
			if elapsed := total.OK / l.figure("\ntps = "); total.OK > 0 && (total.Secs > elapsed+0.001 || total.Secs < elapsed-0.5) {
				t.Errorf("%s: the run lasted %v s, want %v", options, total.Secs, elapsed)
			}
			if first := l.rows("--where status=serialization")[0]; strings.Contains(options, "detailed") {
				l.want(first.Failed, "number of serialization failures: ", 0)
			}
		}
	})
}

// One thread, because with more pgbench's figures for each script lose transactions.
func TestTransactionLogsReproducePgbenchsFiguresForEachScript(t *testing.T) {
	forVersions(t, func(t *testing.T, version pgtest.Version) {
		db := newCounter(t, version)
		for options := range logOptions() {
			l := runPgbench(t, db, version, "-t 50 -j 1 "+options)
			for name, heading := range map[string]string{"script0": "SQL script 1:", "script1": "SQL script 2:"} {
				script := l.rows("--where name=" + name)[0]
				l.want(script.Failed, `(?s)`+heading+`.*?failed transactions: `, 0)
				if script.OK > 0 { // under -L, a stall can skip them all
					l.want(script.Latency["mean"], `(?s)`+heading+`.*?latency average = `, rounding)
				}
			}
		}
	})
}

func TestSampledLogsEstimatePgbenchsSummary(t *testing.T) {
	forVersions(t, func(t *testing.T, version pgtest.Version) {
		l := runPgbench(t, newCounter(t, version), version, "-t 250 --sampling-rate 0.5")
		total := l.rows("--sampling-rate 0.5")[0]
		if all := total.OK + total.Failed; math.Abs(all-1000) > 200 { // six standard deviations
			t.Errorf("estimated %v of 1000 transactions", all)
		}
		l.want(total.OK, "actually processed: ", 200)
	})
}

// pgbench never writes a thread's last interval, so these logs fall short of its
// summary, and it is their own columns that must add up.
func TestAggregatedLogsAddUp(t *testing.T) {
	forVersions(t, func(t *testing.T, version pgtest.Version) {
		l := runPgbench(t, newCounter(t, version), version, "-T 3 -R 400 -L 20 --max-tries 2 --failures-detailed --aggregate-interval 1")
		const sums = `{ok += $2; sum += $3; skipped += $11; retries += $13; failed += $14 + $15; if ($6 > max) max = $6}
			END {printf "{\"ok\":%d,\"failed\":%d,\"skipped\":%d,\"retries\":%d,\"latency_ms\":{\"mean\":%f,\"max\":%f}}\n",
				ok, failed, skipped, retries, sum / ok / 1000, max / 1000}`
		want := decode[row](t, harness.Command(t, "awk", append([]string{sums}, l.files...)...).Env("LC_ALL=C").MustRun())[0]
		got := l.rows("--aggregate-interval 1")[0]
		_, invented := got.Latency["p50"]
		if invented || got.OK != want.OK || got.Failed != want.Failed || got.Skipped != want.Skipped || got.Retries != want.Retries ||
			math.Abs(got.Latency["mean"]-want.Latency["mean"]) > 1e-5 || got.Latency["max"] != want.Latency["max"] ||
			got.OK > l.figure("actually processed: ") {
			t.Errorf("got %+v, want %+v\n%s", got, want, l.summary)
		}
	})
}

package compat

import (
	"fmt"
	"math"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/benchpipe/benchpipe/e2e/internal/harness"
	"github.com/benchpipe/benchpipe/e2e/internal/pgtest"
)

// The comparisons mask every timing. The tests here check the timings instead:
// what a report says must follow from the log of the same run.

// The columns of a log with a line for each transaction.
const (
	timeColumn = iota + 2
	scriptColumn
	secondColumn
	microsecondColumn
	lagColumn
)

// figure returns the number that a pattern captures in a text.
func figure(t *testing.T, pattern, text string) float64 {
	t.Helper()
	match := regexp.MustCompile(pattern).FindStringSubmatch(text)
	if match == nil {
		t.Fatalf("no %q in:\n%s", pattern, text)
	}
	value, err := strconv.ParseFloat(match[1], 64)
	pgtest.Must(t, err)
	return value
}

func wantNear(t *testing.T, what string, got, want, tolerance float64) {
	t.Helper()
	if !(math.Abs(got-want) <= tolerance) {
		t.Errorf("%s is %f, want %f", what, got, want)
	}
}

// logged runs a script with -l, and returns the lines that have only numbers.
func (r *rig) logged(t *testing.T, program, script, args string) (harness.Result, [][]float64) {
	dir := t.TempDir()
	result := harness.Command(t, program, append(strings.Fields(args), "-nl", "-f", harness.WriteFile(t, "s.sql", script))...).
		Dir(dir).Env(r.db.Env()...).MustRun()
	var rows [][]float64
	for _, log := range readNewFiles(t, dir, nil) {
		for _, line := range regexp.MustCompile(`(?m)^[\d ]+$`).FindAllString(log, -1) {
			var row []float64
			for field := range strings.FieldsSeq(line) {
				row = append(row, figure(t, `(.*)`, field))
			}
			rows = append(rows, row)
		}
	}
	return result, rows
}

func column(rows [][]float64, index int) []float64 {
	values := make([]float64, len(rows))
	for i, row := range rows {
		values[i] = row[index]
	}
	return values
}

func sum(values []float64) (total float64) {
	for _, value := range values {
		total += value
	}
	return total
}

func meanAndDeviation(values []float64) (mean, deviation float64) {
	mean = sum(values) / float64(len(values))
	for _, value := range values {
		deviation += (value - mean) * (value - mean)
	}
	return mean, math.Sqrt(deviation / float64(len(values)))
}

// The real pgbench has to pass too, which shows that these are its definitions.
func TestTheSummaryFollowsFromTheLog(t *testing.T) {
	t.Parallel()
	const script, rounding = "\\set d random(0, 3000)\n\\sleep :d us\nselect fail(:d % 5 = 0);", 2 // microseconds
	r := newRig(t)
	for _, program := range []string{r.pgbench, r.link} {
		result, rows := r.logged(t, program, script, "-c 4 -j 2 -t 50 -R 2000 --random-seed=1")
		latency, deviation := meanAndDeviation(column(rows, timeColumn))
		lag, _ := meanAndDeviation(column(rows, lagColumn))
		for pattern, want := range map[string]float64{
			`latency average = (\S+)`: latency,
			`latency stddev = (\S+)`:  deviation,
			`lag: avg (\S+)`:          lag,
			`\(max (\S+)\)`:           slices.Max(column(rows, lagColumn)),
		} {
			wantNear(t, program+": "+pattern, 1000*figure(t, pattern, result.Stdout), want, rounding)
		}
		result.WantStdout(fmt.Sprintf("processed: %d/200\nnumber of failed transactions: %d ", len(rows), 200-len(rows)))

		// Without a rate, the average is the time for each transaction, failed or not.
		result, rows = r.logged(t, program, script, "-c 4 -t 50 --random-seed=1")
		elapsed := float64(len(rows)) / figure(t, `tps = (\S+)`, result.Stdout)
		wantNear(t, program+": derived latency", 1000*figure(t, `average = (\S+) ms \(including failures`, result.Stdout), 1e6*elapsed/50, rounding)
	}
}

func TestArrivalsAreDueWhenPgbenchsAre(t *testing.T) {
	t.Parallel()
	r := newRig(t)
	var gaps [2][]float64
	for tool, program := range []string{r.pgbench, r.link} {
		_, rows := r.logged(t, program, `\set x 1`, "-t 50 -R 1000 --random-seed=42")
		due := func(i int) float64 {
			return rows[i][secondColumn]*1e6 + rows[i][microsecondColumn] - rows[i][timeColumn]
		}
		for i := range 49 {
			gaps[tool] = append(gaps[tool], due(i+1)-due(i))
		}
	}
	for i := range gaps[0] {
		wantNear(t, fmt.Sprint("gap ", i), gaps[1][i], gaps[0][i], 2)
	}
}

// pgbench leaves out the last interval, so this cannot be a comparison.
func TestTheAggregatedLogHasEveryTransaction(t *testing.T) {
	t.Parallel()
	r := newRig(t)
	result, rows := r.logged(t, r.link, "\\set d random(0, 3)\nselect fail(:d = 0), fail(:d = 1, '40P01');",
		"-c 2 -j 2 -t 100 -R 150 -L 100000 --aggregate-interval=1 --max-tries=3 --failures-detailed --random-seed=1")
	total := func(index int) float64 { return sum(column(rows, index)) }
	mean := total(2) / total(1)
	for pattern, want := range map[string]float64{
		`processed: (\d+)`: total(1), `average = (\S+)`: mean / 1000, `stddev = (\S+)`: math.Sqrt(total(3)/total(1)-mean*mean) / 1000,
		`lag: avg (\S+)`: total(6) / total(1) / 1000, `\(max (\S+)\)`: slices.Max(column(rows, 9)) / 1000,
		`skipped: (\d+)`: total(10), `retried: (\d+)`: total(11), `retries: (\d+)`: total(12),
		`serialization failures: (\d+)`: total(13), `deadlock failures: (\d+)`: total(14),
	} {
		wantNear(t, pattern, figure(t, pattern, result.Stdout), want, 0.002)
	}
}

func TestRealConflictsAreRetriedAndCountedOnce(t *testing.T) {
	t.Parallel()
	const script = `\set first :client_id % 2
		begin isolation level repeatable read;
		set local deadlock_timeout = 1;
		update pgbench_tellers set tbalance = tbalance + 1 where tid = :first;
		\sleep 1 ms
		update pgbench_tellers set tbalance = tbalance + 1 where tid = 1 - :first;
		end;`
	r := newRig(t)
	r.db.Exec("insert into pgbench_tellers values (0, 0), (1, 0)")
	result, rows := r.logged(t, r.link, script, "-c 4 -j 2 -t 15 -M prepared --max-tries=3")
	result.WantStdout(fmt.Sprintf("processed: %d/60\nnumber of failed transactions: %d ", len(rows), 60-len(rows)))
	if updates := r.db.Int("select sum(tbalance) from pgbench_tellers"); updates != int64(2*len(rows)) || figure(t, `retries: (\d+)`, result.Stdout) == 0 {
		t.Errorf("%d updates were committed\n%s", updates, result)
	}
}

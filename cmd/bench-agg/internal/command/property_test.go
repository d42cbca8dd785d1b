package command

import (
	"cmp"
	"fmt"
	"io"
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/benchpipe/benchpipe/pkg/stream"
)

// randomRun has bursts, stalls, failures, and transactions on the edges of seconds.
func randomRun(random *rand.Rand) run {
	r := run{Run: stream.Run{ID: "r", StartMicros: epoch + random.Int64N(second), Phase: stream.PhaseRun}}
	for range 4 + random.IntN(600) {
		switch r.micros += random.Int64N(40_000); random.IntN(150) {
		case 0:
			r.micros += 3 * second
		case 1, 2:
			r.micros += second - r.micros%second
		}
		t := stream.Transaction{
			EndMicros: r.micros, Client: random.IntN(3), Name: []string{"a", "b", "c\td"}[random.IntN(3)],
			Latency: time.Duration(math.Exp(6+random.NormFloat64())) * time.Microsecond, Retries: random.Int64N(2), Ops: 7,
		}
		if t.Lag = t.Latency.Truncate(10*time.Microsecond) / 10; random.IntN(8) == 0 {
			t.Status = stream.Status(random.IntN(stream.Statuses))
		}
		r.transactions = append(r.transactions, t)
	}
	r.micros += random.Int64N(2) * random.Int64N(second)
	return r
}

// figures returns the lines of some types, less what depends on the order in
// which floating-point numbers were added.
func figures(t *testing.T, kind, stdin string, args ...string) []line {
	t.Helper()
	lines := agg(t, stdin, append(args, asJSON, "-i1", "--by=name", "--percentiles=1,50,99,99.99")...).exits(0).lines(kind)
	for i := range lines {
		delete(lines[i].Latency, "stddev")
		lines[i].Run = ""
	}
	// A name has rows from the window in which it is first seen.
	return slices.DeleteFunc(lines, func(l line) bool { return l.OK+l.Failed+l.Skipped == 0 })
}

func compress(t *testing.T, extension, text string) string {
	var out strings.Builder
	err := compressed(extension, &out, func(w io.Writer) error { _, err := io.WriteString(w, text); return err })
	if err != nil {
		t.Fatal(err)
	}
	return out.String()
}

// resaved returns the same log as editors and compressors may leave it.
func resaved(t *testing.T, text string) map[string]string {
	half := len(text) / 2
	return map[string]string{
		"CRLF, BOM, no last newline": "\ufeff" + strings.TrimSpace(strings.ReplaceAll(text, "\n", "\r\n")),
		"blank lines":                strings.ReplaceAll("\n"+text, "\n", "\n\n"),
		"gzip":                       compress(t, ".gz", text[:half]) + compress(t, ".gz", text[half:]),
		"zstd":                       compress(t, ".zst", text),
	}
}

func forSeeds(t *testing.T, check func(*testing.T, *rand.Rand, run)) {
	for seed := range uint64(8) {
		t.Run(fmt.Sprint(seed), func(t *testing.T) {
			t.Parallel()
			random := rand.New(rand.NewPCG(seed, 5))
			check(t, random, randomRun(random))
		})
	}
}

func TestWindowsAgreeWithAnExactSort(t *testing.T) {
	forSeeds(t, func(t *testing.T, _ *rand.Rand, r run) {
		windows := agg(t, r.String(), asJSON, "-i2").exits(0).lines("window")
		exact := make([][]float64, (r.micros+2*second*4/5)/(2*second)) // less than a fifth joins the window before
		equal(t, "windows", len(windows), len(exact))
		for _, tx := range r.transactions {
			if i := min(int(tx.EndMicros/(2*second)), len(exact)-1); tx.Status == stream.OK {
				exact[i] = append(exact[i], float64(tx.Latency)/1e6)
			}
		}
		for i, latencies := range exact {
			equal(t, "successes", windows[i].OK, int64(len(latencies)))
			slices.Sort(latencies)
			for name, perMille := range map[string]int{"p50": 500, "p90": 900, "p99": 990, "p99.9": 999, "max": 1000} {
				rank := (perMille*len(latencies) + 999) / 1000
				if got := windows[i].Latency[name]; rank > 0 && math.Abs(got/latencies[rank-1]-1) > 0.001 {
					t.Errorf("%s of window %d is %v, want %v", name, i, got, latencies[rank-1])
				}
			}
		}
	})
}

func TestRearrangingAStreamChangesNothing(t *testing.T) {
	forSeeds(t, func(t *testing.T, random *rand.Rand, r run) {
		dir, text := t.TempDir(), r.String()
		want := figures(t, "", text)
		for name, variant := range resaved(t, text) {
			equal(t, name, figures(t, "", variant), want)
		}

		shuffled, written := r, map[stream.Transaction]int64{}
		for _, tx := range r.transactions {
			written[tx] = tx.EndMicros + random.Int64N(2*second)
		}
		shuffled.transactions = slices.SortedFunc(slices.Values(r.transactions), func(a, b stream.Transaction) int { return cmp.Compare(written[a], written[b]) })
		equal(t, "shuffled", figures(t, "", shuffled.String()), want)

		folded := agg(t, shuffled.String(), "--format=stream").exits(0).stdout
		equal(t, "transactions left as lines", strings.Count(folded, "\nr\t"), 0)
		equal(t, "folded", figures(t, "", folded), want)
		equal(t, "folded again", figures(t, "", agg(t, folded, "--format=stream").exits(0).stdout), want)

		middle := len(text)/2 + strings.Index(text[len(text)/2:], "\n") + 1
		equal(t, "split", figures(t, "", "", write(t, dir, "xaa", text[:middle]), write(t, dir, "xab", text[middle:])), want)

		var shards, files []string
		for client := range 3 {
			part := r
			part.Shard = &stream.Shard{Index: client, Count: 3}
			part.transactions = slices.DeleteFunc(slices.Clone(r.transactions), func(tx stream.Transaction) bool { return tx.Client != client })
			shards, files = append(shards, part.String()), append(files, write(t, dir, fmt.Sprint(client), part.String()))
		}
		equal(t, "shards", figures(t, "", "", files...), want)
		equal(t, "folded shards", figures(t, "", agg(t, "", append(files, "--format=stream")...).exits(0).stdout), want)
		joined, totals := strings.Join(shards, ""), figures(t, "total", text)
		equal(t, "shards joined with cat", figures(t, "total", joined), totals)
		equal(t, "and folded", figures(t, "total", agg(t, joined, "--format=stream", "-i1").exits(0).stdout), totals)
	})
}

func TestRearrangingAPgbenchLogChangesNothing(t *testing.T) {
	forSeeds(t, func(t *testing.T, _ *rand.Rand, r run) {
		var text string
		threads := make([]string, 3)
		for i, tx := range r.transactions {
			end, outcome := r.StartMicros+tx.EndMicros, fmt.Sprint(tx.Latency.Microseconds())
			if tx.Status != stream.OK {
				outcome = "failed"
			}
			line := fmt.Sprintln(tx.Client, i, outcome, len(tx.Name), end/second, end%second, tx.Lag.Microseconds(), tx.Retries)
			text, threads[tx.Client] = text+line, threads[tx.Client]+line
		}
		want := figures(t, "", text)
		for name, variant := range resaved(t, text) {
			equal(t, name, figures(t, "", variant), want)
		}
		equal(t, "folded", figures(t, "", agg(t, text, "--format=stream").exits(0).stdout), want)
		dir := t.TempDir()
		equal(t, "a file for each thread", figures(t, "", "",
			write(t, dir, "log.77.2", threads[2]), write(t, dir, "log.77", threads[0]), write(t, dir, "log.77.1.gz", compress(t, ".gz", threads[1]))), want)
		equal(t, "joined with cat", figures(t, "total", strings.Join(threads, "")), figures(t, "total", text))
	})
}

// FuzzFormats checks that every format copes with whatever the readers accept,
// and that an archive has the totals of its source.
func FuzzFormats(f *testing.F) {
	f.Add(agg(nil, steady("r", 2, 2, time.Second).String(), "--format=stream").stdout)
	f.Add(steady("r", 2, 2, time.Second).at(0, "repeat=1").String() + shard(0, 1, stream.Event{Kind: stream.EventConnectionLost})[:300])
	f.Add("0 1 412 0 1798000000 7 3\n1 1 skipped 1 1798000003 0 0\n")
	f.Add("1798000000 2 30 500 10 20\n1798000001 0 0 0 0 0\n")
	f.Fuzz(func(t *testing.T, text string) {
		for _, args := range []string{"--histogram --slowest=1 -i1000h", "--format=csv --by=name,step", "--format=hlog", "--format=prometheus"} {
			agg(t, text, strings.Fields(args)...)
		}
		direct, archive := agg(t, text, asJSON, "--merge"), agg(t, text, "--format=stream")
		if direct.status != 0 || archive.status != 0 {
			return
		}
		counts := func(r outcome) (all []int64) {
			for _, total := range r.lines("total") {
				all = append(all, total.OK, total.Failed, total.Skipped)
			}
			return all
		}
		equal(t, "the archive's counts", counts(agg(t, archive.stdout, asJSON, "--merge").exits(0)), counts(direct))
	})
}

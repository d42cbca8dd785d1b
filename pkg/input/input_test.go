package input

import (
	"bytes"
	"fmt"
	"os"
	"testing"
	"time"

	"github.com/benchpipe/benchpipe/pkg/stats"
	"github.com/benchpipe/benchpipe/pkg/stream"
)

const (
	start  = 1798000000000000
	header = `#run	{"v":1,"run":"r","start_us":1798000000000000,"phase":"run","labels":{}}` + "\n"
)

func newTestReader(t testing.TB, text []byte, options Options) *Reader {
	files, err := Open(nil, bytes.NewReader(text))
	if err != nil {
		return nil
	}
	reader := NewReader(files, options)
	t.Cleanup(reader.Close)
	return reader
}

func version1(t testing.TB) []byte {
	text, err := os.ReadFile("../stream/testdata/v1.log")
	if err != nil {
		t.Fatal(err)
	}
	return text
}

func TestVersion1IsSummedUp(t *testing.T) {
	reader := newTestReader(t, version1(t), Options{})
	var sum stats.Summary
	for reader.Scan() {
		entry := reader.Entry()
		sum.AddAll(entry.Transactions)
		if window, ok := entry.Record.(*stream.Window); ok && window.Step == "" {
			sum.Merge(entry.Summary)
		}
	}
	if reader.Err() != nil || len(reader.Problems()) > 0 || sum.OK() != 3 || sum.Total() != 5 ||
		(sum.Latency.Percentile(50)-time.Millisecond).Abs() > time.Microsecond {
		t.Errorf("got %+v, error %v and problems %q", sum, reader.Err(), reader.Problems())
	}
}

func TestTransactionsCostNoAllocation(t *testing.T) {
	for name, format := range map[string]string{
		"stream":  "r\t1798%06d%06d\t3\tn\tok\t412345\t0\t0\t7\nr\t1798%06[1]d%06d\t3\tm\tdeadlock\t5\t1\t2\t7\n",
		"pgbench": "3 1 412 0 1798%06d %d\n3 2 failed 1 1798%06[1]d %d\n",
	} {
		allocations := func(pairs int) float64 {
			var text []byte
			if name == "stream" {
				text = []byte(header)
			}
			for i := range pairs {
				text = fmt.Appendf(text, format, i/10000, i%10000*100)
			}
			return testing.AllocsPerRun(1, func() {
				reader, count := newTestReader(t, text, Options{}), 0
				for reader.Scan() {
					count += len(reader.Entry().Transactions)
				}
				if count != 2*pairs {
					t.Fatalf("%s: read %d of %d transactions: %v", name, count, 2*pairs, reader.Err())
				}
			})
		}
		// Starting up allocates, by an amount that depends on the scheduler.
		if extra := allocations(70_000) - allocations(20_000); extra > 200 {
			t.Errorf("%s: 100,000 more transactions cost %v allocations", name, extra)
		}
	}
}

func TestOnlyALiveRunFollowsTheWallClock(t *testing.T) {
	began := time.UnixMicro(start)
	for _, c := range []struct {
		name    string
		skew    time.Duration // of the reader's clock
		speed   int
		silence time.Duration
		live    bool
	}{
		{"live", 0, 1, time.Second, true},
		{"live on a host with another clock", time.Hour, 1, time.Second, true},
		{"a stuck pipe", 0, 1, 2 * time.Second, false},
		{"a replay", time.Hour, 100, time.Second, false},
	} {
		var p pace
		var arrived time.Time
		for at := range 4 {
			arrived = began.Add(c.skew + time.Duration(at*1000/c.speed)*time.Millisecond)
			p.observe(began.Add(time.Duration(at)*time.Second).UnixMicro(), arrived)
		}
		micros, live := p.project(arrived.Add(c.silence), arrived)
		if live != c.live || live && micros != start+4e6 {
			t.Errorf("%s: got %v, %d µs into the run", c.name, live, micros-start)
		}
	}
}

// FuzzReader checks that any input is either refused, or cut into windows that
// lose no transaction.
func FuzzReader(f *testing.F) {
	f.Add(version1(f), false)
	f.Add([]byte("0 1 412 0 1798000000 7 3\n1 1 skipped 1 1798000003 0 0\nx\n0 2 9 0 1798000000 9 0"), true)
	f.Add([]byte("1798000000 2 30 500 10 20 0 0 0 0 0 0 0 1 0\n1798000001 0 0 0 0 0 0 0 0 0 0 0 0 0 0\n"), false)
	f.Fuzz(func(t *testing.T, text []byte, skipBad bool) {
		reader := newTestReader(t, text, Options{SkipBad: skipBad})
		if reader == nil {
			return
		}
		cutters := map[*Run]*Cutter{}
		windows, inWindows := 0, map[*Run]int64{}
		for reader.Scan() {
			entry := reader.Entry()
			run := entry.Run
			if run == nil {
				continue
			}
			if cutters[run] == nil {
				cutters[run] = NewCutter(run, Cut{Interval: time.Second}, func(window *Window) error {
					if inWindows[run] += window.Groups.Of(Key{}).Total(); windows > 1000 {
						return os.ErrDeadlineExceeded
					}
					windows++
					return nil
				})
			}
			if cutters[run].Add(entry) != nil {
				return
			}
		}
		for run, cutter := range cutters {
			if reader.Err() != nil || cutter.Finish() != nil {
				return
			}
			if total := cutter.Totals.Of(Key{}).Total(); total != run.seen || inWindows[run]+cutter.Late != total {
				t.Errorf("of %d transactions, %d are in the totals, %d in windows and %d late", run.seen, total, inWindows[run], cutter.Late)
			}
		}
	})
}

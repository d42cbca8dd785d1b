package workload

import (
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/benchpipe/benchpipe/cmd/bench-kv/internal/engine"
	"github.com/benchpipe/benchpipe/cmd/bench-kv/workloads"
	"github.com/benchpipe/benchpipe/pkg/stream"
)

func TestSizesFollowTheirDistributions(t *testing.T) {
	const draws = 10_000
	for call, shareBelow := range map[string]func(x float64) float64{
		"gen.pareto(25.45, 0.2615)": func(x float64) float64 { return 1 - math.Pow(1+0.2615*x/25.45, -1/0.2615) },
		"gen.pareto(14.236, 2.517)": func(x float64) float64 { return 1 - math.Pow(1+2.517*x/14.236, -1/2.517) },
		"gen.pareto(8, 0)":          func(x float64) float64 { return 1 - math.Exp(-x/8) },
		"gen.pareto(8, -1)":         func(x float64) float64 { return x / 8 },
		"gen.lognormal(5, 1.5)":     func(x float64) float64 { return math.Erfc((5-math.Log(x))/1.5/math.Sqrt2) / 2 },
	} {
		_, printed := runUnits(t, unit("print("+call+")"), nil, draws)
		var sizes []float64
		for text := range strings.FieldsSeq(printed) {
			size, _ := strconv.ParseFloat(text, 64)
			sizes = append(sizes, size)
		}
		slices.Sort(sizes)
		distance := 0.0 // Kolmogorov's, which chance keeps under 0.02.
		for i, size := range sizes {
			distance = max(distance, math.Abs(shareBelow(size)-float64(i)/draws))
		}
		if len(sizes) != draws || !(distance < 0.02) {
			t.Errorf("%s: %d draws are off by %g", call, len(sizes), distance)
		}
	}
}

func TestSizesAreCheckedAndRoundedUp(t *testing.T) {
	result, printed := runUnits(t, unit(`
		kv.put("a", "") kv.put("b", "") kv.put("c", "")
		print(#gen.value(2.1), #kv.range("a", "z", 0.2), #kv.range("a", "z", math.huge), gen.lognormal(1000, 0) == 2^53)
		print((pcall(gen.pareto, 0, 1)), (pcall(gen.pareto, 1, 0/0)), (pcall(gen.lognormal, 0, -1)), (pcall(gen.value, 0/0)))`),
		openStore(t, "skiplist"), 1)
	if want := "3\t1\t3\ttrue\nfalse\tfalse\tfalse\tfalse\n"; printed != want || result.Err != nil {
		t.Errorf("got %q, %v; want %q", printed, result.Err, want)
	}
}

func TestReverseScans(t *testing.T) {
	result, printed := runUnits(t, unit(`
		for _, key in ipairs{"a", "b", "c", "d"} do kv.put(key, key .. key) end
		for _, row in ipairs(kv.rrange("b", "d")) do print(row.key, row.val) end
		kv.rrange("a", "z")
		print(kv.rrange("", "z", 1)[1].key, #kv.rrange("d", "b"))
		print(kv.rscan("a", "z", function(key) print(key) end, 3))
		print(kv.rscan("a", "z", function(key) return key == "c" end))
		print((pcall(kv.rscan, "a", "z", function(key) kv.del(key) end)))`), openStore(t, "skiplist"), 1)
	if want := "c\tcc\nb\tbb\nd\t0\nd\nc\nb\n3\n2\nfalse\n"; printed != want || result.Err != nil {
		t.Errorf("got %q, %v; want %q", printed, result.Err, want)
	}
	if reverse := result.Steps[RRange].OK(); reverse != 6 || result.Steps[Range].OK() != 0 {
		t.Errorf("%d calls were timed as rrange, want all 6", reverse)
	}
}

// A tallyStore counts what it is asked, and has as many rows as a scan wants.
type tallyStore struct {
	engine.Store
	getsByKey        map[string]int
	valueBytes, rows int
}

func (s *tallyStore) Put(_, value []byte) error {
	s.valueBytes += len(value)
	return nil
}

func (s *tallyStore) Get(key, buffer []byte) ([]byte, bool, error) {
	s.getsByKey[string(key)]++
	return buffer, true, nil
}

func (s *tallyStore) Range(_, _ []byte, visit func(key, value []byte) bool) error {
	for more := true; more; more = visit(nil, nil) {
		s.rows++
	}
	return nil
}

func TestSocialFollowsItsModel(t *testing.T) {
	const units, items, ranges = 200_000, 1000, 30
	source, _ := workloads.Source("social")
	store := &tallyStore{getsByKey: map[string]int{}}
	result, _ := runPhase(t, source, store, Params{Phase: stream.PhaseRun, Threads: 1, Seed: 1}, units)
	gets := float64(result.Steps[Get].OK())
	puts := float64(result.Steps[Put].OK())
	scans := float64(result.Steps[Range].OK())
	shares := make([]float64, ranges)
	for r := range ranges {
		for i := r * items / ranges; i < (r+1)*items/ranges; i++ {
			shares[r] += float64(store.getsByKey[fmt.Sprintf("s:%014d", i)]) / gets
		}
	}
	slices.Sort(shares)
	for _, check := range []struct {
		what                 string
		got, want, tolerance float64
	}{
		{"share of gets", gets / units, 0.85, 0.01},
		{"share of scans", scans / units, 0.01, 0.1},
		{"mean value size", float64(store.valueBytes) / puts, 36, 0.03},
		{"mean scan length", float64(store.rows) / scans, 560, 0.2},
		{"share of the hottest range", shares[ranges-1], 0.796, 0.01},
		{"share of the second", shares[ranges-2], 0.056, 0.05},
	} {
		if !(math.Abs(check.got/check.want-1) < check.tolerance) {
			t.Errorf("the %s is %g, want %g", check.what, check.got, check.want)
		}
	}
}

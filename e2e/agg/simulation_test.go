package agg

import (
	"math"
	"math/rand/v2"
	"regexp"
	"strconv"
	"testing"
	"time"

	"github.com/benchpipe/benchpipe/e2e/internal/harness"
	"github.com/benchpipe/benchpipe/pkg/stream"
)

const trials = 200

// A system is one client in a closed loop, whose latencies vary in three ways:
// from one transaction to the next, in swells that outlast several windows, and
// from run to run. Each figure is the standard deviation of a logarithm.
type system struct {
	repeats, seconds           int
	transaction, swell, perRun float64
}

// memory is the correlation between the swells of neighbouring seconds.
const memory = 0.7

// log returns a file of many trials, each of which is a configuration of its own.
func (s system) log(t *testing.T, seed uint64, slowdown float64) string {
	random := rand.New(rand.NewPCG(seed, 0))
	var text []byte
	for i := range trials * s.repeats {
		id, start := strconv.Itoa(i), epoch+int64(i)*1e9
		labels := map[string]string{"trial": strconv.Itoa(i / s.repeats), "repeat": strconv.Itoa(i % s.repeats)}
		text = (&stream.Run{ID: id, StartMicros: start, Phase: stream.PhaseRun, Labels: labels}).AppendLine(text)
		typical := float64(20*time.Millisecond) * slowdown * math.Exp(s.perRun*random.NormFloat64())
		swell := s.swell * random.NormFloat64()
		var now time.Duration
		var count int64
		for second := range s.seconds {
			for ; now < time.Duration(second+1)*time.Second; count++ {
				latency := time.Duration(typical * math.Exp(swell+s.transaction*random.NormFloat64()))
				now += latency
				text = (&stream.Transaction{Run: id, EndMicros: start + now.Microseconds(), Latency: latency}).AppendLine(text)
			}
			swell = memory*swell + math.Sqrt(1-memory*memory)*s.swell*random.NormFloat64()
		}
		text = (&stream.End{Run: id, EndMicros: start + now.Microseconds(), Outcome: stream.Complete, Transactions: count}).AppendLine(text)
	}
	return harness.WriteFile(t, "trials.log", string(text))
}

var failedTrial = regexp.MustCompile(`failed for phase=run trial=(\d+)`)

func alarms(t *testing.T, limits, baseline, current string) int {
	result := harness.Command(t, "bench-agg", "-q", "--percentiles", "99", "--max-regression", limits, "--baseline", baseline, current).Run()
	failed := map[string]bool{}
	for _, match := range failedTrial.FindAllStringSubmatch(result.Stderr, -1) {
		failed[match[1]] = true
	}
	result.WantStatus(3 * min(len(failed), 1))
	t.Logf("%s: %d alarms in %d trials", limits, len(failed), trials)
	return len(failed)
}

func TestAlarmsAreRareForNoiseAndSureForASlowdown(t *testing.T) {
	t.Parallel()
	for name, s := range map[string]struct {
		system
		slowdown float64
	}{
		// One run a side cannot show how much runs differ. The gate assumes 10%,
		// and so is sure only of a far greater slowdown.
		"single runs":  {system{repeats: 1, seconds: 60, transaction: 0.25, swell: 0.05}, 2},
		"five repeats": {system{repeats: 5, seconds: 10, transaction: 0.25, swell: 0.05, perRun: 0.03}, 1.2},
	} {
		t.Run(name, func(t *testing.T) {
			baseline, same, slower := s.log(t, 1, 1), s.log(t, 2, 1), s.log(t, 3, s.slowdown)
			// With limits of 0%, significance alone keeps the alarms rare.
			if n := alarms(t, "p99=0%,tps=0%", baseline, same); n > trials*5/100 {
				t.Errorf("%d false alarms", n)
			}
			if n := alarms(t, "p99=10%,tps=5%", baseline, slower); n < trials*95/100 {
				t.Errorf("only %d slowdowns found", n)
			}
		})
	}
}

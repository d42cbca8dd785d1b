package result

import (
	"fmt"
	"math"
	"math/rand/v2"
	"testing"
	"time"

	"github.com/benchpipe/benchpipe/pkg/input"
	"github.com/benchpipe/benchpipe/pkg/stream"
)

// mixed compares rounds of ten scripts with 3% noise each. On the new side, the
// first script takes so many times as long.
func mixed(random *rand.Rand, rounds int, design *stream.Design, slowdown float64) *Comparison {
	var runs []*Run
	for _, side := range []string{"a", "b"} {
		for _, run := range scattered(random, "t="+side, rounds, 1, 0.03) {
			run.Design = design
			delete(run.Total(), "p99")
			for script := range 10 {
				latency := 1e6 * math.Exp(0.03*random.NormFloat64())
				if side == "b" && script == 0 {
					latency *= slowdown
				}
				run.Tally.Add(&input.Entry{Transactions: []stream.Transaction{{Name: fmt.Sprint("s", script), Latency: time.Duration(latency)}}})
			}
			runs = append(runs, run)
		}
	}
	return CompareLabel(runs, "t", "", Criteria{}).List[0]
}

func TestSlowerScriptsAreFoundAndOthersAreNot(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for _, design := range []*stream.Design{nil, {Repeat: stream.RepeatAuto}} {
		invented := percentOfTrials(300, func() bool { return len(mixed(random, 8, design, 1).Slowdowns()) > 0 })
		found := percentOfTrials(100, func() bool {
			slowdowns := mixed(random, 4, design, 2).Slowdowns()
			return len(slowdowns) > 0 && slowdowns[0].Subject() == "script s0"
		})
		t.Logf("sequential %t: a false entry in %.1f%%; %.1f%% of doublings found in 4 rounds", design != nil, invented, found)
		if invented > 5 || found < 98 {
			t.Error("want at most 5%, and at least 98%")
		}
	}
}

package pgbenchlog

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/benchpipe/benchpipe/pkg/input/internal/format"
	"github.com/benchpipe/benchpipe/pkg/input/internal/lines"
)

// logLines returns what pgbench would log of 4,000 transactions, some of which
// are skipped or fail.
func logLines(random *rand.Rand, clients int, samplingRate float64) []string {
	var log []string
	numbers := make([]int, clients)
	for i := range 4000 {
		client := random.IntN(clients)
		numbers[client]++
		outcome := []string{"412", "412", "skipped", "failed"}[random.IntN(4)]
		if random.Float64() < samplingRate {
			log = append(log, fmt.Sprintf("%d %d %s 0 1798000000 %d\n", client, numbers[client], outcome, i))
		}
	}
	return log
}

// verdict reads a log with two parsers, as two workers would.
func verdict(log []string, givenRate float64) string {
	only := new(thread)
	p := &process{layout: layout{columns: 6}, options: format.Options{SamplingRate: givenRate}, threads: []*thread{only}}
	parsers := []lines.Parser{p.newParser(only), p.newParser(only)}
	for i, block := range slices.Collect(slices.Chunk(log, 25)) {
		lines.Parse([]byte(strings.Join(block, "")), parsers[i%2])
	}
	switch warnings, err := p.endThread(); {
	case err != nil:
		return "refused"
	case len(warnings) > 0:
		return "warned"
	}
	return "accepted"
}

func TestAWholeLogIsNeverTakenForASample(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for _, clients := range []int{1, 7, 500} {
		whole := logLines(random, clients, 1)
		shuffled := slices.Clone(whole)
		random.Shuffle(len(shuffled), func(i, j int) { shuffled[i], shuffled[j] = shuffled[j], shuffled[i] })
		damaged := slices.Clone(whole)
		var numberedByLine []string
		for i := range whole {
			if i%10 == 0 {
				damaged[i] = "damaged\n"
			}
			numberedByLine = append(numberedByLine, fmt.Sprintf("%d %d 412 0 1798000000 %d\n", i%clients, i, i))
		}
		for form, log := range map[string][]string{
			"as it is":           whole,
			"without its ends":   whole[1000:3000],
			"in another order":   shuffled,
			"joined to another":  slices.Concat(whole, whole[:500]),
			"without an outlier": slices.Delete(slices.Clone(whole), 700, 703),
			"with bad lines":     damaged,
			"numbered by line":   numberedByLine,
		} {
			if got := verdict(log, 0); got != "accepted" {
				t.Errorf("the log of %d clients %s was %s", clients, form, got)
			}
		}
	}
}

func TestASampleNeedsItsRate(t *testing.T) {
	random := rand.New(rand.NewPCG(3, 4))
	for _, clients := range []int{1, 7, 40, 500} {
		for _, rate := range []float64{0.05, 0.5, 0.95} {
			log := logLines(random, clients, rate)
			for given, want := range map[float64]string{0: "refused", rate: "accepted", 1: "accepted"} {
				if got := verdict(log, given); got != want {
					t.Errorf("%d clients sampled at %g and read at %g: the log was %s", clients, rate, given, got)
				}
			}
		}
	}
}

func TestAWrongSamplingRateIsWarnedOf(t *testing.T) {
	random := rand.New(rand.NewPCG(5, 6))
	for written, given := range map[float64]float64{1: 0.5, 0.1: 0.01, 0.05: 0.5} {
		if got := verdict(logLines(random, 4, written), given); got != "warned" {
			t.Errorf("sampled at %g and read at %g, the log was %s", written, given, got)
		}
	}
}

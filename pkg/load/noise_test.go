package load

import (
	"bytes"
	"encoding/json"
	"math/rand/v2"
	"strings"
	"testing"
	"time"

	"github.com/benchpipe/benchpipe/pkg/cli"
	"github.com/benchpipe/benchpipe/pkg/stats"
	"github.com/benchpipe/benchpipe/pkg/stream"
)

// cliff simulates trials of a length on a server that is fast up to its
// capacity, but for the trials in which it stalls.
func cliff(capacity float64, length time.Duration, stalls func(Trial) bool) func(Trial) *Result {
	return func(trial Trial) *Result {
		result := &Result{Outcome: stream.Complete, Rate: trial.Rate, Elapsed: max(length, trial.MinDuration)}
		latency := time.Millisecond
		if stalls(trial) || trial.Rate > capacity {
			latency = time.Second
		}
		for range int(min(trial.Rate, capacity) * result.Elapsed.Seconds()) {
			result.Total.Add(&stream.Transaction{Latency: latency})
		}
		return result
	}
}

func brackets(c Capacity, capacity float64) bool {
	return !c.Unfinished && c.Rate <= capacity && capacity < c.Failing && c.Failing <= c.Rate*bracketWidth
}

func TestSearchSurvivesUnluckyTrials(t *testing.T) {
	for inARow := 1; inARow <= 2; inARow++ {
		for first := 1; first <= 3; first++ { // at a quarter, a half and all of 5000 tps
			stalls := func(trial Trial) bool { return trial.Number >= first && trial.Number < first+inARow }
			if got := find(t, "p90<10ms", 1250, cliff(10100, 100*time.Millisecond, stalls)); !brackets(got, 10100) {
				t.Errorf("%d stalls from trial %d: %s", inARow, first, got)
			}
		}
	}
}

func TestSearchSurvivesNoise(t *testing.T) {
	const searches = 200
	wrong := 0
	for seed := range uint64(searches) {
		random := rand.New(rand.NewPCG(seed, 0))
		got := find(t, "p90<10ms", 1250, cliff(10100, 100*time.Millisecond, func(Trial) bool { return random.Float64() < 0.1 }))
		if got.Unfinished || got.Rate < 0.9*10100 || got.Rate > 10100 {
			wrong++
		}
	}
	if t.Logf("%d of %d answers are over 10%% off", wrong, searches); wrong > searches/50 {
		t.Error("that is too many, with a stall in one trial of ten")
	}
}

func TestSearchGivesAPercentileEnoughSamples(t *testing.T) {
	system, most := cliff(100, time.Second, func(Trial) bool { return false }), map[float64][]int64{}
	got := find(t, "p99.9<10ms", 94, func(trial Trial) *Result {
		result := system(trial)
		if result.Total.OK() >= 10000 {
			most[trial.Rate] = append(most[trial.Rate], result.Total.OK())
		}
		return result
	})
	if !brackets(got, 100) || len(most[got.Rate]) != 2 {
		t.Errorf("%s; the trials with enough samples were %v", got, most)
	}
	if got := find(t, "p99.99<10ms", 94, system); !got.Unfinished || got.Rate != 0 {
		t.Errorf("%s, though a trial would take a quarter of an hour", got)
	}
}

func TestSearchWritesKeyedEvents(t *testing.T) {
	objective, _ := stats.ParseCondition("max<10ms")
	var written bytes.Buffer
	p := NewProducer(t.Context(), &cli.Env{Stdout: &written}, "test", Options{Detail: DetailWindows, Objective: []stats.Condition{objective}})
	var rates []float64
	answer := p.FindRate(100, func(trial Trial) *Result {
		rates = append(rates, trial.Rate)
		return p.Run(Spec{Phase: stream.PhaseRun, Names: []string{"n"}, Workers: 1}, func(w *Worker) error {
			w.Record(&Transaction{Due: -time.Duration(trial.Rate) * 10 * time.Microsecond})
			return nil
		})
	}, func(string) {})
	if err := p.Close(); err != nil {
		t.Fatal(err)
	}
	var events []stream.Event
	for line := range strings.Lines(written.String()) {
		if object, isEvent := strings.CutPrefix(line, "#event"); isEvent {
			events = append(events, stream.Event{})
			if err := json.Unmarshal([]byte(object), &events[len(events)-1]); err != nil {
				t.Fatal(err)
			}
		}
	}
	if len(events) != len(rates)+1 {
		t.Fatalf("%d events in %d trials", len(events), len(rates))
	}
	for i, rate := range rates {
		if e := events[i]; e.Kind != stream.EventTrial || e.Trial.Passed != (rate < 1000) {
			t.Errorf("at %v tps: %+v", rate, e)
		}
	}
	last := events[len(rates)]
	if c := last.Capacity; !brackets(answer, 999) || c.Rate != answer.Rate || c.Failing != answer.Failing || c.Objective[0] != "max<10ms" || c.String() != answer.String() {
		t.Errorf("the answer %q was written as %+v", answer, c)
	}
}

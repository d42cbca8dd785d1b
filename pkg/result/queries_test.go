package result

import (
	"fmt"
	"math"
	"math/rand/v2"
	"strings"
	"testing"
	"time"

	"github.com/benchpipe/benchpipe/pkg/figure"
	"github.com/benchpipe/benchpipe/pkg/stats"
	"github.com/benchpipe/benchpipe/pkg/stream"
)

const queryTimeoutMillis = 10_000

// compareQuerySet compares the rounds of two sides, given the time of each call.
func compareQuerySet(queries, rounds int, millis func(isNew bool, query int) float64) *Comparison {
	var runs []*Run
	for i := range 2 * rounds {
		header := stream.Run{
			Phase:       stream.PhaseRun,
			StartMicros: int64(i),
			Labels:      map[string]string{"side": fmt.Sprint(i % 2), RepeatLabel: fmt.Sprint(i/2 + 1)},
			QuerySet:    &stream.QuerySet{TimeoutMicros: queryTimeoutMillis * 1000},
		}
		total := new(stats.Summary)
		byName := map[string]*stats.Summary{}
		for query := range queries {
			call := stream.Transaction{Latency: time.Duration(millis(i%2 == 1, query) * 1e6)}
			if call.Latency > queryTimeoutMillis*time.Millisecond {
				call.Status = stream.Timeout
			}
			summary := new(stats.Summary)
			summary.Add(&call)
			total.Add(&call)
			byName[fmt.Sprint("q", query)] = summary
		}
		run := NewRun(header, stream.Complete, total, time.Minute)
		run.AddQueries(byName)
		runs = append(runs, run)
	}
	return CompareLabel(runs, "side", "", Criteria{}).List[0]
}

func TestManyQueriesDoNotInflateFalseAlarms(t *testing.T) {
	const experiments = 300
	isAlarm := func(c *Comparison) bool { return c.Verdict == Better || c.Verdict == Worse }
	for _, size := range []struct{ queries, rounds int }{{12, 1}, {1, 6}, {12, 2}, {12, 6}, {40, 4}} {
		random := rand.New(rand.NewPCG(1, uint64(size.queries*size.rounds)))
		alarms := 0
		for range experiments {
			var machine float64
			c := compareQuerySet(size.queries, size.rounds, func(_ bool, query int) float64 {
				if query == 0 {
					machine = 0.05 * random.NormFloat64()
				}
				return float64(5+10*query) * math.Exp(machine+0.2*random.NormFloat64())
			})
			if isAlarm(c) || c.firstQuery(isAlarm) != nil {
				alarms++
			}
		}
		t.Logf("%+v: a false verdict anywhere in %d of %d experiments", size, alarms, experiments)
		if most := experiments * 8 / 100; alarms > most { // 5%, and the luck of so few experiments
			t.Errorf("%+v: %d false alarms, want at most %d", size, alarms, most)
		}
	}
}

func TestOneSlowQueryAmongManyIsFoundAndComesFirst(t *testing.T) {
	const experiments = 50
	random := rand.New(rand.NewPCG(2, 2))
	found := 0
	for range experiments {
		c := compareQuerySet(12, 6, func(isNew bool, query int) float64 {
			millis := 50 * math.Exp(0.1*random.NormFloat64())
			if isNew && query == 7 {
				return 2 * millis
			}
			return millis
		})
		if first := c.Queries[0]; first.Part.Name == "q7" && first.Verdict == Worse {
			found++
		}
	}
	if found < experiments*9/10 {
		t.Errorf("twice the time was found in %d of %d experiments", found, experiments)
	}
}

func TestTheGeomeanWeighsShortAndLongQueriesAlike(t *testing.T) {
	times := map[bool][]float64{false: {10, 1000}, true: {80, 500}}
	c := compareQuerySet(2, 4, func(isNew bool, query int) float64 { return times[isNew][query] })
	change := c.Leading()
	if change.Figure != figure.Geomean || math.Abs(change.Old-100) > 0.1 || math.Abs(change.New-200) > 0.2 || c.Verdict != Worse {
		t.Errorf("got %s, from %g to %g", c.Answer(), change.Old, change.New)
	}
}

func TestATimeoutIsSlowerThanAnythingThatFinished(t *testing.T) {
	const never = 2 * queryTimeoutMillis
	for _, test := range []struct {
		name          string
		before, after float64
		query, whole  Verdict
		passesGate    bool
	}{
		{"on the new side", 9900, never, Worse, Worse, false},
		{"on the old side", never, 9900, Better, Better, true},
		{"on both sides", never, never, Inconclusive, Better, true},
	} {
		// The other query gets ten times as fast.
		times := map[bool][]float64{false: {test.before, 1000}, true: {test.after, 100}}
		c := compareQuerySet(2, 4, func(isNew bool, query int) float64 { return times[isNew][query] })
		query := c.firstQuery(func(q *Comparison) bool { return q.Part.Name == "q0" })
		if query.Verdict != test.query || c.Verdict != test.whole || !strings.Contains(query.Reason, "timed out") {
			t.Errorf("%s: the query is %s, and the whole %s", test.name, query.Answer(), c.Answer())
		}
		limit := Limit{Figure: figure.Geomean, Percent: 5}
		if passes := c.Judge(limit, []Limit{limit}) == Passed; passes != test.passesGate {
			t.Errorf("%s: the gate passes: %v", test.name, passes)
		}
	}
}

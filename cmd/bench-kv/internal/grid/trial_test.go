package grid

import (
	"strings"
	"testing"
	"time"

	"github.com/benchpipe/benchpipe/cmd/bench-kv/internal/engine"
	"github.com/benchpipe/benchpipe/pkg/load"
	"github.com/benchpipe/benchpipe/pkg/stats"
	"github.com/benchpipe/benchpipe/pkg/stream"
)

func TestOnlyDebtThatKeepsGrowingFailsATrial(t *testing.T) {
	const memtable, readings = 1000, 300
	// A compaction clears level 0 after every four flushes, and a trial has twenty.
	sawtooth := func(i int) int { return i / 15 % 4 }
	for name, test := range map[string]struct {
		debt func(i int) engine.Debt
		want string
	}{
		"bursts": {func(i int) engine.Debt {
			return engine.Debt{Bytes: int64(sawtooth(i)) * 3 * memtable, Level0: sawtooth(i)}
		}, ""},
		"levels off": {func(i int) engine.Debt {
			return engine.Debt{Bytes: int64(min(i, 100)) * memtable, Level0: min(i/10, 10)}
		}, ""},
		"debt grows":     {func(i int) engine.Debt { return engine.Debt{Bytes: int64(i/30+sawtooth(i)) * memtable} }, "compaction debt kept growing"},
		"level 0 grows":  {func(i int) engine.Debt { return engine.Debt{Level0: i/50 + sawtooth(i)} }, "level 0 kept growing"},
		"debt is repaid": {func(i int) engine.Debt { return engine.Debt{Bytes: int64(readings-i) * memtable} }, ""},
	} {
		var debts []engine.Debt
		for i := range readings {
			debts = append(debts, test.debt(i))
		}
		got := strings.Join(growingDebt(debts, memtable), "; ")
		if !strings.HasPrefix(got, test.want) || (got == "") != (test.want == "") {
			t.Errorf("%s: got %q, want %q", name, got, test.want)
		}
	}
}

func TestTimeoutsInTheLastThirdFailATrial(t *testing.T) {
	objective, err := stats.ParseCondition("p99<10ms")
	if err != nil {
		t.Fatal(err)
	}
	watch := &trialWatch{objective: []stats.Condition{objective}}
	trial := &load.Result{Elapsed: 3 * time.Second}
	// The last two of 300 time out, which is under 1% of the trial and 2% of a third.
	for i := range 300 {
		transaction := &stream.Transaction{Latency: time.Millisecond}
		if i >= 298 {
			transaction.Status = stream.Timeout
		}
		watch.thirds[i/100].Add(transaction)
		trial.Total.Add(transaction)
	}
	if got := strings.Join(watch.lateMisses(trial), "; "); !strings.Contains(got, "2 of 100 timed out in the last third") {
		t.Errorf("got %q", got)
	}
}

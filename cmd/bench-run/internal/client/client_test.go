package client

import (
	"fmt"
	"io"
	"math"
	"strings"
	"sync"
	"testing"

	"github.com/benchpipe/benchpipe/cmd/bench-run/internal/sched"
	"github.com/benchpipe/benchpipe/cmd/bench-run/internal/wiretest"
	"github.com/benchpipe/benchpipe/internal/expr"
	"github.com/benchpipe/benchpipe/internal/random"
	"github.com/benchpipe/benchpipe/internal/script"
	"github.com/benchpipe/benchpipe/pkg/cli"
	"github.com/benchpipe/benchpipe/pkg/load"
	"github.com/benchpipe/benchpipe/pkg/pgconnect"
	"github.com/benchpipe/benchpipe/pkg/stream"
)

// A transcript is what one client did in two transactions.
type transcript struct {
	*load.Result
	totals       Totals
	sent, stderr string
}

// play runs a script twice against a server that gives the replies listed for
// a statement in turn, and otherwise succeeds.
func play(t *testing.T, rules Rules, source string, replies map[string][]wiretest.Reply) transcript {
	var lock sync.Mutex
	var sent []string
	config, err := pgconnect.Target{Database: wiretest.Listen(t, func(sql string) (reply wiretest.Reply) {
		lock.Lock()
		defer lock.Unlock()
		if sent = append(sent, sql); len(replies[sql]) > 0 {
			reply, replies[sql] = replies[sql][0], replies[sql][1:]
		}
		return reply
	})}.Config("test")
	if err != nil {
		t.Fatal(err)
	}
	workload := &Workload{}
	parsed, err := script.Parse("test", []byte(source), rules.Mode, &workload.Symbols)
	if err != nil {
		t.Fatal(err)
	}
	workload.Add(&Script{Script: parsed, Label: "test", Weight: 1})

	var stderr strings.Builder
	env := &cli.Env{Program: "test", Stdout: io.Discard, Stderr: &stderr}
	setup := &Setup{Rules: rules, Workload: workload, Connection: config, Driver: sched.Default(), Env: env}
	c := New(setup, 0, expr.NewEnv(&workload.Symbols, random.New(1), &stderr))
	defer c.Disconnect()
	state := NewRunState(workload)
	state.Transactions = 2
	producer := load.NewProducer(t.Context(), env, "test", load.Options{})
	result := producer.Run(load.Spec{Phase: stream.PhaseRun, Names: workload.Names(), Workers: 1}, func(worker *load.Worker) error {
		return NewThread(random.New(2), random.New(3)).Run(state, worker, setup.Driver, []*Client{c})
	})
	if err := producer.Close(); err != nil || result.Err != nil {
		t.Fatal(err, result.Err)
	}
	lock.Lock()
	defer lock.Unlock()
	return transcript{result, state.Totals(), strings.Join(sent, " "), stderr.String()}
}

func (r transcript) String() string {
	text := string(r.Outcome)
	for status, count := range r.Total.Counts {
		if count > 0 {
			text += fmt.Sprint(" ", stream.Status(status), "=", count)
		}
	}
	return fmt.Sprint(text, " retries=", r.Total.Retries, " unknown=", r.totals.UnknownCommits)
}

func TestWhatAFailureCountsAs(t *testing.T) {
	const whole, undone = "begin; work; commit;", "begin; work; ROLLBACK "
	type replies = []wiretest.Reply
	serialization, deadlock := wiretest.Reply{Code: "40001"}, wiretest.Reply{Code: "40P01"}
	for name, c := range map[string]struct {
		rules        Rules
		work, commit replies
		want, sent   string // sent leaves out the second transaction, which succeeds
	}{
		"success":           {Rules{MaxTries: 1}, nil, nil, "complete ok=2 retries=0 unknown=0", whole + " "},
		"no retry":          {Rules{MaxTries: 1}, replies{deadlock}, nil, "complete ok=1 deadlock=1 retries=0 unknown=0", undone},
		"retry":             {Rules{MaxTries: 3}, replies{deadlock, serialization}, nil, "complete ok=2 retries=2 unknown=0", undone + undone + whole + " "},
		"tries run out":     {Rules{MaxTries: 2}, replies{deadlock, serialization}, nil, "complete ok=1 serialization=1 retries=1 unknown=0", undone + undone},
		"other error":       {Rules{MaxTries: 3, ContinueOnError: true}, replies{{Code: "23505"}}, nil, "complete ok=1 error=1 retries=0 unknown=0", undone},
		"loss in the block": {Rules{MaxTries: 3, Reconnect: true}, replies{{HangUp: true}}, nil, "complete ok=1 connection=1 retries=0 unknown=0", "begin; work; "},
		"loss at commit":    {Rules{MaxTries: 3, Reconnect: true}, nil, replies{{HangUp: true}}, "complete ok=1 connection=1 retries=0 unknown=1", whole + " "},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			got := play(t, c.rules, "begin;\nwork;\ncommit;\n", map[string]replies{"work;": c.work, "commit;": c.commit})
			if got.String() != c.want || got.sent != c.sent+whole || got.stderr != "" {
				t.Errorf("got %s after %q; want %s after %q\n%s", got, got.sent, c.want, c.sent+whole, got.stderr)
			}
		})
	}
}

func TestWhatAbortsAClient(t *testing.T) {
	for source, want := range map[string]string{
		"refuse;":         "client 0 script 0 aborted in command 0 query 0: ERROR:  refused with 23505",
		"vanish;":         "client 0 aborted in command 0 (SQL) of script 0; " + backendDied,
		"begin;":          "end of script reached without completing the last transaction",
		"select 1 \\gset": "expected one row, got 0",
		"\\set a 1 / 0":   "division by zero",
	} {
		got := play(t, Rules{MaxTries: 3}, source, map[string][]wiretest.Reply{"refuse;": {{Code: "23505"}}, "vanish;": {{HangUp: true}}})
		if got.Outcome != stream.Aborted || got.totals.AbortedThread != 0 || strings.Count(got.stderr, want) != 1 {
			t.Errorf("%s: %s, %q; want an abort with %q", source, got, got.stderr, want)
		}
	}
}

func TestARetryRepeatsItsRandomNumbers(t *testing.T) {
	const source = "\\set a random(1, 1000000000)\n:a;\nwork;\n"
	got := play(t, Rules{MaxTries: 2}, source, map[string][]wiretest.Reply{"work;": {{Code: "40001"}}})
	if sent := strings.Fields(got.sent); len(sent) != 6 || sent[0] != sent[2] || sent[0] == sent[4] {
		t.Errorf("sent %s; want the first number twice, and then another", got.sent)
	}
}

func TestScriptsAreChosenByWeight(t *testing.T) {
	const draws = 10000
	workload, thread := &Workload{}, NewThread(random.New(1), random.New(2))
	for _, weight := range []int64{0, 1, 0, 3} {
		workload.Add(&Script{Script: &script.Script{}, Weight: weight})
	}
	var chosen [4]float64
	for range draws {
		chosen[thread.chooseScript(workload)]++
	}
	if chosen[0]+chosen[2] > 0 || math.Abs(chosen[3]/draws-0.75) > 0.02 {
		t.Errorf("weights 0, 1, 0 and 3 were chosen %v times", chosen)
	}
}

func TestWhichStatementsMayCommit(t *testing.T) {
	for _, c := range []struct {
		sql           string
		inBlock, want bool
	}{
		{"select f()", false, true},
		{"/* first */ BEGIN", false, false},
		{"start transaction; update t set n = 1", false, false},
		{"begin; update t set n = 1; commit", false, true},
		{"update t set committed = case when a then 1 end", true, false},
		{"END;", true, true},
		{"prepare transaction 'a'", true, true},
	} {
		client := &Client{Setup: &Setup{Workload: &Workload{}}, script: &Script{}}
		if got := client.mayCommit(&script.Command{Text: c.sql}, &c.inBlock); got != c.want {
			t.Errorf("%s: got %t", c.sql, got)
		}
	}
}

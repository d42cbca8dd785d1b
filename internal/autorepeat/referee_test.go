package autorepeat

import (
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/benchpipe/benchpipe/internal/plan"
	"github.com/benchpipe/benchpipe/pkg/input"
	"github.com/benchpipe/benchpipe/pkg/result"
	"github.com/benchpipe/benchpipe/pkg/stream"
)

// A simulation is an experiment whose runs take a second each.
type simulation struct {
	speeds []float64 // of the targets a, b and so on
	noise  float64   // of each figure, on its own
	rounds int       // that the budget allows
	flawed bool      // every run declares a flaw
}

// run takes the experiment to its end, on a machine that slows by 20% within
// 20 runs, recovers as gradually, and so on.
func (s simulation) run(t *testing.T, random *rand.Rand) *Referee {
	t.Helper()
	names := strings.Split("abc"[:len(s.speeds)], "")
	targets := plan.Over("target", names, func(speed *float64, name string) { *speed = s.speeds[slices.Index(names, name)] })
	p := plan.Plan[float64]{Configurations: plan.Cross(0.0, targets), Rounds: MostRounds}
	referee, err := New(Options{Enabled: true, budget: time.Duration(s.rounds*len(names)) * time.Second}, p)
	if err != nil {
		t.Fatal(err)
	}
	made := 0
	referee.now = func() time.Time { return referee.start.Add(time.Duration(made) * time.Second) }
	noise := func() float64 { return 1 + s.noise*random.NormFloat64() }
	for results := (plan.Results{}); !referee.IsOver(); results = append(results, nil) {
		round, _ := p.Next(results)
		for _, repeat := range round.Repeats {
			speed := repeat.Values * (1 - 0.01*float64(min(made%40, 40-made%40)))
			made++
			figures := result.Figures{"tps": 1000 * speed * noise(), "mean": noise() / speed, "p50": noise() / speed, "p99": 3 * noise() / speed,
				"ok": 1e4, "samples": 1e4, "failed": 0, "skipped": 0}
			run := &result.Run{
				Run:     stream.Run{Phase: stream.PhaseRun, Labels: repeat.Labels, StartMicros: int64(made), Design: referee.Design()},
				Outcome: stream.Complete,
				Parts:   map[input.Key]result.Figures{{}: figures},
			}
			if s.flawed {
				run.Details.Flaws = []stream.Flaw{{Reason: "it is flawed"}}
			}
			if referee.add(run) == referee.IsOver() {
				t.Fatal("the #end line would be wrong about whether more follow")
			}
		}
	}
	return referee
}

// outcomes returns how often each verdict came, and the rounds that each experiment took, in rising order.
func (s simulation) outcomes(t *testing.T, experiments int) (verdicts map[result.Verdict]int, rounds []int) {
	t.Helper()
	random := rand.New(rand.NewPCG(1, 2))
	verdicts = map[result.Verdict]int{}
	for range experiments {
		referee := s.run(t, random)
		verdicts[referee.comparisons.List[0].Verdict]++
		rounds = append(rounds, referee.rounds())
	}
	slices.Sort(rounds)
	t.Logf("%v, after %d to %d rounds, with a median of %d", verdicts, rounds[0], rounds[experiments-1], rounds[experiments/2])
	return verdicts, rounds
}

// checkEquals is cheap enough for only a few experiments, so a slow test has more.
func checkEquals(t *testing.T, experiments int) {
	t.Helper()
	verdicts, _ := simulation{speeds: []float64{1, 1}, noise: 0.03, rounds: 200}.outcomes(t, experiments)
	if wrong := verdicts[result.Better] + verdicts[result.Worse]; wrong > experiments/20 {
		t.Error("want at most 5% false verdicts")
	}
}

func TestEqualsSeldomGetAFalseVerdict(t *testing.T) { checkEquals(t, 10) }

func TestTwiceAsFastIsDecidedInFourRounds(t *testing.T) {
	verdicts, rounds := simulation{speeds: []float64{1, 2}, noise: 0.03, rounds: 200}.outcomes(t, 200)
	if verdicts[result.Better] != len(rounds) || slices.Max(rounds) > 4 {
		t.Error("want all better, within 4 rounds")
	}
}

func TestFivePercentIsDecidedInAMedianOf14Rounds(t *testing.T) {
	verdicts, rounds := simulation{speeds: []float64{1, 0.95}, noise: 0.03, rounds: 200}.outcomes(t, 200)
	if verdicts[result.Worse] < len(rounds)-2 || rounds[len(rounds)/2] > 14 {
		t.Error("want 99% worse, in a median of at most 14 rounds")
	}
}

func TestHowAnExperimentEnds(t *testing.T) {
	for name, test := range map[string]struct {
		simulation
		want []string
	}{
		"the budget is spent": {simulation{speeds: []float64{1, 1}, noise: 0.03, rounds: 10},
			[]string{"the budget of 20s is spent after 10 rounds", "target=b against target=a: inconclusive: tps ", "; any change is between -"}},
		"it is spent at once": {simulation{speeds: []float64{1, 2}, rounds: 1}, []string{"after 1 round", "one round is too few"}},
		"one of two is open": {simulation{speeds: []float64{1, 2, 1}, noise: 0.03, rounds: 12},
			[]string{"is spent after 12 rounds", "target=b against target=a: better", "target=c against target=a: inconclusive"}},
		"both are decided":  {simulation{speeds: []float64{1, 2, 0.9}, noise: 0.01, rounds: 99}, []string{"decided after", "better", "worse"}},
		"they are the same": {simulation{speeds: []float64{1, 1}, noise: 0.002, rounds: 99}, []string{"decided after", ": same: "}},
		"it is invalid":     {simulation{speeds: []float64{1, 2}, rounds: 99, flawed: true}, []string{"decided after 1 round", "invalid: "}},
	} {
		got := strings.Join(test.run(t, rand.New(rand.NewPCG(1, 2))).Conclusion(), "\n")
		for _, want := range test.want {
			if !strings.Contains(got, want) {
				t.Errorf("%s: %q lacks %q", name, got, want)
			}
		}
	}
}

func TestProgressGivesTheOpenEstimate(t *testing.T) {
	referee := simulation{speeds: []float64{1, 2, 1}, noise: 0.03, rounds: 12}.run(t, rand.New(rand.NewPCG(1, 2)))
	got := referee.estimate()
	if want := referee.comparisons.List[1].Leading().String(); got == nil || got.String() != want {
		t.Errorf("got %v, want %s", got, want)
	}
}

func TestWhichLabelIsCompared(t *testing.T) {
	for _, test := range []struct{ varied, compare, want string }{
		{"clients", "", "clients"},
		{"clients work_mem", "", "work_mem"},
		{"target work_mem", "", "target"},
		{"target work_mem", "work_mem=2", "work_mem"},
		{"jit work_mem", "", "give --compare one of jit, work_mem"},
		{"", "", "nothing is varied"},
		{"jit", "fixed", "no label that is varied"},
		{"jit", "jit=3", `has no value "3"`},
	} {
		configurations := []map[string]string{{"fixed": "1"}, {"fixed": "1"}}
		for label := range strings.FieldsSeq(test.varied) {
			configurations[0][label] = "1"
			configurations[1][label] = "2"
		}
		var o Options
		o.compared, o.base, _ = strings.Cut(test.compare, "=")
		got, err := o.chooseLabel(configurations, []string{"clients"})
		if got != test.want && (err == nil || !strings.Contains(test.want, " ") || !strings.Contains(err.Error(), test.want)) {
			t.Errorf("%+v: got %q, %v", test, got, err)
		}
	}
}

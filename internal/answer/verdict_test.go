package answer

import (
	"fmt"
	"strings"
	"testing"

	"github.com/benchpipe/benchpipe/pkg/figure"
	"github.com/benchpipe/benchpipe/pkg/result"
	"github.com/benchpipe/benchpipe/pkg/stream"
)

// grid has four rounds of two engines at three numbers of threads, which make no
// difference. The lead is that of pebble over bbolt, for each of those numbers.
func grid(leads ...float64) *session {
	s := new(session)
	for round := range 4 {
		for i, lead := range leads {
			labels := []string{fmt.Sprint("threads=", 1<<i), fmt.Sprint("repeat=", round+1)}
			noise := float64((round+i)%3) - 1
			s.add(100, append(labels, "engine=bbolt")...)
			s.add(100*lead+5*noise, append(labels, "engine=pebble")...)
		}
	}
	return s
}

func TestTilesNameTheWinnerThatTheVerdictsName(t *testing.T) {
	a := grid(2, 2, 2).answer(t, Options{})
	want(t, a.Headline(), "pebble wins all 3 comparisons.")
	want(t, a.Tiles[:2], "[{Highest tps 202 pebble, 4 threads false} {Lowest p99 latency 9.88 ms pebble, 4 threads false}]")

	a = grid(2, 2, 1).answer(t, Options{})
	want(t, a.Findings[0], "pebble wins 2 of 3 comparisons. The verdicts: 2 better, 1 inconclusive.")
	want(t, a.Tiles[0].Detail, "pebble wins 2 of 3 comparisons, but does not always lead in this figure")

	a = grid(2, 2, 0.5).answer(t, Options{})
	want(t, a.Headline(), "3 comparisons: 1 worse, 2 better.")
	want(t, a.Tiles[0].Detail, "the verdicts name several winners")

	want(t, grid(1, 1, 1).answer(t, Options{}).Tiles[0].Detail, "no clear winner")
}

func TestThreeEnginesAreRanked(t *testing.T) {
	s := new(session)
	for round := range 4 {
		for threads := range 2 {
			for i, engine := range []string{"pebble", "skiplist", "badger"} {
				tps := []float64{100, 300, 50}[i] + float64((round+threads)%3)
				s.add(tps, "engine="+engine, fmt.Sprint("threads=", threads+1), fmt.Sprint("repeat=", round+1))
			}
		}
	}
	a := s.answer(t, Options{})
	want(t, a.Headline(), "Against pebble, skiplist is better in both comparisons; badger is worse in both comparisons.")
	want(t, a.Tiles[0], "{Highest tps 301 skiplist, 2 threads false}")
}

func TestASideThatWasAbortedWinsNothing(t *testing.T) {
	s := experiment(10, 20, 11, 21, 12, 22, 13, 23)
	for i := 1; i < len(s.runs); i += 2 {
		s.runs[i].Outcome = stream.Aborted
	}
	want(t, s.answer(t, Options{}).Tiles[0], "{tps 11.5 to 21.5 no clear winner false}")
}

// failing makes a third of the new side's transactions fail, after a statement
// that takes as long as ever. Its successes take so many milliseconds.
func failing(latency float64) *session {
	s := experiment(300, 200, 303, 201, 297, 199, 300, 202)
	for i, run := range s.runs {
		total := run.Total()
		total[figure.Mean] = 1
		if i%2 == 1 {
			total[figure.Mean] = latency
			total[figure.Failed] = total[figure.OK] / 2
			run.Details.Errors = map[string]stream.Errors{"23505": {Count: int64(total[figure.Failed]), Example: "duplicate key"}}
		}
		run.Details.Statements = []stream.Statement{{Query: "SELECT 1", Calls: int64(total.Count()), Millis: total.Count() * total[figure.Mean] / 2}}
	}
	return s
}

func TestASideThatFailsIsExplainedByItsError(t *testing.T) {
	a := failing(1).answer(t, Options{})
	verdict := a.Findings[0]
	want(t, verdict.Text, "worse: failed +33.33pt (+33.33pt to +33.33pt).")
	want(t, verdict.Detail, "More transactions fail with target=new, mainly by error 23505 (duplicate key).")
	want(t, titles(verdict.Tables), "[Why transactions failed Changes]")
	want(t, verdict.Tables[0].Shown.Rows, "[[duplicate key 23505 0% 33.3%]]")
	if slower, _ := a.Comparisons[0].Causes(); len(slower) > 0 {
		t.Errorf("a statement that takes as long as ever got slower: %+v", slower)
	}

	want(t, failing(1).answer(t, Options{Compared: "target", Base: "new"}).Findings[0].Detail, verdict.Detail)
	want(t, titles(failing(3).answer(t, Options{}).Findings[0].Tables), "[Why transactions failed What got slower Changes]")
}

func TestAPairedChangeIsNotPassedOffAsOneBetweenMedians(t *testing.T) {
	// The median falls, though two rounds of three rose.
	s := experiment(100, 150, 240, 210, 300, 330)
	a := s.answer(t, Options{Limits: []result.Limit{{Figure: figure.TPS, Percent: 5}}})
	want(t, a.Findings[0].Detail, "The change is the mean of the 3 rounds' own changes, which cancels drift. The medians, 240 and 210, differ by -12.5%.")
	message := a.Rulings[0].Inconclusive[0]
	if !strings.Contains(message, "tps changed by +13.0% (") || !strings.Contains(message, "the medians are 240 and 210") || strings.Contains(message, "went from") {
		t.Errorf("the gate says: %s", message)
	}

	want(t, experiment(100, 80, 200, 160, 150, 120).answer(t, Options{}).Findings[0].Detail, "")
}

func TestCausesFitATerminal(t *testing.T) {
	s := experiment(100, 50, 100, 50)
	query := "UPDATE accounts SET " + strings.Repeat("balance = balance + $1, ", 8)
	for i, run := range s.runs {
		slow := int64(i % 2)
		run.Details.Statements = []stream.Statement{{Query: query, Calls: 1, Millis: float64(1e4 + slow*1e5), BlocksHit: 7 + slow*574e6, WALBytes: 1500 + slow*3e9}}
	}
	causes := s.answer(t, Options{}).Findings[0].Tables[0]
	want(t, causes.Shown.Rows[0][1:], "[+21 ms 1 ms → 22 ms 7 → 574,000,007 1.46 KiB → 2.79 GiB statement]")
	for _, line := range causes.Narrow.Lines(98) {
		if len([]rune(line)) > 98 {
			t.Errorf("too wide: %s", line)
		}
	}

	for _, run := range s.runs {
		run.Details.Statements[0].WALBytes = 0
	}
	want(t, s.answer(t, Options{}).Findings[0].Tables[0].Narrow.Lines(0)[0], " added    blocks a call  kind       name")
}

func TestOnlyAPlainLabelIsComparedUnasked(t *testing.T) {
	s := new(session)
	s.add(5, "a=1", "b=1", "repeat=1")
	s.add(5, "a=2", "b=1", "repeat=1")
	s.add(9, "a=1", "b=2", "repeat=1")
	a := s.answer(t, Options{})
	want(t, len(a.Comparisons), "0")
	want(t, find(t, a, KindHint), "For a verdict, name the label to compare: --compare a or b.")
}

func TestTheSidesOfABaselineAreNamedByTheirFiles(t *testing.T) {
	s := new(session)
	for i, tps := range []float64{100, 101, 99, 102, 80, 81, 79, 82} {
		s.add(tps, fmt.Sprint("repeat=", i%4+1)).File = []string{"logs/old.log", "logs/new.log"}[i/4]
	}
	const headline = "new.log against old.log: worse: tps -19.9% (-22.5% to -17.2%)"
	want(t, s.answer(t, Options{Files: []string{"logs/old.log", "logs/new.log"}}).Headline(), headline)
	current := &session{runs: s.runs[4:]}
	want(t, current.answer(t, Options{Baseline: s.runs[:4]}).Headline(), headline)
}

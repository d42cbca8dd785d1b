package report

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/benchpipe/benchpipe/cmd/bench-plot/internal/streamtest"
	"github.com/benchpipe/benchpipe/pkg/stream"
)

func TestOnlyCommandsThatSendOrWaitAreSteps(t *testing.T) {
	log := new(streamtest.Log).Open(stream.PhaseRun).Steady(0, 1, 1, 9*ms)
	for i, command := range []string{
		`\set a 1`, `\pick a FROM b`, `\if :a`, `\elif :b`, `\else`, `\endif`, `\for i 1 5`, `\endfor`, `\assert :a`,
		`\startpipeline`, `SELECT 1;`, `\endpipeline`, `\sleep 1 ms`, `\setshell a date`,
	} {
		log.Window(0, 1, fmt.Sprintf("%02d: %s", i+1, command), ms)
	}
	log.Window(0, 1, `15: \endpipeline`, 300*time.Nanosecond) // of a pipeline that the protocol does not allow
	r := reportOn(t, log.Close(1))
	want(t, strings.Join(chartOf(t, r, Steps).Panels[0].Rows, "|"), `11: SELECT 1;|12: \endpipeline|13: \sleep 1 ms|14: \setshell a date`)
	want(t, len(tableOf(t, r.Overview[0], "Totals").Shown.Rows), "5")
}

func TestTheServersStatementsStandBeforeTheCharts(t *testing.T) {
	log := &streamtest.Log{Details: &stream.Details{Statements: []stream.Statement{{Query: "UPDATE t", Calls: 4, Millis: 10}}}}
	want(t, reportOn(t, log.Run(2, ms)).Overview[0].Lead[0].Shown.Rows, "[[UPDATE t 4 10 ms 2.5 ms 0 B]]")
}

// captured sets the runs that follow up like those of a captured suite, which has many scripts.
func captured(log *streamtest.Log, suite string) *streamtest.Log {
	var scripts []string
	for i := range 22 {
		script := fmt.Sprint("select-application_table_", i)
		scripts = append(scripts, script+"@1")
		log.Set("script_hash."+script, suite)
	}
	return log.Set("suite", suite).Set("suite_mix", "captured").Set("scripts", strings.Join(scripts, " "))
}

func TestACapturedSuiteGoesByItsName(t *testing.T) {
	r := reportOn(t, captured(new(streamtest.Log), "shop").Run(5, ms, "clients=4"))
	want(t, r.Title, "shop:captured, 4 clients")

	log := new(streamtest.Log).Set("scripts", "t@1").Run(5, ms)
	r = reportOn(t, captured(log, "shop").Run(5, ms, "trial=1", "rate=5").Run(9, ms, "trial=2", "rate=9"))
	want(t, []string{r.Title, r.Details[0].Title}, "[t, capacity of shop shop, 5/s offered, trial 1]")
}

func TestNoTitleIsTooLongToRead(t *testing.T) {
	log := captured(new(streamtest.Log), "shop").Run(5, ms, "note="+strings.Repeat("word ", 200))
	if title := reportOn(t, log).Title; len(title) > 100 || !strings.HasPrefix(title, "shop:captured, note=word") {
		t.Errorf("the title is %q", title)
	}
	// Two captures under one name differ in every script.
	r := reportOn(t, captured(captured(new(streamtest.Log), "a").Set("suite", "shop").Run(5, ms), "b").Set("suite", "shop").Run(5, ms))
	for _, section := range r.Details {
		if len(section.Title) > 100 {
			t.Errorf("a configuration is called %q", section.Title)
		}
	}
}

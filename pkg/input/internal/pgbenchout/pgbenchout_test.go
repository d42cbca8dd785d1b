package pgbenchout

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/benchpipe/benchpipe/pkg/input/internal/captured"
)

func read(t *testing.T, text string) []*captured.Printout {
	t.Helper()
	runs, err := captured.Format{Program{}}.Read(strings.NewReader(text), "out")
	if err != nil {
		t.Fatal(err)
	}
	return runs
}

const header = "pgbench (18.6)\ntransaction type: a.sql\nnumber of clients: 2\n"

// figuresOf returns the rest of a summary of -T 60, with more lines before its rate.
func figuresOf(count int, seconds float64, more string) string {
	return fmt.Sprintf("duration: 60 s\nnumber of transactions actually processed: %d\nnumber of failed transactions: 0 (0.000%%)\n"+
		"%stps = %f (without initial connection time)\n", count, more, float64(count)/seconds)
}

func connecting(milliseconds int) string {
	return fmt.Sprintf("initial connection time = %d.000 ms\n", milliseconds)
}

func lagging(meanMilliseconds, maxMilliseconds int) string {
	return fmt.Sprintf("rate limit schedule lag: avg %d.000 (max %d.000) ms\n", meanMilliseconds, maxMilliseconds) + connecting(5)
}

func TestARunThatFellShortWasAborted(t *testing.T) {
	const version13 = "duration: 60 s\nnumber of transactions actually processed: 600\n" +
		"tps = %d (including connections establishing)\ntps = 30 (excluding connections establishing)\n"
	for name, c := range map[string]struct {
		summary string
		aborted bool
	}{
		"whole":                        {figuresOf(6000, 59.995, connecting(5)), false},
		"two seconds short":            {figuresOf(6000, 58, connecting(5)), true},
		"slow to connect":              {figuresOf(6000, 40, connecting(20_000)), false},
		"no connection time":           {figuresOf(6000, 57, ""), false},
		"no connection time, and half": {figuresOf(6000, 30, ""), true},
		"a rate that left a gap":       {figuresOf(6, 31, lagging(0, 1)), false},
		"a rate that left none":        {figuresOf(600, 31, lagging(0, 1)), true},
		"version 13, slow to connect":  {fmt.Sprintf(version13, 10), false},
		"version 13, short":            {fmt.Sprintf(version13, 29), true},
		"no transaction":               {"duration: 60 s\nnumber of transactions actually processed: 0\n", true},
		"too few transactions":         {"number of transactions actually processed: 9/10\ntps = 9 (without initial connection time)\n", true},
		"the rest were skipped": {
			"number of transactions actually processed: 9/10\nnumber of transactions skipped: 1 (10%)\ntps = 9 (without initial connection time)\n", false,
		},
	} {
		if run := read(t, header+c.summary)[0]; run.Aborted != c.aborted || run.Total == nil {
			t.Errorf("%s: got %+v", name, run)
		}
	}
}

func TestTrimmedRunsAreFound(t *testing.T) {
	const scripts = "SQL script 1: a.sql\n - number of transactions actually processed: 71 (tps = 1.18)\n - latency average = 2.9 ms\n"
	text := figuresOf(60, 60, "") + header + figuresOf(120, 60, "") + scripts + "Job duration: 65 s\n" +
		"number of clients: 8\n" + figuresOf(180, 60, "") + scripts + "tps = 4.0 (without initial connection time)\n"
	var got []string
	for _, run := range read(t, text) {
		count := "no count"
		if run.Total != nil {
			count = fmt.Sprint(run.Total.OK())
		}
		got = append(got, fmt.Sprint(count, " ", run.LacksHeader, run.Header.Labels))
	}
	want := []string{"60 true map[]", "120 false map[clients:2]", "180 true map[clients:8]", "no count true map[]"}
	if !slices.Equal(got, want) {
		t.Errorf("got %q", got)
	}
}

func TestTheOfferedRateIsWorkedOut(t *testing.T) {
	for name, c := range map[string]struct {
		summary   string
		rate, not float64
	}{
		"kept up":             {figuresOf(59_800, 60, lagging(1, 9)), 1000, 1020},
		"caught up":           {figuresOf(60_100, 60, lagging(300, 5000)), 1000, 980},
		"fell behind by half": {figuresOf(60_000, 60, lagging(15_000, 30_000)), 2000, 1500},
		"skipped half":        {figuresOf(30_000, 60, "number of transactions skipped: 30000 (50%)\n"+lagging(4, 5)), 1000, 500},
	} {
		got := read(t, header+c.summary)[0].OfferedRate
		if c.rate < got.Low || c.rate > got.High || got.Low <= c.not && c.not <= got.High {
			t.Errorf("%s: got %g to %g", name, got.Low, got.High)
		}
	}
}

func TestADamagedFigureIsRefused(t *testing.T) {
	text := header + figuresOf(60, 60, "latency average = 1,5 ms\n")
	if _, err := (captured.Format{Program{}}).Read(strings.NewReader(text), "out"); err == nil || !strings.HasPrefix(err.Error(), "out:7: ") {
		t.Errorf("got the error %v", err)
	}
}

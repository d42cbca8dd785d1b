package command

import (
	"path/filepath"
	"strings"
	"testing"
	"time"
)

func TestRepeatsShowAStall(t *testing.T) {
	agg(t, "", "testdata/repeats-stall.log", "--percentiles=99").exits(0).
		prints("median 10 10 0 0 1.000 1.000 3.000 3.000 3.000 3.000\n", "max 10 10 0 0 1.000 1.000 3.000 502.70 5000.0 5000.0\n")
}

func TestAnInterruptedRepeatIsShownAndLeftOut(t *testing.T) {
	const log = "testdata/repeats-interrupted.log"
	agg(t, "", log).exits(2).prints("# outcome: interrupted", "# repeats 2 phase=run\n# median 1 11 0 0 11.0", "# left out: run c, which is interrupted")
	agg(t, "", log, asJSON).exits(2).prints(`"outcome":"interrupted"`, `"runs":2,"median":{"secs":1,"ok":11,`, `"left_out":["c"]`)
}

func TestRunsOfAnEditedScriptAreNoRepeats(t *testing.T) {
	withScript := func(hash string) string {
		return strings.ReplaceAll(repeats("n=1", 10, 12), `"labels"`, `"settings":{"script_hash.a":"`+hash+`"},"labels"`)
	}
	text := withScript("1") + strings.NewReplacer("n=10", "x", "n=11", "y").Replace(withScript("2"))
	agg(t, text).exits(0, "summed up apart, because they differ in script_hash.a").
		prints("repeats 2 phase=run n=1 script_hash.a=1\n", "repeats 2 phase=run n=1 script_hash.a=2\n")
	agg(t, text, "--ignore-label=script_hash").exits(0).prints("repeats 4 phase=run n=1\n")
}

func TestFailuresAreComparedAndGated(t *testing.T) {
	compare := func(args ...string) outcome {
		return agg(t, "", append(args, "--baseline=testdata/failures-before.log", "testdata/failures-after.log")...)
	}
	compare().exits(0).prints("failed 0% 33.3% +33.33pt")
	compare("--max-regression=failed=1%").exits(3, "failed went from 0% to 33.333% of all transactions")
	compare("--max-regression=failed=40%,skipped=0%").exits(0)
}

func TestARunReadTwiceIsRefused(t *testing.T) {
	dir := t.TempDir()
	text := steady("base1", 3, 10, time.Millisecond).String()
	cutOff, _, _ := strings.Cut(text, "#end")
	const pgbench = "0 1 100 0 1798000000 100\n0 2 100 0 1798000001 200\n"
	for name, text := range map[string]string{"base1": text, "pgbench_log.77": pgbench} {
		log, archive := write(t, dir, name, text), filepath.Join(dir, name+".log.zst")
		agg(t, "", log, "-o", archive).exits(0)
		agg(t, "", log, archive, "--assert=tps>1", "--skip-bad").exits(1, "run "+name+" is in ", "counted twice")
		agg(t, "", archive, log).exits(1, "counted twice")
		agg(t, "", log, write(t, dir, name+".gz", text)).exits(1, "counted twice")
	}
	agg(t, text+text).exits(1, "run base1 is in standard input more than once")
	agg(t, cutOff+cutOff).exits(1, "counted twice")
}

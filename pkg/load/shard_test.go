package load

import (
	"bytes"
	"errors"
	"fmt"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/benchpipe/benchpipe/pkg/cli"
	"github.com/benchpipe/benchpipe/pkg/stream"
)

func TestShardFromASchedulersEnvironment(t *testing.T) {
	const slurm, job = "SLURM_PROCID=1 SLURM_NTASKS=3 SLURM_JOB_ID=77", "JOB_COMPLETION_INDEX=0 JOB_COMPLETIONS=2"
	for environment, want := range map[string]string{
		slurm:                      "{1 3} slurm-77;",
		slurm + " SLURM_STEP_ID=4": "{1 3} slurm-77.4;",
		job + " JOB_NAME=night-x2": "{0 2} night-x2;",
		"SLURM_NTASKS=3":           "needs Slurm's SLURM_PROCID, SLURM_NTASKS and SLURM_JOB_ID, or an indexed Kubernetes Job's JOB_COMPLETION_INDEX,",
		"JOB_COMPLETION_INDEX=0":   "but not JOB_COMPLETIONS or JOB_NAME",
		job:                        "but not JOB_NAME",
		job + " JOB_NAME=a/b":      `after JOB_NAME="a/b"`,
		slurm + " SLURM_PROCID=3":  `SLURM_PROCID="3" and SLURM_NTASKS="3"`,
	} {
		t.Run(environment, func(t *testing.T) {
			for entry := range strings.FieldsSeq("SLURM_PROCID SLURM_NTASKS SLURM_JOB_ID SLURM_STEP_ID JOB_COMPLETION_INDEX JOB_COMPLETIONS JOB_NAME " + environment) {
				name, value, _ := strings.Cut(entry, "=")
				t.Setenv(name, value)
			}
			var o Options
			err := o.setShard("auto")
			if got := fmt.Sprintf("%v %s; %v", o.Shard, o.RunID, err); !strings.Contains(got, want) || (err == nil) != strings.HasSuffix(want, ";") {
				t.Errorf("got %s, want %s", got, want)
			}
			if named := (Options{RunID: "mine"}); named.setShard("auto") == nil && named.RunID != "mine" {
				t.Errorf("--run-id gave way to %s", named.RunID)
			}
		})
	}
}

func TestOnlyAShardThatMissesMuchOfAMeasurementFails(t *testing.T) {
	for _, c := range []struct {
		shards        int
		phase         stream.Phase
		late          time.Duration
		warned, fails bool
	}{
		{2, stream.PhaseRun, 100 * time.Millisecond, false, false},
		{2, stream.PhaseRun, 500 * time.Millisecond, true, false},
		{2, stream.PhaseRun, 600 * time.Millisecond, true, true},
		{2, stream.PhaseWarmup, 600 * time.Millisecond, true, false},
		{0, stream.PhaseRun, 600 * time.Millisecond, true, false},
	} {
		synctest.Test(t, func(t *testing.T) {
			var out bytes.Buffer
			p, _ := newProducer(t.Context(), &out, Options{RunID: "night", StartAt: time.Now().Add(-c.late), Shard: stream.Shard{Count: c.shards}})
			spec := timed(time.Second)
			spec.Phase = c.phase
			result := p.Run(spec, steady(1))
			failure, failed := errors.AsType[*cli.Error](p.Close())
			recorded := readStream(t, &out).runs[0].LateMicros == c.late.Microseconds()
			if len(result.Warnings) > 0 != c.warned || failed != c.fails || recorded != c.fails ||
				failed && (failure.Status != cli.ExitIncomplete || !strings.HasPrefix(failure.Error(), "shard 0 on ")) {
				t.Errorf("%+v: warnings %q, recorded %t, error %v", c, result.Warnings, recorded, failure)
			}
		})
	}
}

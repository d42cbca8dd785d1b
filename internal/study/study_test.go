package study

import (
	"fmt"
	"strings"
	"testing"

	"github.com/benchpipe/benchpipe/pkg/result"
	"github.com/benchpipe/benchpipe/pkg/stream"
)

// run makes a complete run in a file, with labels given as "name=value".
func run(file string, phase stream.Phase, labels ...string) *result.Run {
	r := &result.Run{File: file, Outcome: stream.Complete}
	r.Phase = phase
	r.Labels = map[string]string{}
	for _, label := range labels {
		name, value, _ := strings.Cut(label, "=")
		r.Labels[name] = value
	}
	return r
}

func TestConfigurationsAreNamedByWhatTellsThemApart(t *testing.T) {
	const measured = stream.PhaseRun
	twoFiles := []*result.Run{run("a/x.log", measured, "repeat=1"), run("b/x.log", measured, "repeat=1")}
	for _, c := range []struct {
		runs    []*result.Run
		options Options
		want    string
	}{
		{runs: []*result.Run{
			run("", stream.PhaseWarmup, "engine=pebble"),
			run("", measured, "engine=pebble", "threads=4", "batch=8"),
			run("", measured, "engine=bbolt", "threads=1", "batch=8"),
		}, want: `"" ["pebble, 4 threads" "bbolt, 1 thread"]`},
		{runs: []*result.Run{run("", measured, "clients=1"), run("", measured, "clients=1")}, want: `"" ["run 1" "run 2"]`},
		{runs: twoFiles, want: `"" ["a/x.log" "b/x.log"]`},
		{runs: twoFiles, options: Options{PoolFiles: true}, want: `"" [""]`},
		{runs: []*result.Run{run("", stream.PhaseBackground, "workload=writes"), run("", measured, "workload=reads")},
			want: `"reads" ["reads"]; "writes in the background" ["writes, background"]`},
		{runs: []*result.Run{run("", measured, "trial=1", "rate=900"), run("", measured, "trial=2", "rate=80")},
			want: `"" ["80/s offered, trial 2" "900/s offered, trial 1"]`},
	} {
		var groups []string
		for _, g := range New(c.runs, c.options).Groups {
			groups = append(groups, fmt.Sprintf("%q %q", g.Name, g.Names()))
		}
		if got := strings.Join(groups, "; "); got != c.want {
			t.Errorf("got %s, want %s", got, c.want)
		}
	}
}

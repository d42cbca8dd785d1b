//go:build slow

package apps

import (
	"encoding/json"
	"strings"
	"testing"

	"github.com/benchpipe/benchpipe/e2e/internal/harness"
	"github.com/benchpipe/benchpipe/e2e/internal/pgtest"
)

func TestEqualDatabasesGiveAnApplicationTheSameAnswersAndPlans(t *testing.T) {
	const fewestEqual = 15
	for _, stack := range []string{"django", "activerecord", "jdbc"} {
		t.Run(stack, func(t *testing.T) {
			server := pgtest.New(t, pgtest.Options{Version: pgtest.Latest})
			trace := capture(t, server, stack)
			before := server.DB(t, stack+"_before")
			run := harness.Command(t, "bench-run", "--replay", trace, "--speed", "max", "--verify",
				"--target", "old="+before.ConnInfo(), "--target", "new="+before.Clone(t).ConnInfo()).MustRun()
			output := harness.Command(t, "bench-agg", "--compare", "target", "--format", "json").Stdin(run.Stdout).MustRun().Stdout
			var got struct {
				Answers struct {
					Equal     int
					Different []any
				}
				Plans []any
			}
			pgtest.Must(t, json.NewDecoder(strings.NewReader(output)).Decode(&got))
			if got.Answers.Equal < fewestEqual || len(got.Answers.Different)+len(got.Plans) > 0 {
				t.Errorf("got %+v", got)
			}
		})
	}
}

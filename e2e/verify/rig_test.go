// Package verify tests bench-run --verify on real servers, through to what the readers say.
package verify

import (
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/benchpipe/benchpipe/e2e/internal/harness"
	"github.com/benchpipe/benchpipe/e2e/internal/pgtest"
)

// A comparison is the part of bench-agg's JSON that --verify bears on.
type comparison struct {
	Verdict, Reason string
	Answers         *struct {
		Equal       int
		Different   []entry
		Unstable    []entry
		NotCounted  []entry `json:"not_counted"`
		FailedAlike []entry `json:"failed_alike"`
	}
	Plans []struct {
		entry
		Summary      string
		BlocksBefore int `json:"blocks_before"`
		BlocksAfter  int `json:"blocks_after"`
	}
	Indexes struct{ Old, New indexes }
	Slower  []struct{ Kind, Name, Plan string }
}

type entry struct {
	Name, Cause, Reason string
	Command             int
	UnstableColumns     []string `json:"unstable_columns"`
}

type indexes struct {
	Used, Unused []struct {
		Index string
		Names []string
	}
	LeftOutPercent *float64 `json:"left_out_percent"`
}

// A check is one run of bench-run --verify, with the comparison of its stream.
type check struct {
	comparison
	harness.Result
}

func newDB(t *testing.T, version pgtest.Version, schema string) *pgtest.DB {
	t.Helper()
	db := pgtest.Shared(t, version).NewDB(t)
	if schema != "" {
		db.Exec(schema)
	}
	return db
}

// script returns the options that run a script, and let its statements fail.
func script(t *testing.T, text string) []string {
	t.Helper()
	return []string{"-n", "-t", "1", "--continue-on-error", "-f", harness.WriteFile(t, "script.sql", text)}
}

// verifyTargets compares two databases.
func verifyTargets(t *testing.T, old, current *pgtest.DB, args ...string) check {
	t.Helper()
	args = append([]string{"--verify", "--target", "old=" + old.ConnInfo(), "--target", "new=" + current.ConnInfo()}, args...)
	run := harness.Command(t, "bench-run", args...).MustRun()
	return check{compare(t, run.Stdout, "--compare", "target"), run}
}

// compare returns the first comparison that bench-agg finds in a stream.
func compare(t *testing.T, stream string, args ...string) comparison {
	t.Helper()
	output := harness.Command(t, "bench-agg", append(args, "--format", "json")...).Stdin(stream).MustRun().Stdout
	var c comparison
	pgtest.Must(t, json.NewDecoder(strings.NewReader(output)).Decode(&c))
	return c
}

// outcome says what became of a command's answers, with the cause if there is one.
func (c comparison) outcome(command int) string {
	lists := map[string][]entry{
		"different":   c.Answers.Different,
		"unstable":    c.Answers.Unstable,
		"not counted": c.Answers.NotCounted,
		"failed":      c.Answers.FailedAlike,
	}
	for name, entries := range lists {
		if i := slices.IndexFunc(entries, func(e entry) bool { return e.Command == command }); i >= 0 {
			return strings.TrimSuffix(name+": "+entries[i].Cause, ": ")
		}
	}
	return "equal"
}

// A query is one command of a script, with the outcome that it must have.
type query struct{ sql, want string }

// wantOutcomes verifies one script that has all the queries.
func wantOutcomes(t *testing.T, old, current *pgtest.DB, queries []query, args ...string) check {
	t.Helper()
	var text strings.Builder
	equal := 0
	for _, q := range queries {
		fmt.Fprintf(&text, "%s;\n", q.sql)
		if q.want == "equal" || q.want == "failed" {
			equal++
		}
	}
	c := verifyTargets(t, old, current, append(script(t, text.String()), args...)...)
	for i, q := range queries {
		if got := c.outcome(i + 1); got != q.want {
			t.Errorf("%s\n\tis %s, want %s", q.sql, got, q.want)
		}
	}
	if c.Answers.Equal != equal {
		t.Errorf("%d answers are equal, want %d", c.Answers.Equal, equal)
	}
	return c
}

// wantNoFalseAnswer requires a comparison of equal data to have compared most statements, and found them equal.
func (c comparison) wantNoFalseAnswer(t *testing.T, fewestEqual int) {
	t.Helper()
	if len(c.Answers.Different) > 0 || c.Answers.Equal-len(c.Answers.FailedAlike) < fewestEqual {
		t.Errorf("want at least %d equal answers and no different one, got %+v", fewestEqual, *c.Answers)
	}
}

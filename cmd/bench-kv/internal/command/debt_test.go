package command

import (
	"io"
	"strings"
	"testing"

	"github.com/benchpipe/benchpipe/cmd/bench-kv/internal/engine"
	"github.com/benchpipe/benchpipe/pkg/cli"
)

// An alwaysBehindStore never catches up, which no real engine can be relied on for.
type alwaysBehindStore struct{ engine.Store }

func (alwaysBehindStore) Put(_, _ []byte) error                             { return nil }
func (alwaysBehindStore) Range(_, _ []byte, _ func(_, _ []byte) bool) error { return nil }
func (alwaysBehindStore) Flush() error                                      { return nil }
func (alwaysBehindStore) Busy() bool                                        { return true }
func (alwaysBehindStore) Debt() engine.Debt                                 { return engine.Debt{} }
func (alwaysBehindStore) Close() error                                      { return nil }

func TestDebtIsWarnedOf(t *testing.T) {
	engine.Register(engine.Driver{Name: "behind", Persistent: true, Configure: engine.Untunable(func() engine.Store { return alwaysBehindStore{} })})
	const workload = `local function put() kv.put("k", "v") end; return {load = put, run = put}`
	const debt = "the run began with compaction debt"
	for options, wanted := range map[string][]string{
		"--no-settle":         {debt, "space_amp is left out"},
		"--settle-limit 20ms": {debt, "--settle-limit ran out", "sustained_tps is left out", "space_amp is left out"},
	} {
		var messages strings.Builder
		env := &cli.Env{Program: "bench-kv", Args: append(strings.Fields("--backend behind --ops 10 - "+options), "--data-dir", t.TempDir()),
			Stdin: strings.NewReader(workload), Stdout: io.Discard, Stderr: &messages}
		status := New(env).Execute(t.Context(), env)
		for _, want := range wanted {
			if status != cli.ExitOK || !strings.Contains(messages.String(), want) {
				t.Errorf("%q: exit status %d, and want %q in\n%s", options, status, want, &messages)
			}
		}
	}
}

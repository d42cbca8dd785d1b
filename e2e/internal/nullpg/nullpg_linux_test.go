package nullpg

import (
	"testing"

	"github.com/benchpipe/benchpipe/e2e/internal/harness"
	"github.com/benchpipe/benchpipe/e2e/internal/pgtest"
)

func TestPgbenchAcceptsIt(t *testing.T) {
	cpus, err := AllowedCPUs()
	pgtest.Must(t, err)
	server, err := Start(cpus[0])
	pgtest.Must(t, err)
	defer func() { pgtest.Must(t, server.Close()) }()

	const (
		single   = "select :scale \\gset\n\\set check 1 / (:n + 1)\n"
		pipeline = "\\startpipeline\nselect 1;\nselect :scale;\n\\endpipeline\n"
	)
	for _, test := range [][2]string{{"simple", single}, {"extended", single}, {"prepared", single}, {"prepared", pipeline}} {
		harness.Command(t, pgtest.Program(t, pgtest.Latest, "pgbench"), "-n", "-c3", "-t5", "-M", test[0], "-f-").
			Env(server.Env()...).Stdin(test[1]).MustRun().WantStdout("processed: 15/15")
	}
}

func TestMessagesMayBeSplitAnywhere(t *testing.T) {
	requests := "\x00\x00\x00\x09\x00\x03\x00\x00\x00" + message('Q', "select 1\x00") + message('S')
	want := welcome + replies['Q'] + ready
	for cut := range len(requests) {
		var s session
		if got := s.respond([]byte(requests[cut:]), s.respond([]byte(requests[:cut]), nil)); string(got) != want {
			t.Errorf("cut at %d: got %q, want %q", cut, got, want)
		}
	}
}

package compat

import (
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"syscall"
	"testing"

	"github.com/benchpipe/benchpipe/e2e/internal/harness"
)

// bench-init sends other statements than pgbench does, so only the outcome is
// compared. The link is found through PATH, away from the real executable.
func TestInitializationIsHandedOver(t *testing.T) {
	t.Parallel()
	const outcome = `select relname, relkind, relpersistence, reloptions, (select count(*) from pgbench_accounts)
		from pg_class where relname like 'pgbench%' order by 1`
	r := newRig(t)
	for _, args := range []string{"-iq --partitions=2 -F 90", "--init-steps=dtp -s 2 --initialize", "-nqi -I dt --foreign-keys -I dtp"} {
		var outcomes []string
		for _, program := range []string{r.pgbench, r.link} {
			db := r.db.Server.NewDB(t)
			result := harness.Shell(t, `PATH="$1:$PATH" pgbench `+args+` "$2"`, filepath.Dir(program), db.ConnInfo()).MustRun()
			outcomes = append(outcomes, result.WantStderr("creating tables...", "done in ").Stdout+db.Text(outcome))
		}
		if outcomes[0] != outcomes[1] {
			t.Errorf("%s:\n  pgbench: %s\nbench-run: %s", args, outcomes[0], outcomes[1])
		}
	}
}

// Wrappers look for options in the help, to learn what they may use.
func TestHelpListsPgbenchsOptions(t *testing.T) {
	t.Parallel()
	r := newRig(t)
	listed := func(program, option string) []string {
		help := harness.Command(t, program, option, "--bogus").MustRun().
			WantStdout("pgbench is a benchmarking tool for PostgreSQL.\n\nUsage:\n  pgbench [OPTION]... [DBNAME]\n").Stdout
		return regexp.MustCompile(`(?m)^  (-., )?--[a-z-]+=?`).FindAllString(help, -1)
	}
	for _, option := range []string{"--help", "-?"} {
		theirs := slices.Compact(slices.Sorted(slices.Values(append(listed(r.pgbench, option), "  --continue-on-error"))))
		if difference := firstDifference(theirs, slices.Sorted(slices.Values(listed(r.link, option)))); difference != "" {
			t.Errorf("%s differs %s", option, difference)
		}
	}
}

func TestHelpHasPgbenchsHeadings(t *testing.T) {
	t.Parallel()
	r := newRig(t)
	headings := func(program string) []string {
		return regexp.MustCompile(`(?m)^(\w.*:$|Report bugs to )`).FindAllString(harness.Command(t, program, "--help").MustRun().Stdout, -1)
	}
	if difference := firstDifference(headings(r.pgbench), headings(r.link)); difference != "" {
		t.Errorf("the headings differ %s", difference)
	}
}

func TestASignalEndsItAtOnce(t *testing.T) {
	t.Parallel()
	r := newRig(t)
	script := harness.WriteFile(t, "s.sql", "\\set x debug(1)\n\\sleep 100")
	for _, signal := range []syscall.Signal{syscall.SIGINT, syscall.SIGTERM, syscall.SIGHUP} {
		for _, program := range []string{r.pgbench, r.link} {
			process := harness.Command(t, program, "-n", "-f", script).Env(r.db.Env()...).Start()
			process.WaitForStderr("debug(")
			process.Signal(signal)
			if result := process.Wait().WantStatus(128 + int(signal)); strings.Contains(result.Stdout, "transaction") {
				t.Errorf("there is a summary\n%s", result)
			}
		}
	}
}

package watch

import (
	"regexp"
	"slices"
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/benchpipe/benchpipe/e2e/internal/harness"
)

func TestAnExperimentInATerminalAndCtrlC(t *testing.T) {
	t.Parallel()
	terminal := inTerminal(t, newDB(t), "bench-run -n -R 200 -T 1 --vary work_mem=4MB,8MB --repeat 50 -f "+sqlFile(t, "select 1")+
		" | bench-agg -i 1 --compare work_mem")
	terminal.WaitFor("not final")
	terminal.WaitFor("run 6 of 100")
	terminal.Type("\x03")
	terminal.WaitFor("[exit")

	output := terminal.Screen()
	if whole := regexp.MustCompile(`\x1b\[Krun \d+ of 100, \w+ left, [\d.]+ tps, p99 [\d.]+ .s`); !whole.MatchString(output) {
		t.Errorf("no progress line has all its parts:\n%q", output)
	}
	rows := rowsOf(output)
	screen := strings.Join(rows, "\n")
	// The terminal's own echo of Ctrl-C may push one line out of reach.
	if left := regexp.MustCompile(`run \d+ of 100`).FindAllString(screen, -1); len(left) > 1 {
		t.Errorf("progress lines were left behind:\n%s", screen)
	}
	for line := range strings.SplitSeq(output, "\r\n") {
		pieces := strings.Split(line, "\x1b[K")
		last := pieces[len(pieces)-1]
		if utf8.RuneCountInString(last) > columns && !strings.Contains(last, "^C") {
			t.Errorf("this line wraps: %s", last)
		}
	}
	for _, want := range []string{"\n# labels ", "\n# verdict ", "\nbench-run: error: interrupted\n", "[exit 2 2]"} {
		if !strings.Contains(screen, want) {
			t.Errorf("want %q in\n%s", want, screen)
		}
	}
}

func TestAStrangersOutputIsNotMixedWithTheProgressLine(t *testing.T) {
	t.Parallel()
	terminal := inTerminal(t, newDB(t), "bench-run -n -R 50 -T 2 -f "+sqlFile(t, "select 1")+
		` | while read -r kind rest; do [[ $kind == \#* ]] && echo "saw $kind"; done`)
	terminal.WaitFor("[exit")
	terminal.WaitFor("run 1 of 1, ")
	rows := rowsOf(terminal.Screen())
	seen := slices.DeleteFunc(slices.Clone(rows), func(row string) bool { return !strings.Contains(row, "saw") })
	if len(seen) < 2 || slices.ContainsFunc(seen, func(row string) bool { return len(strings.Fields(row)) != 2 }) {
		t.Errorf("the reader's lines are not whole:\n%s", strings.Join(rows, "\n"))
	}
}

func TestNoProgressLineWhereNobodyWatchesOrAsPgbench(t *testing.T) {
	t.Parallel()
	arguments := " -n -R 50 -T 1 -f " + sqlFile(t, "select 1")
	terminal := inTerminal(t, newDB(t), `ln -s "$(command -v bench-run)" pgbench; ./pgbench`+arguments+" &\n"+
		"TERM=dumb bench-run"+arguments+" &\n"+
		"bench-run"+arguments+" 2>&1 >/dev/null | cat; wait")
	terminal.WaitFor("[exit 0]")
	if output := terminal.Screen(); strings.Count(output, "tps = ") != 3 || strings.Contains(output, "\x1b") || strings.Contains(output, "run 1 of") {
		t.Errorf("want three summaries and nothing else:\n%q", output)
	}
}

func TestStopIfEndsAPipelineWithItsReason(t *testing.T) {
	t.Parallel()
	db := newDB(t)
	stalls := sqlFile(t, "\\set n :n + 1\nselect pg_sleep(case when :n > 5 then 600 else 0 end)")
	for _, test := range []struct{ generator, reason string }{
		{"bench-run -n -T 600 -D n=0 --stop-if 'p99>500ms' -f " + stalls, "--stop-if 'p99>500ms': no transaction has ended for 1s"},
		{"bench-run -n -T 600 -R 20 --vary jit=on,off --interleave 100ms --stop-if 'tps<1000' -f " + sqlFile(t, "select 1"), "--stop-if 'tps<1000': tps is "},
		{"bench-kv --secs 600 -R 20 --items 100 --stop-if 'tps<1000 for 2s' mixed", "--stop-if 'tps<1000 for 2s': tps is "},
	} {
		t.Run(test.reason, func(t *testing.T) {
			t.Parallel()
			tool, _, _ := strings.Cut(test.generator, " ")
			harness.Shell(t, "set +e; "+test.generator+` | bench-agg; echo "exit ${PIPESTATUS[*]}"`).Dir(t.TempDir()).Env(db.Env()...).MustRun().
				WantStdout("outcome: interrupted", "exit 3 3").
				WantStderr(tool+": error: stopped by "+test.reason, "was stopped by "+test.reason)
		})
	}
}

func TestASuiteHasARowForEachScript(t *testing.T) {
	t.Parallel()
	db := newDB(t)
	const library = "../../internal/suite/testdata/format-1"
	harness.Command(t, "bench-init", "--suite", library).Env(db.Env()...).MustRun()
	summary := harness.Command(t, "bench-run", "--suite", library, "-t", "50").Env(db.Env()...).MustRun().Stderr
	rows := regexp.MustCompile(`(?m)^\w+ +([\d.]+)% +[\d.]+ +\d+ +\d+ .*$`).FindAllString(summary, -1)
	if len(rows) != 2 || strings.Contains(summary, "SQL script") || len(rows[0]) > columns {
		t.Errorf("want two rows in\n%s", summary)
	}
}

func TestTheTableOfASearchHasItsVerdicts(t *testing.T) {
	t.Parallel()
	// The first trial fails for good.
	result := harness.Command(t, "bench-run", "-n", "-R50", "-T1", "--find-rate", "p50<1s", "--continue-on-error", "-f", sqlFile(t, "select 1/0")).
		Env(newDB(t).Env()...).Run().WantStatus(3)
	if !regexp.MustCompile(`(?m)verdict$\n.* fail$`).MatchString(result.Stderr) {
		t.Errorf("want a column of verdicts in\n%s", result.Stderr)
	}
}

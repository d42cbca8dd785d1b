// Package capture tests bench-capture on the logs of real programs.
package capture

import (
	"fmt"
	"maps"
	"math"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/benchpipe/benchpipe/e2e/internal/harness"
	"github.com/benchpipe/benchpipe/e2e/internal/pgtest"
)

// newServer returns one that logs in all three forms at once.
func newServer(t *testing.T) *pgtest.Server {
	server := pgtest.New(t, pgtest.Options{Version: pgtest.Latest, Settings: map[string]string{
		"shared_preload_libraries": "pg_stat_statements", "logging_collector": "on", "log_destination": "stderr,csvlog,jsonlog",
		"log_filename": "all.log", "log_rotation_size": "0", "log_rotation_age": "0", "log_line_prefix": "%m:%r:%u@%d:[%p]:%l:%e:%s:%v:%x:%c:%q%a:",
	}})
	server.DB(t, "postgres").Exec("create extension pg_stat_statements")
	return server
}

// A recording is what a program did in a database.
type recording struct {
	t      *testing.T
	db     *pgtest.DB
	suite  string
	report string
	shares map[string]float64
}

// record runs a program under the given logging, and captures the log in each
// form. They must give the same suite.
func record(t *testing.T, db *pgtest.DB, logging []string, program func()) recording {
	r, admin := recording{t: t, db: db}, db.Server.DB(t, "postgres")
	for _, setting := range logging {
		admin.Exec(fmt.Sprintf("alter database %q set %s", db.Name, setting))
	}
	r.shares = r.measure(program)
	admin.Exec(fmt.Sprintf("alter database %q reset all", db.Name))
	admin.Exec(fmt.Sprintf("do $$ begin raise log 'end of %s'; end $$", db.Name))

	var first map[string]string
	for _, extension := range []string{"json", "csv", "log"} {
		var log []byte
		for deadline := time.Now().Add(time.Minute); !strings.Contains(string(log), "end of "+db.Name); time.Sleep(20 * time.Millisecond) {
			if log, _ = os.ReadFile(filepath.Join(db.Server.DataDir(), "log", "all."+extension)); time.Now().After(deadline) {
				t.Fatal("the log stays incomplete")
			}
		}
		r.suite = filepath.Join(t.TempDir(), "suite")
		r.report = harness.Command(t, "bench-capture", "--database", db.Name, "-o", r.suite).Stdin(string(log)).MustRun().Stdout
		if strings.Contains(r.report, "There is no trace") != slices.Contains(logging, sampled) {
			t.Errorf("only a sampled log gives no trace, but the %s log of %q gives:\n%s", extension, logging, r.report)
		}
		if files := inAnyOrder(r.files("*/*")); first == nil {
			first = files
		} else if !maps.Equal(files, first) {
			t.Fatalf("the %s log gives another suite than the json one:\n%.3000s\n%.3000s", extension, fmt.Sprint(files), fmt.Sprint(first))
		}
	}
	return r
}

// inAnyOrder sorts the lines of data files, without their row numbers. The server
// writes each form of an entry apart, so sessions interleave differently in each.
func inAnyOrder(files map[string]string) map[string]string {
	rowNumber := regexp.MustCompile(`(?m)^\d+,`)
	for name, text := range files {
		if strings.HasSuffix(name, ".csv") {
			files[name] = strings.Join(slices.Sorted(strings.Lines(rowNumber.ReplaceAllString(text, ""))), "")
		}
	}
	return files
}

func (r recording) files(pattern string) map[string]string {
	paths, _ := filepath.Glob(filepath.Join(r.suite, pattern)) // the pattern is valid
	files := map[string]string{}
	for _, path := range paths {
		text, err := os.ReadFile(path)
		pgtest.Must(r.t, err)
		files[filepath.Base(path)] = string(text)
	}
	return files
}

// spelling is what may differ between two texts of one statement.
var spelling = regexp.MustCompile(`\$\d+|\s|"`)

// measure returns each statement's share of the calls that a program makes, in percent. It
// leaves out BEGIN and COMMIT, which the view counts only once if they are prepared.
func (r recording) measure(program func()) map[string]float64 {
	admin := r.db.Server.DB(r.t, "postgres")
	oid := admin.Text(fmt.Sprintf("select oid from pg_database where datname = '%s'", r.db.Name))
	admin.Exec("select pg_stat_statements_reset(0, " + oid + ", 0)")
	program()
	shares := map[string]float64{}
	for _, row := range admin.Query(`select query, 100 * calls / sum(calls) over () from pg_stat_statements
		where query !~* '^(begin|commit|end)' and dbid = ` + oid) {
		share, _ := strconv.ParseFloat(row[1], 64) // the server's own number
		shares[spelling.ReplaceAllString(row[0], "")] += share
	}
	return shares
}

func (r recording) run(mode string, transactions int) harness.Result {
	return harness.Command(r.t, "bench-run", "--suite", r.suite, "-M", mode, "-t", fmt.Sprint(transactions), "--random-seed=1", "--stream=none").Env(r.db.Env()...).MustRun()
}

// wantTheSame requires of a replay in each mode no failure, and the original's statements within 2 points.
func (r recording) wantTheSame(transactions int) {
	for _, mode := range []string{"simple", "extended", "prepared"} {
		replayed := r.measure(func() { r.run(mode, transactions).WantStdout(noFailure) })
		either := maps.Clone(replayed)
		maps.Copy(either, r.shares)
		for query := range either {
			if math.Abs(replayed[query]-r.shares[query]) > 2 {
				r.t.Errorf("-M %s: %s has %.1f%% of the calls, and had %.1f%%", mode, query, replayed[query], r.shares[query])
			}
		}
	}
}

//go:build slow

package apps

import (
	"fmt"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"testing"

	"github.com/benchpipe/benchpipe/e2e/internal/harness"
	"github.com/benchpipe/benchpipe/e2e/internal/pgtest"
	"github.com/benchpipe/benchpipe/pkg/stream"
)

const (
	leastRowsPercent   = 97
	mostFailedPercent  = 1
	leastTablesWritten = 7
	// fewestRows leaves out what remains in a queue, of which one row would be over 3%.
	fewestRows = 34
)

func TestReplayWritesWhatTheApplicationWrote(t *testing.T) {
	for _, stack := range []string{"django", "activerecord", "jdbc"} {
		t.Run(stack, func(t *testing.T) {
			// Autovacuum's updates of statistics would be the only other activity.
			server := pgtest.New(t, pgtest.Options{Version: pgtest.Latest, Settings: map[string]string{"autovacuum": "off"}})
			trace := capture(t, server, stack)
			before := server.DB(t, stack+"_before")
			original := rowsWritten(t, server.DB(t, stack), before)
			if len(original.attempted) < leastTablesWritten {
				t.Fatalf("the application wrote only %v", original.attempted)
			}
			for _, speed := range []string{"1", "max"} {
				t.Run("speed "+speed, func(t *testing.T) {
					db := before.Clone(t)
					result := harness.Command(t, "bench-run", "--replay", trace, "--speed", speed, "--in-place").Env(db.Env()...).Run()
					if result.Stdout == "" {
						t.Fatalf("%s", result)
					}
					if result.Status != 0 {
						t.Errorf("%s", result)
					}
					wantFewFailures(t, result.Stdout)
					replayed := rowsWritten(t, db, before)
					wantLikeRows(t, "written", replayed.attempted, original.attempted)
					wantLikeRows(t, "new or changed at the end", replayed.lasting, original.lasting)
				})
			}
		})
	}
}

// capture runs an application with four sessions, and returns the folder that
// bench-capture makes of its log.
func capture(t *testing.T, server *pgtest.Server, stack string) string {
	t.Helper()
	log := harness.Command(t, filepath.Join(harness.Root(), "e2e", "apps", "record.sh"), stack, server.LogFile(), "4", "6", "5").
		Env(server.Env("postgres")...).Env("PATH=" + server.BinDir + ":" + os.Getenv("PATH")).MustRun().Stdout
	folder := filepath.Join(t.TempDir(), stack)
	harness.Command(t, "bench-capture", harness.WriteFile(t, "server.log", log), "-o", folder).MustRun()
	return folder
}

// rowCounts are numbers of rows, by table.
type rowCounts map[string]int64

// writes say in two ways what has been written to a database since it was created.
type writes struct {
	// attempted are the server's counts, which include transactions that were rolled back.
	attempted rowCounts
	// lasting are the rows that differ from those of the template. Only commits leave any.
	lasting rowCounts
}

func rowsWritten(t *testing.T, db, template *pgtest.DB) writes {
	t.Helper()
	// A session reports its counts at the latest when it ends.
	db.WaitFor("select count(*) = 1 from pg_stat_activity where datname = current_database()")
	found := writes{attempted: rowCounts{}, lasting: rowCounts{}}
	for _, row := range db.Query("select relid::regclass, n_tup_ins + n_tup_upd + n_tup_del from pg_stat_user_tables") {
		table := row[0]
		count, err := strconv.ParseInt(row[1], 10, 64)
		pgtest.Must(t, err)
		if count == 0 {
			continue
		}
		found.attempted[table] = count
		newest := template.Int("select coalesce(max(xmin::text::bigint), 0) from " + table)
		found.lasting[table] = db.Int(fmt.Sprintf("select count(*) from %s where xmin::text::bigint > %d", table, newest))
	}
	return found
}

// wantLikeRows requires every table to have nearly the original's count.
func wantLikeRows(t *testing.T, what string, replayed, original rowCounts) {
	t.Helper()
	worstTable := ""
	worstPercent := 0.0
	for table, want := range original {
		if want < fewestRows {
			continue
		}
		percent := 100 * float64(replayed[table]) / float64(want)
		if percent < leastRowsPercent {
			t.Errorf("%s has %d rows %s, and the original has %d", table, replayed[table], what, want)
		}
		if worstTable == "" || percent < worstPercent {
			worstTable = table
			worstPercent = percent
		}
	}
	t.Logf("rows %s: %.1f%% in the worst table, %s", what, worstPercent, worstTable)
}

// wantFewFailures reads a replay's stream, in which an error that the log also had is no failure.
func wantFewFailures(t *testing.T, text string) {
	t.Helper()
	var all, failed int
	reader := stream.NewReader(strings.NewReader(text))
	for reader.Scan() {
		if transaction, ok := reader.Record().(*stream.Transaction); ok {
			all++
			if transaction.Status != stream.OK {
				failed++
			}
		}
	}
	pgtest.Must(t, reader.Err())
	t.Logf("%d of %d transactions failed", failed, all)
	if 100*failed >= mostFailedPercent*all {
		t.Errorf("want under %d%% of failures, and some transactions", mostFailedPercent)
	}
}

package run

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/benchpipe/benchpipe/e2e/internal/harness"
	"github.com/benchpipe/benchpipe/e2e/internal/pgtest"
	"github.com/benchpipe/benchpipe/pkg/stream"
)

// auditedDB returns a database whose routines write to the table audit unseen.
func auditedDB(t *testing.T, version pgtest.Version) *pgtest.DB {
	db := pgtest.Shared(t, version).NewDB(t)
	db.Exec(`create table audit (what text);
		create function touch(int) returns int language sql as $$ insert into audit values ('written') returning 1 $$;
		create procedure commit_and_touch() language plpgsql as $$ begin commit; perform touch(1); end $$`)
	return db
}

// writeSuite returns a new folder with the files.
func writeSuite(t *testing.T, files map[string]string) string {
	folder := t.TempDir()
	for name, content := range files {
		path := filepath.Join(folder, name)
		pgtest.Must(t, os.MkdirAll(filepath.Dir(path), 0o700))
		pgtest.Must(t, os.WriteFile(path, []byte(content), 0o600))
	}
	return folder
}

const oneScriptManifest = "[suite]\nformat = 1\n[mix only]\nwork = 1\n[run]\ncontinue_on_error = true\n"

func readOnlySuite(t *testing.T, script string) string {
	return writeSuite(t, map[string]string{"suite.ini": oneScriptManifest + "read_only = true\n", "scripts/work.sql": script})
}

// captured returns the suite that bench-capture makes of a log in testdata.
func captured(t *testing.T, log string, options ...string) string {
	folder := filepath.Join(t.TempDir(), "captured")
	harness.Command(t, "bench-capture", append(options, "-o", folder, filepath.Join("testdata", log))...).MustRun()
	return folder
}

// failures returns the run's failed transactions by SQLSTATE.
func (r *recording) failures() map[string]stream.Errors {
	if r.end.Details == nil {
		return nil
	}
	return r.end.Errors
}

// wantRefusedWrites requires so many transactions to have failed as writes, and no others.
func wantRefusedWrites(t *testing.T, result harness.Result, count int64) {
	t.Helper()
	if errors := onlyRecording(t, result.Stdout).failures(); len(errors) != 1 || errors["25006"].Count != count {
		t.Errorf("want %d refused writes, got %v", count, errors)
	}
}

func TestReadOnlyHoldsBehindATransactionPooler(t *testing.T) {
	t.Parallel()
	db := auditedDB(t, pgtest.Latest)
	pooler := startPooler(t, db, "default_pool_size = 2", "server_round_robin = 1")
	ownInit := harness.WriteFile(t, "init.sql", "SET application_name = 'mine';")
	suites := []string{
		captured(t, "readonly-function.log", "--read-only"),
		captured(t, "readonly-set-transaction.log", "--read-only"),
		// This is how release fc52e60 marked a suite as read-only.
		writeSuite(t, map[string]string{
			"suite.ini":        oneScriptManifest,
			"session.sql":      "SET default_transaction_read_only = on;\n",
			"scripts/work.sql": "BEGIN;\nSET TRANSACTION READ WRITE;\nselect touch(1);\nCOMMIT;\n",
		}),
	}
	for _, suite := range suites {
		for _, target := range []string{db.ConnInfo(), pooler} {
			wantRefusedWrites(t, benchRun(t, db, "-c4 -t5 -M simple --suite", suite, target).Run(), 20)
			wantRefusedWrites(t, benchRun(t, db, "-c4 -t5 -M extended --suite", suite, "--session-init", ownInit, target).Run(), 20)
		}
	}
	wantText(t, db, "select count(*) from audit", "0")

	scripted(t, db, "select touch(1);", "-c4 -t5", pooler).MustRun()
	wantText(t, db, "select count(*) from audit", "20")
}

func TestNoScriptOfAReadOnlySuiteWrites(t *testing.T) {
	t.Parallel()
	const pipelined = "\\startpipeline\n"
	scripts := []string{
		"select touch(1);",
		"/* begin */ (select touch(1));",
		"BEGIN READ WRITE;\nselect touch(1);\nCOMMIT;",
		"BEGIN;\nselect 1;\nCOMMIT;\nselect touch(1);",
		"BEGIN;\nselect 1;\nCOMMIT AND CHAIN;\nSET TRANSACTION READ WRITE;\nselect touch(1);\nCOMMIT;",
		"BEGIN;\nSAVEPOINT a;\nselect 1;\nROLLBACK TO a;\nselect touch(1);\nCOMMIT;",
		"BEGIN;\nSAVEPOINT a;\nselect 1;\nRELEASE a;\nselect touch(1);\nCOMMIT;",
		"SET SESSION CHARACTERISTICS AS TRANSACTION READ WRITE;\nselect touch(1);",
		"CALL commit_and_touch();",
		"DO $$ begin commit; perform touch(1); end $$;",
		`select ';' \; commit \; select touch(1);`,
		"SET standard_conforming_strings = off;\nselect :x;",
		pipelined + "select 1;\nCOMMIT;\nselect touch(1);\n\\endpipeline",
		pipelined + "BEGIN;\nselect 1/0;\n\\syncpipeline\nROLLBACK;\nselect touch(1);\n\\endpipeline",
		pipelined + "select 1/0;\nBEGIN;\n\\syncpipeline\nCALL commit_and_touch();\nCOMMIT;\n\\endpipeline",
	}
	// A backslash hides a quote from a lexer that does not know of the setting.
	const escaped = `x='\''; commit; select touch(1)`
	for _, version := range []pgtest.Version{pgtest.Oldest, pgtest.Latest} {
		t.Run(version.String(), func(t *testing.T) {
			t.Parallel()
			db := auditedDB(t, version)
			for _, script := range scripts {
				modes := "simple,extended,prepared"
				if strings.HasPrefix(script, pipelined) {
					modes = "extended,prepared"
				} else if strings.Contains(script, `\;`) || strings.Contains(script, ":x") {
					modes = "simple"
				}
				suite := writeSuite(t, map[string]string{
					"suite.ini":        oneScriptManifest + "read_only = true\n[variables]\nx = 1\n",
					"scripts/work.sql": script,
				})
				result := benchRun(t, db, "-t2 -M "+modes, "-D", escaped, "--suite", suite).MustRun()
				for _, run := range recordings(t, result.Stdout) {
					if run.count(stream.Error) != 2 || run.failures()["42601"].Count > 0 {
						t.Errorf("%s\nwant two refusals, got %v", script, run.failures())
					}
				}
				if db.Int("with gone as (delete from audit returning 1) select count(*) from gone") > 0 {
					t.Errorf("this wrote:\n%s", script)
				}
			}
		})
	}
}

func TestTheSetUpOfAReadOnlySuiteCannotWrite(t *testing.T) {
	t.Parallel()
	db := auditedDB(t, pgtest.Latest)
	const refusal = "cannot execute INSERT in a read-only transaction"
	writingInit := harness.WriteFile(t, "init.sql", "select touch(1);")
	benchRun(t, db, "--suite", readOnlySuite(t, "select 1;"), "--session-init", writingInit).Run().WantStatus(1).WantStderr(refusal)
	benchRun(t, db, "--suite", readOnlySuite(t, "select touch(1) \\dataset rows\nselect 1;")).Run().WantStatus(1).WantStderr(refusal)
	wantText(t, db, "select count(*) from audit", "0")
}

func TestScriptsDoNotNoticeTheReadOnlyGuard(t *testing.T) {
	inEachMode(t, func(t *testing.T, db *pgtest.DB, mode string) {
		script := `select generate_series(1, 3);
			\assert :ROW_COUNT = 3
			BEGIN;
			SET TRANSACTION ISOLATION LEVEL REPEATABLE READ;
			select current_setting('transaction_isolation') as level \gset
			DO $$ begin end $$;
			select current_setting('transaction_isolation') as still \gset
			\assert :level = 'repeatable read' and :still = :level
			COMMIT;
			DO $$ begin end $$;
			`
		if mode != "-Msimple" {
			script += `\startpipeline
				BEGIN;
				DO $$ begin end $$;
				COMMIT;
				\syncpipeline
				select generate_series(1, 2);
				\endpipeline
				\assert :ROW_COUNT = 2`
		}
		result := benchRun(t, db, "-t3 --suite", readOnlySuite(t, script), mode).MustRun().WantStderr("processed: 3/3")
		if strings.Contains(result.Stderr, "WARNING") {
			t.Errorf("the server warned: %v", result)
		}
		if mode != "-Mprepared" {
			const caretAtTheName = "ERROR:  column \"nonsense\" does not exist\nLINE 1: select nonsense;\n               ^"
			benchRun(t, db, "-t1 --verbose-errors --suite", readOnlySuite(t, "select nonsense;"), mode).MustRun().
				WantStderr(caretAtTheName)
		}
	})
}

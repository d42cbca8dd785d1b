package run

import (
	"encoding/hex"
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/benchpipe/benchpipe/e2e/internal/harness"
	"github.com/benchpipe/benchpipe/e2e/internal/pgtest"
)

func inEachMode(t *testing.T, test func(t *testing.T, db *pgtest.DB, mode string)) {
	t.Parallel()
	for _, mode := range []string{"simple", "extended", "prepared"} {
		t.Run(mode, func(t *testing.T) {
			t.Parallel()
			test(t, emptyDB(t), "-M"+mode)
		})
	}
}

func wantText(t *testing.T, db *pgtest.DB, sql, want string) {
	t.Helper()
	if got := db.Text(sql); got != want {
		t.Errorf("%s\n got %s\nwant %s", sql, got, want)
	}
}

// arbitraryTexts are made of whatever means something to SQL, CSV or scripts.
func arbitraryTexts(count int) []string {
	pieces := []string{"", "'", `"`, `\`, "\n", "\r\n", "\r", "\t", " ", ",", ";", "$1", "$$", "--", "/*", ":id", ":'id'", `\gset`, `\N`, "E'", "%",
		"NULL", "null", "t", "no", "007", "1.50", "1e5", "nan", "é", "日本", "🙂", "\uFEFF", "\x01", "{", "a"}
	texts, source := append([]string{strings.Repeat(`'\`, 50_000)}, pieces...), rand.New(rand.NewPCG(1, 2))
	for len(texts) < count {
		var text string
		for range 2 + source.IntN(6) {
			text += pieces[source.IntN(len(pieces))]
		}
		texts = append(texts, text)
	}
	return texts
}

func TestAnyTextArrivesUnchanged(t *testing.T) {
	texts := arbitraryTexts(300)
	file, want := "id,text\n0,\n", []string{"NULL"}
	for i, text := range texts {
		file += fmt.Sprintf("%d,\"%s\"\n", i+1, strings.ReplaceAll(text, `"`, `""`))
		want = append(want, "x"+hex.EncodeToString([]byte(text)))
	}
	script := `\dataset file ` + harness.WriteFile(t, "texts.csv", file) + `
		\for i 1, :file_rows
			\pick file :i
			\set copy :text
			\set computed substr('é' || :text, 2)
			SELECT :'text'::text AS returned \gset
			INSERT INTO got VALUES (:id, :'text', :'copy', :'computed', :'returned');
		\endfor`
	const fromQuery = `SELECT id, picked FROM got \dataset got
		\for i 1, :got_rows
			\pick got :i
			UPDATE got SET queried = :'picked' WHERE id = :id;
		\endfor`
	inEachMode(t, func(t *testing.T, db *pgtest.DB, mode string) {
		db.Exec("create unlogged table got (id int primary key, picked text, copied text, computed text, returned text, queried text)")
		scripted(t, db, script, "-t1", mode).MustRun()
		scripted(t, db, fromQuery, "-t1", mode).Env("PGOPTIONS=-c standard_conforming_strings=off").MustRun()
		for _, column := range []string{"picked", "copied", "computed", "returned", "queried"} {
			rows := db.Query("select coalesce('x' || encode(convert_to(" + column + ", 'UTF8'), 'hex'), 'NULL') from got order by id")
			if len(rows) != len(want) {
				t.Fatalf("got %d rows, want %d", len(rows), len(want))
			}
			for i, row := range rows {
				if row[0] != want[i] {
					t.Errorf("%s, row %d: got %.100s, want %.100s", column, i, row[0], want[i])
				}
			}
		}
	})
}

func TestIdentifiersAndLoopsInAndOutOfPipelines(t *testing.T) {
	inEachMode(t, func(t *testing.T, db *pgtest.DB, mode string) {
		db.Exec(`create table "a ""1" (n int); create table "a ""2" (n int); create table seen (prepared int, slice text)`)
		script := `\startpipeline
			\for i 1, 5
				\set table 'a "' || 1 + :i % 2
				\if :i <> 4
					INSERT INTO :"table" VALUES (:'i');
				\endif
			\endfor
			\endpipeline
			\assert :ROW_COUNT = 1
			INSERT INTO seen SELECT (SELECT count(*) FROM pg_prepared_statements WHERE statement LIKE 'INSERT INTO "a%'),
				(ARRAY[7, 8, 9])[1:"unset"] FROM (SELECT 2 AS unset) s;`
		if mode == "-Msimple" {
			script = strings.NewReplacer(`\startpipeline`, "", `\endpipeline`, "").Replace(script)
		}
		scripted(t, db, script, "-t2", mode).MustRun()
		wantText(t, db, `select (select sum(n) from "a ""1") || ' ' || (select sum(n) from "a ""2")`, "4 18")
		wantText(t, db, "select distinct prepared || slice from seen", map[bool]string{true: "2{7,8}", false: "0{7,8}"}[mode == "-Mprepared"])
	})
}

func TestStatementsThatAFailedPipelineSkippedArePreparedLater(t *testing.T) {
	t.Parallel()
	const script = `\set n sequence()
		\startpipeline
		SELECT 1 / (:'n'::int - 1);
		SELECT :'n';
		\endpipeline`
	scripted(t, emptyDB(t), script, "-Mprepared -t3 --continue-on-error").MustRun().WantStderr("processed: 2/3", "error 22012: 1, such as: division by zero")
}

func TestIdentifiersPastTheLimitRunUnprepared(t *testing.T) {
	t.Parallel()
	const script = `\for i 1, 1010
		SELECT 1 AS :"i";
		\endfor
		SELECT count(*) AS n FROM pg_prepared_statements WHERE statement LIKE 'SELECT 1 AS%' \gset
		\assert :n = 1000`
	scripted(t, emptyDB(t), script, "-Mprepared -t1").MustRun().WantStderr("script.sql:2 has more than 1000 different identifiers")
}

func TestGeneratedKeysAreValidAndNeverRepeat(t *testing.T) {
	t.Parallel()
	db := emptyDB(t)
	db.Exec("create unlogged table keys (n bigint primary key, a uuid unique, b uuid unique, at timestamptz)")
	const script = `\set n sequence()
		\set a uuidv4()
		\set b uuidv7()
		\set at now()
		INSERT INTO keys VALUES (:n, :'a', :'b', :'at');`
	for _, result := range harness.RunShards(t, func() (shards []*harness.Cmd) {
		db.Exec("truncate keys")
		for _, shard := range []string{"0/2", "1/2"} {
			shards = append(shards, scripted(t, db, script, "-c5 -j2 -t20 --random-seed 1 --run-id keys --shard", shard).Env("TZ=Asia/Tokyo", "PGTZ=America/Lima"))
		}
		return shards
	}) {
		result.WantStatus(0)
	}
	wantText(t, db, `select count(*) || ' to ' || max(n) from keys where uuid_extract_version(a) = 4
		and uuid_extract_timestamp(b) between now() - interval '20 min' and at and at between now() - interval '20 min' and now()`, "100 to 100")
}

func TestARetryRepeatsItsTextButNotItsSequence(t *testing.T) {
	t.Parallel()
	db := emptyDB(t)
	db.Exec(`create function conflict() returns void language plpgsql as $$ begin raise exception using errcode = '40001'; end $$`)
	const script = `SELECT generate_series(1, 1000) AS k \dataset numbers
		\pick numbers
		\set text :k || random_string(9, 9) || random_pattern('#@') || random_choice(1, 2) || uuidv4() || uuidv7()
		\if sequence() = 1
			\set first :text
			\sleep 3 ms
			SELECT conflict();
		\endif
		\assert :text = :first`
	scripted(t, db, script, "-t1 --max-tries 2").MustRun().WantStderr("total number of retries: 1", "processed: 1/1")
}

package command

import (
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/benchpipe/benchpipe/internal/expr"
	"github.com/benchpipe/benchpipe/internal/script"
	"github.com/benchpipe/benchpipe/internal/suite"
)

const update = "update t\nset a = $1, b = $2"

func interleaved() string {
	return entries(
		"1 LOG:  statement: SET search_path = shop",
		"1 LOG:  statement: begin",
		"1 LOG:  duration: 1.000 ms",
		"1 LOG:  duration: 2.000 ms  parse S_1: "+update,
		"1 LOG:  duration: 3.000 ms  bind S_1: "+update,
		"1 DETAIL:  Parameters: $1 = 'unused'",
		"1 LOG:  execute S_1: "+update,
		"1 DETAIL:  Parameters: $1 = 'it''s,\n$2 = \\', $2 = NULL",
		"2 LOG:  statement: select 1/0",
		"1 LOG:  duration: 4.000 ms",
		"2 ERROR:  division by zero",
		"2 STATEMENT:  select 1/0",
		"1 LOG:  statement: commit",
		"1 ERROR:  syntax error",
		"1 STATEMENT:  selec",
		"3 LOG:  checkpoint starting: time",
		"2 LOG:  statement: begin",
	)
}

func TestInterleavedSessions(t *testing.T) {
	clean := capture(t, interleaved()).
		says(0, "captured 4 of 7 statements (57.1%)", "2 28.6% - left out: failed", "1 14.3% - left out: began before", "2 sessions").
		has("data/update-t.csv", "row,a_1,b_1\n1,\"it's,\n$2 = \\\",\n").has("session.sql", "SET search_path = shop;\n")
	delete(clean.files, "capture.txt")
	for name, log := range map[string]string{
		"CRLF and a BOM":  "\uFEFF" + strings.ReplaceAll(interleaved(), "\n", "\r\n"),
		"Debian's prefix": strings.ReplaceAll(interleaved(), "[1] ", "[1] me@shop "),
		"verbose":         strings.ReplaceAll(interleaved(), "LOG:  ", "LOG:  00000: "),
		"cut at its head": "\tfrom t\ncp: no space\n\n" + interleaved(),
	} {
		got := capture(t, log).says(0).files
		if delete(got, "capture.txt"); !maps.Equal(got, clean.files) {
			t.Errorf("%s: got %q", name, got)
		}
	}
	for name, mode := range map[string]os.FileMode{".": 0o700, "data": 0o700, "data/update-t.csv": 0o600, "session.sql": 0o600} {
		if info, err := os.Stat(filepath.Join(clean.dir, name)); err != nil || info.Mode().Perm() != mode {
			t.Errorf("%s: %v, %v", name, info.Mode(), err)
		}
	}
	capture(t, interleaved(), "-o", clean.dir).says(1, "is not overwritten")
}

func TestAFailureSpoilsItsTransactionOnly(t *testing.T) {
	const timed = "1 LOG:  duration: 0.100 ms  statement: "
	log := entries(timed+"select 1", "1 ERROR:  no", "1 STATEMENT:  select 1", timed+"begin", "1 ERROR:  could not serialize", "1 STATEMENT:  commit", timed+"select 1", timed+"commit")
	capture(t, log).says(0, "2 40.0% 50.0% scripts/select.sql", "1 40.0% 25.0% left out: failed", "1 20.0% 25.0% left out: began before",
		"1 - - left out: failed, and logged only as an error")
}

func TestOnlyTheWorkloadsSettingsBecomeSetUp(t *testing.T) {
	var log []string
	session := func(process string, all ...string) {
		for _, sql := range all {
			log = append(log, process+" LOG:  statement: "+sql)
		}
	}
	const work = "select a from t"
	session("1", work, work, work, work, work, work, work, work, work) // it began before the log
	session("2", "set search_path = shop", "select set_config('TimeZone', 'UTC', false)", work, work)
	session("3", "set time zone 'CET'", "set work_mem = '1GB'", "select b from t", "reset work_mem", work)
	session("4", "select pg_catalog.set_config('search_path', '', false)", "set enable_seqscan = off", "select c from t", "discard all", work)
	o := capture(t, entries(log...)).has("session.sql", "set search_path = shop;\nselect set_config('TimeZone', 'UTC', false);\n\\set current_search_path 'unknown'\n").
		says(0, "captured 19 of 23", `sessions set ["timezone"] to different`, `sets ["search_path" "timezone"] for all`, `does not set ["enable_seqscan" "work_mem"]`)
	o.has("data/select-t-3.csv", "row,search_path_1\n1,\"\"\n")
	if rows := o.files["data/select-t.csv"]; strings.Count(rows, ",shop\n") != 12 {
		t.Errorf("the sessions that began before the log must get the others' search_path:\n%s", rows)
	}
}

func TestPrefixesAndFilters(t *testing.T) {
	const log = "2030-01-31 09:00:00 +01 [7]: user=ann,app=my shop LOG:  statement: select a from t\n" +
		"2030-01-31 09:00:10 +01 [8]: user=bob,app=cron LOG:  statement: select b from t\n"
	const prefix = "--prefix=%t [%p]: user=%u,app=%a "
	capture(t, log).says(1, "standard input:1: ", "--prefix")
	capture(t, log, "--prefix=%t ").says(1, "needs %p or %c")
	capture(t, log, prefix).says(0, "0.2 captured transactions a second for 10s", "the log has no durations")
	for filter, want := range map[string]string{"--user=bob": "b", "--application=my shop": "a", "--from=2030-01-31 09:00:05": "b", "--to=2030-01-31T08:00:05Z": "a"} {
		if got := capture(t, log, prefix, filter).sql(); got != "select "+want+" from t" {
			t.Errorf("%s: got %s", filter, got)
		}
	}
	capture(t, log, prefix, "--database=shop").says(1, "the log names none")
	capture(t, queries("select 1"), "--from=2030-01-01T00:00:00Z").says(1, "without a zone")
	connected := entries("1 LOG:  connection authorized: user=ann database=shop application_name=my app", "1 LOG:  statement: select 1", "2 LOG:  statement: select 2 from t")
	capture(t, connected, "--database=shop", "--application=my app").says(0, "captured 1 of 1")
}

func TestBiasedAndIncompleteLogsAreWarnedOf(t *testing.T) {
	capture(t, entries("1 LOG:  duration: 250.1 ms  statement: select 1")).says(0, "only slow statements")
	if o := capture(t, queries("select 1")); strings.Contains(o.said, "warning") {
		t.Errorf("a full log is warned of:\n%s", o.said)
	}
	capture(t, entries("1 LOG:  execute <unnamed>: select $1", "1 LOG:  statement: select 1")).says(0, "log_parameter_max_length")
	capture(t, queries("select 'caf\xe9'", "select 1")).says(0, "captured 1 of 2", "iconv")
	capture(t, jsonLog+`{"timestamp":"20`).says(0, "standard input:2: the last entry is cut off")
	capture(t, csvLog+csvLog[:90]).says(0, "standard input:3: the last entry is cut off")
	capture(t, jsonLog+"nonsense\n"+jsonLog).says(1, "standard input:2: this is not an entry")
	capture(t, strings.ReplaceAll(interleaved(), "\n", "\r")).says(1, "the lines end in CR alone")
	capture(t, jsonLog).says(0, "the rate is unknown")
	capture(t, "").says(1, "log_min_duration_statement=0")
}

const (
	jsonLog = `{"timestamp":"2030-01-31 09:00:00.000 UTC","session_id":"1.1","error_severity":"LOG","message":"execute s: select $1","detail":"parameters: $1 = 'a'"}` + "\n"
	csvLog  = `2030-01-31 09:00:00.000 UTC,"u","d",1,"[local]",1.1,1,"idle",,,0,LOG,00000,"statement: select ""a""` + "\n" + `from t",,,,,,,,,"psql","client backend",,0` + "\n"
)

// wantInert requires a suite whose scripts hold only SQL and the commands that we write, and
// no variable but those of its own data.
func wantInert(o outcome) {
	if o.status != 0 {
		return
	}
	if _, err := suite.Open(o.dir); err != nil {
		o.t.Fatal(err)
	}
	if !strings.Contains(o.said, "There is no trace") {
		o.traced() // The reader checks that the events fit together.
	}
	declared := ",turn,"
	for path, text := range o.files {
		if header, _, _ := strings.Cut(text, "\n"); strings.HasPrefix(path, "data/") {
			declared += header + ","
		}
	}
	for path, text := range o.files {
		if !strings.HasSuffix(path, ".sql") {
			continue
		}
		var symbols expr.Symbols
		parsed, err := script.Parse(path, []byte(text), script.Simple, &symbols)
		if err != nil {
			o.t.Fatalf("%v\n%s", err, text)
		}
		for _, c := range parsed.Commands {
			isOurs := slices.Contains([]script.Kind{script.SQL, script.Pick, script.For, script.EndFor, script.Set, script.If, script.Endif}, c.Kind)
			if !isOurs || c.Capture == script.Gset {
				o.t.Fatalf("logged text became %s:\n%s", c.Label, text)
			}
		}
		if _, found := symbols.Find("evil"); found && !strings.Contains(declared, ",evil,") {
			o.t.Fatalf("logged text became a variable:\n%s", text)
		}
	}
}

func FuzzLog(f *testing.F) {
	for _, log := range []string{interleaved(), jsonLog, csvLog, throughSyslog(interleaved()), inCloudLogging(interleaved(), true)} {
		f.Add(log)
	}
	f.Fuzz(func(t *testing.T, log string) { wantInert(capture(t, log)) })
}

func FuzzStatement(f *testing.F) {
	for _, sql := range []string{
		"select ':evil', \"\n\\shell :evil\", a[1:evil], a[1:'evil'] from \"../../x\" -- :evil\n group by ':evil', $a$\n\\shell x$a$",
		"/*+ :evil */ select 1", "select /*+ \n\\shell x */ 1 /*+ a", "select * from f($1, 2) as result",
		"set a = '\n\\shell :evil'", "insert into t (a, \":evil\") values (1, b[c:evil]), (2, b[c:evil])", "select x'1f', E'\\x3aevil', -.5e-3, n'a' in (1, 2) order by 1",
	} {
		f.Add(sql, "select 1")
	}
	f.Fuzz(func(t *testing.T, a, b string) { wantInert(capture(t, queries(a, b))) })
}

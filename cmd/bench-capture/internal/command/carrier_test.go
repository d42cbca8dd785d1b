package command

import (
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"
)

const threeDeletes = "delete from t\nwhere id = :'id_1'"

func deletes() string {
	return queries("delete from t\nwhere id = 1", "delete from t\nwhere id = 2", "delete from t\nwhere id = 3")
}

func eachLineBehind(header, log string) string {
	return header + strings.ReplaceAll(strings.TrimSuffix(log, "\n"), "\n", "\n"+header) + "\n"
}

// throughSyslog numbers a log's entries and lines as the server does, and escapes tabs as rsyslog does.
func throughSyslog(log string) string {
	var out strings.Builder
	var process string
	var part int
	sequence := map[string]int{}
	start := regexp.MustCompile(`^\d.*?\[(\d+)\] (LOG|ERROR|WARNING):`)
	for line := range strings.Lines(log) {
		if match := start.FindStringSubmatch(line); match != nil {
			process = match[1]
			sequence[process]++
			part = 0
		}
		part++
		fmt.Fprintf(&out, "Jan  3 09:00:01 host postgres[%s]: [%d-%d] %s", process, sequence[process], part, strings.ReplaceAll(line, "\t", "#011"))
	}
	return out.String()
}

// inCloudLogging makes an entry of each line that has a prefix. A download is an array with the newest first.
func inCloudLogging(log string, isDownload bool) string {
	var objects []string
	for i, text := range strings.SplitAfter(strings.ReplaceAll(strings.TrimSuffix(log, "\n"), "\n\t", "\x00"), "\n") {
		object := map[string]string{"insertId": "x", "timestamp": fmt.Sprintf("2030-01-31T09:00:%02dZ", i/2), "textPayload": strings.ReplaceAll(text, "\x00", "\n\t")}
		encoded, _ := json.Marshal(object) // Strings always can be.
		objects = append(objects, string(encoded))
	}
	if !isDownload {
		return strings.Join(objects, "\n") + "\n"
	}
	slices.Reverse(objects)
	return "[\n" + strings.Join(objects, ",\n") + "\n]\n"
}

func TestCarriersKeepStatementsWhole(t *testing.T) {
	spaced := strings.ReplaceAll(deletes(), "\t", "        ")
	for name, log := range map[string]string{
		"with auto_explain":       entries("1 LOG:  duration: 0.4 ms  plan:\nQuery Text: delete from t") + deletes(),
		"tabs as blanks":          spaced,
		"compose":                 "web-1  | GET /\n" + strings.ReplaceAll(eachLineBehind("db-1   | ", deletes()), "t\n", "t\nweb-1  |   at main\n"),
		"compose, coloured":       eachLineBehind("\x1b[36mdb-1  | \x1b[0m2030-01-31T09:00:01.123456789Z ", deletes()),
		"docker with timestamps":  eachLineBehind("2030-01-31T09:00:01.123456789Z ", deletes()),
		"syslog":                  strings.ReplaceAll(throughSyslog(deletes()), "t\n", "t\nJan  3 09:00:01 host cron[9]: (root) CMD (x)\n"),
		"syslog with CRLF":        strings.ReplaceAll(throughSyslog(deletes()), "\n", "\r\n"),
		"syslog, not split":       eachLineBehind("2030-01-31T09:00:01.5+01:00 host postgres[1]: [5] ", strings.ReplaceAll(deletes(), "\n\t", "#012#011")),
		"syslog without a prefix": regexp.MustCompile(`2030.*?\] `).ReplaceAllString(throughSyslog(deletes()), ""),
		"journald":                "-- Boot 5f --\n" + eachLineBehind("Jan 31 09:00:01 host postgres[1]: ", spaced),
		"journald from syslog":    strings.ReplaceAll(throughSyslog(deletes()), "#011", "        "),
		"Cloud Logging":           inCloudLogging(deletes(), false),
		"Cloud Logging, download": inCloudLogging(deletes(), true),
		"Cloud Logging, no tabs":  strings.ReplaceAll(inCloudLogging(deletes(), false), `\t`, ""),
	} {
		t.Run(name, func(t *testing.T) {
			o := capture(t, log).says(0, "captured 3 of 3").has("data/delete-t.csv", "row,id_1\n1,1\n2,2\n3,3\n")
			if got := o.sql(); !slices.Equal(strings.Fields(got), strings.Fields(threeDeletes)) {
				t.Errorf("got %s", got)
			}
		})
	}
}

func TestCarriersKeepValuesExact(t *testing.T) {
	for _, log := range []string{throughSyslog(interleaved()), eachLineBehind("db-1 | ", interleaved()), inCloudLogging(interleaved(), true)} {
		capture(t, log).says(0, "captured 4 of 7").has("data/update-t.csv", "row,a_1,b_1\n1,\"it's,\n$2 = \\\",\n")
	}
	const withCR = "row,a_1\n1,\"x\r\ny\"\n"
	capture(t, queries("update t set a = 'x\r\ny'")).has("data/update-t.csv", withCR)
	capture(t, strings.Replace(csvLog, "select \"\"a\"\"\nfrom t", "update t set a = 'x\r\ny'", 1)).has("data/update-t.csv", withCR)
}

func TestSyslogPartsAreJoinedByProcess(t *testing.T) {
	long := strings.Repeat("x", 820)
	part := func(process int, number, text string) string {
		return fmt.Sprintf("Jan 31 09:00:01 host postgres[%d]: [%s] %s\n", process, number, text)
	}
	start := func(process int) string {
		return part(process, "4-1", fmt.Sprintf("2030-01-31 09:00:01.000 UTC [%d] LOG:  statement: update t set a = '%s", process, long))
	}
	log := start(1) + start(2) + part(1, "4-2", " word'") + part(2, "4-2", "stuck'") + part(2, "4-3", "#011where b") + part(1, "4-3", "#011where b")
	capture(t, log).has("data/update-t.csv", "row,a_1\n1,"+long+" word\n2,"+long+"stuck\n")
}

func TestWhatCannotBePlacedSpoilsItsTransaction(t *testing.T) {
	without := func(log, text string) string {
		return regexp.MustCompile(`.*`+regexp.QuoteMeta(text)+`.*\n`).ReplaceAllString(log, "")
	}
	const damaged = "left out: lines of the log are missing"
	for name, test := range map[string]struct {
		log  string
		want []string
	}{
		"a lost tab":     {strings.Replace(deletes(), "\t", "", 1), []string{damaged, "standard input:2: this line could not be placed"}},
		"a cut-off line": {strings.TrimSuffix(deletes(), " id = 3\n"), []string{damaged, "standard input:6: the last entry is cut off"}},
		"a lost part": {without(throughSyslog(queries("delete from t\nwhere id = 1", "delete from t\nwhere id = 2", "delete from t\nwhere lost\nreturning 1")), "lost"),
			[]string{damaged}},
		"a garbled label":   {strings.Replace(deletes(), "duration: ", "duration:\u00a0", 1), []string{damaged}},
		"a respaced string": {deletes()[:strings.LastIndex(deletes(), "3")] + "'a\n        b'\n", []string{"rewritten within a string"}},
	} {
		t.Run(name, func(t *testing.T) {
			if got := capture(t, test.log).says(0, append(test.want, "captured 2 of 3")...).sql(); got != threeDeletes {
				t.Errorf("got %s", got)
			}
		})
	}
	capture(t, strings.Replace(deletes(), "= 1\n", "= 1", 1)).says(0, "captured 1 of 2", damaged)
	capture(t, strings.Repeat(strings.TrimSuffix(csvLog, "\n")+"\r", 2)).says(1, "the lines end in CR alone")
	block := throughSyslog(queries("begin", "update a set n = 1", "update lost set n = 1", "commit"))
	capture(t, without(block, "lost")).says(1, "every statement was left out: lines of the log are missing")
}

func TestWellKnownPrefixes(t *testing.T) {
	const second = "2030-01-31 09:00:01 UTC"
	const milli = "2030-01-31 09:00:01.123 UTC"
	for _, prefix := range []string{
		milli + " [%d] kim@example.com@shop ",
		milli + " [%d] [user=kim@example.com,db=shop,app=my app] ",
		milli + " [%d]: [3-1] db=shop,user=kim@example.com ",
		second + ":10.0.0.1(5432):kim@example.com@shop:[%d]:",
		second + ":2001:db8::1(5432):kim@example.com@shop:[%d]:",
		second + ":[local]:kim@example.com@shop:[%d]:",
		second + " [%d]: [3-1] user=kim@example.com,db=shop,app=[unknown],client=::1 ",
		second + "-70ff0000.%d-",
	} {
		var log string
		for i, sql := range []string{"begin", "select b from t", "commit"} {
			log += fmt.Sprintf(prefix, 1+i%2) + "LOG:  statement: " + sql + "\n"
		}
		var filter []string
		if strings.Contains(prefix, "shop") {
			filter = []string{"--database=shop", "--user=kim@example.com"}
		}
		capture(t, entries("9 LOG:  checkpoint starting: time")+log, filter...).says(0, "captured 3 of 3", "scripts/select-t.sql", "scripts/transaction.sql")
	}
}

func TestTheSameLogTwiceIsRefused(t *testing.T) {
	save := func(log string) string {
		path := filepath.Join(t.TempDir(), "server.log")
		if err := os.WriteFile(path, []byte(log), 0o600); err != nil {
			t.Fatal(err)
		}
		return path
	}
	const twice = "would be counted twice"
	lines := slices.Collect(strings.Lines(queries(slices.Repeat([]string{"select 1"}, 6)...)))
	whole := strings.Join(lines, "")
	capture(t, whole+whole).says(1, "standard input:7 repeats standard input:1", twice)
	capture(t, "", save(whole), save(whole)).says(1, twice)
	capture(t, "", save(lines[0]), save(lines[0])).says(1, twice)
	capture(t, "", save(strings.Join(lines[:4], "")), save(strings.Join(lines[2:], ""))).says(1, twice)
	capture(t, "", save(csvLog), save("2030-01-31 09:00:00.000 UTC [1] LOG:  statement: select \"a\"\n\tfrom t\n")).says(1, twice)

	// A session may repeat itself within a second, also while the log is rotated.
	capture(t, "", save(lines[0]+lines[1]+lines[1]), save(lines[1]+lines[2])).says(0, "captured 5 of 5")
	capture(t, "", save(strings.Join(lines[3:], "")), save(strings.Join(lines[:3], ""))).says(0, "captured 6 of 6", "name rotated files oldest first")
	slices.Reverse(lines)
	capture(t, strings.Join(lines, "")).says(1, "newest entries first")
}

func TestDaylightSavingTimeChangesNoDuration(t *testing.T) {
	for _, times := range [][2]string{
		{"2030-03-31 01:59:55.000 CET", "2030-03-31 03:00:05.000 CEST"},
		{"2030-11-03 01:59:55.000 EDT", "2030-11-03 01:00:05.000 EST"},
		{"2030-10-27 01:59:55.000 BST", "2030-10-27 01:00:05.000 GMT"},
		{"2030-10-27 01:59:55.000 IDT", "2030-10-27 01:00:05.000 IST"},
		{"2030-04-06 23:59:55.000 -03", "2030-04-06 23:00:05.000 -04"},
	} {
		const entry = " [1] LOG:  duration: 0.000 ms  statement: select 1\n"
		capture(t, times[0]+entry+times[1]+entry).says(0, "0.2 captured transactions a second for 10s, from "+times[0][:19])
	}
}

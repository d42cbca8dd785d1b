package plot

import (
	"cmp"
	"html"
	"maps"
	"math"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/benchpipe/benchpipe/e2e/internal/harness"
)

// A row holds the cells of a line of some table, by their columns' titles.
type row map[string]string

func rowsOf(lines [][]string) (rows []row) {
	for _, cells := range lines[1:] {
		r := row{}
		for i, cell := range cells {
			r[lines[0][i]] = cell
		}
		rows = append(rows, r)
	}
	return rows
}

// textTables returns the rows of each table whose heading matches. A table ends
// at a line with another number of cells, not counting its row's name.
func textTables(text, heading string) (tables [][]row) {
	cells := func(line string) []string {
		return regexp.MustCompile(`\t| {2,}`).Split(strings.Trim(line, " "), -1)
	}
	lines := strings.Split(text, "\n")
	for i, line := range lines {
		if !regexp.MustCompile(heading).MatchString(line) {
			continue
		}
		table := [][]string{cells(line)}
		if len(cells(lines[i+1])) > len(table[0]) {
			table[0] = slices.Insert(table[0], 0, "op")
		}
		for i++; len(cells(lines[i])) == len(table[0]); i++ {
			table = append(table, cells(lines[i]))
		}
		tables = append(tables, rowsOf(table))
	}
	return tables
}

// tables returns the rows of each of the report's tables with a title.
func (r report) tables(title string) (tables [][]row) {
	for _, rest := range strings.Split(string(r), "<h3>"+title+"</h3>")[1:] {
		markup, _, _ := strings.Cut(rest, "</table>")
		var lines [][]string
		for _, line := range strings.Split(markup, "<tr>")[1:] {
			var cells []string
			for _, match := range regexp.MustCompile(`<t[hd][^>]*>([^<]*)</t[hd]>`).FindAllStringSubmatch(line, -1) {
				cells = append(cells, html.UnescapeString(match[1]))
			}
			lines = append(lines, cells)
		}
		tables = append(tables, rowsOf(lines))
	}
	return tables
}

// repeatsRow is bench-agg's summary of a configuration.
type repeatsRow struct {
	Type, Step       string
	Runs             float64
	Median, Min, Max map[string]any
	Files            []repeatsRow
}

func repeatsOf(t *testing.T, args ...string) []repeatsRow {
	t.Helper()
	output := harness.Command(t, "bench-agg", append(args, "--format=json")...).MustRun().Stdout
	return harness.JSONRows[repeatsRow](t, output, "repeats")
}

// figures returns those of the one row that stands for the repeats, and as
// "NAME_min" and "NAME_max" their spread. Latencies are in milliseconds.
func (r repeatsRow) figures() map[string]float64 {
	all := map[string]float64{"runs": r.Runs}
	var flatten func(values map[string]any, suffix string)
	flatten = func(values map[string]any, suffix string) {
		for name, value := range values {
			switch value := value.(type) {
			case float64:
				all[name+suffix] = value
			case map[string]any:
				if name != "lag_ms" {
					flatten(value, suffix)
				}
			}
		}
	}
	flatten(r.Median, "")
	flatten(r.Min, "_min")
	flatten(r.Max, "_max")
	all["max"] = all["max_max"]
	return all
}

// wantRow checks each cell, to its last digit, against bench-agg's figure. A
// title that is none of its names must be among those that are renamed or skipped.
func wantRow(t *testing.T, what string, got row, of repeatsRow, skipped ...string) {
	t.Helper()
	renamed := map[string]string{
		"wu/s": "tps", "wu_per_s": "tps", "per second": "tps", "range": "tps_min tps_max", "p99 range": "p99_min p99_max",
		"ops/s": "ops_per_sec", "ops_per_s": "ops_per_sec", "count": "ok", "successful": "ok", "unit p99": "p99", "p999": "p99.9",
		"write amp": "write_amp", "read amp": "read_amp", "space amp": "space_amp", "read from disk": "disk_read_bytes",
		"cache hits": "cache_hit_percent", "peak memory": "peak_memory_bytes", "load, ops/s": "load_ops_per_sec",
		"sustained": "sustained_tps", "sustained tps": "sustained_tps", "CPU/txn": "cpu_ms_per_txn",
	}
	want := of.figures()
	for _, title := range slices.Sorted(maps.Keys(got)) {
		if slices.Contains(skipped, title) {
			continue
		}
		name, inNanos := strings.CutSuffix(strings.TrimSuffix(strings.TrimSuffix(title, "."), "_ms"), "_ns")
		cells := strings.Split(got[title], " to ")
		for i, figure := range strings.Fields(cmp.Or(renamed[name], name)) {
			value, known := want[figure]
			if inNanos {
				value *= 1e6
			}
			if known && !roundsTo(value, cells[i]) || !known && strings.Trim(cells[i], "-–") != "" {
				t.Errorf("%s: %s is %q, where bench-agg's %s is %v (known: %t)", what, title, got[title], figure, value, known)
			}
		}
	}
	if len(got) < len(skipped)+1 {
		t.Errorf("%s has no figures: %v", what, got)
	}
}

func roundsTo(value float64, shown string) bool {
	digits, unit, _ := strings.Cut(strings.Trim(strings.ReplaceAll(shown, ",", ""), "*%"), " ")
	scale := cmp.Or(map[string]float64{"ns": 1e-6, "µs": 1e-3, "s": 1e3, "KiB": 1 << 10, "MiB": 1 << 20, "GiB": 1 << 30}[unit], 1)
	number, err := strconv.ParseFloat(digits, 64)
	_, decimals, _ := strings.Cut(digits, ".")
	step := math.Pow10(-len(decimals))
	if unit != "" && number < 100 { // three digits, less any trailing zeros
		step = min(step, math.Pow10(int(math.Floor(math.Log10(max(number, 1))))-2))
	}
	const jsonStep = 1e-6
	return err == nil && math.Abs(number*scale-value) <= step*scale/2+jsonStep*(1+value)
}

// wantRows checks a table with a row for each of bench-agg's.
func wantRows(t *testing.T, what string, got []row, want []repeatsRow, skipped ...string) {
	t.Helper()
	if len(got) != len(want) || len(want) == 0 {
		t.Fatalf("%s has the rows %v, and bench-agg has %d", what, got, len(want))
	}
	for i := range want {
		wantRow(t, what+", row "+strconv.Itoa(i+1), got[i], want[i], skipped...)
	}
}

func TestASweepOfBenchRunHasTheSameFiguresInEveryTool(t *testing.T) {
	t.Parallel()
	result := benchRun(t, emptyDB(t), "select 1;", "-c 1,4 --repeat 3 -t 100").MustRun()
	log := harness.WriteFile(t, "sweep.log", result.Stdout)
	want, r := repeatsOf(t, log), reportOn(t, "", log)
	wantRows(t, "bench-run's table", slices.Concat(textTables(result.Stderr, `tps_min`)...), want, "clients", "rate")
	wantRows(t, "the results", slices.Concat(r.tables("Results")...), want, "configuration")
	wantRows(t, "the totals", slices.Concat(r.tables("Totals")...), want, "script")
}

func TestAGridOfBenchKVHasTheSameFiguresInEveryTool(t *testing.T) {
	t.Parallel()
	dir := t.TempDir()
	options := "--backend pebble --threads 1,2 --repeat 3 --ops 500 --items 200 --memtable-size 1M --data-dir . --report console,tsv:points.tsv mixed"
	result := harness.Command(t, "bench-kv", strings.Fields(options)...).Dir(dir).MustRun()
	log := harness.WriteFile(t, "grid.log", result.Stdout)
	want, r := repeatsOf(t, log), reportOn(t, "", log)

	ranking := slices.Concat(textTables(result.Stderr, `^ *workload +threads`)...)
	for _, cells := range ranking {
		cells["tps_min"], cells["tps_max"] = cells["min"], cells["max"]
	}
	wantRows(t, "bench-kv's ranking", ranking, want, "workload", "threads", "engine", "min", "max", "on disk")
	wantRows(t, "the results", slices.Concat(r.tables("Results")...), want, "configuration", "on disk")
	wantRows(t, "the storage", slices.Concat(r.tables("Storage figures")...), want, "configuration")

	points := textTables(string(readReport(t, filepath.Join(dir, "points.tsv"))), `^workload\t`)[0]
	for i, threads := range []string{"1", "2"} {
		verbs := map[string]repeatsRow{"unit": want[i], "all workload units": want[i]}
		for _, verb := range repeatsOf(t, log, "--by=step", "--where=threads="+threads) {
			verbs[verb.Step] = verb
		}
		console, totals := textTables(result.Stderr, `^ +count +p50`)[i], r.tables("Totals")[i]
		own := slices.DeleteFunc(slices.Clone(points), func(cells row) bool { return cells["threads"] != threads })
		if len(console) != 5 || len(totals) != 5 || len(own) != 4 {
			t.Fatalf("want four verbs, with the units or without:\n%v\n%v\n%v", console, totals, own)
		}
		for _, cells := range console {
			wantRow(t, "bench-kv's "+cells["op"], cells, verbs[cells["op"]], "op")
		}
		for _, cells := range totals {
			wantRow(t, "the report's "+cells["verb"], cells, verbs[cells["verb"]], "verb", "of the time", "hit rate")
		}
		for _, cells := range own {
			ofVerb := row{}
			for _, title := range []string{"count", "p50_ns", "p99_ns", "p999_ns", "max_ns"} {
				ofVerb[title] = cells[title]
				delete(cells, title)
			}
			wantRow(t, "the points' "+cells["op"], ofVerb, verbs[cells["op"]])
			wantRow(t, "the points", cells, want[i], "workload", "engine", "threads", "sweep_param", "sweep_value", "op", "hit_rate", "disk_bytes")
		}
	}
}

func TestFilesThatReuseRepeatNumbersHaveTheSameFiguresInBothReaders(t *testing.T) {
	t.Parallel()
	before := harness.WriteFile(t, "before.log", repeat(1, "a", "complete", 1)+repeat(2, "a", "complete", 2, 2, 2))
	after := harness.WriteFile(t, "after.log", strings.NewReplacer("r1", "s1", "r2", "s2", "17980000", "17980001").
		Replace(repeat(1, "a", "complete", 5, 5, 5, 5, 5)+repeat(2, "a", "complete", 9, 9, 9, 9, 9, 9, 9)))
	want, r := repeatsOf(t, before, after), reportOn(t, "", before, after)
	wantRows(t, "together", slices.Concat(r.tables("All files together")...), want, "configuration")
	wantRows(t, "apart", slices.Concat(r.tables("Results")...), want[0].Files, "configuration")
	wantRows(t, "by hand", []row{{"tps": "4.0", "runs": "4"}, {"tps": "2.0"}, {"tps": "6.0"}}, append(want, want[0].Files...))
	harness.Command(t, "bench-agg", before, after).MustRun().WantStdout("# of which 2 in " + after).WantStderr("give the first with --baseline")
}

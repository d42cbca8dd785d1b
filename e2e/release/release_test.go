// Package release holds today's tools to what each release wrote and answered.
//
// A folder in testdata is made once, by record.sh, and never edited. Its answers
// folder has, for each question, the facts that the release printed.
package release

import (
	"flag"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/benchpipe/benchpipe/e2e/internal/harness"
	"github.com/benchpipe/benchpipe/e2e/internal/pgtest"
)

var answersOf = flag.String("answers-of", "", "write the missing answers, with the release's tools in this `folder`")

// A question is a command to run in a release's folder, where $1 is a scratch
// folder, and the way to take its output apart.
type question struct {
	name, command string
	facts         func(t *testing.T, output string) []string
}

func questions() []question {
	const replay = `bench-kv --report tsv --data-dir "$1" --report-dir "$1" --config `
	return []question{
		{"run.json", "bench-agg --format json -i 1 --phase all --slowest 2 run.log", jsonFacts},
		{"run.table", "bench-agg -i 1 --by step run.log", lineFacts},
		{"run.csv", "bench-agg --format csv -i 1 run.log", cellFacts(',')},
		{"run.prom", "bench-agg --format prometheus run.log", metricFacts},
		{"run.html", "bench-plot --format html run.log", reportFacts},
		{"archive.json", "bench-agg --format json -i 1 --by step archive.log.zst", jsonFacts},
		{"archive.html", "bench-plot --format html archive.log.zst", reportFacts},
		{"table.html", "bench-plot --format html run.table", reportFacts},
		{"json.html", "bench-plot --format html run.json", reportFacts},
		{"sweep.json", "bench-agg --format json sweep.log", jsonFacts},
		{"sweep.html", "bench-plot --format html sweep.log", reportFacts},
		{"comparison.json", "bench-agg --format json --baseline before.log after.log", jsonFacts},
		{"search.json", "bench-agg --format json search.log", jsonFacts},
		{"search.html", "bench-plot --format html search.log", reportFacts},
		{"outages.json", "bench-agg --format json --by status outages.log", jsonFacts},
		{"outages.html", "bench-plot --format html outages.log", reportFacts},
		{"shards.json", "bench-agg --format json --by client shard0.log shard1.log", jsonFacts},
		{"shards.html", "bench-plot --format html shard0.log shard1.log", reportFacts},
		{"one-shard.json", "bench-agg --format json shard1.log", jsonFacts},
		{"report.tsv", "bench-agg --format tsv --by step report", cellFacts('\t')},
		{"report.html", "bench-plot --format html --chart bars,sweep,steps,storage report", reportFacts},
		{"replay.tsv", replay + "report/replay.cnf", workFacts},
		{"replay-once.tsv", replay + "report/replay.cnf --repeat 1", workFacts},
		{"saved.tsv", replay + "saved.cnf --repeat 1", workFacts},
	}
}

// laterQuestions are about what the first release could not store.
func laterQuestions() []question {
	const (
		loadSuite = "bench-init -q --suite ./suite -s 2 && "
		rows      = ` --random-seed 1 -t 40 >"$1/log" && "$PG_BIN/psql" -XAtc 'table customers order by id' -c 'table orders order by id'`
	)
	return []question{
		{"experiment.json", "bench-agg --format json --compare random_page_cost experiment.log", jsonFacts},
		{"stores.tsv", `bench-kv --report tsv --data-dir "$1" --from stores --backend pebble,bbolt --ops 100 ycsb-a`, workFacts},
		{"suite.rows", loadSuite + "bench-run --suite ./suite --check" + rows, lineFacts},
		{"captured.rows", loadSuite + "bench-run --suite ./captured" + rows, lineFacts},
	}
}

func questionsOf(release string) []question {
	if release == "631d56c" {
		return questions()
	}
	return slices.Concat(questions(), laterQuestions())
}

func (q question) ask(t *testing.T, folder string, env ...string) []string {
	if strings.Contains(q.command, "bench-init") {
		binDir, err := pgtest.BinDir(pgtest.Latest)
		pgtest.Must(t, err)
		env = append(env, "PG_BIN="+binDir)
		env = append(env, pgtest.Shared(t, pgtest.Latest).NewDB(t).Env()...)
	}
	result := harness.Shell(t, q.command, t.TempDir()).Dir(folder).Env(env...).Run()
	if result.Stdout == "" {
		t.Fatal(result)
	}
	return append([]string{fact("exit status", result.Status)}, q.facts(t, result.Stdout)...)
}

// releases returns the folder of each release.
func releases(t *testing.T) (folders []string) {
	streams, _ := filepath.Glob("testdata/*/run.log")
	if len(streams) == 0 {
		t.Fatal("found no release")
	}
	for _, stream := range streams {
		folders = append(folders, filepath.Dir(stream))
	}
	return folders
}

func TestTodaysToolsGiveEachReleasesAnswers(t *testing.T) {
	t.Parallel()
	for _, folder := range releases(t) {
		release := filepath.Base(folder)
		for _, q := range questionsOf(release) {
			t.Run(release+"/"+q.name, func(t *testing.T) {
				t.Parallel()
				compare(t, q.recorded(t, folder), q.ask(t, folder), correctionsOf(release, q.name))
			})
		}
	}
}

// recorded returns the release's answer.
func (q question) recorded(t *testing.T, folder string) []string {
	path := filepath.Join(folder, "answers", q.name+".txt")
	text, err := os.ReadFile(path)
	if os.IsNotExist(err) && *answersOf != "" {
		facts := q.ask(t, folder, "PATH="+*answersOf+string(os.PathListSeparator)+os.Getenv("PATH"))
		text = fmt.Appendln(nil, strings.Join(facts, "\n"))
		pgtest.Must(t, os.MkdirAll(filepath.Dir(path), 0o755))
		err = os.WriteFile(path, text, 0o644)
	}
	pgtest.Must(t, err)
	return strings.Split(strings.TrimSuffix(string(text), "\n"), "\n")
}

// compare requires every fact of then to hold now, unless it was corrected. A
// line may have gained columns at its end.
func compare(t *testing.T, then, now []string, corrections []correction) {
	used := make([]bool, len(corrections))
	for _, old := range then {
		key, _, keyed := strings.Cut(old, separator)
		if slices.ContainsFunc(now, func(f string) bool { return f == old || !keyed && strings.HasPrefix(f, old+" ") }) {
			continue
		}
		if i := slices.IndexFunc(corrections, func(c correction) bool { return c.covers(old) }); i >= 0 {
			used[i] = true
			continue
		}
		instead := slices.DeleteFunc(slices.Clone(now), func(f string) bool { return !strings.HasPrefix(f, key+separator) })
		t.Errorf("\nthen %s\n now %s", old, strings.Join(instead, "\n     "))
	}
	for i, c := range corrections {
		if !used[i] {
			t.Errorf("nothing that matches %s has changed, though %s", c.facts, c.reason)
		}
		for _, want := range c.now {
			if !slices.Contains(now, want) {
				t.Errorf("want %s, because %s", want, c.reason)
			}
		}
	}
}

package docs

import (
	"os"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/benchpipe/benchpipe/e2e/internal/harness"
	"github.com/benchpipe/benchpipe/e2e/internal/pgtest"
)

// unavailable has the only reasons for which an example may be left out: a word
// in it that stands for something which this test cannot have.
var unavailable = map[string]string{
	"make":    "it builds in the source tree; e2e/install tests install and demo",
	"go":      "it builds in the source tree",
	"sudo":    "it changes the machine",
	"pg_ctl":  "it controls the reader's own server, and refuses to run as root",
	"ssh":     "it needs other hosts",
	"db1":     "it connects to a host of the reader's",
	"srun":    "it needs Slurm; e2e/cluster has one",
	"kubectl": "it needs Kubernetes; e2e/cluster has its control plane",
	"hnsw":    "it needs pgvector; e2e/queries runs it under the tag slow",
}

// namesServer matches a way to reach a server that the test did not start.
var namesServer = regexp.MustCompile(`postgres(ql)?://|\b(host|hostaddr|service|PGHOST)=|\s(-h|--host) `)

func (e example) isRun() bool { return e.needs == "" && !e.preview }

func (e example) mentions(word string) bool {
	return regexp.MustCompile(`(^|[^\w-])` + regexp.QuoteMeta(word) + `($|[^\w-])`).MatchString(e.setup + e.script)
}

func TestExamplesThatAreNotRunHaveAReason(t *testing.T) {
	for _, page := range pages(t) {
		for _, example := range page.examples(t) {
			switch {
			case example.needs == "":
			case unavailable[example.needs] == "":
				t.Errorf("%s: %q is no reason to leave an example out; these are: %v", example.place, example.needs, unavailable)
			case !example.mentions(example.needs):
				t.Errorf("%s is said to need %s, but does not use it", example.place, example.needs)
			}
		}
	}
}

func TestPreviewsShowWhatTheirPagesRun(t *testing.T) {
	for _, page := range pages(t) {
		var run []string
		for _, example := range page.examples(t) {
			if example.isRun() {
				run = append(run, strings.Fields(example.script)...)
			}
		}
		for _, example := range page.examples(t) {
			for _, word := range strings.Fields(example.script) {
				if example.preview && word != "|" && !slices.Contains(run, word) {
					t.Errorf("%s: no example that runs has %q", example.place, word)
				}
			}
		}
	}
}

func TestExamples(t *testing.T) {
	runPages(t, func(examples []example) []example {
		return slices.DeleteFunc(examples, func(e example) bool { return e.slow })
	})
}

// runPages runs, for each page, those of its examples that choose returns.
func runPages(t *testing.T, choose func([]example) []example) {
	for _, tool := range harness.Tools() {
		harness.Tool(t, tool)
	}
	server := pgtest.New(t, pgtest.Options{Version: pgtest.Latest, Settings: withStatements})
	loaded := server.NewDB(t)
	loaded.Exec("create extension pg_stat_statements")
	harness.Command(t, "bench-init").Env(loaded.Env()...).MustRun()

	total := 0
	for _, page := range pages(t) {
		examples := choose(slices.DeleteFunc(page.examples(t), func(e example) bool { return !e.isRun() }))
		if len(examples) == 0 {
			continue
		}
		total += len(examples)
		t.Run(page.name, func(t *testing.T) {
			t.Parallel()
			desk := &desk{t: t, dir: t.TempDir(), db: loaded.Clone(t)}
			desk.env = desk.db.Env()
			desk.path = []string{harness.BinDir(), server.BinDir, os.Getenv("PATH")}
			desk.furnish(examples)
			for _, example := range examples {
				desk.run(example)
			}
		})
	}
	if total == 0 {
		t.Error("found no examples")
	}
}

// A desk is what the examples of one page share.
type desk struct {
	t    *testing.T
	dir  string
	db   *pgtest.DB
	env  []string
	path []string
}

func (d *desk) bash(script string) harness.Result {
	path := "PATH=" + strings.Join(d.path, string(os.PathListSeparator))
	return harness.Command(d.t, "bash", "-e", "-u", "-o", "pipefail", "-c", script).
		Dir(d.dir).Env(d.env...).Env(path).Timeout(5 * time.Minute).Run()
}

func (d *desk) run(e example) {
	if found := namesServer.FindString(e.script); found != "" {
		d.t.Fatalf("%s: %q names a server; use a variable from props_test.go, or say that the example needs db1", e.place, found)
	}
	if result := d.bash(e.setup); result.Status != 0 {
		d.t.Fatalf("%s: in the setup: %v", e.place, result)
	}
	script := e.script
	if !e.unscaled {
		script = scaleDown(script)
	}
	result := d.bash(script)
	d.t.Logf("%s took %.1f s", e.place, result.Elapsed.Seconds())
	if result.Status != e.status {
		d.t.Fatalf("%s: want exit status %d\n%v", e.place, e.status, result)
	}
	if e.output != "" && !hasShape(result.Stdout, e.output) && !hasShape(result.Stderr, e.output) {
		d.t.Errorf("%s: the output has another shape than the page shows\n--- page\n%s--- stdout\n%s--- stderr\n%s\n%v",
			e.place, shapeOf(e.output), shapeOf(result.Stdout), shapeOf(result.Stderr), result)
	}
}

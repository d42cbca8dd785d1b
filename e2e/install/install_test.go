// Package install tests what make install and make demo give a user.
package install

import (
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/benchpipe/benchpipe/e2e/internal/harness"
	"github.com/benchpipe/benchpipe/e2e/internal/pgtest"
)

// makeTarget runs make with the tools that the tests have already built.
func makeTarget(t *testing.T, args ...string) harness.Result {
	t.Helper()
	for _, tool := range harness.Tools() {
		harness.Tool(t, tool)
	}
	return harness.Command(t, "make", append([]string{"-s", "-o", "build", "BIN=" + harness.BinDir()}, args...)...).Dir(harness.Root()).MustRun()
}

// publicDir returns a folder that, unlike t.TempDir, any user can write to.
func publicDir(t *testing.T) string {
	t.Helper()
	dir, err := os.MkdirTemp("/tmp", "benchpipe install ")
	pgtest.Must(t, err)
	t.Cleanup(func() { pgtest.Must(t, os.RemoveAll(dir)) })
	pgtest.Must(t, os.Chmod(dir, 0o777))
	return dir
}

func wantInFile(t *testing.T, path, text string) {
	t.Helper()
	content, err := os.ReadFile(path)
	pgtest.Must(t, err)
	if !strings.Contains(string(content), text) {
		t.Errorf("%s lacks %q", path, text)
	}
}

func TestInstalledToolsRunFromCron(t *testing.T) {
	t.Parallel()
	stage := publicDir(t)
	makeTarget(t, "install", "DESTDIR="+stage, "PREFIX=/opt/benchpipe")
	prefix := filepath.Join(stage, "opt/benchpipe")

	binaries, err := os.ReadDir(filepath.Join(prefix, "bin"))
	pgtest.Must(t, err)
	if len(binaries) != len(harness.Tools()) {
		t.Errorf("bin holds %v, want only the tools", binaries)
	}
	for _, tool := range harness.Tools() {
		version := harness.Command(t, filepath.Join(prefix, "bin", tool), "-V").AsFromCron().MustRun()
		if !regexp.MustCompile(`^` + tool + ` \(benchpipe\) \d+\.\d+`).MatchString(version.Stdout) {
			t.Errorf("-V printed %q", version.Stdout)
		}
		wantInFile(t, prefix+"/share/man/man1/"+tool+".1", ".TH "+strings.ToUpper(tool))
		wantInFile(t, prefix+"/share/bash-completion/completions/"+tool, "--version")
		wantInFile(t, prefix+"/share/zsh/site-functions/_"+tool, "#compdef "+tool)
		wantInFile(t, prefix+"/share/fish/vendor_completions.d/"+tool+".fish", "complete -c "+tool)
	}

	db := pgtest.Shared(t, pgtest.Latest).NewDB(t)
	const job = `PATH=$1/bin
		bench-init -q "$2"
		bench-run -c 2 -t 50 "$2" | bench-agg --format json
		bench-init -q --suite sysbench -D table_size=100 "$2"
		bench-run --suite sysbench -D table_size=100 -t 5 "$2" >/dev/null
		echo '2030-01-31 09:00:00.000 UTC [7] LOG:  statement: select 1' | bench-capture -o captured
		bench-run --suite ./captured -t 5 "$2" >/dev/null
		bench-kv --backend pebble --data-dir . --items 100 --ops 1000 mixed | bench-plot -o kv.html`
	harness.Command(t, "bash", "-e", "-o", "pipefail", "-c", job, "cron", prefix, db.URL()).AsFromCron().Dir(stage).MustRun().WantStdout(`"ok":100,`)
	wantInFile(t, filepath.Join(stage, "kv.html"), "pebble")
}

func TestDemo(t *testing.T) {
	t.Parallel()
	report := filepath.Join(t.TempDir(), "demo.html")
	result := makeTarget(t, "demo", "REPORT="+report).
		WantStdout("# verdict ", "orders_customer became Seq Scan", "target=old: Capacity: ", "target=new: Capacity: ")
	if !strings.HasSuffix(result.Stdout, report+"\n") {
		t.Errorf("the demo does not end by naming its report\n%v", result)
	}
	wantInFile(t, report, "select-orders")
	wantInFile(t, report, "became Seq Scan")
}

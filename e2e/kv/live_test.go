package kv

import (
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"testing"

	"github.com/benchpipe/benchpipe/e2e/internal/harness"
	"github.com/benchpipe/benchpipe/e2e/internal/pgtest"
)

// TestAPipeAndAFileGiveTheSameResult reads the real generators both ways. Its
// namesake in internal/collect covers long waits, on a simulated clock.
func TestAPipeAndAFileGiveTheSameResult(t *testing.T) {
	t.Parallel()
	for _, tool := range []string{"bench-kv", "bench-run", "bench-agg"} {
		harness.Tool(t, tool)
	}
	env := append(pgtest.Shared(t, pgtest.Latest).NewDB(t).Env(), "PATH="+harness.BinDir()+string(filepath.ListSeparator)+os.Getenv("PATH"))
	random := rand.New(rand.NewPCG(1, 1))
	pick := func(choices ...string) string { return choices[random.IntN(len(choices))] }
	for i := range 4 {
		generator := "echo 'select 1' >one.sql; bench-run -n -f one.sql"
		if i%2 == 0 {
			generator = "bench-kv mixed --items 500 --data-dir . --backend " + pick("pebble", "badger", "bbolt")
		}
		generator += fmt.Sprintf(" -R 200 -T %d --stream %s", 2+random.IntN(2), pick("txn", "window"))
		reader := "bench-agg --format json --assert-window 'ok>0' -i " + pick("1", "2")
		t.Run(strconv.Itoa(i), func(t *testing.T) {
			t.Parallel()
			t.Log(generator, "|", reader)
			dir := t.TempDir()
			live := harness.Command(t, "bash", "-c", generator+" 2>report.txt | tee stream.log | "+reader).Dir(dir).Env(env...).Run()
			stored := harness.Command(t, "bash", "-c", reader+" <stream.log").Dir(dir).Env(env...).Run().WantStdout(`"type":"window"`)
			wantEqual(t, "the output", live.Stdout, stored.Stdout)
			wantEqual(t, "the messages", live.Stderr, stored.Stderr)
			wantEqual(t, "the exit status", live.Status, stored.Status)
			wantEqual(t, "the end of the load is announced", strings.Contains(read(t, dir, "stream.log"), `"load_ended":true`), i%2 == 0)
		})
	}
}

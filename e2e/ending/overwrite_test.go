package ending

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/benchpipe/benchpipe/e2e/internal/harness"
	"github.com/benchpipe/benchpipe/e2e/internal/pgtest"
)

func TestNoOutputReplacesAnInput(t *testing.T) {
	t.Parallel()
	const log = "0 1 400 0 1798000000 100000\n0 2 900 0 1798000001 700000\n"
	files := fstest.MapFS{
		"run.log":               {Data: []byte(log)},
		"run.txt":               {Data: []byte(log)},
		"report/stream.log.zst": {Data: []byte(log)},
		"my.lua":                {Data: []byte(`require "keys"; return {run = function() kv.get("k") end}`)},
		"keys.lua":              {Data: []byte("return {}")},
		"my.cnf":                {Data: []byte("[bench]\nops = 1 # a comment to keep\n")},
		"my.sql":                {Data: []byte("select 1;\n")},
		"server.log":            {Data: []byte("2030-01-31 09:00:00.000 UTC [71] LOG:  statement: select 1\n")},
	}
	for _, command := range []string{
		"bench-agg -o run.log run.log",
		"bench-agg -o run.log < run.log",
		"bench-agg run.log >> run.log",
		"bench-agg -o run.txt --baseline run.txt run.log",
		"bench-agg -o report/stream.log.zst report",
		"bench-plot -o run.txt < run.txt",
		"bench-plot run.log >> run.log",
		"bench-kv --ops 1 --report tsv:my.lua my.lua",
		"bench-kv --ops 1 --report tsv:my.lua - < my.lua",
		"bench-kv --ops 1 --report console:keys.lua my.lua",
		"bench-kv --ops 1 --save-config my.lua my.lua",
		"bench-kv --config my.cnf --save-config my.cnf my.lua",
		"bench-run -n -t 1 -f my.sql -h /nowhere >> my.sql",
		"bench-capture server.log -o shop >> server.log",
	} {
		dir := t.TempDir()
		pgtest.Must(t, os.CopyFS(dir, files))
		result := harness.Shell(t, command).Dir(dir).Run()
		if result.Status != 1 || !strings.Contains(result.Stderr, "would replace the") {
			t.Errorf("%s: %v", command, result)
		}
		for name, file := range files {
			if now, err := os.ReadFile(filepath.Join(dir, name)); string(now) != string(file.Data) {
				t.Errorf("after %s, %s holds %q (%v)", command, name, now, err)
			}
		}
	}
}

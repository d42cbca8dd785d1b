package release

import (
	"encoding/json"
	"fmt"
	"maps"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/benchpipe/benchpipe/e2e/internal/harness"
	"github.com/benchpipe/benchpipe/e2e/internal/pgtest"
)

// Users' own programs read the stream. They go on working as long as it has the
// keys that a release always wrote, and no key has changed its type.
func TestTodaysStreamsKeepEachReleasesShape(t *testing.T) {
	t.Parallel()
	db := pgtest.Shared(t, pgtest.Latest).NewDB(t)
	for name, c := range map[string]struct{ files, today string }{
		"bench-run": {"*.log", `echo '\sleep 20 ms' >s.sql
			bench-run -n -f s.sql -R 40 -T 1 --warmup 0.5 -r --probe all --label note=x
			bench-run -n -f s.sql -T 1 -R 5 --find-rate 'p50<1ns' --stream window || test $? = 3`},
		"bench-kv": {"report/stream.log.zst", "bench-kv --backend pebble --repeat 2 --ops 100 --users 20 --items 100 --data-dir . mixed"},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			now := shapeOf(t, harness.Shell(t, c.today).Dir(t.TempDir()).Env(db.Env()...).MustRun().Stdout)
			for _, folder := range releases(t) {
				files, _ := filepath.Glob(filepath.Join(folder, c.files))
				then := shapeOf(t, harness.Command(t, harness.Require(t, "zstd", "zstd"), append([]string{"-dcf"}, files...)...).MustRun().Stdout)
				now.wantKept(t, then)
			}
		})
	}
}

// A shape is what the lines of a stream have in common.
type shape struct {
	types  map[string]map[string]bool // by path, as in #window.latency_ns.min
	always map[string]map[string]any  // by word, the keys that every such line has
}

var transactionLine = regexp.MustCompile(`^[^\t]+\t\d+\t\d+\t[^\t]+\t\w+(\t\d+){4}[\t\n]`)

func shapeOf(t *testing.T, stream string) shape {
	s := shape{map[string]map[string]bool{}, map[string]map[string]any{}}
	for line := range strings.Lines(stream) {
		word, text, _ := strings.Cut(line, "\t")
		if !strings.HasPrefix(word, "#") {
			if !transactionLine.MatchString(line) {
				t.Fatalf("not a transaction: %q", line)
			}
			continue
		}
		var object map[string]any
		pgtest.Must(t, json.Unmarshal([]byte(text), &object))
		s.note(word, object)
		if s.always[word] == nil {
			s.always[word] = object
		}
		maps.DeleteFunc(s.always[word], func(key string, _ any) bool { return object[key] == nil })
	}
	return s
}

var (
	// openObject matches the objects that take any key, with values of one type.
	openObject = regexp.MustCompile(`\.(labels|settings|versions|host|counts|metrics)$`)
	fractional = regexp.MustCompile(`\.(metrics\.\*|sum|sum_squares|(storage|cost)\.\w+)$`)
)

func (s shape) note(path string, value any) {
	kind := fmt.Sprintf("%T", value)
	switch value := value.(type) {
	case map[string]any:
		for key, member := range value {
			if openObject.MatchString(path) {
				key = "*"
			}
			s.note(path+"."+key, member)
		}
	case float64:
		if path == "#run.v" {
			kind = fmt.Sprint("version ", value)
		} else if value == float64(int64(value)) && !fractional.MatchString(path) {
			kind = "whole number"
		}
	}
	if s.types[path] == nil {
		s.types[path] = map[string]bool{}
	}
	s.types[path][kind] = true
}

func (s shape) wantKept(t *testing.T, then shape) {
	for path, kinds := range s.types {
		if old := then.types[path]; old != nil && !maps.Equal(kinds, old) {
			t.Errorf("%s was %v and is now %v", path, old, kinds)
		}
	}
	for _, word := range []string{"#run", "#window", "#sample", "#end"} {
		for key := range then.always[word] {
			if s.types[word+"."+key] == nil {
				t.Errorf("%s has lost its key %s", word, key)
			}
		}
	}
}

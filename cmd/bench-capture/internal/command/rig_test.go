package command

import (
	"bytes"
	"context"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/benchpipe/benchpipe/internal/trace"
	"github.com/benchpipe/benchpipe/pkg/cli"
)

// An outcome is what a call of bench-capture left.
type outcome struct {
	t      *testing.T
	status int
	said   string // on either output, with runs of blanks as one
	dir    string
	files  map[string]string
}

func capture(t *testing.T, log string, args ...string) outcome {
	var said bytes.Buffer
	o := outcome{t: t, dir: filepath.Join(t.TempDir(), "suite"), files: map[string]string{}}
	env := &cli.Env{Program: "bench-capture", Args: append([]string{"-o", o.dir}, args...), Stdin: strings.NewReader(log), Stdout: &said, Stderr: &said}
	o.status = New(env).Execute(context.Background(), env)
	o.said = strings.Join(strings.FieldsFunc(said.String(), func(r rune) bool { return r == ' ' }), " ")
	_ = fs.WalkDir(os.DirFS(o.dir), ".", func(path string, _ fs.DirEntry, _ error) error {
		if text, err := os.ReadFile(filepath.Join(o.dir, path)); err == nil && path != trace.File {
			o.files[path] = string(text)
		}
		return nil
	})
	return o
}

func (o outcome) says(status int, texts ...string) outcome {
	o.t.Helper()
	for _, text := range append(texts, "") {
		if o.status != status || !strings.Contains(o.said, text) {
			o.t.Fatalf("want status %d and %q, got %d:\n%s", status, text, o.status, o.said)
		}
	}
	return o
}

func (o outcome) has(path, want string) outcome {
	o.t.Helper()
	if got := o.files[path]; got != want {
		o.t.Errorf("%s:\n%s\nwant:\n%s\nit said:\n%s", path, got, want, o.said)
	}
	return o
}

// script returns the only script.
func (o outcome) script() string {
	o.t.Helper()
	var scripts []string
	for path, text := range o.says(0).files {
		if strings.HasPrefix(path, "scripts/") {
			scripts = append(scripts, text)
		}
	}
	if len(scripts) != 1 {
		o.t.Fatalf("want one script, got %q", scripts)
	}
	return scripts[0]
}

// sql returns the statements of the only script.
func (o outcome) sql() string {
	o.t.Helper()
	var sql strings.Builder
	for line := range strings.Lines(o.script()) {
		if !strings.HasPrefix(line, "-- ") && !strings.HasPrefix(line, `\dataset`) && !strings.HasPrefix(line, `\pick`) {
			sql.WriteString(line)
		}
	}
	return strings.TrimSuffix(sql.String(), ";\n")
}

// entries writes a log with the default prefix, an entry a second. Each begins with its process id.
func entries(all ...string) string {
	var log strings.Builder
	for i, entry := range all {
		process, message, _ := strings.Cut(entry, " ")
		fmt.Fprintf(&log, "2030-01-31 09:%02d:%02d.000 CET [%s] %s\n", i/60%60, i%60, process, strings.ReplaceAll(message, "\n", "\n\t"))
	}
	return log.String()
}

// queries writes the log of one session.
func queries(all ...string) string {
	for i, sql := range all {
		all[i] = "1 LOG:  duration: 0.500 ms  statement: " + sql
	}
	return entries(all...)
}

package datafile

import (
	"bytes"
	"compress/gzip"
	"context"
	"errors"
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"testing"

	"github.com/benchpipe/benchpipe/internal/dataset"
	"github.com/benchpipe/benchpipe/internal/expr"
	"github.com/benchpipe/benchpipe/internal/script"
)

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// declare returns a data set whose file is not there yet.
func declare(t *testing.T) *script.Dataset {
	t.Helper()
	parsed, err := script.Parse(filepath.Join(t.TempDir(), "s.sql"), []byte("\\dataset d d.csv\n\\pick d"), script.Simple, &expr.Symbols{})
	must(t, err)
	sets, err := script.LinkDatasets([]*script.Script{parsed})
	must(t, err)
	return sets[0]
}

func TestAnOversizedFileIsRefusedBeforeItIsParsed(t *testing.T) {
	d := declare(t)
	const faulty = "a\n1,2\n" // Parsing would stop at line 2.
	must(t, os.WriteFile(d.Path(), []byte(faulty), 0o600))
	must(t, os.Truncate(d.Path(), dataset.MaxBytes+1))
	if _, err := Read(t.Context(), d); !errors.Is(err, dataset.ErrTooLarge) {
		t.Errorf("plain: got %v", err)
	}

	var packed bytes.Buffer
	packer := gzip.NewWriter(&packed)
	_, err := packer.Write([]byte(faulty + strings.Repeat("\n", 1<<20)))
	must(t, errors.Join(err, packer.Close(), os.WriteFile(d.Path(), packed.Bytes(), 0o600)))
	if _, err := read(t.Context(), d, 1<<20); !errors.Is(err, dataset.ErrTooLarge) {
		t.Errorf("compressed: got %v", err)
	}
	if _, err := Read(t.Context(), d); err == nil || !strings.Contains(err.Error(), "d.csv:2: the row has 2 fields") {
		t.Errorf("within the limit: got %v", err)
	}
}

func TestAnInterruptEndsTheWaitForAPipe(t *testing.T) {
	d := declare(t)
	must(t, syscall.Mkfifo(d.Path(), 0o600))
	ctx, interrupt := context.WithCancel(t.Context())
	go func() {
		pipe, _ := os.OpenFile(d.Path(), os.O_WRONLY, 0) // It opens once Read has the other end.
		interrupt()
		<-t.Context().Done()
		_ = pipe.Close()
	}()
	if _, err := Read(ctx, d); !errors.Is(err, context.Canceled) {
		t.Errorf("got %v", err)
	}
}

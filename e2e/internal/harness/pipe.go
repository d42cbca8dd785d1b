package harness

import (
	"os"
	"testing"

	"github.com/benchpipe/benchpipe/e2e/internal/pgtest"
)

// ClosedPipe returns a pipe whose reader has already left, for StdoutTo.
func ClosedPipe(t testing.TB) *os.File {
	t.Helper()
	reader, writer, err := os.Pipe()
	pgtest.Must(t, err)
	pgtest.Must(t, reader.Close())
	t.Cleanup(func() { _ = writer.Close() })
	return writer
}

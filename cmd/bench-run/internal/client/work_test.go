package client

import (
	"testing"

	"github.com/benchpipe/benchpipe/cmd/bench-run/internal/wire"
	"github.com/benchpipe/benchpipe/internal/script"
)

// BenchmarkCountingWork times all that the count adds to one statement.
func BenchmarkCountingWork(b *testing.B) {
	thread := &Thread{work: make([]commandWork, 1)}
	command := new(script.Command)
	tag := []byte("SELECT 100\x00")
	b.ReportAllocs()
	for b.Loop() {
		thread.countCall(command, wire.RowCount(tag))
	}
}

//go:build linux

package main

import (
	"bufio"
	"io"
	"math/rand/v2"
	"strconv"
	"time"

	"github.com/benchpipe/benchpipe/pkg/stream"
)

const (
	logRun         = "k3v9x2qa"
	logStartMicros = 1_798_000_000_000_000
	logClients     = 32
	logGapMicros   = 20 // 50,000 transactions a second
)

// A logFormat writes made-up runs in one of the forms that bench-agg reads.
type logFormat struct {
	name       string
	framed     bool // by #run and #end
	appendLine func(dst []byte, t *stream.Transaction, number int) []byte
}

func logFormats() []logFormat {
	return []logFormat{
		{"stream", true, func(dst []byte, t *stream.Transaction, _ int) []byte { return t.AppendLine(dst) }},
		{"pgbench", false, appendPgbenchLine},
	}
}

func appendPgbenchLine(dst []byte, t *stream.Transaction, number int) []byte {
	for _, field := range [...]int64{int64(t.Client), int64(number), t.Latency.Microseconds(), 0, t.EndMicros / 1e6, t.EndMicros % 1e6} {
		dst = append(strconv.AppendInt(dst, field, 10), ' ')
	}
	dst[len(dst)-1] = '\n'
	return dst
}

// write writes the same run every time. Its latencies have a long tail, as real ones do.
func (f logFormat) write(to io.Writer, lines int) error {
	w := bufio.NewWriterSize(to, 1<<20)
	var line []byte
	if f.framed {
		line = (&stream.Run{ID: logRun, Tool: "bench-run", StartMicros: logStartMicros, Phase: stream.PhaseRun}).AppendLine(line)
	}
	random := rand.New(rand.NewPCG(1, 2))
	t := stream.Transaction{Run: logRun, EndMicros: logStartMicros, Name: "tpcb-like", Ops: 7}
	var numbers [logClients]int
	for range lines {
		tail := random.ExpFloat64()
		t.EndMicros += logGapMicros
		t.Client, t.Latency = random.IntN(logClients), time.Duration(200e3*(1+tail*tail))
		numbers[t.Client]++
		if _, err := w.Write(f.appendLine(line, &t, numbers[t.Client])); err != nil {
			return err
		}
		line = w.AvailableBuffer()
	}
	if f.framed {
		end := stream.End{Run: logRun, EndMicros: t.EndMicros + 1, Outcome: stream.Complete, Transactions: int64(lines)}
		if _, err := w.Write(end.AppendLine(nil)); err != nil {
			return err
		}
	}
	return w.Flush()
}

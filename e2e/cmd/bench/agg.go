//go:build linux

package main

import (
	"errors"
	"io"
	"os"
	"path/filepath"
)

const (
	logLines     = 10_000_000
	longLogLines = 100_000_000
	memoryLimit  = 64 // MB
	// sameMemory allows for the garbage collector's timing.
	sameMemory = 1.2

	benchAgg = "bench-agg -i 5 --format json"
)

func aggRows() []row {
	var rows []row
	for _, format := range logFormats() {
		rows = append(rows, row{
			name: "agg-speed-" + format.name, work: "`bench-agg -i 5`, a " + format.name + " log of 10 million lines", peer: "mawk, count and mean",
			targets: []target{{wallTime, faster, 12}, {peakMemory, under, memoryLimit}},
			prepare: func(l *lab) (pair, error) {
				return pair{logReader(l, benchAgg+" log"), logReader(l, "mawk -f "+format.name+".awk log")}, saveLog(l, format)
			},
		}, row{
			name: "agg-memory-" + format.name, work: "`bench-agg -i 5`, a " + format.name + " log of 100 million lines, piped", peer: "itself at 10 million",
			targets: []target{{peakMemory, atMost, sameMemory}, {peakMemory, under, memoryLimit}}, once: true,
			prepare: func(l *lab) (pair, error) {
				return pair{pipeReader(l, format, longLogLines), pipeReader(l, format, logLines)}, nil
			},
		})
	}
	return rows
}

func saveLog(l *lab, format logFormat) error {
	file, err := os.Create(filepath.Join(l.dir, "log"))
	if err != nil {
		return err
	}
	// Synced, so that the kernel does not write it out during a measurement.
	return errors.Join(format.write(file, logLines), file.Sync(), file.Close())
}

func logReader(l *lab, line string) side {
	return func() (reading, error) { return measureReader(l, nil, line, logLines) }
}

func pipeReader(l *lab, format logFormat, lines int) side {
	return func() (reading, error) {
		out, in, err := os.Pipe()
		if err != nil {
			return nil, err
		}
		defer out.Close()
		go func() {
			defer in.Close()
			_ = format.write(in, lines) // a failure shows in the reader's count
		}()
		return measureReader(l, out, benchAgg, lines)
	}
}

func measureReader(l *lab, stdin io.Reader, line string, lines int) (reading, error) {
	r, measured, err := l.time(stdin, line)
	if err != nil {
		return nil, err
	}
	return measured, r.wantTotal(float64(lines))
}

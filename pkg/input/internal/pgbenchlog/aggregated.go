package pgbenchlog

import (
	"time"

	"github.com/benchpipe/benchpipe/pkg/input/internal/format"
	"github.com/benchpipe/benchpipe/pkg/stream"
)

// An aggregated log of this width is from pgbench 14 or older under -R and -L,
// whose count of transactions includes the skipped ones.
const oldSkippedColumns = 11

// An aggregatedParser parses what pgbench writes under --aggregate-interval.
// Versions before 15 stop after the latency, the lag or the skipped column.
//
//	epoch_s ok latency(4) lag(4) skipped retried retries serialization deadlock [other]
type aggregatedParser struct {
	run      string
	columns  int
	interval time.Duration
}

func (p *aggregatedParser) ParseFast([]byte, *stream.Transaction) int { return 0 }

func (p *aggregatedParser) Parse(line []byte, _ *stream.Transaction) (stream.Record, error) {
	var buffer columnBuffer
	r := row{columns: splitColumns(line, &buffer)}
	if len(r.columns) == 0 {
		return nil, nil
	}
	if len(r.columns) != p.columns {
		return nil, wrongColumnCount(p.columns, len(r.columns))
	}
	count := func(column int, name string) int64 { return r.number(column, "number of "+name, 0, maxMicros) }
	window := &stream.Window{
		Run:            p.run,
		StartMicros:    r.number(0, "Unix time", format.MinEpoch, format.MaxEpoch) * 1e6,
		DurationMicros: p.interval.Microseconds(),
		Counts: map[string]int64{
			stream.OK.String():            count(1, "transactions"),
			stream.Skipped.String():       count(10, "skipped transactions"),
			stream.Serialization.String(): count(13, "serialization failures"),
			stream.Deadlock.String():      count(14, "deadlock failures"),
			stream.Error.String():         count(15, "other failures"),
		},
		Retries: count(12, "retries"),
		Latency: r.distribution(2, "latency"),
		Lag:     r.distribution(6, "lag"),
	}
	if p.columns == oldSkippedColumns {
		window.Counts[stream.OK.String()] -= window.Counts[stream.Skipped.String()]
		if window.Counts[stream.OK.String()] < 0 {
			r.fail(10, "number of skipped transactions")
		}
	}
	if r.err != nil {
		return nil, r.err
	}
	return window, nil
}

// distribution reads four columns, or returns nil if the line is shorter.
func (r *row) distribution(column int, name string) *stream.Distribution {
	if column >= len(r.columns) {
		return nil
	}
	return &stream.Distribution{
		Sum:        r.sum(column, name+" sum") * 1e3,
		SumSquares: r.sum(column+1, name+" sum of squares") * 1e6,
		Min:        time.Duration(r.number(column+2, "lowest "+name, 0, maxMicros)) * time.Microsecond,
		Max:        time.Duration(r.number(column+3, "highest "+name, 0, maxMicros)) * time.Microsecond,
	}
}

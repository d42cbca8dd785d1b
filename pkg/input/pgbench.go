package input

import (
	"bytes"
	"fmt"
	"math"
	"strconv"
	"time"

	"github.com/benchpipe/benchpipe/pkg/internal/digits"
	"github.com/benchpipe/benchpipe/pkg/stream"
)

const (
	// Unix seconds are told from a client's number by their size.
	minEpoch = 100_000_000
	maxEpoch = 100_000_000_000

	maxScripts = 1024
	maxColumns = 16
	maxMicros  = math.MaxInt64 / 1000 // that a time.Duration can hold
)

// splitColumns returns the words of a line, of which buffer can hold all that
// a pgbench log has.
func splitColumns(line []byte, buffer *[maxColumns + 1][]byte) [][]byte {
	columns := buffer[:0]
	for line = stream.TrimLine(line); len(line) > 0 && len(columns) < len(buffer); {
		var word []byte
		if word, line, _ = bytes.Cut(line, []byte(" ")); len(word) > 0 {
			columns = append(columns, word)
		}
	}
	return columns
}

// A row reads the numbers in a line's columns and keeps the first fault.
type row struct {
	columns [][]byte
	err     error
}

// number returns a column, counted from 0, or 0 if the line is shorter.
func (r *row) number(column int, name string, low, high int64) int64 {
	if column >= len(r.columns) {
		return 0
	}
	n, err := strconv.ParseInt(string(r.columns[column]), 10, 64)
	if err != nil || n < low || n > high {
		r.fail(column, name)
	}
	return n
}

func (r *row) sum(column int, name string) float64 {
	sum, err := strconv.ParseFloat(string(r.columns[column]), 64)
	if err != nil || !(sum >= 0) {
		r.fail(column, name)
	}
	return sum
}

func (r *row) fail(column int, name string) {
	if r.err == nil {
		r.err = fmt.Errorf("column %d of this pgbench log cannot be the %s: %.40q", column+1, name, string(r.columns[column]))
	}
}

func wrongColumns(want, got int) error {
	if got > maxColumns {
		return fmt.Errorf("this pgbench log has %d columns, but this line has more than %d", want, maxColumns)
	}
	return fmt.Errorf("this pgbench log has %d columns, but this line has %d", want, got)
}

// A transactionLog parses pgbench's per-transaction log:
//
//	client number latency_us script epoch_s epoch_us [lag_us] [retries]
type transactionLog struct {
	run     string
	columns int
	seventh string   // what a seventh and last column is: stream.FieldLag, stream.FieldRetries or unknown
	names   []string // of the scripts seen so far
}

func (l *transactionLog) ParseUsual(text []byte, t *stream.Transaction) int {
	if len(text) < digits.ViewSize {
		return 0
	}
	view := (*digits.View)(text)
	client, at := digits.Field(view, 0, ' ')
	number, at := digits.Field(view, at, ' ')
	latency, at := digits.Field(view, at, ' ')
	script, at := digits.Field(view, at, ' ')
	seconds, at := digits.Field(view, at, ' ')
	var micros, seventh, eighth int64
	switch l.columns {
	case 6:
		micros, at = digits.Field(view, at, '\n')
	case 7:
		micros, at = digits.Field(view, at, ' ')
		seventh, at = digits.Field(view, at, '\n')
	default:
		micros, at = digits.Field(view, at, ' ')
		seventh, at = digits.Field(view, at, ' ')
		eighth, at = digits.Field(view, at, '\n')
	}
	if uint64(client|number|latency|seventh|eighth) > maxMicros || uint64(script) >= uint64(len(l.names)) ||
		seconds < minEpoch || seconds > maxEpoch || uint64(micros) >= 1e6 {
		return 0
	}
	t.Run, t.EndMicros, t.Client, t.Name, t.Status = l.run, seconds*1e6+micros, int(client), l.names[script], stream.OK
	t.Latency, t.Ops = time.Duration(latency)*time.Microsecond, 0
	t.Lag, t.Retries = l.extras(seventh, eighth)
	return int(at)
}

func (l *transactionLog) extras(seventh, eighth int64) (lag time.Duration, retries int64) {
	switch {
	case l.columns == 6:
		return 0, 0
	case l.columns == 8 || l.seventh == stream.FieldLag:
		return time.Duration(seventh) * time.Microsecond, eighth
	case l.seventh == stream.FieldRetries:
		return 0, seventh
	}
	return 0, 0
}

func (l *transactionLog) Parse(line []byte, t *stream.Transaction) (stream.Record, error) {
	var buffer [maxColumns + 1][]byte
	r := row{columns: splitColumns(line, &buffer)}
	if len(r.columns) == 0 {
		return nil, nil
	}
	if len(r.columns) != l.columns {
		return nil, wrongColumns(l.columns, len(r.columns))
	}
	*t = stream.Transaction{Run: l.run, Client: int(r.number(0, "client", 0, maxMicros))}
	r.number(1, "transaction number", 0, maxMicros)
	switch string(r.columns[2]) {
	case "skipped":
		t.Status = stream.Skipped
	case "serialization":
		t.Status = stream.Serialization
	case "deadlock":
		t.Status = stream.Deadlock
	case "failed", "other":
		t.Status = stream.Error
	default:
		t.Latency = time.Duration(r.number(2, "latency", 0, maxMicros)) * time.Microsecond
	}
	script := r.number(3, "script number", 0, maxScripts)
	t.EndMicros = r.number(4, "Unix time", minEpoch, maxEpoch)*1e6 + r.number(5, "microseconds", 0, 1e6-1)
	t.Lag, t.Retries = l.extras(r.number(6, "lag or retries", 0, maxMicros), r.number(7, "retries", 0, maxMicros))
	if r.err != nil {
		return nil, r.err
	}
	for int(script) >= len(l.names) {
		l.names = append(l.names, "script"+strconv.Itoa(len(l.names)))
	}
	t.Name = l.names[script]
	return t, nil
}

// An aggregatedLog parses what pgbench writes under --aggregate-interval.
// Versions before 15 stop after the latency, the lag or the skipped column.
//
//	epoch_s ok latency(4) lag(4) skipped retried retries serialization deadlock [other]
type aggregatedLog struct {
	run      string
	columns  int
	interval time.Duration
}

func (l *aggregatedLog) ParseUsual([]byte, *stream.Transaction) int { return 0 }

func (l *aggregatedLog) Parse(line []byte, _ *stream.Transaction) (stream.Record, error) {
	var buffer [maxColumns + 1][]byte
	r := row{columns: splitColumns(line, &buffer)}
	if len(r.columns) == 0 {
		return nil, nil
	}
	if len(r.columns) != l.columns {
		return nil, wrongColumns(l.columns, len(r.columns))
	}
	count := func(column int, name string) int64 { return r.number(column, "number of "+name, 0, maxMicros) }
	window := &stream.Window{
		Run: l.run, StartMicros: r.number(0, "Unix time", minEpoch, maxEpoch) * 1e6, DurationMicros: l.interval.Microseconds(),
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
	if r.err != nil {
		return nil, r.err
	}
	return window, nil
}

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

package input

import (
	"bytes"
	"fmt"
	"math"
	"strconv"
	"time"

	"github.com/benchpipe/benchpipe/pkg/stream"
)

const (
	// Unix seconds are told from a client's number by their size.
	minEpoch = 100_000_000
	maxEpoch = 100_000_000_000

	maxScripts = 1024
	maxColumns = 16
	// An aggregated log of this width is from pgbench 14 or older under -R -L,
	// whose count of transactions includes the skipped ones.
	oldSkippedColumns = 11
	maxMicros         = math.MaxInt64 / 1000 // that a time.Duration can hold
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
	seventh string                 // what a seventh and last column is: stream.FieldLag, stream.FieldRetries or unknown
	names   []string               // of the scripts seen so far
	buffer  [maxColumns + 1][]byte // it would escape from the stack
}

func (l *transactionLog) parseUsual(text []byte, t *stream.Transaction) int {
	if len(text) < viewSize {
		return 0
	}
	v := (*view)(text)
	client, n := v.digits(0)
	if !v.ends(0, n, ' ') {
		return 0
	}
	at := n + 1
	if _, n = v.digits(at); !v.ends(at, n, ' ') {
		return 0
	}
	at += n + 1
	latency, n := v.digits(at)
	if !v.ends(at, n, ' ') {
		return 0
	}
	at += n + 1
	script := int64(v[at] - '0')
	if script <= 9 && v[at+1] == ' ' {
		at += 2
	} else {
		script, at = v.field(at, ' ')
	}
	hundreds, n := v.digits(at) // of seconds, which have ten digits
	tens, ones := int64(v[at+8]-'0'), int64(v[at+9]-'0')
	if n != 8 || tens > 9 || ones > 9 || v[at+10] != ' ' || hundreds < minEpoch/100 || uint64(script) >= uint64(len(l.names)) {
		return 0
	}
	at += 11
	micros, n := v.digits(at)
	if n == 0 || n > 6 {
		return 0
	}
	at += n + 1
	if l.columns == 6 && v[at-1] == '\n' {
		t.Lag, t.Retries = 0, 0
	} else if at = l.parseExtras(v, at, t); at == 0 {
		return 0
	}
	t.Run, t.Client, t.Name, t.Status = l.run, int(client), l.names[script], stream.OK
	t.EndMicros, t.Latency, t.Ops = (hundreds*100+tens*10+ones)*1e6+micros, time.Duration(latency)*time.Microsecond, 0
	return int(at)
}

// parseExtras reads the columns after the sixth, and returns the offset of the
// next line, or 0 if they are unusual.
func (l *transactionLog) parseExtras(v *view, at uint8, t *stream.Transaction) uint8 {
	var seventh, eighth int64
	switch {
	case l.columns == 6 || v[at-1] != ' ':
		return 0
	case l.columns == 7:
		seventh, at = v.field(at, '\n')
	default:
		seventh, at = v.field(at, ' ')
		eighth, at = v.field(at, '\n')
	}
	if uint64(seventh|eighth) > maxMicros {
		return 0
	}
	t.Lag, t.Retries = l.extras(seventh, eighth)
	return at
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

func (l *transactionLog) parse(line []byte, t *stream.Transaction) (stream.Record, error) {
	r := row{columns: splitColumns(line, &l.buffer)}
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

func (l *aggregatedLog) parseUsual([]byte, *stream.Transaction) int { return 0 }

func (l *aggregatedLog) parse(line []byte, _ *stream.Transaction) (stream.Record, error) {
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
	if ok := stream.OK.String(); l.columns == oldSkippedColumns {
		if window.Counts[ok] -= window.Counts[stream.Skipped.String()]; window.Counts[ok] < 0 {
			r.fail(10, "number of skipped transactions")
		}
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

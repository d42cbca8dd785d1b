package pgbenchlog

import (
	"strconv"
	"time"

	"github.com/benchpipe/benchpipe/pkg/input/internal/digits"
	"github.com/benchpipe/benchpipe/pkg/input/internal/format"
	"github.com/benchpipe/benchpipe/pkg/stream"
)

const maxScripts = 1024

// A transactionParser parses pgbench's per-transaction log:
//
//	client number latency_us script epoch_s epoch_us [lag_us] [retries]
type transactionParser struct {
	run           string
	columns       int
	seventhColumn string // what a seventh and last column is: stream.FieldLag, stream.FieldRetries or unknown

	scriptNames []string     // of the scripts seen so far
	buffer      columnBuffer // It is here because it would escape from the stack.

	numbers  numbering // of the lines that it has read
	badLines int64
}

func (p *transactionParser) Parse(line []byte, t *stream.Transaction) (stream.Record, error) {
	r := row{columns: splitColumns(line, &p.buffer)}
	if len(r.columns) == 0 {
		return nil, nil
	}
	if len(r.columns) != p.columns {
		p.badLines++
		return nil, wrongColumnCount(p.columns, len(r.columns))
	}
	client := r.number(0, "client", 0, maxMicros)
	number := r.number(1, "transaction number", 0, maxMicros)
	*t = stream.Transaction{Run: p.run, Client: int(client)}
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
	t.EndMicros = r.number(4, "Unix time", format.MinEpoch, format.MaxEpoch)*1e6 + r.number(5, "microseconds", 0, 1e6-1)
	t.Lag, t.Retries = p.lagAndRetries(r.number(6, "lag or retries", 0, maxMicros), r.number(7, "retries", 0, maxMicros))
	if r.err != nil {
		p.badLines++
		return nil, r.err
	}
	for int(script) >= len(p.scriptNames) {
		p.scriptNames = append(p.scriptNames, "script"+strconv.Itoa(len(p.scriptNames)))
	}
	t.Name = p.scriptNames[script]
	p.numbers.add(client, number)
	return t, nil
}

// lagAndRetries returns what the columns after the sixth mean.
func (p *transactionParser) lagAndRetries(seventh, eighth int64) (lag time.Duration, retries int64) {
	switch {
	case p.columns == 6:
		return 0, 0
	case p.columns == 8 || p.seventhColumn == stream.FieldLag:
		return time.Duration(seventh) * time.Microsecond, eighth
	case p.seventhColumn == stream.FieldRetries:
		return 0, seventh
	}
	return 0, 0
}

func (p *transactionParser) ParseFast(text []byte, t *stream.Transaction) int {
	if len(text) < digits.ViewSize {
		return 0
	}
	v := (*digits.View)(text)
	client, length := v.Digits(0)
	if !v.Ends(0, length, ' ') {
		return 0
	}
	at := length + 1

	number, length := v.Digits(at)
	if !v.Ends(at, length, ' ') {
		return 0
	}
	at += length + 1

	latency, length := v.Digits(at)
	if !v.Ends(at, length, ' ') {
		return 0
	}
	at += length + 1

	script := int64(v[at] - '0')
	if script <= 9 && v[at+1] == ' ' {
		at += 2
	} else {
		script, at = v.Field(at, ' ')
	}
	if uint64(script) >= uint64(len(p.scriptNames)) {
		return 0
	}

	// The seconds have ten digits.
	hundreds, length := v.Digits(at)
	tens := int64(v[at+8] - '0')
	ones := int64(v[at+9] - '0')
	if length != 8 || tens > 9 || ones > 9 || v[at+10] != ' ' || hundreds < format.MinEpoch/100 {
		return 0
	}
	at += 11

	micros, length := v.Digits(at)
	if length == 0 || length > 6 {
		return 0
	}
	at += length + 1

	if p.columns == 6 && v[at-1] == '\n' {
		t.Lag = 0
		t.Retries = 0
	} else if at = p.parseLastColumnsFast(v, at, t); at == 0 {
		return 0
	}
	if !p.numbers.addKnown(client, number) {
		return 0
	}

	t.Run = p.run
	t.EndMicros = (hundreds*100+tens*10+ones)*1e6 + micros
	t.Client = int(client)
	t.Name = p.scriptNames[script]
	t.Status = stream.OK
	t.Latency = time.Duration(latency) * time.Microsecond
	t.Ops = 0
	return int(at)
}

// parseLastColumnsFast reads the columns after the sixth. It returns the offset
// of the next line, or 0 to decline.
func (p *transactionParser) parseLastColumnsFast(v *digits.View, at uint8, t *stream.Transaction) uint8 {
	var seventh, eighth int64
	switch {
	case p.columns == 6 || v[at-1] != ' ':
		return 0
	case p.columns == 7:
		seventh, at = v.Field(at, '\n')
	default:
		seventh, at = v.Field(at, ' ')
		eighth, at = v.Field(at, '\n')
	}
	if uint64(seventh|eighth) > maxMicros {
		return 0
	}
	t.Lag, t.Retries = p.lagAndRetries(seventh, eighth)
	return at
}

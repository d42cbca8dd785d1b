package streamlog

import (
	"bytes"
	"strings"
	"time"
	"unicode/utf8"

	"github.com/benchpipe/benchpipe/pkg/input/internal/digits"
	"github.com/benchpipe/benchpipe/pkg/input/internal/lines"
	"github.com/benchpipe/benchpipe/pkg/stream"
)

const (
	maxFastText  = 64   // of a run id or a name, which keeps a line within a digits.View
	maxFastNames = 4096 // bounds the memory that ever new names can take
)

// A parser is the lines.Parser of a stream. Its fast path takes the lines that
// have the run of the last transaction, and a name that it has seen before.
type parser struct {
	general stream.Parser
	run     string // empty if the last transaction's is not fit for the fast path
	name    string
	names   map[string]string // Each maps to itself, so that finding one allocates nothing.
}

func newParser() lines.Parser { return new(parser) }

func (p *parser) Parse(line []byte, t *stream.Transaction) (stream.Record, error) {
	record, err := p.general.Parse(line, t)
	if record != stream.Record(t) {
		return record, err
	}
	p.run = ""
	if isPlain(t.Run) && canBeginLine(t.Run) {
		p.run = t.Run
	}
	if _, known := p.names[t.Name]; !known && isPlain(t.Name) {
		if p.names == nil || len(p.names) == maxFastNames {
			p.names = map[string]string{}
		}
		p.names[t.Name] = t.Name
	}
	return t, nil
}

// isPlain reports whether a text is short, and is written without escapes.
func isPlain(text string) bool {
	return len(text) <= maxFastText && !strings.ContainsAny(text, "\t\n\r\\")
}

// canBeginLine reports whether a run id surely means itself at the start of a line.
func canBeginLine(run string) bool {
	return run != "" && run[0] != '#' && run[0] < utf8.RuneSelf
}

func (p *parser) ParseFast(text []byte, t *stream.Transaction) int {
	if len(text) < digits.ViewSize || p.run == "" {
		return 0
	}
	v := (*digits.View)(text)
	at := uint8(len(p.run) + 1)

	// A time has sixteen digits.
	high, highLength := v.Digits(at)
	low, lowLength := v.Digits(at + 8)
	if highLength+lowLength != 16 || v[at+16] != '\t' {
		return 0
	}
	end := high*1e8 + low
	at += 17

	client, length := v.Digits(at)
	if !v.Ends(at, length, '\t') || !v.HasField(0, p.run) {
		return 0
	}
	at += length + 1

	if !v.HasField(at, p.name) && !p.switchName(v[at:]) {
		return 0
	}
	at += uint8(len(p.name) + 1)

	if string(v[at:][:3]) != "ok\t" {
		return 0
	}
	at += 3

	// Field is too long to be inlined, and most latencies have at most eight digits.
	latency, length := v.Digits(at)
	if v.Ends(at, length, '\t') {
		at += length + 1
	} else {
		latency, at = v.Field(at, '\t')
	}

	var lag, retries int64
	if string(v[at:][:4]) == "0\t0\t" {
		at += 4
	} else {
		lag, at = v.Field(at, '\t')
		retries, at = v.Field(at, '\t')
	}

	ops := int64(v[at] - '0')
	if ops <= 9 && v[at+1] == '\n' {
		at += 2
	} else {
		ops, at = v.Field(at, '\n')
	}
	if latency|lag|retries|ops < 0 {
		return 0
	}

	t.Run = p.run
	t.EndMicros = end
	t.Client = int(client)
	t.Name = p.name
	t.Status = stream.OK
	t.Latency = time.Duration(latency)
	t.Lag = time.Duration(lag)
	t.Retries = retries
	t.Ops = ops
	return int(at)
}

// switchName switches to the name that text starts with, if it is a known one.
func (p *parser) switchName(text []byte) bool {
	length := bytes.IndexByte(text[:maxFastText+1], '\t')
	if length < 0 {
		return false
	}
	name, known := p.names[string(text[:length])]
	if known {
		p.name = name
	}
	return known
}

package input

import (
	"bytes"
	"strings"
	"time"

	"github.com/benchpipe/benchpipe/pkg/stream"
)

const (
	maxUsualText  = 64   // of a run id or a name; keeps a line within a view
	maxUsualNames = 4096 // bounds the memory that ever new names can take
)

// A streamLog parses a benchpipe stream. A usual line has the run of the last
// transaction, and a name that has been seen and needs no escapes.
type streamLog struct {
	parser    stream.Parser
	run, name string
	names     map[string]string // each stands for itself
}

func (l *streamLog) parse(line []byte, t *stream.Transaction) (stream.Record, error) {
	record, err := l.parser.Parse(line, t)
	if record != stream.Record(t) {
		return record, err
	}
	if l.run = ""; isPlain(t.Run) && !strings.HasPrefix(t.Run, "#") && !strings.HasPrefix(t.Run, "\ufeff") {
		l.run = t.Run
	}
	if _, known := l.names[t.Name]; !known && isPlain(t.Name) {
		if l.names == nil || len(l.names) == maxUsualNames {
			l.names = map[string]string{}
		}
		l.names[t.Name] = t.Name
	}
	return t, nil
}

func isPlain(text string) bool {
	return len(text) <= maxUsualText && !strings.ContainsAny(text, "\t\n\r\\")
}

func (l *streamLog) parseUsual(text []byte, t *stream.Transaction) int {
	if len(text) < viewSize || l.run == "" {
		return 0
	}
	v := (*view)(text)
	at := uint8(len(l.run) + 1)
	high, m := v.digits(at) // a time has sixteen digits
	low, n := v.digits(at + 8)
	if m+n != 16 || v[at+16] != '\t' {
		return 0
	}
	end := high*1e8 + low
	at += 17
	client, n := v.digits(at)
	if !v.ends(at, n, '\t') || !v.has(0, l.run) {
		return 0
	}
	at += n + 1
	if !v.has(at, l.name) && !l.recallName(v[at:]) {
		return 0
	}
	at += uint8(len(l.name) + 1)
	if string(v[at:][:3]) != "ok\t" {
		return 0
	}
	latency, at := v.field(at+3, '\t')
	var lag, retries int64
	if string(v[at:][:4]) == "0\t0\t" {
		at += 4
	} else {
		lag, at = v.field(at, '\t')
		retries, at = v.field(at, '\t')
	}
	ops := int64(v[at] - '0')
	if ops <= 9 && v[at+1] == '\n' {
		at += 2
	} else {
		ops, at = v.field(at, '\n')
	}
	if latency|lag|retries|ops < 0 {
		return 0
	}
	t.Run, t.EndMicros, t.Client, t.Name, t.Status = l.run, end, int(client), l.name, stream.OK
	t.Latency, t.Lag, t.Retries, t.Ops = time.Duration(latency), time.Duration(lag), retries, ops
	return int(at)
}

// recallName switches to the name that text starts with, if it is a known one.
func (l *streamLog) recallName(text []byte) bool {
	length := bytes.IndexByte(text[:maxUsualText+1], '\t')
	if length < 0 {
		return false
	}
	name, known := l.names[string(text[:length])]
	if known {
		l.name = name
	}
	return known
}

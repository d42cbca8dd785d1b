package stream

import (
	"bytes"
	"fmt"
	"strconv"
	"strings"
	"time"

	"github.com/benchpipe/benchpipe/pkg/internal/digits"
)

const (
	transactionFields = 9
	maxQuickText      = 64   // of a run id or a name; keeps a line within a digits.View
	maxKnownTexts     = 4096 // bounds the memory that ever new names can take
)

// A Parser turns lines into records. It remembers the run ids and names that it
// has seen, so that a transaction costs no allocation. The zero value is ready
// to use.
type Parser struct {
	known     map[string]string // from the text of a field to its meaning
	run, name string            // of the last transaction, if they needed no unescaping
}

// TrimLine removes a line's ending and the byte-order mark that an editor may
// have put before it. Nothing is left of a blank line.
func TrimLine(line []byte) []byte {
	return bytes.TrimRight(bytes.TrimPrefix(line, []byte("\ufeff")), " \t\r\n")
}

// Parse returns the record on a line, or nil if the line is blank. For a
// transaction it fills in and returns t.
func (p *Parser) Parse(line []byte, t *Transaction) (Record, error) {
	switch line = TrimLine(line); {
	case len(line) == 0:
		return nil, nil
	case line[0] == '#':
		return parseObjectLine(line)
	}
	if err := p.parseTransaction(line, t); err != nil {
		return nil, err
	}
	return t, nil
}

// ParseUsual is a quicker Parse for the usual line: a successful transaction of
// the same run as the one before, written as this package writes it. It reads
// the first line of text and returns its length with the newline. It returns 0
// for any other line, and for those near the end of text.
func (p *Parser) ParseUsual(text []byte, t *Transaction) int {
	if len(text) < digits.ViewSize || p.run == "" || !hasField(text, p.run) {
		return 0
	}
	view := (*digits.View)(text)
	end, at := digits.Field(view, uint8(len(p.run)+1), '\t')
	client, at := digits.Field(view, at, '\t')
	if !hasField(view[at:], p.name) && !p.recallName(view[at:]) {
		return 0
	}
	at += uint8(len(p.name) + 1)
	if string(view[at:][:3]) != "ok\t" {
		return 0
	}
	latency, at := digits.Field(view, at+3, '\t')
	var lag, retries int64
	if string(view[at:][:4]) == "0\t0\t" {
		at += 4
	} else {
		lag, at = digits.Field(view, at, '\t')
		retries, at = digits.Field(view, at, '\t')
	}
	ops, at := digits.Field(view, at, '\n')
	if end|client|latency|lag|retries|ops < 0 {
		return 0
	}
	t.Run, t.EndMicros, t.Client, t.Name, t.Status = p.run, end, int(client), p.name, OK
	t.Latency, t.Lag, t.Retries, t.Ops = time.Duration(latency), time.Duration(lag), retries, ops
	return int(at)
}

func hasField(text []byte, field string) bool {
	return text[len(field)] == '\t' && string(text[:len(field)]) == field
}

// recallName switches to the name that text starts with, if it is a known one.
func (p *Parser) recallName(text []byte) bool {
	length := bytes.IndexByte(text[:maxQuickText+1], '\t')
	if length < 0 {
		return false
	}
	name, known := p.known[string(text[:length])]
	if !known || len(name) != length {
		return false
	}
	p.name = name
	return true
}

func (p *Parser) parseTransaction(line []byte, t *Transaction) error {
	var fields [transactionFields][]byte
	for i, more := 0, true; i < len(fields); i++ {
		if !more {
			return fmt.Errorf("a transaction has %d fields separated by tabs, but this line has %d", len(fields), i)
		}
		fields[i], line, more = bytes.Cut(line, []byte("\t"))
	}
	var numbers [transactionFields]int64
	for i, name := range [...]string{1: "end_us", 2: "client", 5: "latency_ns", 6: "lag_ns", 7: "retries", 8: "ops"} {
		if name == "" {
			continue
		}
		number, err := strconv.ParseUint(string(fields[i]), 10, 63)
		if err != nil {
			return fmt.Errorf("field %d, %s, must be a whole number from 0 up, not %.40q", i+1, name, string(fields[i]))
		}
		numbers[i] = int64(number)
	}
	*t = Transaction{
		Run: p.text(fields[0]), EndMicros: numbers[1], Client: int(numbers[2]), Name: p.text(fields[3]),
		Status:  ParseStatus(p.text(fields[4])),
		Latency: time.Duration(numbers[5]), Lag: time.Duration(numbers[6]), Retries: numbers[7], Ops: numbers[8],
	}
	if len(t.Run) == len(fields[0]) && len(t.Run) <= maxQuickText && !strings.HasPrefix(t.Run, "\ufeff") {
		p.run = t.Run
	}
	return nil
}

// text returns the meaning of a text field.
func (p *Parser) text(field []byte) string {
	text, known := p.known[string(field)]
	if !known {
		if p.known == nil || len(p.known) >= maxKnownTexts {
			p.known = map[string]string{}
		}
		raw := string(field)
		text = unescaper.Replace(raw)
		p.known[raw] = text
	}
	return text
}

var unescaper = strings.NewReplacer(`\t`, "\t", `\n`, "\n", `\r`, "\r", `\\`, `\`)

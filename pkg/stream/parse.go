package stream

import (
	"bytes"
	"fmt"
	"strconv"
	"strings"
	"time"
)

const (
	transactionFields = 9
	maxKnownTexts     = 4096 // bounds the memory that ever new names can take
)

// A Parser turns lines into records. It remembers the run ids and names that it
// has seen, so that a transaction costs no allocation. The zero value is ready
// to use.
type Parser struct {
	known map[string]string // from the text of a field to its meaning
}

// TrimLine removes a line's ending, and a byte-order mark before it. Any line
// may have one if files were joined with cat. Nothing is left of a blank line.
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

package captured

import (
	"bufio"
	"bytes"
	"errors"
	"fmt"
	"io"
	"strings"

	"github.com/benchpipe/benchpipe/pkg/stream"
)

// maxPreamble is how much other text may come before the first run.
const maxPreamble = 16 << 20

// A Program knows what one benchmark program prints.
type Program interface {
	// Recognizes reports whether a line is typical of the program.
	Recognizes(line []byte) bool
	// NewParser returns a parser that adds the program's runs to a transcript.
	NewParser(*Transcript) Parser
}

// A Parser is given every line of a file, and passes over those that are not its
// program's. It must look for words anywhere in a line, because a job runner may
// have put its own before them.
type Parser interface {
	// ReadLine takes a line whose words are separated by single blanks. An error
	// refuses the file.
	ReadLine(line string) error
	// Finish is called at the end of the file.
	Finish()
}

// A Transcript collects the runs of one file.
type Transcript struct {
	runs []*Printout
	line int
}

// Begin adds a run that begins on the current line.
func (t *Transcript) Begin(tool string) *Printout {
	run := &Printout{line: t.line, Header: stream.Run{
		Version:    stream.Version,
		Tool:       tool,
		Phase:      stream.PhaseRun,
		Unrecorded: []string{stream.FieldHistogram},
		Labels:     map[string]string{},
		Settings:   map[string]string{},
		Versions:   map[string]string{},
	}}
	t.runs = append(t.runs, run)
	return run
}

// Read returns the runs in a text, if there are any. Errors begin with the name.
func (programs Format) Read(text io.Reader, name string) ([]*Printout, error) {
	var t Transcript
	var parsers []Parser
	for _, program := range programs {
		parsers = append(parsers, program.NewParser(&t))
	}
	lines := bufio.NewScanner(text)
	lines.Buffer(nil, stream.MaxLineLength)
	for preamble := 0; preamble < maxPreamble && lines.Scan(); {
		t.line++
		if len(t.runs) == 0 {
			preamble += len(lines.Bytes()) + 1
		}
		line := string(bytes.Join(bytes.Fields(stream.TrimLine(lines.Bytes())), []byte(" ")))
		for _, parser := range parsers {
			if err := parser.ReadLine(line); err != nil {
				return nil, fmt.Errorf("%s:%d: %w", name, t.line, err)
			}
		}
	}
	err := lines.Err()
	if errors.Is(err, bufio.ErrTooLong) {
		err = stream.ErrLongLine
	}
	if err != nil {
		return nil, fmt.Errorf("%s:%d: %w", name, t.line+1, err)
	}
	for _, parser := range parsers {
		parser.Finish()
	}
	return t.runs, nil
}

// WordAfter returns the first word behind a key in a line, or "".
func WordAfter(line, key string) string {
	_, rest, _ := strings.Cut(line, key)
	word, _, _ := strings.Cut(strings.TrimLeft(rest, " "), " ")
	return strings.TrimRight(word, ",)")
}

// WordBefore returns the last word in front of a key in a line, or "".
func WordBefore(line, key string) string {
	rest, _, found := strings.Cut(line, key)
	if !found {
		return ""
	}
	return rest[strings.LastIndexByte(rest, ' ')+1:]
}

// SetFact sets a label, a setting or a version, unless the value is empty.
func SetFact(facts map[string]string, name, value string) {
	if value != "" {
		facts[name] = strings.Clone(value) // It must not keep its whole line alive.
	}
}

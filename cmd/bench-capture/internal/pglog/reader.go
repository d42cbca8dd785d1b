// Package pglog reads a PostgreSQL server's log, in stderr, csvlog or jsonlog
// form, and says what each entry means for its session.
package pglog

import (
	"bufio"
	"bytes"
	"encoding/csv"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"regexp"

	"golang.org/x/text/encoding/unicode"
)

// maxEntryBytes tells a long statement from a file that is no log.
const maxEntryBytes = 32 << 20

var errTooLong = fmt.Errorf("an entry is longer than the limit of %d MiB", maxEntryBytes>>20)

// ErrCutOff means that the log ends within an entry, as one that is still being written may.
var ErrCutOff = errors.New("the last entry is cut off")

// An Entry is one message of the server. What the log does not say is empty.
type Entry struct {
	Time        string `json:"timestamp"`
	Session     string `json:"session_id"`
	User        string `json:"user"`
	Database    string `json:"dbname"`
	Application string `json:"application_name"`
	Severity    string `json:"error_severity"`
	Message     string `json:"message"`
	Detail      string `json:"detail"`
	Statement   string `json:"statement"` // that failed
}

var csvStart = regexp.MustCompile(`^\s*"?\d{4}-\d\d-\d\d \d\d:\d\d:\d\d\.\d{3} [^ ,]+,`)

// Read calls visit with each entry, which is valid only during the call. The
// prefix is that of a log in stderr form. An error begins with its line number.
func Read(log io.Reader, prefix *Prefix, visit func(*Entry) error) error {
	text := bufio.NewReaderSize(unicode.UTF8BOM.NewDecoder().Reader(log), 64<<10)
	head, _ := text.Peek(text.Size()) // a lasting error comes again
	switch {
	case bytes.Contains(head, []byte("\r")) && !bytes.Contains(head, []byte("\n")):
		return atLine(1, errors.New("the lines end in CR alone; convert them to LF, as with tr '\\r' '\\n'"))
	case bytes.HasPrefix(bytes.TrimSpace(head), []byte("{")):
		return readJSON(text, visit)
	case csvStart.Match(head):
		return readCSV(text, visit)
	}
	return readStderr(text, prefix, visit)
}

func atLine(number int, err error) error {
	if errors.Is(err, bufio.ErrTooLong) {
		err = errTooLong
	} else if errors.Is(err, io.ErrUnexpectedEOF) {
		err = ErrCutOff
	}
	if err == nil {
		return nil
	}
	return fmt.Errorf("%d: %w", number, err)
}

// eachLine calls visit with each line, without its LF, and whether it had one.
func eachLine(text io.Reader, visit func(line []byte, whole bool) error) error {
	lines := bufio.NewScanner(text)
	lines.Buffer(make([]byte, 64<<10), maxEntryBytes)
	lines.Split(func(data []byte, atEOF bool) (int, []byte, error) {
		if end := bytes.IndexByte(data, '\n'); end >= 0 {
			return end + 1, data[:end+1], nil
		} else if atEOF && len(data) > 0 {
			return len(data), data, nil
		}
		return 0, nil, nil
	})
	number := 1
	for ; lines.Scan(); number++ {
		if err := visit(bytes.CutSuffix(lines.Bytes(), []byte("\n"))); err != nil {
			return atLine(number, err)
		}
	}
	return atLine(number, lines.Err())
}

func readJSON(text io.Reader, visit func(*Entry) error) error {
	return eachLine(text, func(line []byte, whole bool) error {
		var entry Entry
		if len(bytes.TrimSpace(line)) == 0 {
			return nil
		} else if err := json.Unmarshal(line, &entry); err != nil && !whole {
			return ErrCutOff
		} else if err != nil || entry.Severity == "" {
			return errors.New("this is not an entry of a jsonlog")
		}
		return visit(&entry)
	})
}

// A rationedReader fails once it has given more than is left.
type rationedReader struct {
	io.Reader
	left int
}

func (r *rationedReader) Read(p []byte) (int, error) {
	if r.left < 0 {
		return 0, errTooLong
	}
	n, err := r.Reader.Read(p)
	r.left -= n
	return n, err
}

func readCSV(text io.Reader, visit func(*Entry) error) error {
	const fields = 23 // since PostgreSQL 9.0, which later ones add to
	rationed := &rationedReader{text, maxEntryBytes}
	records := csv.NewReader(rationed)
	records.FieldsPerRecord, records.ReuseRecord = -1, true
	for line := 1; ; rationed.left = maxEntryBytes {
		f, err := records.Read()
		switch malformed, is := errors.AsType[*csv.ParseError](err); {
		case is:
			line = malformed.StartLine
		case errors.Is(err, io.EOF):
			return nil
		case err != nil:
			return atLine(line, err)
		default:
			line, _ = records.FieldPos(0)
		}
		if err != nil || len(f) < fields {
			if _, err := records.Read(); errors.Is(err, io.EOF) {
				return atLine(line, ErrCutOff)
			}
			return atLine(line, errors.New("this is not an entry of a csvlog"))
		}
		entry := Entry{Time: f[0], User: f[1], Database: f[2], Session: f[5], Severity: f[11], Message: f[13], Detail: f[14], Statement: f[19], Application: f[22]}
		if err := visit(&entry); err != nil {
			return atLine(line, err)
		}
	}
}

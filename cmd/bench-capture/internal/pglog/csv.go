package pglog

import (
	"encoding/csv"
	"errors"
	"io"
	"strings"
)

// The columns of a csvlog that we read. Later versions add theirs at the end.
const (
	csvTime        = 0
	csvUser        = 1
	csvDatabase    = 2
	csvProcess     = 3
	csvSession     = 5
	csvTransaction = 9
	csvSeverity    = 11
	csvSQLState    = 12
	csvMessage     = 13
	csvDetail      = 14
	csvStatement   = 19
	csvApplication = 22
)

var errNotCSVLog = errors.New("this is not an entry of a csvlog")

// readCSV reads a csvlog. Unless all its lines end in CRLF, a CR is part of a
// statement or a value.
func (r *Reader) readCSV(input io.Reader, place Place, endsInCRLF bool) error {
	if !endsInCRLF {
		input = crHider{input}
	}
	rationed := &rationedReader{input: input}
	records := csv.NewReader(rationed)
	records.FieldsPerRecord = -1
	records.ReuseRecord = true
	for {
		rationed.left = maxEntryBytes
		fields, err := records.Read()
		switch malformed, isMalformed := errors.AsType[*csv.ParseError](err); {
		case isMalformed:
			place.Line = malformed.StartLine
		case errors.Is(err, io.EOF):
			return nil
		case err != nil:
			return readError(place, err)
		default:
			place.Line, _ = records.FieldPos(0)
		}
		if err != nil || len(fields) <= csvApplication {
			if _, err := records.Read(); errors.Is(err, io.EOF) {
				return place.wrap(ErrCutOff)
			}
			return place.wrap(errNotCSVLog)
		}
		if len(fields) >= 2*csvApplication { // Several entries have run together.
			if strings.Contains(strings.Join(fields[csvApplication:], ""), "\x00") {
				return place.wrap(errCRAlone)
			}
			return place.wrap(errNotCSVLog)
		}
		if err := r.deliverRecord(csvEntry(fields, place)); err != nil {
			return err
		}
	}
}

func csvEntry(fields []string, place Place) *Entry {
	return &Entry{
		Place:       place,
		Time:        fields[csvTime],
		User:        fields[csvUser],
		Database:    fields[csvDatabase],
		Process:     fields[csvProcess],
		Session:     fields[csvSession],
		Transaction: fields[csvTransaction],
		Severity:    fields[csvSeverity],
		SQLState:    fields[csvSQLState],
		Message:     revealCR(fields[csvMessage]),
		Detail:      revealCR(fields[csvDetail]),
		Statement:   revealCR(fields[csvStatement]),
		Application: fields[csvApplication],
	}
}

// A crHider turns each CR into a zero byte, which no log holds. The package csv
// would drop a CR before an LF even within quotes, and so change a value.
type crHider struct{ input io.Reader }

func (h crHider) Read(p []byte) (int, error) {
	n, err := h.input.Read(p)
	for i, c := range p[:n] {
		if c == '\r' {
			p[i] = 0
		}
	}
	return n, err
}

func revealCR(field string) string { return strings.ReplaceAll(field, "\x00", "\r") }

package pgbenchlog

import (
	"bytes"
	"strings"
	"testing"
	"time"

	"github.com/benchpipe/benchpipe/pkg/input/internal/digits"
	"github.com/benchpipe/benchpipe/pkg/input/internal/format"
	"github.com/benchpipe/benchpipe/pkg/stream"
)

func headOf(text string) [][]byte { return bytes.Split([]byte(text), []byte("\n")) }

func TestRecognize(t *testing.T) {
	for text, want := range map[string]format.Match{
		"0 1 412 0 1798000000 7":          format.Certain,
		"1798000000 2 30 500 10 20":       format.Certain,
		"damaged\n0 1 412 0 1798000000 7": format.Possible,
		"0;1;412;0;1798000000;7":          format.Possible,
		"1 2 3 4 5 6":                     format.None,
	} {
		if got := (Format{}).Recognize(headOf(text), format.Options{}); got != want {
			t.Errorf("%q: got match %d; want %d", text, got, want)
		}
	}
}

func TestTheLayoutHasTheStartAndTheInterval(t *testing.T) {
	log, _ := findLayout(headOf("0 1 400 0 1798000000 900\n1 1 700 0 1798000000 800"))
	if log.aggregated || log.startMicros != 1798000000_000800 || log.activeMicros != 1798000000_000100 {
		t.Errorf("got %+v", log)
	}
	aggregated, _ := findLayout(headOf("1798000000 2 30 500 10 20\n1798000005 0 0 0 0 0"))
	if !aggregated.aggregated || aggregated.interval != 5*time.Second {
		t.Errorf("got %+v", aggregated)
	}
}

func TestASheetsHeaderGivesTheOrderOfItsColumns(t *testing.T) {
	head := headOf("Friday;;\nnote;Time;client_id;transaction_no;script_no;time_epoch;time_us;retries\n\"a; b\";1689,00;3;1;0;1798000000;7;2")
	found, _ := findLayout(head)
	row, err := found.sheet.row(head[2])
	if string(row) != "3 1 1689 0 1798000000 7 2" || err != nil || found.sheet.seventhColumn != stream.FieldRetries {
		t.Errorf("got %q, the error %v and the seventh column %q", row, err, found.sheet.seventhColumn)
	}
}

func TestProcessName(t *testing.T) {
	given := map[string]bool{"log.7": true}
	for path, want := range map[string]string{
		"log.123":      "log.123",
		"log.123.1":    "log.123",
		"log.7.9":      "log.7",
		"pg.18.40123":  "pg.18.40123", // The prefix is pg.18.
		"pg.18.4012.3": "pg.18.4012",
	} {
		if got := processName(path, given); got != want {
			t.Errorf("%s: got %s; want %s", path, got, want)
		}
	}
}

// FuzzParseFast checks that the fast path agrees with the general parser.
func FuzzParseFast(f *testing.F) {
	f.Add("3 1 412 0 1798000000 7\n")
	f.Add("31 12345678 12345678 11 1798000000 999999 5\n")
	f.Add("0 1 0 1 1798000000 0 123456789 2\n")
	f.Add("3 1 412 0 1798000000 1000000\n")
	f.Fuzz(func(t *testing.T, line string) {
		text := []byte(line + strings.Repeat("\n", digits.ViewSize))
		for columns := 6; columns <= 8; columns++ {
			p := &transactionParser{columns: columns, seventhColumn: stream.FieldLag, scriptNames: strings.Fields("a b c d e f g h i j k l")}
			p.numbers.add(40, 1) // The fast path declines clients for which there is no room.
			var fast, general stream.Transaction
			length := p.ParseFast(text, &fast)
			if length == 0 {
				continue
			}
			if _, err := p.Parse(text[:length], &general); err != nil || fast != general || length != bytes.IndexByte(text, '\n')+1 {
				t.Errorf("read %d bytes as %+v; want %+v, %v", length, fast, general, err)
			}
		}
	})
}

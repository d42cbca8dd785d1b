package streamlog

import (
	"bytes"
	"strings"
	"testing"

	"github.com/benchpipe/benchpipe/pkg/input/internal/digits"
	"github.com/benchpipe/benchpipe/pkg/input/internal/format"
	"github.com/benchpipe/benchpipe/pkg/stream"
)

const transaction = "r\t1798000000000412\t3\tn\tok\t412345\t0\t0\t7\n"

func TestRecognize(t *testing.T) {
	for text, want := range map[string]format.Match{
		transaction:                     format.Certain,
		"starting vacuum\n#run\t{cut":   format.Certain,
		"#news\t{}":                     format.Fallback,
		"0 1 412 0 1798000000 7":        format.None,
		"0\t1\t412\t0\t1798000000\t7\n": format.None,
	} {
		head := bytes.Split([]byte(strings.TrimSpace(text)), []byte("\n"))
		if got := (Format{}).Recognize(head, format.Options{}); got != want {
			t.Errorf("%q: got match %d; want %d", text, got, want)
		}
	}
}

func padded(line string) []byte { return []byte(line + strings.Repeat("\n", digits.ViewSize)) }

func TestWhatProducersWriteTakesTheFastPath(t *testing.T) {
	want := stream.Transaction{Run: "r", EndMicros: 1798000000000413, Client: 12, Name: "n", Latency: 9e9, Lag: 5, Retries: 1, Ops: 30}
	line := string(want.AppendLine(nil))
	p := newParser()
	var got stream.Transaction
	if _, err := p.Parse([]byte(transaction), &got); err != nil {
		t.Fatal(err)
	}
	if length := p.ParseFast(padded(line), &got); length != len(line) || got != want {
		t.Errorf("read %d bytes as %+v", length, got)
	}
}

// FuzzParseFast checks that the fast path agrees with the general parser.
func FuzzParseFast(f *testing.F) {
	f.Add(transaction, transaction)
	f.Add(transaction, "r\t1798000000000412\t12345678\tn\tok\t1234567890123456\t12345678\t9\t10\n")
	f.Add(transaction, "r\t1798000000000412\t\tn\tok\t1\t0\t0\t7\n")
	f.Fuzz(func(t *testing.T, first, line string) {
		p := newParser()
		var fast, general stream.Transaction
		_, _ = p.Parse([]byte(first), &general)
		text := padded(line)
		length := p.ParseFast(text, &fast)
		if length == 0 {
			return
		}
		if _, err := p.Parse(text[:length], &general); err != nil || fast != general || length != bytes.IndexByte(text, '\n')+1 {
			t.Errorf("read %d bytes as %+v; want %+v, %v", length, fast, general, err)
		}
	})
}

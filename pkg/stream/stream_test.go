package stream_test

import (
	"bytes"
	"errors"
	"math"
	"os"
	"reflect"
	"strings"
	"testing"
	"time"

	"github.com/benchpipe/benchpipe/pkg/stream"
)

const start = 1798000000000000

func readAll(text string) ([]stream.Record, error) {
	var records []stream.Record
	reader := stream.NewReader(strings.NewReader(text))
	for reader.Scan() {
		record := reader.Record()
		if t, borrowed := record.(*stream.Transaction); borrowed {
			record = new(*t)
		}
		records = append(records, record)
	}
	return records, reader.Err()
}

func wantRecords(t *testing.T, text string, want ...stream.Record) {
	t.Helper()
	got, err := readAll(text)
	if err != nil || len(got) != len(want) {
		t.Fatalf("got %d records and error %v, want %d records", len(got), err, len(want))
	}
	for i := range want {
		if !reflect.DeepEqual(got[i], want[i]) {
			t.Errorf("record %d:\n got %+v\nwant %+v", i, got[i], want[i])
		}
	}
}

// version1 is what testdata/v1.log holds. That file must never change.
func version1() []stream.Record {
	return []stream.Record{
		&stream.Run{
			Version: 1, ID: "k3v9x2qa", Tool: "bench-run", StartMicros: start, Phase: stream.PhaseRun,
			Labels: map[string]string{"clients": "4"}, Settings: map[string]string{"protocol": "simple"},
			Versions: map[string]string{"server": "18.0"}, Host: map[string]string{"os": "linux"}, Shard: &stream.Shard{Count: 1},
		},
		&stream.Transaction{Run: "k3v9x2qa", EndMicros: start + 412, Client: 3, Name: "tpcb-like", Latency: 412345, Lag: 45, Ops: 7},
		&stream.Transaction{Run: "k3v9x2qa", EndMicros: start + 1877, Client: 1, Name: "a\tb\n\r\\t é", Status: stream.Serialization, Latency: 1530112, Retries: 2, Ops: 9},
		&stream.Window{
			Run: "k3v9x2qa", StartMicros: start + 1e6, DurationMicros: 1e6, Name: "tpcb-like", Counts: map[string]int64{"ok": 2, "skipped": 1}, Retries: 1, Ops: 14,
			Latency: &stream.Distribution{Min: 1e6, Max: 3e6, Sum: 4e6, SumSquares: 1e13, HDR: "HISTFAAAACt42pJpmSzMwMDAzgABzFCaEUzqHjtg/wEicHAdI9NqCSZAAAAA//90cgZr"},
		},
		&stream.Window{Run: "k3v9x2qa", StartMicros: start + 1e6, DurationMicros: 1e6, Name: "cart", Step: "get", Counts: map[string]int64{"error": 1}, Hits: 5, Misses: 6},
		&stream.Sample{Run: "k3v9x2qa", TimeMicros: start + 2e6, Source: stream.SourceServer, Metrics: map[string]float64{"wal_bytes_total": 8192}},
		&stream.Event{Run: "k3v9x2qa", TimeMicros: start + 25e5, Kind: stream.EventConnectionBack, Message: "at last", DurationMicros: 5e5},
		&stream.End{Run: "k3v9x2qa", EndMicros: start + 3e6, Outcome: stream.Complete, Transactions: 5},
	}
}

func fixture(t testing.TB) string {
	text, err := os.ReadFile("testdata/v1.log")
	if err != nil {
		t.Fatal(err)
	}
	return string(text)
}

func TestVersion1IsRead(t *testing.T) {
	text := fixture(t)
	for name, variant := range map[string]string{
		"as written":      text,
		"CRLF":            strings.ReplaceAll(text, "\n", "\r\n"),
		"byte-order mark": "\ufeff" + text,
		"blank lines":     strings.ReplaceAll("\n"+text, "\n", "\n\n"),
		"no last newline": strings.TrimSuffix(text, "\n"),
		"unknown lines":   "# a note\n#future\t{\"x\":1}\n" + text,
		"unknown keys":    strings.ReplaceAll(text, "\t{", "\t{\"future\":[1],"),
		"extra fields":    strings.ReplaceAll(text, "\t7\n", "\t7\tfuture\n"),
	} {
		t.Run(name, func(t *testing.T) { wantRecords(t, variant, version1()...) })
	}
}

func TestVersion1IsWritten(t *testing.T) {
	var text []byte
	for _, record := range version1() {
		text = record.AppendLine(text)
	}
	if want := fixture(t); string(text) != want {
		t.Errorf("got\n%s\nwant\n%s", text, want)
	}
}

func TestUnknownStatusIsAFailure(t *testing.T) {
	wantRecords(t, "r\t1\t2\tn\tmelted\t3\t0\t0\t1\n",
		&stream.Transaction{Run: "r", EndMicros: 1, Client: 2, Name: "n", Status: stream.Error, Latency: 3, Ops: 1})
	for status := range stream.Status(stream.Statuses) {
		if stream.ParseStatus(status.String()) != status || status.Failed() != (status > stream.Skipped) {
			t.Errorf("status %d, %s, is misread", status, status)
		}
	}
}

func TestReadingsThatJSONCannotHoldAreLeftOut(t *testing.T) {
	sample := stream.Sample{Run: "r", Metrics: map[string]float64{"a": math.NaN(), "b": math.Inf(1), "c": 1}}
	wantRecords(t, string(sample.AppendLine(nil)), &stream.Sample{Run: "r", Metrics: map[string]float64{"c": 1}})
}

func TestBadLines(t *testing.T) {
	for line, want := range map[string]string{
		"r\t1\t2":                                   "has 9 fields separated by tabs, but this line has 3",
		"r\t1\t2\tn\tok\t-3\t0\t0\t1":               "field 6, latency_ns",
		"r\t1.5\t2\tn\tok\t3\t0\t0\t1":              "field 2, end_us",
		"#run\t{":                                   "does not hold a JSON object",
		"#end\t{\"run\":\"r\"}":                     `has no valid "end_us"`,
		"#run\t{\"v\":2}":                           "version 2",
		strings.Repeat("x", stream.MaxLineLength+1): "longer than 4 MiB",
	} {
		_, err := readAll("\n" + line + "\n")
		if err == nil || !strings.HasPrefix(err.Error(), "line 2: ") || !strings.Contains(err.Error(), want) {
			t.Errorf("%.40q: got %v, want line 2 and %q", line, err, want)
		}
		if errors.Is(err, stream.ErrVersion) != (want == "version 2") {
			t.Errorf("%.40q: ErrVersion is misreported in %v", line, err)
		}
	}
}

func TestTransactionsCostNoAllocation(t *testing.T) {
	const rounds, batch = 5, 1000
	transactions := []stream.Transaction{
		{Run: "k3v9x2qa", EndMicros: start, Client: 1234, Name: "tpcb-like", Latency: time.Second, Lag: time.Millisecond, Ops: 7},
		{Run: "k3v9x2qa", EndMicros: start, Name: "with\ttab", Status: stream.Deadlock, Retries: 12},
	}
	text := make([]byte, 0, 1<<20)
	if allocations := testing.AllocsPerRun(rounds, func() {
		for i := range batch {
			text = transactions[i%2].AppendLine(text)
		}
	}); allocations != 0 {
		t.Errorf("writing %d transactions allocates %v times", batch, allocations)
	}
	reader := stream.NewReader(bytes.NewReader(text))
	if allocations := testing.AllocsPerRun(rounds, func() {
		for i := range batch {
			if !reader.Scan() || *reader.Record().(*stream.Transaction) != transactions[i%2] {
				t.Fatalf("transaction %d is misread: %v", i, reader.Err())
			}
		}
	}); allocations != 0 {
		t.Errorf("reading %d transactions allocates %v times", batch, allocations)
	}
}

// FuzzParse checks that whatever can be read survives being written and read again.
func FuzzParse(f *testing.F) {
	for line := range strings.Lines(fixture(f)) {
		f.Add(line)
	}
	f.Fuzz(func(t *testing.T, line string) {
		var parser stream.Parser
		record, err := parser.Parse([]byte(line), new(stream.Transaction))
		if transaction, ok := record.(*stream.Transaction); record == nil || err != nil || ok && strings.ContainsAny(transaction.Run, "\t\n\r\\\ufeff") {
			return // a run id is written without escapes
		}
		written := record.AppendLine(nil)
		if _, unknown := record.(*stream.Unknown); unknown {
			return
		}
		again, err := parser.Parse(written, new(stream.Transaction))
		if err != nil || !bytes.Equal(again.AppendLine(nil), written) {
			t.Errorf("%q is read back as %+v, %v", written, again, err)
		}
	})
}

package stream

import (
	"bytes"
	"encoding/json"
	"fmt"
	"reflect"
	"strings"
	"testing"
)

func everySecond() []Record {
	latency := &Distribution{Min: 1, Max: 9, Sum: 10, SumSquares: 8.25e21, HDR: "HISTFAAA+/=="}
	return []Record{
		&Window{Run: "r", StartMicros: 5, DurationMicros: 1e6, Name: "é", Step: `\set "x" <`, Counts: map[string]int64{"ok": 2, "deadlock": 1},
			Retries: 1, Ops: 2, Hits: 3, Misses: 4, Latency: latency, Lag: latency},
		&Window{Run: "r", Counts: map[string]int64{"skipped": 1}},
		&Sample{Run: "r", TimeMicros: 7, Source: SourceHost, Metrics: map[string]float64{"a": -0.5, "b:c": 1e-9}},
		&Sample{Run: "r"},
	}
}

func TestWhatProducersWriteEverySecondTakesTheFastPath(t *testing.T) {
	for _, record := range everySecond() {
		word, text, _ := bytes.Cut(TrimLine(record.AppendLine(nil)), []byte("\t"))
		if got := parseObjectFast(word, text); !reflect.DeepEqual(got, record) {
			t.Errorf("%s was read as %+v", text, got)
		}
	}
}

// FuzzParseObjectFast checks that the quick parser agrees with the careful one.
func FuzzParseObjectFast(f *testing.F) {
	for _, record := range everySecond() {
		f.Add(TrimLine(record.AppendLine(nil)))
	}
	f.Fuzz(func(t *testing.T, line []byte) {
		word, text, _ := bytes.Cut(line, []byte("\t"))
		if quick := parseObjectFast(word, text); quick != nil {
			if careful, err := decodeObject(word, text, line); err != nil || !reflect.DeepEqual(quick, careful) {
				t.Errorf("read %+v; want %+v, %v", quick, careful, err)
			}
		}
	})
}

// BenchmarkParseObject compares the fast path with the general decoder, and with
// the least that encoding/json can do: filling the record with no checks at all.
func BenchmarkParseObject(b *testing.B) {
	latency := &Distribution{Min: 81_234, Max: 9_412_345, Sum: 4.1e9, SumSquares: 8.25e15, HDR: strings.Repeat("HISTFAAA", 200)}
	metrics := map[string]float64{}
	for i := range 20 {
		metrics[fmt.Sprint("some_metric_total_", i)] = 12345.678 * float64(i)
	}
	for _, c := range []struct {
		name   string
		record Record
		empty  func() any
	}{
		{"window", &Window{Run: "k3v9x2qa", Name: "tpcb-like", Counts: map[string]int64{"ok": 9000}, Latency: latency}, func() any { return new(Window) }},
		{"sample", &Sample{Run: "k3v9x2qa", Source: SourceHost, Metrics: metrics}, func() any { return new(Sample) }},
	} {
		line := TrimLine(c.record.AppendLine(nil))
		word, text, _ := bytes.Cut(line, []byte("\t"))
		b.Run(c.name+"/fast", func(b *testing.B) {
			for b.Loop() {
				if parseObjectFast(word, text) == nil {
					b.Fatal("the line was declined")
				}
			}
		})
		b.Run(c.name+"/general", func(b *testing.B) {
			for b.Loop() {
				if _, err := decodeObject(word, text, line); err != nil {
					b.Fatal(err)
				}
			}
		})
		b.Run(c.name+"/unmarshal", func(b *testing.B) {
			for b.Loop() {
				if err := json.Unmarshal(text, c.empty()); err != nil {
					b.Fatal(err)
				}
			}
		})
	}
}

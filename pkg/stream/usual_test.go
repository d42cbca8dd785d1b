package stream

import (
	"bytes"
	"reflect"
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

func TestWhatProducersWriteEverySecondIsUsual(t *testing.T) {
	for _, record := range everySecond() {
		word, text, _ := bytes.Cut(TrimLine(record.AppendLine(nil)), []byte("\t"))
		if got := parseUsualObject(word, text); !reflect.DeepEqual(got, record) {
			t.Errorf("%s was read as %+v", text, got)
		}
	}
}

// FuzzUsualObjects checks that the quick parser agrees with the careful one.
func FuzzUsualObjects(f *testing.F) {
	for _, record := range everySecond() {
		f.Add(TrimLine(record.AppendLine(nil)))
	}
	f.Fuzz(func(t *testing.T, line []byte) {
		word, text, _ := bytes.Cut(line, []byte("\t"))
		if quick := parseUsualObject(word, text); quick != nil {
			if careful, err := decodeObject(word, text, line); err != nil || !reflect.DeepEqual(quick, careful) {
				t.Errorf("read %+v; want %+v, %v", quick, careful, err)
			}
		}
	})
}

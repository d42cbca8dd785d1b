package stream

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
)

// ErrVersion is the cause of the error for a stream that is too new.
var ErrVersion = errors.New("upgrade benchpipe to read it")

// An object is the JSON of a "#word" line, with the first fault found in it.
type object struct {
	values map[string]json.RawMessage
	err    error
}

func parseObjectLine(line []byte) (Record, error) {
	word, text := line, []byte(nil)
	if i := bytes.IndexAny(line, "\t "); i >= 0 {
		word, text = line[:i], line[i+1:]
	}
	if record := parseObjectFast(word, text); record != nil {
		return record, nil
	}
	return decodeObject(word, text, line)
}

func decodeObject(word, text, line []byte) (Record, error) {
	var decode func(*object) Record
	switch string(word) {
	case "#run":
		decode = decodeRun
	case "#window":
		decode = decodeWindow
	case "#sample":
		decode = decodeSample
	case "#event":
		decode = decodeEvent
	case "#end":
		decode = decodeEnd
	default:
		return &Unknown{Line: string(line)}, nil
	}
	var o object
	if err := json.Unmarshal(text, &o.values); err != nil {
		return nil, fmt.Errorf("the %s line does not hold a JSON object: %w", word, err)
	}
	record := decode(&o)
	switch {
	case o.err != nil:
		return nil, fmt.Errorf("the %s line %w", word, o.err)
	case record == nil:
		return &Unknown{Line: string(line)}, nil
	}
	return record, nil
}

// lookup returns the value of a key, and false if there is none of that shape.
func lookup[T any](o *object, key string) (T, bool) {
	var value *T
	if err := json.Unmarshal(o.values[key], &value); err != nil || value == nil {
		return *new(T), false
	}
	return *value, true
}

func optional[T any](o *object, key string) T {
	value, _ := lookup[T](o, key)
	return value
}

func required[T any](o *object, key string) T {
	value, found := lookup[T](o, key)
	if !found && o.err == nil {
		o.err = fmt.Errorf("has no valid %q", key)
	}
	return value
}

// texts returns an object's strings, and its numbers and booleans as text.
func texts(o *object, key string) map[string]string {
	inner := object{values: optional[map[string]json.RawMessage](o, key)}
	if inner.values == nil {
		return nil
	}
	result := map[string]string{}
	for name, raw := range inner.values {
		if text, isString := lookup[string](&inner, name); isString {
			result[name] = text
		} else if !bytes.ContainsAny(raw[:1], "{[n") {
			result[name] = string(raw)
		}
	}
	return result
}

func decodeRun(o *object) Record {
	version := required[int](o, "v")
	if version > Version {
		o.err = fmt.Errorf("opens a stream of version %d, and this release knows only version %d; %w", version, Version, ErrVersion)
	}
	run := &Run{
		Version: version, ID: required[string](o, "run"), Tool: optional[string](o, "tool"),
		StartMicros: required[int64](o, "start_us"), Phase: required[Phase](o, "phase"),
		Labels: texts(o, "labels"), Settings: texts(o, "settings"), Versions: texts(o, "versions"), Host: texts(o, "host"),
		Defaults:     optional[map[string]string](o, "defaults"),
		ActiveMicros: optional[int64](o, "active_us"), Unrecorded: optional[[]string](o, "unrecorded"),
		Note: optional[string](o, "note"), Shape: optional[Shape](o, "shape"),
		Shard: decodeShard(o), Clock: optional[*Clock](o, "clock"), LateMicros: optional[int64](o, "late_us"),
		Fingerprint: optional[*Fingerprint](o, "fingerprint"), PerMinute: optional[*PerMinute](o, "per_minute"),
		QuerySet: optional[*QuerySet](o, "query_set"),
		Design:   optional[*Design](o, "design"),
	}
	if rate := optional[float64](o, "sampling_rate"); MinSamplingRate <= rate && rate <= 1 {
		run.SamplingRate = rate
	}
	return run
}

func decodeWindow(o *object) Record {
	return &Window{
		Run: required[string](o, "run"), StartMicros: required[int64](o, "start_us"), DurationMicros: required[int64](o, "duration_us"),
		Name: optional[string](o, "name"), Step: optional[string](o, "step"), Counts: required[map[string]int64](o, "counts"),
		Retries: optional[int64](o, "retries"), Ops: optional[int64](o, "ops"),
		Hits: optional[int64](o, "hits"), Misses: optional[int64](o, "misses"),
		Latency: optional[*Distribution](o, "latency_ns"), Lag: optional[*Distribution](o, "lag_ns"),
	}
}

// moment returns the run and the time of a sample or an event. Neither is
// required, but without them the line cannot be placed.
func moment(o *object) (run string, micros int64, found bool) {
	run, hasRun := lookup[string](o, "run")
	micros, hasTime := lookup[int64](o, "time_us")
	return run, micros, hasRun && hasTime
}

func decodeSample(o *object) Record {
	run, micros, found := moment(o)
	if !found {
		return nil
	}
	sample := &Sample{Run: run, TimeMicros: micros, Source: optional[string](o, "source"), LoadEnded: optional[bool](o, "load_ended")}
	metrics := object{values: optional[map[string]json.RawMessage](o, "metrics")}
	if len(metrics.values) > 0 {
		sample.Metrics = make(map[string]float64, len(metrics.values))
	}
	for name := range metrics.values {
		if value, isNumber := lookup[float64](&metrics, name); isNumber {
			sample.Metrics[name] = value
		}
	}
	return sample
}

func decodeEvent(o *object) Record {
	run, micros, found := moment(o)
	if !found {
		return nil
	}
	return &Event{
		Run: run, TimeMicros: micros, Kind: optional[string](o, "kind"),
		Message: optional[string](o, "message"), DurationMicros: optional[int64](o, "duration_us"),
		Outage: optional[string](o, "outage"), Trial: optional[*Trial](o, "trial"), Capacity: optional[*Capacity](o, "capacity"),
		Warning: optional[*Warning](o, "warning"),
	}
}

func decodeEnd(o *object) Record {
	return &End{
		Run: required[string](o, "run"), EndMicros: required[int64](o, "end_us"),
		Outcome: required[Outcome](o, "status"), Transactions: required[int64](o, "transactions"), Details: decodeDetails(o),
		MeasuredMicros: optional[int64](o, "measured_until_us"), Shard: decodeShard(o),
		Invocation: optional[string](o, "invocation"), MoreFollow: optional[bool](o, "more_follow"),
	}
}

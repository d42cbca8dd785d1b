package stream

import (
	"encoding/json"
	"maps"
	"math"
	"strconv"
)

// AppendLine appends the transaction's line to dst. It allocates only to grow dst.
func (t *Transaction) AppendLine(dst []byte) []byte {
	dst = append(dst, t.Run...)
	dst = appendField(dst, t.EndMicros)
	dst = appendField(dst, int64(t.Client))
	dst = appendEscaped(append(dst, '\t'), t.Name)
	dst = append(append(dst, '\t'), t.Status.String()...)
	dst = appendField(dst, int64(t.Latency))
	dst = appendField(dst, int64(t.Lag))
	dst = appendField(dst, t.Retries)
	dst = appendField(dst, t.Ops)
	return append(dst, '\n')
}

func appendField(dst []byte, n int64) []byte {
	if 0 <= n && n <= 9 {
		return append(dst, '\t', '0'+byte(n))
	}
	return strconv.AppendInt(append(dst, '\t'), n, 10)
}

func appendEscaped(dst []byte, name string) []byte {
	for i := range len(name) {
		switch c := name[i]; c {
		case '\t':
			dst = append(dst, `\t`...)
		case '\n':
			dst = append(dst, `\n`...)
		case '\r':
			dst = append(dst, `\r`...)
		case '\\':
			dst = append(dst, `\\`...)
		default:
			dst = append(dst, c)
		}
	}
	return dst
}

// AppendLine appends the #run line to dst, with this package's Version.
func (r *Run) AppendLine(dst []byte) []byte {
	run := *r
	run.Version = Version
	if run.Labels == nil {
		run.Labels = map[string]string{}
	}
	return appendObject(dst, "#run", &run)
}

// AppendLine appends the #window line to dst.
func (w *Window) AppendLine(dst []byte) []byte { return appendObject(dst, "#window", w) }

// AppendLine appends the #sample line to dst. Readings that are not finite,
// which JSON cannot express, are left out.
func (s *Sample) AppendLine(dst []byte) []byte {
	sample := *s
	sample.Metrics = maps.Clone(s.Metrics)
	maps.DeleteFunc(sample.Metrics, func(_ string, value float64) bool { return math.IsNaN(value) || math.IsInf(value, 0) })
	return appendObject(dst, "#sample", &sample)
}

// AppendLine appends the #event line to dst.
func (e *Event) AppendLine(dst []byte) []byte { return appendObject(dst, "#event", e) }

// AppendLine appends the #end line to dst.
func (e *End) AppendLine(dst []byte) []byte { return appendObject(dst, "#end", e) }

// AppendLine appends the line as it was read to dst.
func (u *Unknown) AppendLine(dst []byte) []byte { return append(append(dst, u.Line...), '\n') }

func appendObject[T *Run | *Window | *Sample | *Event | *End](dst []byte, word string, record T) []byte {
	object, err := json.Marshal(record)
	if err != nil {
		panic(err) // only a sum that is not finite fails, and durations cannot add up to one
	}
	dst = append(append(dst, word...), '\t')
	return append(append(dst, object...), '\n')
}

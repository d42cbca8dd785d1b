package output

import (
	"bufio"
	"encoding/json"
	"slices"
	"strconv"

	"github.com/benchpipe/benchpipe/cmd/bench-agg/internal/analysis"
	"github.com/benchpipe/benchpipe/pkg/input"
	"github.com/benchpipe/benchpipe/pkg/result"
	"github.com/benchpipe/benchpipe/pkg/stream"
	"github.com/benchpipe/benchpipe/pkg/warning"
)

// An object is a JSON object whose keys keep their order.
type object []member

type member struct {
	key   string
	value any // for encoding/json
}

func (o object) MarshalJSON() ([]byte, error) {
	text := []byte{'{'}
	for i, m := range o {
		value, err := json.Marshal(m.value)
		if err != nil {
			return nil, err
		}
		if i > 0 {
			text = append(text, ',')
		}
		text = append(append(strconv.AppendQuote(text, m.key), ':'), value...)
	}
	return append(text, '}'), nil
}

// list turns items into a JSON array, even if there are none.
func list[T any](items []T) []T { return append([]T{}, items...) }

func nullable[T any](value T, known bool) *T {
	if !known {
		return nil
	}
	return &value
}

func numberOrNull(value float64, known bool) *json.Number {
	return nullable(json.Number(number(value)), known)
}

// A jsonWriter writes one object a line.
type jsonWriter struct {
	out     *bufio.Writer
	options Options
}

func (w *jsonWriter) write(o object) error { return json.NewEncoder(w.out).Encode(o) }

func (w *jsonWriter) Window(window *analysis.Window) error {
	for _, row := range window.Rows {
		if err := w.write(w.row("window", row)); err != nil {
			return err
		}
	}
	return nil
}

func (w *jsonWriter) Report(report *analysis.Report) error {
	var lines []object
	for _, total := range report.Totals {
		for i, row := range total.Rows {
			line := append(w.row("total", row), member{"outcome", total.Subject.Outcome})
			if w.options.Histogram {
				line = append(line, member{"histogram", list(bins(&row.Summary.Latency))})
			}
			if i == 0 {
				line = slices.Concat(line, circumstances(total), cautions(report, total.Notes...))
			}
			lines = append(lines, line)
		}
	}
	for _, c := range report.Repeats {
		for _, part := range c.Parts() {
			files := []object{}
			for _, file := range byFile(c, part) {
				files = append(files, append(object{{"file", file.name}}, w.summary(file.Summary)...))
			}
			lines = append(lines, slices.Concat(object{{"type", "repeats"}, {"phase", c.Phase}, {"labels", c.Labels}}, keyMembers(part),
				w.summary(c.Summarize(part)), object{{"settings", c.Settings}, {"left_out", ids(c.LeftOut())}, {"files", files}}))
		}
	}
	for _, line := range lines {
		if err := w.write(line); err != nil {
			return err
		}
	}
	return nil
}

func (w *jsonWriter) summary(s result.Summary) object {
	members := object{{"runs", s.Runs}}
	for _, statistic := range statistics(s) {
		members = append(members, member{statistic.name, w.figures(statistic.figures)})
	}
	return members
}

func (w *jsonWriter) row(kind string, row analysis.Row) object {
	s := row.Subject
	return slices.Concat(
		object{{"type", kind}, {"run", s.ID}, {"phase", s.Phase}, {"labels", s.Labels}},
		keyMembers(row.Key),
		object{{"start_us", row.StartMicros}},
		w.figures(row.Figures),
		object{{"too_few_samples", list(row.Thin(w.options.Percentiles))}, {"tool", s.Tool}, {"run_start_us", s.StartMicros}},
	)
}

func ids(runs []*result.Run) []string {
	all := []string{}
	for _, run := range runs {
		all = append(all, run.ID)
	}
	return all
}

func keyMembers(key input.Key) object {
	var members object
	for part, value := range key.All() {
		if part == "client" {
			members = append(members, member{part, nullable(json.Number(value), value != "")})
		} else {
			members = append(members, member{part, nullable(value, value != "")})
		}
	}
	return members
}

func (w *jsonWriter) figures(values result.Figures) object {
	var members object
	for _, c := range w.options.columnsNamed("secs", "ok", "failed", "skipped", "retries", "tps", "ops_per_sec") {
		members = append(members, member{string(c), numberOrNull(c.of(values))})
	}
	known := func(names ...column) (found object) {
		for _, c := range w.options.columnsNamed(names...) {
			if value, has := c.of(values); has {
				found = append(found, member{string(c), json.Number(number(value))})
			}
		}
		return found
	}
	latency, lag := known("min", "mean", "stddev", "percentiles", "max"), known("lag_mean", "lag_max")
	for i := range lag {
		lag[i].key = lag[i].key[len("lag_"):]
	}
	members = append(members, member{"latency_ms", nullable(latency, latency != nil)}, member{"lag_ms", nullable(lag, lag != nil)})
	members = append(members, known("hits", "misses", result.Offered)...)
	if storage := known(storageColumns()...); storage != nil {
		members = append(members, member{"storage", storage})
	}
	return members
}

// circumstances returns what a total says beyond its figures.
func circumstances(total *analysis.Total) object {
	outages := []object{}
	for _, o := range total.Outages {
		outages = append(outages, object{{"start_us", o.StartMicros}, {"secs", seconds(o.EndMicros - o.StartMicros)}, {"recovered", o.Recovered}})
	}
	members := object{{"late", total.Late}, {"events", list(total.Subject.Events)}, {"outages", outages}}
	members = append(members, details(total.Subject)...)
	if runs := total.Subject.Runs; len(runs) == 1 {
		for i, facts := range []map[string]string{runs[0].Settings, runs[0].Versions, runs[0].Host} {
			if len(facts) > 0 {
				members = append(members, member{[]string{"settings", "versions", "host"}[i], facts})
			}
		}
	}
	var slowest []object
	for _, t := range total.Slowest {
		slowest = append(slowest, object{
			{"end_us", t.EndMicros}, {"client", t.Client}, {"name", t.Name}, {"status", t.Status.String()},
			{"latency_ms", float64(t.Latency) / 1e6}, {"lag_ms", nullable(float64(t.Lag)/1e6, total.Subject.Records(stream.FieldLag))},
		})
	}
	if slowest != nil {
		members = append(members, member{"slowest", slowest})
	}
	return members
}

func details(s *analysis.Subject) object {
	counts, examples := map[string]int64{}, map[string]string{}
	for code, errors := range s.Details.Errors {
		counts[code], examples[code] = errors.Count, errors.Example
	}
	members := object{{"errors", nullable(counts, s.Whole)}, {"error_examples", nullable(examples, s.Whole)}, {"note", nullable(s.Note, s.Note != "")}}
	if len(s.Runs) == 1 && len(s.Details.Statements)+len(s.Details.Waits) > 0 {
		members = append(members, member{"statements", list(s.Details.Statements)}, member{"waits", s.Details.Waits})
	}
	return members
}

func cautions(report *analysis.Report, notes ...string) object {
	return object{{"notes", list(notes)}, {"warnings", list(warning.Strings(report.Warnings))}, {"incomplete", list(report.Incomplete)}}
}

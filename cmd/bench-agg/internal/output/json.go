package output

import (
	"bufio"
	"encoding/json"
	"slices"
	"strconv"
	"strings"

	"github.com/benchpipe/benchpipe/internal/answer"
	"github.com/benchpipe/benchpipe/internal/collect"
	"github.com/benchpipe/benchpipe/pkg/figure"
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

func number(value float64) json.Number { return json.Number(figure.Plain(value)) }

func numberOrNull(value float64, known bool) *json.Number { return nullable(number(value), known) }

// A jsonWriter writes one object a line.
type jsonWriter struct {
	out     *bufio.Writer
	options Options
	// The figures of each group of keys are looked up once, since windows are many.
	latencies, lags, occasional []figure.Figure
	sections                    [][]figure.Figure

	hasAnswered bool
	err         error // of the first write that failed
}

func newJSONWriter(out *bufio.Writer, options Options) *jsonWriter {
	w := &jsonWriter{
		out:        out,
		options:    options,
		latencies:  options.latencies(figure.Min, figure.Mean, figure.Stddev),
		lags:       figure.Named(figure.LagMean, figure.LagMax),
		occasional: append(figure.Named(figure.Hits, figure.Misses, figure.Offered), figure.From(figure.Suite, figure.Replay, figure.Queries)...),
	}
	for _, section := range figure.Sections() {
		w.sections = append(w.sections, figure.From(section))
	}
	return w
}

func (w *jsonWriter) write(line object) {
	if w.err == nil {
		w.err = json.NewEncoder(w.out).Encode(line)
	}
}

func (w *jsonWriter) Window(window *collect.Window) error {
	readings := w.options.Metrics.Take(window)
	for _, row := range window.Rows {
		line := w.row("window", row)
		if len(w.options.Metrics.Titles()) > 0 {
			line = append(line, member{"readings", readings})
		}
		w.write(line)
	}
	return w.err
}

func (w *jsonWriter) Totals(results *Results) error {
	for _, total := range results.Report.Totals {
		for i, row := range total.Rows {
			line := append(w.row("total", row), member{"outcome", total.Subject.Outcome})
			if w.options.Histogram {
				line = append(line, member{"histogram", list(bins(&row.Summary.Latency))})
			}
			if i == 0 {
				line = slices.Concat(line, circumstances(total), w.cautions(results, results.Answer.EachWarning, total.Subject.Notes))
			}
			w.write(line)
		}
	}
	for _, c := range results.Report.Repeats {
		for _, part := range c.Parts() {
			w.write(w.repeats(c, part))
		}
	}
	return w.err
}

func (w *jsonWriter) repeats(c *result.Configuration, part input.Key) object {
	files := []object{}
	for _, file := range byFile(c, part) {
		files = append(files, append(object{{"file", file.name}}, w.summary(file.Summary)...))
	}
	return slices.Concat(
		object{{"type", "repeats"}, {"phase", c.Phase}, {"labels", c.Labels}},
		keyMembers(part),
		w.summary(c.Summarize(part)),
		object{{"settings", c.Settings}, {"left_out", ids(c.LeftOut())}, {"files", files}})
}

func (w *jsonWriter) summary(s result.Summary) object {
	members := object{{"runs", s.Runs}}
	for _, statistic := range statistics(s) {
		members = append(members, member{statistic.name, append(w.figures(statistic.figures), metricMeans(statistic.figures)...)})
	}
	return members
}

// metricMeans gives the repeats' metrics the shape that they have in a total.
func metricMeans(values result.Figures) object {
	var metrics object
	for _, entry := range figure.MetricsIn(values) {
		metrics = append(metrics, member{entry.Title, object{{figure.Mean, values[entry.Name]}}})
	}
	if metrics == nil {
		return nil
	}
	return object{{"metrics", metrics}}
}

func (w *jsonWriter) row(kind string, row collect.Row) object {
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
	for _, name := range []string{figure.Secs, figure.OK, figure.Failed, figure.Skipped, figure.Retries, figure.TPS, figure.OpsPerSec} {
		value, known := values[name]
		members = append(members, member{name, numberOrNull(value, known)})
	}
	latency := knownMembers(w.latencies, values)
	lag := knownMembers(w.lags, values)
	for i := range lag {
		lag[i].key = strings.TrimPrefix(lag[i].key, "lag_")
	}
	members = append(members, member{"latency_ms", nullable(latency, latency != nil)}, member{"lag_ms", nullable(lag, lag != nil)})
	members = append(members, knownMembers(w.occasional, values)...)
	for _, section := range w.sections {
		if figures := knownMembers(section, values); figures != nil {
			members = append(members, member{string(section[0].Source), figures})
		}
	}
	return members
}

// knownMembers returns a member for each of the figures that has a value.
func knownMembers(entries []figure.Figure, values result.Figures) object {
	var members object
	for _, entry := range entries {
		if value, known := values[entry.Name]; known {
			members = append(members, member{entry.Name, number(value)})
		}
	}
	return members
}

// circumstances returns what a total says beyond its figures.
func circumstances(total *collect.Total) object {
	outages := []object{}
	for _, o := range total.Subject.Outages {
		outages = append(outages, object{{"start_us", o.StartMicros}, {figure.Secs, seconds(o.EndMicros - o.StartMicros)}, {"recovered", o.Recovered}})
	}
	members := object{{"late", total.Late}, {"events", list(total.Subject.Events)}, {"outages", outages}}
	members = append(members, details(total.Subject)...)
	if runs := total.Subject.Runs; len(runs) == 1 {
		addFacts := func(key string, facts map[string]string) {
			if len(facts) > 0 {
				members = append(members, member{key, facts})
			}
		}
		addFacts("settings", runs[0].Settings)
		addFacts("versions", runs[0].Versions)
		addFacts("host", runs[0].Host)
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

func details(s *collect.Subject) object {
	counts, examples := map[string]int64{}, map[string]string{}
	for code, errors := range s.Details.Errors {
		counts[code] = errors.Count
		examples[code] = errors.Example
	}
	members := object{{"errors", nullable(counts, s.Whole)}, {"error_examples", nullable(examples, s.Whole)}, {"note", nullable(s.Note, s.Note != "")}}
	if len(s.Details.Metrics) > 0 {
		members = append(members, member{"metrics", s.Details.Metrics})
	}
	if s.Whole && len(s.Details.Work) > 0 {
		members = append(members, member{"work", s.Details.Work})
	}
	if s.Whole && len(s.Details.Tries) > 0 {
		members = append(members, member{"tries", s.Details.Tries})
	}
	if len(s.Details.Tables) > 0 {
		members = append(members, member{"tables", s.Details.Tables})
	}
	if len(s.Details.Flaws) > 0 {
		members = append(members, member{"flaws", s.Details.Flaws})
	}
	if s.Details.PutOffWork {
		members = append(members, member{"put_off_work", true})
	}
	if verification := s.Details.Verification; verification != nil {
		members = append(members, member{"indexes", indexMembers(verification)}, member{"verification", verification})
	}
	if s.Design != nil {
		members = append(members, member{"design", s.Design})
	}
	if s.PerMinute != nil {
		members = append(members, member{"per_minute_label", s.PerMinute.Label})
	}
	if len(s.Runs) == 1 && len(s.Details.Statements)+len(s.Details.Waits) > 0 {
		members = append(members, member{"statements", list(s.Details.Statements)}, member{"waits", s.Details.Waits})
	}
	return members
}

// cautions returns what a reader of any one line must know. The first line that
// has them also has the answer, which is about all lines.
func (w *jsonWriter) cautions(results *Results, warnings []warning.Warning, notes []string) object {
	members := object{{"notes", list(notes)}, {"warnings", list(warning.Strings(warnings))}, {"incomplete", list(results.Report.Incomplete)}}
	if !w.hasAnswered {
		w.hasAnswered = true
		members = append(members, member{"answer", answerMembers(results.Answer)})
	}
	return members
}

func answerMembers(a *answer.Answer) object {
	warnings := []object{}
	for _, w := range a.Warnings {
		warnings = append(warnings, object{{"kind", w.Kind}, {"subject", w.Subject}, {"text", w.Text}, {"run", w.Run}})
	}
	return object{{"headline", a.Headline()}, {"findings", list(a.Findings)}, {"tiles", list(a.Tiles)}, {"warnings", warnings}}
}

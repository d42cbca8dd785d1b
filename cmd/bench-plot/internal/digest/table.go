package digest

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/benchpipe/benchpipe/pkg/figure"
	"github.com/benchpipe/benchpipe/pkg/result"
	"github.com/benchpipe/benchpipe/pkg/stream"
)

// A table reads bench-agg's default format. Its "#" lines say which run the
// rows belong to and what their columns are.
type table struct {
	run     stream.Run
	columns []string
	figures []string // the name of the figure in each column
	prose   string   // the last comment, which the next line may continue
}

// A word ends at a blank that is not within Go's quotes. A pair is two words
// joined by "=".
var (
	wordPattern = regexp.MustCompile(`(?:"(?:[^"\\]|\\.)*"|\S)+`)
	pairPattern = regexp.MustCompile(`^("(?:[^"\\]|\\.)*"|[^=]*)=(.*)$`)
)

func unquote(word string) string {
	if text, err := strconv.Unquote(word); err == nil && word[0] == '"' {
		return text
	}
	return word
}

// pairs returns the values of those words that are written name=value.
func pairs(words []string) map[string]string {
	values := map[string]string{}
	for _, word := range words {
		if match := pairPattern.FindStringSubmatch(word); match != nil {
			values[unquote(match[1])] = unquote(match[2])
		}
	}
	return values
}

// read takes in one line. A comment that is wrapped is read again, as a whole,
// with each further line of it.
func (t *table) read(s *summary, line string) error {
	rest, isComment := strings.CutPrefix(line, "#")
	more, isContinued := strings.CutPrefix(rest, " ... ")
	isContinued = isContinued && isComment
	if isContinued {
		rest = t.prose + " " + more
	}
	t.prose = rest
	words := wordPattern.FindAllString(rest, -1)
	s.ended = isComment && slices.Equal(words, []string{"end"})
	if len(words) == 0 {
		return nil
	}
	if !isComment || words[0] == "total" {
		return t.readRow(s, words)
	}

	_, text, _ := strings.Cut(rest, ": ")
	addTo := func(messages *[]string) {
		if isContinued && len(*messages) > 0 {
			*messages = (*messages)[:len(*messages)-1]
		}
		*messages = append(*messages, text)
	}
	switch words[0] {
	case "run":
		return t.readRun(words[1:])
	case "labels":
		t.run.Labels = pairs(words[1:])
	case "time":
		t.setColumns(words)
	case "event":
		return t.readEvent(s, words[1:])
	case "outage:":
		return t.readOutage(s, text)
	case "invalid":
		readInvalid(s, words[1:])
	case "warning:":
		addTo(&s.warnings)
	case "incomplete:":
		addTo(&s.problems)
	case "note:":
		addTo(&s.whole(&t.run).Notes)
	default:
		return readFact(s.whole(&t.run), words, text)
	}
	return nil
}

// readInvalid takes in the words of "RUN: reason", which follow that run's rows.
func readInvalid(s *summary, words []string) {
	if len(words) < 2 {
		return
	}
	id := unquote(strings.TrimSuffix(words[0], ":"))
	for _, run := range s.runs {
		if run.ID == id {
			s.whole(&run.Run.Run).Details.Flaws = []stream.Flaw{{Kind: result.FlawReported, Subject: id, Reason: strings.Join(words[1:], " ")}}
		}
	}
}

// readFact takes in a comment on a run as a whole, and passes over any other.
func readFact(run *result.Run, words []string, text string) error {
	namesSource := func(f figure.Figure) bool { return words[0] == string(f.Source)+":" }
	switch {
	case words[0] == "settings":
		run.Settings = pairs(words[1:])
	case words[0] == "design":
		return readDesign(run, pairs(words[1:]))
	case words[0] == "outcome:":
		run.Outcome = stream.Outcome(text)
	case words[0] == "noted" && len(words) == 2:
		run.Note = unquote(words[1])
	case words[0] == "error" && len(words) > 2:
		return readErrors(run, words[1:])
	case words[0] == string(figure.Metrics)+":":
		for name, word := range pairs(words[1:]) {
			mean, err := parseNumber(name, word)
			if err != nil {
				return err
			}
			run.Total().AddMetrics(map[string]stream.Metric{name: {Count: 1, Mean: mean}})
		}
	case slices.ContainsFunc(figure.OfWholeRuns(), namesSource):
		for column, word := range pairs(words[1:]) {
			value, err := parseNumber(column, word)
			if err != nil {
				return err
			}
			run.Total()[figureOf(column)] = value
		}
	}
	return nil
}

// readDesign takes in what limits the verdicts on a run.
func readDesign(run *result.Run, facts map[string]string) error {
	run.Details.PutOffWork = facts["put_off_work"] == "true"
	if facts["repeat"] == "" {
		return nil
	}
	tolerance, err := parseNumber("tolerance", cmp.Or(facts["tolerance_percent"], "0"))
	run.Design = &stream.Design{
		Repeat:        facts["repeat"],
		Compare:       facts["compare"],
		Base:          facts["base"],
		Tolerance:     tolerance,
		DifferentWork: facts["different_work"] == "true",
	}
	return err
}

// readErrors takes in the words of `23505: 12, such as "duplicate key"`.
func readErrors(run *result.Run, words []string) error {
	count, err := parseNumber("count", strings.TrimSuffix(words[1], ","))
	if err != nil {
		return err
	}
	if run.Details.Errors == nil {
		run.Details.Errors = map[string]stream.Errors{}
	}
	code := unquote(strings.TrimSuffix(words[0], ":"))
	run.Details.Errors[code] = stream.Errors{Count: int64(count), Example: unquote(words[len(words)-1])}
	return nil
}

func (t *table) setColumns(titles []string) {
	t.columns = titles
	t.figures = nil
	for _, title := range titles {
		t.figures = append(t.figures, figureOf(title))
	}
}

// figureOf returns the name of the figure in a column, such as p99 for "p99_ms".
func figureOf(column string) string {
	if column == "ops/s" {
		return figure.OpsPerSec
	}
	if _, isName := figure.Lookup(column); isName {
		return column
	}
	return strings.TrimSuffix(column, "_ms")
}

func (t *table) readRun(words []string) error {
	values := pairs(words)
	start, err := time.Parse(time.RFC3339Nano, values["start"])
	if err != nil {
		return errors.New("the run has no valid start time")
	}
	t.run = stream.Run{ID: unquote(words[0]), Tool: values["tool"], Phase: stream.Phase(values["phase"]), StartMicros: start.UnixMicro()}
	return nil
}

func (t *table) readEvent(s *summary, words []string) error {
	if len(words) < 3 {
		return errors.New("an event needs a time, a kind and a duration")
	}
	at, err := parseNumber("time", words[0])
	length, lengthErr := parseNumber("duration", words[2])
	if err := cmp.Or(err, lengthErr); err != nil {
		return err
	}
	whole := s.whole(&t.run)
	whole.Events = append(whole.Events, &stream.Event{
		TimeMicros:     t.run.StartMicros + micros(at),
		Kind:           unquote(words[1]),
		DurationMicros: micros(length),
		Message:        unquote(strings.Join(words[3:], " ")),
	})
	return nil
}

var outagePattern = regexp.MustCompile(`^began at \S+ s \((\S+)\) and lasted (\S+) s(, and the run ended in it)?$`)

func (t *table) readOutage(s *summary, text string) error {
	match := outagePattern.FindStringSubmatch(text)
	if match == nil {
		return errors.New("an outage needs a time and a length")
	}
	start, err := time.Parse(time.RFC3339Nano, match[1])
	length, lengthErr := parseNumber("duration", match[2])
	if err := cmp.Or(err, lengthErr); err != nil {
		return err
	}
	whole := s.whole(&t.run)
	whole.Outages = append(whole.Outages, result.Outage{
		StartMicros: start.UnixMicro(),
		EndMicros:   start.UnixMicro() + micros(length),
		Recovered:   match[3] == "",
	})
	return nil
}

func (t *table) readRow(s *summary, words []string) error {
	if len(words) != len(t.columns) {
		return fmt.Errorf("the row has %d fields, but the heading above it names %d", len(words), len(t.columns))
	}
	r := &row{run: t.run, total: words[0] == "total", figures: result.Figures{}}
	texts := map[string]*string{"name": &r.key.Name, "step": &r.key.Step, "client": &r.key.Client, "status": &r.key.Status}
	for i, column := range t.columns {
		var err error
		switch word := words[i]; {
		case word == "-" || i == 0 && r.total:
		case texts[column] != nil:
			*texts[column] = unquote(word)
		case column == "time":
			r.start, err = parseNumber(column, word)
		default:
			r.figures[t.figures[i]], err = parseNumber(column, word)
		}
		if err != nil {
			return err
		}
	}
	return s.add(r)
}

func parseNumber(name, word string) (float64, error) {
	number, err := strconv.ParseFloat(word, 64)
	if err != nil || !(math.Abs(number) < 1e17) {
		return 0, fmt.Errorf("%.40q is not a valid %s", word, name)
	}
	return number, nil
}

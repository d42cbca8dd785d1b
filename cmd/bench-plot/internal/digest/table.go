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

	"github.com/benchpipe/benchpipe/pkg/result"
	"github.com/benchpipe/benchpipe/pkg/stream"
)

// A table reads bench-agg's default format. Its "#" lines say which run the
// rows belong to and what their columns are.
type table struct {
	run     stream.Run
	columns []string
	prose   string // the last comment, which the next line may continue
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

func pairs(words []string) map[string]string {
	values := map[string]string{}
	for _, word := range words {
		if match := pairPattern.FindStringSubmatch(word); match != nil {
			values[unquote(match[1])] = unquote(match[2])
		}
	}
	return values
}

func (t *table) read(s *summary, line string) error {
	rest, comment := strings.CutPrefix(line, "#")
	more, continued := strings.CutPrefix(rest, " ... ")
	if continued = continued && comment; continued {
		rest = t.prose + " " + more
	}
	t.prose = rest
	words := wordPattern.FindAllString(rest, -1)
	_, text, _ := strings.Cut(rest, ": ")
	s.ended = comment && slices.Equal(words, []string{"end"})
	list := func(messages *[]string) {
		if continued && len(*messages) > 0 {
			*messages = (*messages)[:len(*messages)-1]
		}
		*messages = append(*messages, text)
	}
	switch {
	case len(words) == 0:
	case !comment || words[0] == "total":
		return t.readRow(s, words)
	case words[0] == "run":
		return t.readRun(words[1:])
	case words[0] == "labels":
		t.run.Labels = pairs(words[1:])
	case words[0] == "time":
		t.columns = words
	case words[0] == "event":
		return t.readEvent(s, words[1:])
	case words[0] == "warning:":
		list(&s.warnings)
	case words[0] == "incomplete:":
		list(&s.problems)
	case words[0] == "note:":
		list(&s.whole(&t.run).Notes)
	case words[0] == "outage:":
		return t.readOutage(s, text)
	default:
		return readFact(s.whole(&t.run), words, text)
	}
	return nil
}

// readFact takes in a comment on a run as a whole. One that is wrapped comes
// again with each further line.
func readFact(run *result.Run, words []string, text string) (err error) {
	switch {
	case words[0] == "settings":
		run.Settings = pairs(words[1:])
	case words[0] == "outcome:":
		run.Outcome = stream.Outcome(text)
	case words[0] == "noted" && len(words) == 2:
		run.Note = unquote(words[1])
	case words[0] == "error" && len(words) > 2:
		count, err := parseNumber("count", strings.TrimSuffix(words[2], ","))
		if run.Details.Errors == nil {
			run.Details.Errors = map[string]stream.Errors{}
		}
		run.Details.Errors[unquote(strings.TrimSuffix(words[1], ":"))] = stream.Errors{Count: int64(count), Example: unquote(words[len(words)-1])}
		return err
	case words[0] == "storage:":
		run.Details.Storage = map[string]float64{}
		for name, word := range pairs(words[1:]) {
			if run.Details.Storage[name], err = parseNumber(name, word); err != nil {
				return err
			}
		}
	}
	return nil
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
		TimeMicros: t.run.StartMicros + micros(at), Kind: unquote(words[1]), DurationMicros: micros(length), Message: unquote(strings.Join(words[3:], " ")),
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
			r.figures[strings.Replace(strings.TrimSuffix(column, "_ms"), "/s", "_per_sec", 1)], err = parseNumber(column, word)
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

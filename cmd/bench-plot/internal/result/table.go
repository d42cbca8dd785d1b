package result

import (
	"errors"
	"fmt"
	"math"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/benchpipe/benchpipe/pkg/stream"
)

// A table reads bench-agg's default format. Its "#" lines say which run the
// rows belong to and what their columns are.
type table struct {
	run     stream.Run
	columns []string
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
	words := wordPattern.FindAllString(rest, -1)
	s.ended = comment && slices.Equal(words, []string{"end"})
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
		note(&s.warnings, strings.TrimSpace(strings.SplitN(line, ":", 2)[1]))
	case words[0] == "incomplete:":
		note(&s.problems, strings.TrimSpace(strings.SplitN(line, ":", 2)[1]))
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
	var numbers numberReader
	at, length := numbers.read("time", words[0]), numbers.read("duration", words[2])
	if numbers.err == nil {
		s.addEvent(&t.run, Event{unquote(words[1]), unquote(strings.Join(words[3:], " ")), at - max(length, 0), at})
	}
	return numbers.err
}

func (t *table) readRow(s *summary, words []string) error {
	if len(words) != len(t.columns) {
		return fmt.Errorf("the row has %d fields, but the heading above it names %d", len(words), len(t.columns))
	}
	r := &row{run: t.run, total: words[0] == "total", split: map[string]string{}, Window: Window{Figures: noFigures(0)}}
	counts := map[string]*int64{"ok": &r.OK, "failed": &r.Failed, "skipped": &r.Skipped, "retries": &r.Retries, "hits": &r.hits, "misses": &r.misses}
	var numbers numberReader
	var opsPerSecond float64
	for i, column := range t.columns {
		switch word := words[i]; {
		case word == "-" || i == 0 && r.total:
		case column == "time":
			r.Start = numbers.read(column, word)
		case column == "secs":
			r.Seconds = numbers.read(column, word)
		case column == "ops/s":
			opsPerSecond = numbers.read(column, word)
		case counts[column] != nil:
			*counts[column] = int64(numbers.read(column, word))
		case strings.HasSuffix(column, "_ms"):
			r.setLatency(strings.TrimSuffix(column, "_ms"), numbers.read(column, word))
		case column == "step":
			r.step = unquote(word)
		case column == "name" || column == "client" || column == "status":
			r.split[column] = unquote(word)
		}
	}
	if numbers.err != nil {
		return numbers.err
	}
	r.Ops = int64(math.Round(opsPerSecond * r.Seconds))
	_, err := s.add(r)
	return err
}

// A numberReader reads several numbers and keeps the first fault.
type numberReader struct{ err error }

func (r *numberReader) read(name, word string) float64 {
	number, err := strconv.ParseFloat(word, 64)
	if r.err == nil && (err != nil || !(math.Abs(number) < 1e17)) {
		r.err = fmt.Errorf("%.40q is not a valid %s", word, name)
	}
	return number
}

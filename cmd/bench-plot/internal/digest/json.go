package digest

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"slices"

	"github.com/benchpipe/benchpipe/pkg/figure"
	"github.com/benchpipe/benchpipe/pkg/input"
	"github.com/benchpipe/benchpipe/pkg/list"
	"github.com/benchpipe/benchpipe/pkg/result"
	"github.com/benchpipe/benchpipe/pkg/stream"
)

// A jsonRow is one line of bench-agg --format json.
type jsonRow struct {
	Type           string            `json:"type"`
	Run            string            `json:"run"`
	RunStartMicros int64             `json:"run_start_us"`
	Tool           string            `json:"tool"`
	Phase          stream.Phase      `json:"phase"`
	Labels         map[string]string `json:"labels"`

	Name   string      `json:"name"`
	Step   string      `json:"step"`
	Client json.Number `json:"client"`
	Status string      `json:"status"`

	StartMicros int64          `json:"start_us"`
	Latency     result.Figures `json:"latency_ms"`
	Lag         result.Figures `json:"lag_ms"`

	Outcome    stream.Outcome    `json:"outcome"`
	Events     []*stream.Event   `json:"events"`
	Outages    []jsonOutage      `json:"outages"`
	Notes      []string          `json:"notes"`
	Warnings   []string          `json:"warnings"`
	Incomplete []string          `json:"incomplete"`
	Settings   map[string]string `json:"settings"`
	Versions   map[string]string `json:"versions"`
	Host       map[string]string `json:"host"`

	PerMinuteLabel string                   `json:"per_minute_label"`
	Design         *stream.Design           `json:"design"`
	Note           string                   `json:"note"`
	Errors         map[string]int64         `json:"errors"`
	Examples       map[string]string        `json:"error_examples"`
	Statements     []stream.Statement       `json:"statements"`
	Waits          map[string]float64       `json:"waits"`
	Metrics        map[string]stream.Metric `json:"metrics"`

	Work   []stream.Work  `json:"work"`
	Tables []stream.Table `json:"tables"`
	Tries  []stream.Tries `json:"tries"`
	Flaws  []stream.Flaw  `json:"flaws"`

	PutOffWork   bool                 `json:"put_off_work"`
	Verification *stream.Verification `json:"verification"`
}

type jsonOutage struct {
	StartMicros int64   `json:"start_us"`
	Seconds     float64 `json:"secs"`
	Recovered   bool    `json:"recovered"`
}

// readJSON takes in one line of bench-agg's JSON.
func readJSON(s *summary, line string) error {
	var j jsonRow
	err := json.Unmarshal([]byte(line), &j)
	if j.Type != "" && j.Type != "window" && j.Type != "total" {
		return nil // and its keys may have other meanings
	}
	figures, figuresErr := j.figures(line)
	if err := cmp.Or(err, figuresErr); err != nil {
		return fmt.Errorf("this is not a line of bench-agg's JSON: %w", err)
	} else if j.Type == "" {
		return errors.New(`this is not a line of bench-agg's JSON: it has no "type"`)
	}
	name := j.Run + " " + string(j.Phase) // run_start_us is optional: the run's first row tells
	s.starts[name] = cmp.Or(j.RunStartMicros, s.starts[name], j.StartMicros)
	run := stream.Run{ID: j.Run, Tool: j.Tool, StartMicros: s.starts[name], Phase: j.Phase, Labels: j.Labels}
	key := input.Key{Name: j.Name, Step: j.Step, Client: string(j.Client), Status: j.Status}
	start := float64(j.StartMicros-run.StartMicros) / 1e6
	isTotal := j.Type == "total"
	if err := s.add(&row{run: run, total: isTotal, start: start, key: key, figures: figures}); err != nil {
		return err
	}
	s.ended = isTotal
	// Each total repeats all the warnings and problems of the input.
	if !slices.Equal(s.warnings, j.Warnings) {
		s.warnings = list.AppendNew(s.warnings, j.Warnings...)
	}
	if !slices.Equal(s.problems, j.Incomplete) {
		s.problems = list.AppendNew(s.problems, j.Incomplete...)
	}
	j.addFacts(s.whole(&run))
	return nil
}

// addFacts adds what the row says of its run as a whole.
func (j *jsonRow) addFacts(whole *result.Run) {
	whole.Outcome = j.Outcome
	whole.Note = cmp.Or(whole.Note, j.Note)
	whole.Design = cmp.Or(whole.Design, j.Design)
	if j.PerMinuteLabel != "" {
		whole.PerMinute = &stream.PerMinute{Label: j.PerMinuteLabel}
	}
	whole.Notes = append(whole.Notes, j.Notes...)
	whole.Events = append(whole.Events, j.Events...)
	for _, o := range j.Outages {
		whole.Outages = append(whole.Outages, result.Outage{StartMicros: o.StartMicros, EndMicros: o.StartMicros + micros(o.Seconds), Recovered: o.Recovered})
	}
	if len(j.Settings)+len(j.Versions)+len(j.Host) > 0 {
		whole.Settings = j.Settings
		whole.Versions = j.Versions
		whole.Host = j.Host
	}
	details := stream.Details{Errors: map[string]stream.Errors{}, Statements: j.Statements, Waits: j.Waits}
	details.Work = j.Work
	details.Tables = j.Tables
	details.Tries = j.Tries
	details.Flaws = j.Flaws
	details.PutOffWork = j.PutOffWork
	details.Verification = j.Verification
	for code, count := range j.Errors {
		details.Errors[code] = stream.Errors{Count: count, Example: j.Examples[code]}
	}
	whole.Details.Add(&details)
}

// figures returns those of the row. Latencies, lags and each section are objects
// of their own, and any other figure of the catalogue is a key of the row.
func (j *jsonRow) figures(line string) (result.Figures, error) {
	var members map[string]json.RawMessage
	if err := json.Unmarshal([]byte(line), &members); err != nil {
		return nil, err
	}
	figures := result.Figures{}
	for _, f := range figure.From(figure.Transactions, figure.Run, figure.Suite, figure.Replay, figure.Queries) {
		text := string(members[f.Name])
		if f.Unit == figure.Milliseconds && f.Source == figure.Transactions || text == "" || text == "null" {
			continue
		}
		value, err := parseNumber(f.Name, text)
		if err != nil {
			return nil, err
		}
		figures[f.Name] = value
	}
	for _, source := range figure.Sections() {
		if section := members[string(source)]; section != nil {
			var values result.Figures
			if err := json.Unmarshal(section, &values); err != nil {
				return nil, err
			}
			maps.Copy(figures, values)
		}
	}
	figures.AddMetrics(j.Metrics)
	maps.Copy(figures, j.Latency)
	for name, value := range j.Lag {
		figures["lag_"+name] = value
	}
	return figures, nil
}

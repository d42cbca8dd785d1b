package digest

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"maps"

	"github.com/benchpipe/benchpipe/pkg/input"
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
	Warnings   []string          `json:"warnings"`
	Incomplete []string          `json:"incomplete"`
	Settings   map[string]string `json:"settings"`
	Versions   map[string]string `json:"versions"`
	Host       map[string]string `json:"host"`

	Note       string             `json:"note"`
	Errors     map[string]int64   `json:"errors"`
	Examples   map[string]string  `json:"error_examples"`
	Statements []stream.Statement `json:"statements"`
	Waits      map[string]float64 `json:"waits"`
	Storage    map[string]float64 `json:"storage"`
}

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
	if err := s.add(&row{run, j.Type == "total", float64(j.StartMicros-run.StartMicros) / 1e6, key, figures}); err != nil {
		return err
	}
	s.ended = j.Type == "total"
	s.note(&s.warnings, j.Warnings...)
	s.note(&s.problems, j.Incomplete...)
	whole := s.whole(&run)
	whole.Events, whole.Outcome = append(whole.Events, j.Events...), j.Outcome
	if len(j.Settings)+len(j.Versions)+len(j.Host) > 0 {
		whole.Settings, whole.Versions, whole.Host = j.Settings, j.Versions, j.Host
	}
	details := stream.Details{Errors: map[string]stream.Errors{}, Statements: j.Statements, Waits: j.Waits, Storage: j.Storage}
	for code, count := range j.Errors {
		details.Errors[code] = stream.Errors{Count: count, Example: j.Examples[code]}
	}
	whole.Note = cmp.Or(whole.Note, j.Note)
	whole.Details.Add(&details)
	return nil
}

func (j *jsonRow) figures(line string) (result.Figures, error) {
	var members map[string]json.RawMessage
	err := json.Unmarshal([]byte(line), &members)
	figures := result.Figures{}
	for _, name := range []string{result.Seconds, "ok", "failed", "skipped", "retries", "tps", "ops_per_sec", result.Hits, result.Misses, result.Offered} {
		if text := string(members[name]); err == nil && text != "" && text != "null" {
			figures[name], err = parseNumber(name, text)
		}
	}
	maps.Copy(figures, j.Latency)
	for name, value := range j.Lag {
		figures["lag_"+name] = value
	}
	return figures, err
}

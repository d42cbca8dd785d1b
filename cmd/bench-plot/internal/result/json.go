package result

import (
	"encoding/json"
	"errors"
	"fmt"
	"math"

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

	Name   *string      `json:"name"`
	Step   string       `json:"step"`
	Client *json.Number `json:"client"`
	Status *string      `json:"status"`

	StartMicros  int64              `json:"start_us"`
	Seconds      float64            `json:"secs"`
	OK           int64              `json:"ok"`
	Failed       int64              `json:"failed"`
	Skipped      int64              `json:"skipped"`
	Retries      int64              `json:"retries"`
	Hits         int64              `json:"hits"`
	Misses       int64              `json:"misses"`
	OpsPerSecond float64            `json:"ops_per_sec"`
	Latency      map[string]float64 `json:"latency_ms"`
	Lag          map[string]float64 `json:"lag_ms"`

	Events     []stream.Event    `json:"events"`
	Warnings   []string          `json:"warnings"`
	Incomplete []string          `json:"incomplete"`
	Settings   map[string]string `json:"settings"`
	Versions   map[string]string `json:"versions"`
	Host       map[string]string `json:"host"`
}

func readJSON(s *summary, line string) error {
	var parsed jsonRow
	err := json.Unmarshal([]byte(line), &parsed)
	switch {
	case parsed.Type != "" && parsed.Type != "window" && parsed.Type != "total":
		return nil // and its keys may have other meanings
	case err != nil:
		return fmt.Errorf("this is not a line of bench-agg's JSON: %w", err)
	case parsed.Type == "":
		return errors.New(`this is not a line of bench-agg's JSON: it has no "type"`)
	}
	run, err := s.add(parsed.row(s))
	if err != nil {
		return err
	}
	s.ended = parsed.Type == "total"
	for i := range parsed.Events {
		s.addEvent(&run.Run, eventOf(&parsed.Events[i], &run.Run))
	}
	for _, message := range parsed.Warnings {
		note(&s.warnings, message)
	}
	for _, message := range parsed.Incomplete {
		note(&s.problems, message)
	}
	if len(parsed.Settings)+len(parsed.Versions)+len(parsed.Host) > 0 {
		run.Settings, run.Versions, run.Host = parsed.Settings, parsed.Versions, parsed.Host
	}
	return nil
}

func (j *jsonRow) row(s *summary) *row {
	if j.RunStartMicros == 0 { // the key is optional: the run's first row tells
		j.RunStartMicros = j.StartMicros
		for _, run := range s.runs {
			if run.ID == j.Run && run.Phase == j.Phase {
				j.RunStartMicros = run.StartMicros
			}
		}
	}
	r := &row{
		run:   stream.Run{ID: j.Run, Tool: j.Tool, StartMicros: j.RunStartMicros, Phase: j.Phase, Labels: j.Labels},
		total: j.Type == "total", split: map[string]string{}, step: j.Step, hits: j.Hits, misses: j.Misses,
		Window: Window{float64(j.StartMicros-j.RunStartMicros) / 1e6, noFigures(j.Seconds)},
	}
	for name, value := range map[string]*string{"name": j.Name, "client": (*string)(j.Client), "status": j.Status} {
		if value != nil {
			r.split[name] = *value
		}
	}
	r.OK, r.Failed, r.Skipped, r.Retries = j.OK, j.Failed, j.Skipped, j.Retries
	r.Ops = int64(math.Round(j.OpsPerSecond * j.Seconds))
	for name, milliseconds := range j.Latency {
		r.setLatency(name, milliseconds)
	}
	if lag, known := j.Lag["mean"]; known {
		r.MeanLag = lag / 1e3
	}
	return r
}

package collect

import (
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/benchpipe/benchpipe/pkg/input"
	"github.com/benchpipe/benchpipe/pkg/stats"
	"github.com/benchpipe/benchpipe/pkg/stream"
)

// AllPhases selects every phase.
const AllPhases stream.Phase = "all"

// A Selection says which part of the input counts. The zero value selects the
// whole of every run, and counts those of phase run.
type Selection struct {
	Phases   []stream.Phase
	From, To input.Moment
	// Keep, unless it is nil, chooses runs by their labels, beside the conditions of Where.
	Keep func(labels map[string]string) bool

	labels   map[string][]string // "run" stands for the id
	names    []string
	steps    []string
	clients  []int
	statuses []stream.Status
	partial  bool // only some of a run's transactions are selected
}

// Where adds a condition, key=value. Conditions on one key are alternatives.
func (s *Selection) Where(condition string) error {
	key, value, found := strings.Cut(condition, "=")
	if !found || key == "" {
		return errors.New("want key=value, where key is name, step, client, status, run or a label")
	}
	switch key {
	case "name":
		s.names = append(s.names, value)
	case "step":
		s.steps = append(s.steps, value)
	case "client":
		client, err := strconv.Atoi(value)
		if err != nil {
			return errors.New("a client is a number")
		}
		s.clients = append(s.clients, client)
	case "status":
		if err := s.whereStatus(strings.ToLower(value)); err != nil {
			return err
		}
	default:
		if s.labels == nil {
			s.labels = map[string][]string{}
		}
		s.labels[key] = append(s.labels[key], value)
		return nil
	}
	s.partial = true
	return nil
}

func (s *Selection) whereStatus(word string) error {
	before := len(s.statuses)
	for status := range stream.Status(stream.Statuses) {
		if word == status.String() || word == "failed" && status.Failed() {
			s.statuses = append(s.statuses, status)
		}
	}
	if len(s.statuses) == before {
		return errors.New("a status is ok, skipped, failed, serialization, deadlock, connection, timeout or error")
	}
	return nil
}

// WholeRuns reports whether the selection takes runs whole or not at all.
func (s *Selection) WholeRuns() bool {
	return !s.partial && s.From == input.Moment{} && s.To == input.Moment{}
}

// MayOmitMeasurements reports whether the selection can leave out runs of phase run.
func (s *Selection) MayOmitMeasurements() bool {
	hasPhase := allows(s.Phases, stream.PhaseRun) || slices.Contains(s.Phases, AllPhases)
	return s.Keep != nil || len(s.labels) > 0 || !hasPhase
}

// BySteps reports whether only steps are selected.
func (s *Selection) BySteps() bool { return len(s.steps) > 0 }

// Shows reports whether a run is selected.
func (s *Selection) Shows(run *input.Run) bool {
	if s.Keep != nil && !s.Keep(run.Labels) || s.precedesSlice(run) {
		return false
	}
	for key, wanted := range s.labels {
		value, has := run.Labels[key]
		if key == "run" {
			value = run.ID
			has = true
		}
		if !has || !slices.Contains(wanted, value) {
			return false
		}
	}
	return allows(s.Phases, run.Phase) || slices.Contains(s.Phases, AllPhases)
}

// counts reports whether a selected run gets totals that are shown and judged.
func (s *Selection) counts(run *input.Run) bool {
	return len(s.Phases) > 0 || run.Phase == stream.PhaseRun
}

// allows reports whether a value is among the wanted ones, or none is named.
func allows[T comparable](wanted []T, value T) bool {
	return len(wanted) == 0 || slices.Contains(wanted, value)
}

// filter takes out of an entry what is not selected.
func (s *Selection) filter(entry *input.Entry) error {
	if !s.partial {
		return nil
	}
	entry.Transactions = slices.DeleteFunc(entry.Transactions, func(t stream.Transaction) bool {
		return s.BySteps() || !allows(s.names, t.Name) || !allows(s.clients, t.Client) || !allows(s.statuses, t.Status)
	})
	window, isWindow := entry.Record.(*stream.Window)
	switch {
	case !isWindow:
	case !allows(s.names, window.Name) || !allows(s.steps, window.Step):
		entry.Record = nil
	case len(s.clients) > 0 && (window.Step == "" || s.BySteps()):
		return fmt.Errorf("--where client needs every transaction as a line, but run %s has #window lines, which do not name clients", entry.Run.ID)
	case len(s.clients) > 0:
		entry.Record = nil
	case len(s.statuses) > 0:
		selected := new(stats.Summary)
		for status := range stream.Status(stream.Statuses) {
			if slices.Contains(s.statuses, status) {
				selected.Merge(entry.Summary.Only(status))
			}
		}
		entry.Summary = selected
	}
	return nil
}

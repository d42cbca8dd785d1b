package digest

import (
	"fmt"
	"io"
	"time"

	"github.com/benchpipe/benchpipe/pkg/input"
	"github.com/benchpipe/benchpipe/pkg/warning"
)

// Options say what to keep of the input.
type Options struct {
	Input      input.Options
	Interval   time.Duration // of the windows; 0 for a second, or whatever the input is summed up in
	From, To   input.Moment  // the part of each measured run that counts
	Grain      Grain
	KeepRun    func(labels map[string]string) bool
	KeepMetric func(source, name string) bool
}

// A Grain says how closely to follow a run over time.
type Grain int

// The grains.
const (
	Usual  Grain = iota
	Totals       // no windows and no probe readings
	Zoomed       // fine windows too
)

func (o *Options) cuts() bool { return o.From != input.Moment{} || o.To != input.Moment{} }

// A Set is what was found in the input.
type Set struct {
	Runs  []*Digest
	Files []string // in the order that they were named
	// Warnings are those about the input as a whole, and those of every run.
	Warnings []warning.Warning
	Problems []string // why the input is incomplete

	violations []string
}

// Violations returns what the producers' consistency checks found wrong.
func (s *Set) Violations() []string { return s.violations }

// Read reads the named files to their end; "-" or no name is stdin. Input
// without any run is an error.
func Read(names []string, stdin io.Reader, options Options) (*Set, error) {
	files, err := input.Open(names, stdin)
	if err != nil {
		return nil, err
	}
	defer input.Close(files)
	set := &Set{}
	var logs []*input.File
	for _, file := range files {
		set.Files = append(set.Files, file.Name)
		if read := summaryReader(file); read == nil {
			logs = append(logs, file)
		} else if err := set.addSummary(file, read, options); err != nil {
			return nil, err
		}
	}
	if logs != nil {
		if err := set.addLogs(logs, options); err != nil {
			return nil, err
		}
	}
	return set, set.refuseCopies()
}

// refuseCopies finds a run that is both in a summary and in another file. Two
// summaries of different parts of a run are no copies.
func (s *Set) refuseCopies() error {
	files := map[string]string{}
	for _, run := range s.Runs {
		key := fmt.Sprintf("%s %q %v", identity(&run.Run.Run), run.Labels, run.Total().Count())
		if other, seen := files[key]; seen {
			return fmt.Errorf("run %s is in %s and in %s, and would be counted twice; give only one of them", run.ID, other, run.File)
		}
		files[key] = run.File
	}
	return nil
}

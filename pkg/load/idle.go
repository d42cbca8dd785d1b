package load

import (
	"fmt"

	"github.com/benchpipe/benchpipe/pkg/stream"
	"github.com/benchpipe/benchpipe/pkg/warning"
)

// idleWrites returns the commands that write, and hardly ever changed a row.
// They need no log and no lock, and so are many times faster than real writes.
func (r *Result) idleWrites() []stream.Work {
	const (
		fewestCalls = 5
		emptyShare  = 0.9
	)
	if r.Details.Replay != nil {
		// A replay's names tell outcomes apart, such as a version check that lost.
		// It judges its writes by table instead.
		return nil
	}
	var idle []stream.Work
	for _, work := range r.Details.Work {
		if work.Write && work.Calls >= fewestCalls && float64(work.Empty) >= emptyShare*float64(work.Calls) {
			idle = append(idle, work)
		}
	}
	return idle
}

func nameOfCommand(work stream.Work) string {
	return fmt.Sprintf("command %d of %s", work.Command, work.Name)
}

func idleWriteWarning(work stream.Work) warning.Warning {
	name := nameOfCommand(work)
	return warning.New(warning.IdleWrite, name,
		"%s is a write that changed no row in %d of %d calls, so the figures are better than real writes would give; check its keys against the data",
		name, work.Empty, work.Calls)
}

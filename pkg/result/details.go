package result

import (
	"maps"

	"github.com/benchpipe/benchpipe/pkg/stream"
)

// AddDetails adds to a run's total the figures that its #end line reports.
func (f Figures) AddDetails(details *stream.Details) {
	maps.Copy(f, details.Storage)
	maps.Copy(f, details.Replay)
	maps.Copy(f, details.Cost)
}

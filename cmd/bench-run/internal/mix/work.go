package mix

import (
	"github.com/benchpipe/benchpipe/internal/script"
)

// mostCommands is how many commands a run records the work of. More could make
// its #end line too long to read.
const mostCommands = 5000

// recordWork adds to a run what each SQL command did.
func (l *scriptLoad) recordWork() {
	details := &l.measurement.Details
	for _, s := range l.setup.Workload.Scripts {
		for i := range s.Commands {
			if s.Commands[i].Kind == script.SQL && len(details.Work) < mostCommands {
				details.Work = append(details.Work, l.measurement.State.Work(s, i))
			}
		}
	}
}

package client

import (
	"github.com/benchpipe/benchpipe/internal/script"
	"github.com/benchpipe/benchpipe/pkg/stream"
)

// A commandWork counts what one SQL command did. Each thread has its own, so
// that counting takes no lock.
type commandWork struct {
	calls       int64
	rows        int64
	empty       int64
	rowsSquared float64
}

// countCall notes that the server completed a command of a script.
func (t *Thread) countCall(command *script.Command, rows int64) {
	work := &t.work[command.Statement]
	work.calls++
	work.rows += rows
	work.rowsSquared += float64(rows) * float64(rows)
	if rows == 0 {
		work.empty++
	}
}

// addWork takes in what a thread has counted.
func (r *RunState) addWork(counted []commandWork) {
	r.lock.Lock()
	defer r.lock.Unlock()
	for i, more := range counted {
		sum := &r.work[i]
		sum.calls += more.calls
		sum.rows += more.rows
		sum.empty += more.empty
		sum.rowsSquared += more.rowsSquared
	}
}

// Work returns what an SQL command did in a run that has ended. index is the
// command's place in its script.
func (r *RunState) Work(s *Script, index int) stream.Work {
	r.lock.Lock()
	defer r.lock.Unlock()
	counted := r.work[s.Commands[index].Statement]
	return stream.Work{
		Name:        s.Label,
		Command:     index + 1,
		Calls:       counted.calls,
		Rows:        counted.rows,
		Empty:       counted.empty,
		RowsSquared: counted.rowsSquared,
	}
}

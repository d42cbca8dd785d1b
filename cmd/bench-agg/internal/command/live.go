package command

import (
	"bufio"
	"fmt"

	"github.com/benchpipe/benchpipe/cmd/bench-agg/internal/exporter"
	"github.com/benchpipe/benchpipe/internal/collect"
	"github.com/benchpipe/benchpipe/internal/table"
	"github.com/benchpipe/benchpipe/pkg/input"
)

// listen starts to serve the metrics of --listen. The caller must close the server.
func (j *job) listen() (*exporter.Server, error) {
	j.exporter = exporter.New()
	server, err := j.exporter.Serve(j.options.listen)
	if err != nil {
		return nil, fmt.Errorf("cannot serve --listen: %w", err)
	}
	if !j.options.quiet {
		j.env.Infof("serving %s", server.URL)
	}
	return server, nil
}

// export passes an entry on to --listen, unless it is of no selected run.
func (j *job) export(subject *collect.Subject, entry *input.Entry) {
	if j.exporter != nil && subject != nil {
		j.exporter.Add(entry)
	}
}

// liveHooks judge each window and, if asked to, write it as soon as it is complete.
func (j *job) liveHooks(out *bufio.Writer, writesWindows bool) collect.Hooks {
	return collect.Hooks{
		Entry: func(subject *collect.Subject, entry *input.Entry) error {
			j.export(subject, entry)
			if writesWindows {
				if err := j.columns.Add(subject, entry); err != nil {
					return err
				}
			}
			return out.Flush()
		},
		Window: func(window *collect.Window) error {
			var err error
			if writesWindows {
				err = j.writer(out).Window(window)
			}
			j.judgeWindow(out, window)
			return err
		},
	}
}

// judgeWindow tells at once of a window that fails --assert-window.
func (j *job) judgeWindow(out *bufio.Writer, window *collect.Window) {
	for _, failure := range j.gate.Window(window) {
		_ = out.Flush() // The row comes before its failure. The next Flush reports an error.
		j.env.Errorf("%s", table.OneLine(failure))
		j.told[failure] = true
	}
}

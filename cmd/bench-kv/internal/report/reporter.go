package report

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"slices"

	"golang.org/x/sys/unix"

	"github.com/benchpipe/benchpipe/cmd/bench-kv/internal/config"
	"github.com/benchpipe/benchpipe/cmd/bench-kv/internal/engine"
	"github.com/benchpipe/benchpipe/cmd/bench-kv/internal/grid"
	"github.com/benchpipe/benchpipe/cmd/bench-kv/internal/workload"
	"github.com/benchpipe/benchpipe/pkg/cli"
	"github.com/benchpipe/benchpipe/pkg/load"
)

// A Reporter writes all the reports of one invocation.
type Reporter struct {
	Folder *Folder // nil without --report-dir

	env      *cli.Env
	config   *config.Config
	setups   map[string]engine.Setup
	timeline *timeline // nil if nobody wants one
	plotter  string
	warnings []string
}

// Start finds out, before a long run, whether its reports can be written. It
// writes those that do not depend on results.
func Start(env *cli.Env, c *config.Config, setups map[string]engine.Setup, workloads []*workload.Workload) (r *Reporter, err error) {
	r = &Reporter{env: env, config: c, setups: setups}
	for _, report := range c.Reports {
		if err := checkWritable(report.Path); err != nil {
			return nil, fmt.Errorf("cannot write the report %s: %w", report.Path, err)
		}
	}
	if c.ReportDir != "" || slices.ContainsFunc(c.Reports, func(report config.Report) bool { return report.Kind == config.Timeline }) {
		r.timeline = newTimeline(layoutOf(c))
	}
	if c.AutoPlot {
		if r.plotter, err = findPlotter(); err != nil {
			return nil, err
		}
	}
	if c.SaveAs != "" {
		if err := writeFile(c.SaveAs, c.INI(workloadNames(workloads))); err != nil {
			return nil, err
		}
	}
	if c.ReportDir != "" {
		if r.Folder, err = createFolder(c, workloads); err != nil {
			return nil, fmt.Errorf("cannot use --report-dir: %w", err)
		}
	}
	return r, nil
}

func checkWritable(path string) error {
	switch info, err := os.Stat(path); {
	case path == "":
		return nil
	case errors.Is(err, fs.ErrNotExist) || err == nil && info.Mode().IsRegular():
		return unix.Access(filepath.Dir(path), unix.W_OK)
	case err == nil && info.IsDir():
		return unix.EISDIR
	default:
		return err
	}
}

// findPlotter prefers the bench-plot that was installed with this program.
func findPlotter() (string, error) {
	const name = "bench-plot"
	if self, err := os.Executable(); err == nil {
		if beside, err := exec.LookPath(filepath.Join(filepath.Dir(self), name)); err == nil {
			return beside, nil
		}
	}
	path, err := exec.LookPath(name)
	if err != nil {
		return "", errors.New("--auto-plot needs bench-plot, beside bench-kv or on PATH")
	}
	return path, nil
}

// Timeline returns the function that takes samples, or nil if none are wanted.
func (r *Reporter) Timeline() func(grid.Sample) {
	if r.timeline == nil {
		return nil
	}
	return r.timeline.add
}

// Warn tells the user now, and keeps the warning for the reports in files.
func (r *Reporter) Warn(warning string) {
	if !slices.Contains(r.warnings, warning) {
		r.env.Warnf("%s", warning)
		r.warnings = append(r.warnings, warning)
	}
}

// Finish writes the reports, after the stream has ended. console is where text
// for people goes. One that fails does not cost the others.
func (r *Reporter) Finish(results *grid.Results, console io.Writer) (err error) {
	if r.config.TableOnStdout() {
		console = r.env.Stderr
	}
	summaries := summarize(results.Measurements)
	texts := map[config.ReportKind][]byte{
		config.Console: consoleReport(r.config, r.setups, results, summaries),
		config.Points:  pointsTable(summaries, layoutOf(r.config)),
	}
	if r.timeline != nil {
		texts[config.Timeline] = r.timeline.text.Bytes()
	}
	for _, report := range r.config.Reports {
		if out := r.env.Stdout; report.Path == "" && len(summaries) > 0 {
			if report.Kind == config.Console {
				out = console
			}
			_, writeErr := out.Write(texts[report.Kind])
			err = cmp.Or(err, load.Unwritten("the report", writeErr))
		}
	}
	if console != io.Discard {
		for _, warning := range gather(slices.Concat(results.Warnings, unsteady(summaries))) {
			r.Warn(warning)
		}
	}
	for _, path := range results.Kept {
		r.env.Infof("the loaded store is kept in %s", path)
	}
	return cmp.Or(r.writeFiles(texts), err)
}

func (r *Reporter) writeFiles(texts map[config.ReportKind][]byte) (err error) {
	for _, warning := range r.warnings {
		texts[config.Console] = fmt.Appendf(texts[config.Console], "\nwarning: %s\n", warning)
	}
	reports := slices.Clone(r.config.Reports)
	if f := r.Folder; f != nil {
		err = f.closeStream()
		reports = append(reports, config.Report{Kind: config.Console, Path: f.file(consoleFile)},
			config.Report{Kind: config.Points, Path: f.file(pointsFile)}, config.Report{Kind: config.Timeline, Path: f.file(timelineFile)})
	}
	for _, report := range reports {
		if report.Path != "" {
			err = errors.Join(err, writeFile(report.Path, texts[report.Kind]))
		}
	}
	if err != nil {
		return &cli.Error{Status: cli.ExitIncomplete, Err: err}
	} else if r.Folder != nil {
		r.env.Infof("the reports are in %s", r.Folder.Path)
	}
	return nil
}

// Plot has bench-plot draw the folder, if that was asked for.
func (r *Reporter) Plot() error {
	if r.plotter == "" {
		return nil
	}
	folder, err := filepath.Abs(r.Folder.Path) // so that it cannot look like an option
	if err != nil {
		return err
	}
	plot := exec.Command(r.plotter, folder, "-o", filepath.Join(folder, plotFile))
	plot.Stdout, plot.Stderr = r.env.Stderr, r.env.Stderr
	if err := plot.Run(); err != nil {
		return cli.Errorf(cli.ExitIncomplete, "bench-plot could not draw %s: %w", r.Folder.Path, err)
	}
	r.env.Infof("the charts are in %s", r.Folder.file(plotFile))
	return nil
}

func writeFile(path string, text []byte) error {
	return cli.WriteFile(path, func(w io.Writer) error {
		_, err := w.Write(text)
		return err
	})
}

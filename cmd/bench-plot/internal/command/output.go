package command

import (
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"golang.org/x/term"

	"github.com/benchpipe/benchpipe/cmd/bench-plot/internal/chart"
	"github.com/benchpipe/benchpipe/cmd/bench-plot/internal/page"
	"github.com/benchpipe/benchpipe/cmd/bench-plot/internal/render"
	"github.com/benchpipe/benchpipe/cmd/bench-plot/internal/report"
	"github.com/benchpipe/benchpipe/cmd/bench-plot/internal/textplot"
	"github.com/benchpipe/benchpipe/pkg/cli"
	"github.com/benchpipe/benchpipe/pkg/input"
)

type format string

const (
	formatSVG  format = "svg"
	formatPNG  format = "png"
	formatPDF  format = "pdf"
	formatHTML format = "html"
	formatText format = "text"
)

func formatOf(path string) format {
	return map[string]format{
		".svg": formatSVG, ".png": formatPNG, ".pdf": formatPDF, ".html": formatHTML, ".htm": formatHTML, ".txt": formatText,
	}[strings.ToLower(filepath.Ext(path))]
}

// isForeign reports whether a name promises a format that is not written here.
func isForeign(path string) bool {
	return slices.Contains([]string{".jpg", ".jpeg", ".gif", ".webp", ".svgz", ".csv", ".tsv", ".json", ".md", ".gz", ".zst"}, strings.ToLower(filepath.Ext(path)))
}

// An output is where the charts go, and in which form.
type output struct {
	env    *cli.Env
	path   string // empty for standard output
	folder bool
	format format
	width  int
}

// prepare settles the format and finds what would keep the output from being
// written. It comes before the input, which may take hours to arrive.
func (o *output) prepare(inputs []string) error {
	if err := o.env.CheckOutputs([]string{o.path}, input.Paths(inputs)); err != nil {
		return err
	}
	if o.path == "-" || o.path == "" {
		o.path = ""
		return o.prepareStdout()
	}
	info, err := os.Stat(o.path)
	exists := err == nil
	named := formatOf(o.path)
	o.folder = exists && info.IsDir() || os.IsPathSeparator(o.path[len(o.path)-1]) || !exists && filepath.Ext(o.path) == "" && o.format == ""
	switch {
	case o.folder && (o.format == formatHTML || o.format == formatText):
		return o.env.Usagef("a folder takes svg, png or pdf files; for --format %s, give -o the name of a file", o.format)
	case o.folder && o.format == "":
		o.format = formatSVG
	case o.folder:
	case isForeign(o.path):
		return o.env.Usagef("cannot tell the format of %s: bench-plot writes no such files; end its name in .svg, .png, .pdf, .html or .txt", o.path)
	case named == "" && o.format == "":
		return o.env.Usagef("cannot tell the format of %s: end its name in .svg, .png, .pdf, .html or .txt, or give --format", o.path)
	case o.format == "":
		o.format = named
	case named != "" && named != o.format:
		return o.env.Usagef("--format %s contradicts the name %s", o.format, o.path)
	}
	parent := filepath.Dir(filepath.Clean(o.path))
	if info, err := os.Stat(parent); !o.folder && (err != nil || !info.IsDir()) {
		return fmt.Errorf("cannot write %s: there is no folder %s", o.path, parent)
	}
	return nil
}

func (o *output) prepareStdout() error {
	terminal := cli.IsTerminal(o.env.Stdout)
	switch {
	case o.format == "" && terminal:
		o.format = formatText
	case o.format == "":
		o.format = formatSVG
	case terminal && (o.format == formatPNG || o.format == formatPDF):
		return o.env.Usagef("a terminal cannot show --format %s: name a file with -o", o.format)
	}
	return nil
}

// A drawing is a chart with the name of its file in a folder.
type drawing struct {
	name  string
	chart *chart.Chart
}

// write writes the report, or those of its charts that suit the output. asked
// are the kinds that the user chose, if any.
func (o *output) write(r *report.Report, asked []report.Kind) error {
	for _, kind := range asked {
		if !r.Has(kind) {
			return missingChart(kind)
		}
	}
	if o.format == formatHTML {
		return o.emit(o.path, func(w io.Writer) error { return page.Write(w, r, float64(o.width)) })
	}
	drawings := o.choose(r, asked)
	if drawings == nil {
		return errors.New("the input has nothing to draw")
	}
	drawings[0].chart.Remarks = slices.Concat(r.Captions(), drawings[0].chart.Remarks)
	if o.folder {
		return o.writeFolder(r.Title, drawings)
	}
	return o.emit(o.path, func(w io.Writer) error { return o.draw(w, r.Title, drawings) })
}

func missingChart(kind report.Kind) error {
	return &cli.Error{Err: fmt.Errorf("the input has no data for --chart %s", kind), Hint: "It needs " + kind.Needs() + "."}
}

// choose builds the charts to draw. A folder or a PDF has room for all. One
// picture gets the main ones of the overview, and a terminal fewer still.
func (o *output) choose(r *report.Report, asked []report.Kind) []drawing {
	roomy := o.folder || o.format == formatPDF
	least := report.Major
	if o.format == formatText {
		least = report.Essential
	}
	var drawings []drawing
	names := report.FileNames{}
	drawn := map[report.Kind]bool{}
	add := func(sections []report.Section, wanted func(report.Plan) bool) {
		for _, section := range sections {
			for _, plan := range section.Charts {
				if !roomy && !wanted(plan) {
					continue
				}
				if c := plan.Build(); c != nil {
					drawings = append(drawings, drawing{names.Next(section.Title, string(plan.Kind)), c})
					drawn[plan.Kind] = true
				}
			}
		}
	}
	add(r.Overview, func(p report.Plan) bool { return asked != nil || p.Rank >= least })
	undrawn := slices.DeleteFunc(slices.Clone(asked), func(kind report.Kind) bool { return drawn[kind] })
	add(r.Details, func(p report.Plan) bool { return slices.Contains(undrawn, p.Kind) })
	return drawings
}

func (o *output) writeFolder(title string, drawings []drawing) error {
	if err := os.MkdirAll(o.path, 0o777); err != nil {
		return err
	}
	for _, d := range drawings {
		path := filepath.Join(o.path, d.name+"."+string(o.format))
		if err := o.emit(path, func(w io.Writer) error { return o.draw(w, title, []drawing{d}) }); err != nil {
			return err
		}
	}
	return nil
}

func (o *output) emit(path string, write func(io.Writer) error) error {
	if path == "" {
		return write(o.env.Stdout)
	}
	return cli.WriteFile(path, write)
}

func (o *output) draw(w io.Writer, title string, drawings []drawing) error {
	var charts []*chart.Chart
	var pictures []*render.Picture
	for _, d := range drawings {
		charts = append(charts, d.chart)
	}
	if o.format == formatText {
		return o.terminal().Write(w, charts)
	}
	for _, c := range charts {
		pictures = append(pictures, render.New(c, float64(o.width)))
	}
	switch o.format {
	case formatPDF:
		return render.WritePDF(w, pictures)
	case formatPNG:
		return render.Tile(title, pictures).WritePNG(w)
	default:
		_, err := io.WriteString(w, render.Stack(title, pictures).SVG())
		return err
	}
}

func (o *output) terminal() textplot.Terminal {
	terminal := textplot.Terminal{Columns: 80}
	if file, ok := o.env.Stdout.(*os.File); ok && o.path == "" && cli.IsTerminal(file) {
		terminal.Color = os.Getenv("NO_COLOR") == "" && os.Getenv("TERM") != "dumb"
		if columns, _, err := term.GetSize(int(file.Fd())); err == nil && columns > 0 {
			terminal.Columns = columns
		}
	}
	return terminal
}

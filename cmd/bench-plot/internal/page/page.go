// Package page writes a report as one HTML file that needs nothing else. It
// reads without JavaScript, which adds readouts, zoom, hiding and downloads of charts.
package page

import (
	"embed"
	"html/template"
	"io"
	"slices"

	"github.com/benchpipe/benchpipe/cmd/bench-plot/internal/report"
	"github.com/benchpipe/benchpipe/cmd/bench-plot/internal/tables"
	"github.com/benchpipe/benchpipe/internal/answer"
	"github.com/benchpipe/benchpipe/pkg/cli"
	"github.com/benchpipe/benchpipe/pkg/warning"
)

//go:embed page.html page.css script
var assets embed.FS

// A document is what page.html is filled with.
type document struct {
	Title    string
	Subtitle string
	Findings []finding
	Warnings foldedList
	Tiles    []answer.Tile
	Notes    foldedList
	Overview []section
	Details  []section
	Omitted  int // sections of Details whose charts were left out
	Setup    []tables.FactList

	Width   float64
	Dark    template.CSS
	Styles  template.CSS
	Script  template.JS
	Version string
}

// A layout turns the pieces of a report into those of a document. It keeps what
// they share: names, colours and the budgets.
type layout struct {
	title        string // of the report
	width        float64
	fileNames    report.FileNames
	colors       palette
	tables       int // so far
	pictureBytes int
	modelBytes   int
}

// Write writes the page, with charts of the given width on a wide screen.
func Write(w io.Writer, r *report.Report, width float64) error {
	parsed, err := template.ParseFS(assets, "page.html")
	if err != nil {
		return err
	}
	l := &layout{title: r.Title, width: width, fileNames: report.FileNames{}, colors: palette{}}
	page := document{
		Title:    r.Title,
		Subtitle: r.Subtitle,
		Findings: l.findings(r.Answer.Findings),
		Warnings: fold(slices.Concat(r.Faults, warning.Strings(r.Answer.Warnings)), firstWarnings),
		Tiles:    r.Answer.Tiles,
		Notes:    fold(warning.Strings(r.Answer.Notes), firstNotes),
		Setup:    r.Setup,
		Width:    width,
		Version:  cli.Version(),
		Styles:   template.CSS(joinAssets("page.css")),
		Script: template.JS(joinAssets("script/units.js", "script/scale.js", "script/model.js", "script/draw.js",
			"script/tip.js", "script/download.js", "script/tables.js", "script/page.js")),
	}
	if page.Overview, err = l.overview(r.Overview); err != nil {
		return err
	}
	if page.Details, page.Omitted, err = l.details(r.Details); err != nil {
		return err
	}
	page.Dark = l.colors.darkRules()
	return parsed.Execute(w, page)
}

func joinAssets(names ...string) string {
	var text []byte
	for _, name := range names {
		content, _ := assets.ReadFile(name) // it is compiled in
		text = append(text, content...)
	}
	return string(text)
}

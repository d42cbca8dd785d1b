// Package page writes a report as one HTML file that needs nothing else. It
// reads without JavaScript, which adds readouts, zoom, hiding and downloads of charts.
package page

import (
	"bytes"
	"embed"
	"encoding/csv"
	"encoding/json"
	"fmt"
	"html/template"
	"io"
	"net/url"
	"strings"

	"github.com/benchpipe/benchpipe/cmd/bench-plot/internal/chart"
	"github.com/benchpipe/benchpipe/cmd/bench-plot/internal/render"
	"github.com/benchpipe/benchpipe/cmd/bench-plot/internal/report"
	"github.com/benchpipe/benchpipe/pkg/cli"
)

//go:embed page.html page.css script
var assets embed.FS

const (
	// phoneWidth is that of a second layout of each chart. Shrinking the wide
	// one to a phone would make its text unreadable.
	phoneWidth = 360
	// chartBudget is the size, in bytes, at which the charts of single runs
	// are no longer added, so that a large grid still fits in a mail.
	chartBudget = 2 << 20
	// modelBudget is for the points of all charts, which zooming reveals.
	modelBudget = 3_600_000
)

type document struct {
	*report.Report
	Width    float64
	Dark     template.CSS
	Styles   template.CSS
	Script   template.JS
	Version  string
	Overview []section
	Details  []section
	Omitted  int // sections of Details whose charts were left out
}

type section struct {
	report.Section
	ID       string
	Pictures []picture
}

type picture struct {
	Kind            report.Kind
	ID, Title, File string
	Wide, Narrow    template.HTML
	Readouts        template.JS
	Model           string
}

// Write writes the page, with charts of the given width on a wide screen.
func Write(w io.Writer, r *report.Report, width float64) error {
	parsed, err := template.New("page.html").Funcs(template.FuncMap{"sheet": sheet, "file": chart.FileName}).ParseFS(assets, "page.html")
	if err != nil {
		return err
	}
	page := document{
		Report: r, Width: width, Version: cli.Version(), Styles: template.CSS(joinAssets("page.css")),
		Script: template.JS(joinAssets("script/units.js", "script/scale.js", "script/model.js", "script/draw.js",
			"script/tip.js", "script/download.js", "script/tables.js", "script/page.js")),
	}
	drawer := drawer{width: width, colors: palette{}}
	for i, s := range r.Overview {
		drawn, err := drawer.section(s, fmt.Sprint("part-", i+1), 0.7/float64(len(r.Overview)))
		if err != nil {
			return err
		}
		page.Overview = append(page.Overview, drawn)
	}
	for i, s := range r.Details {
		if drawer.pictures > chartBudget {
			s.Charts = nil
			page.Omitted++
		}
		drawn, err := drawer.section(s, fmt.Sprint("configuration-", i+1), 0.4/float64(len(r.Details)-i))
		if err != nil {
			return err
		}
		page.Details = append(page.Details, drawn)
	}
	page.Dark = drawer.colors.darkRules()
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

type drawer struct {
	width            float64
	colors           palette
	pictures, models int // bytes
}

// section draws the charts, each of which may take a share of what is left for models.
func (d *drawer) section(s report.Section, id string, share float64) (section, error) {
	drawn := section{Section: s, ID: id}
	for _, plan := range s.Charts {
		c := plan.Build()
		if c == nil {
			continue
		}
		data, err := json.Marshal(readouts(c)) // escapes < and >, so it cannot end its script element
		if err != nil {
			return section{}, err
		}
		model, err := pack(c, max(int(share*float64(modelBudget-d.models)), 1))
		if err != nil {
			return section{}, err
		}
		d.pictures, d.models = d.pictures+len(data), d.models+len(model)
		d.colors.addNotes(c.Notes)
		drawn.Pictures = append(drawn.Pictures, picture{
			Kind: plan.Kind, ID: fmt.Sprint(id, "-", len(drawn.Pictures)+1), Title: c.Title, File: chart.FileName(s.Title + " " + string(plan.Kind)),
			Wide: d.svg(c, d.width), Narrow: d.svg(c, phoneWidth), Readouts: template.JS(data), Model: model,
		})
	}
	return drawn, nil
}

func (d *drawer) svg(c *chart.Chart, width float64) template.HTML {
	markup := render.New(c, width).SVG() // its text is escaped
	d.pictures += len(markup)
	d.colors.addMarkup(markup)
	return template.HTML(strings.TrimSpace(markup))
}

// sheet returns a table as the address of a CSV file, which needs no script to save.
func sheet(table report.Table) (template.URL, error) {
	var text bytes.Buffer
	err := csv.NewWriter(&text).WriteAll(table.Sheet)
	return template.URL("data:text/csv;charset=utf-8," + url.PathEscape(text.String())), err
}

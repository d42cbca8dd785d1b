// Package page writes a report as one HTML file that needs nothing else: no
// network, and no JavaScript except to hover over charts and to hide series.
package page

import (
	_ "embed"
	"encoding/json"
	"html/template"
	"io"
	"strings"

	"github.com/benchpipe/benchpipe/cmd/bench-plot/internal/chart"
	"github.com/benchpipe/benchpipe/cmd/bench-plot/internal/figure"
	"github.com/benchpipe/benchpipe/cmd/bench-plot/internal/report"
	"github.com/benchpipe/benchpipe/pkg/cli"
)

var (
	//go:embed page.html
	layout string
	//go:embed page.css
	styles template.CSS
	//go:embed page.js
	script template.JS
)

const (
	// phoneWidth is that of a second layout of each chart. Shrinking the wide
	// one to a phone would make its text unreadable.
	phoneWidth = 380
	// chartBudget is the size, in bytes, at which the charts of single runs
	// are no longer added, so that a large grid still fits in a mail.
	chartBudget = 2 << 20
)

type document struct {
	*report.Report
	Styles   template.CSS
	Script   template.JS
	Version  string
	Overview []section
	Details  []section
	Omitted  int // sections of Details whose charts were left out
}

type section struct {
	report.Section
	Pictures []picture
}

type picture struct {
	Kind         report.Kind
	Wide, Narrow template.HTML
	Readouts     template.JS
}

// Write writes the page, with charts of the given width on a wide screen.
func Write(w io.Writer, r *report.Report, width float64) error {
	parsed, err := template.New("page").Parse(layout)
	if err != nil {
		return err
	}
	page := document{Report: r, Styles: styles, Script: script, Version: cli.Version()}
	drawer := drawer{width: width}
	for _, s := range r.Overview {
		drawn, err := drawer.section(s)
		if err != nil {
			return err
		}
		page.Overview = append(page.Overview, drawn)
	}
	for _, s := range r.Details {
		if drawer.spent > chartBudget {
			s.Charts = nil
			page.Omitted++
		}
		drawn, err := drawer.section(s)
		if err != nil {
			return err
		}
		page.Details = append(page.Details, drawn)
	}
	return parsed.Execute(w, page)
}

type drawer struct {
	width float64
	spent int // bytes
}

func (d *drawer) section(s report.Section) (section, error) {
	drawn := section{Section: s}
	for _, plan := range s.Charts {
		c := plan.Build()
		if c == nil {
			continue
		}
		data, err := json.Marshal(readouts(c)) // escapes < and >, so it cannot end its script element
		if err != nil {
			return section{}, err
		}
		d.spent += len(data)
		drawn.Pictures = append(drawn.Pictures, picture{
			Kind: plan.Kind, Wide: d.svg(c, d.width), Narrow: d.svg(c, phoneWidth), Readouts: template.JS(data),
		})
	}
	return drawn, nil
}

func (d *drawer) svg(c *chart.Chart, width float64) template.HTML {
	markup := figure.New(c, width).SVG() // its text is escaped
	d.spent += len(markup)
	return template.HTML(strings.TrimSpace(markup))
}

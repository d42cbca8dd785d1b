package page

import (
	"encoding/json"
	"fmt"
	"html/template"
	"strings"

	"github.com/benchpipe/benchpipe/cmd/bench-plot/internal/chart"
	"github.com/benchpipe/benchpipe/cmd/bench-plot/internal/render"
	"github.com/benchpipe/benchpipe/cmd/bench-plot/internal/report"
	"github.com/benchpipe/benchpipe/cmd/bench-plot/internal/tables"
)

const (
	// phoneWidth is that of a second layout of each chart. Shrinking the wide
	// one to a phone would make its text unreadable.
	phoneWidth = 360
	// pictureBudget is the size, in bytes, at which the charts of single
	// configurations are no longer added, so that a large grid still fits in a mail.
	pictureBudget = 2 << 20
	// modelBudget is for the points of all charts, which zooming reveals.
	modelBudget = 3_600_000
	// Each chart may take a share of what is left of the modelBudget. These are
	// divided by the number of sections that compete for it.
	overviewShare = 0.7
	detailsShare  = 0.4
)

type section struct {
	ID       string
	Title    string
	Lead     []htmlTable
	Pictures []picture
	Tables   []htmlTable
	Setup    []tables.FactList
}

type picture struct {
	Kind     report.Kind
	ID       string
	Title    string
	File     string // the name under which to save it
	Wide     template.HTML
	Narrow   template.HTML
	Readouts template.JS
	Model    string
}

func (l *layout) overview(all []report.Section) ([]section, error) {
	var laidOut []section
	for i, s := range all {
		drawn, err := l.section(s, fmt.Sprint("part-", i+1), overviewShare/float64(len(all)))
		if err != nil {
			return nil, err
		}
		laidOut = append(laidOut, drawn)
	}
	return laidOut, nil
}

// details also returns how many sections went without charts, for lack of room.
func (l *layout) details(all []report.Section) (laidOut []section, omitted int, err error) {
	for i, s := range all {
		if l.pictureBytes > pictureBudget {
			s.Charts = nil
			omitted++
		}
		drawn, err := l.section(s, fmt.Sprint("configuration-", i+1), detailsShare/float64(len(all)-i))
		if err != nil {
			return nil, 0, err
		}
		laidOut = append(laidOut, drawn)
	}
	return laidOut, omitted, nil
}

func (l *layout) section(s report.Section, id string, modelShare float64) (section, error) {
	drawn := section{ID: id, Title: s.Title, Lead: l.htmlTables(s.Title, s.Lead), Tables: l.htmlTables(s.Title, s.Tables), Setup: s.Setup}
	for i := range drawn.Lead {
		drawn.Lead[i].shorten()
	}
	for _, plan := range s.Charts {
		c := plan.Build()
		if c == nil {
			continue
		}
		p, err := l.picture(c, modelShare)
		if err != nil {
			return section{}, err
		}
		p.Kind = plan.Kind
		p.ID = fmt.Sprint(id, "-", len(drawn.Pictures)+1)
		p.File = l.fileName(s.Title, string(plan.Kind))
		drawn.Pictures = append(drawn.Pictures, p)
	}
	return drawn, nil
}

func (l *layout) picture(c *chart.Chart, modelShare float64) (picture, error) {
	data, err := json.Marshal(readouts(c)) // escapes < and >, so it cannot end its script element
	if err != nil {
		return picture{}, err
	}
	model, err := pack(c, max(int(modelShare*float64(modelBudget-l.modelBytes)), 1))
	if err != nil {
		return picture{}, err
	}
	l.pictureBytes += len(data)
	l.modelBytes += len(model)
	l.colors.addNotes(c.Notes)
	return picture{Title: c.Title, Wide: l.svg(c, l.width), Narrow: l.svg(c, phoneWidth), Readouts: template.JS(data), Model: model}, nil
}

func (l *layout) svg(c *chart.Chart, width float64) template.HTML {
	markup := render.New(c, width).SVG() // its text is escaped
	l.pictureBytes += len(markup)
	l.colors.addMarkup(markup)
	return template.HTML(strings.TrimSpace(markup))
}

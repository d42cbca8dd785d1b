package page

import (
	"fmt"
	"html/template"
	"maps"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/benchpipe/benchpipe/cmd/bench-plot/internal/chart"
)

// A palette is the colours that a page's charts use. Style rules replace them
// on a dark screen, so a chart that is printed or saved stays light.
type palette map[string]bool

var colorPattern = regexp.MustCompile(`="(#[0-9a-f]{6})"`)

func (p palette) addMarkup(svg string) {
	for _, match := range colorPattern.FindAllStringSubmatch(svg, -1) {
		p[match[1]] = true
	}
}

// addNotes adds colours that only zooming may bring out.
func (p palette) addNotes(notes []chart.Note) {
	for _, note := range notes {
		p[chart.Hex(note.Color)], p[chart.Hex(note.Shade())] = true, true
	}
}

func (p palette) darkRules() template.CSS {
	var rules strings.Builder
	for _, hex := range slices.Sorted(maps.Keys(p)) {
		rgb, _ := strconv.ParseUint(hex[1:], 16, 32) // the pattern has checked it
		fmt.Fprintf(&rules, "[fill=%[1]q]{fill:%[2]s}[stroke=%[1]q]{stroke:%[2]s}\n", hex, chart.Hex(chart.Dark(chart.RGB(rgb).Color())))
	}
	return template.CSS(rules.String())
}

package render

import (
	"fmt"
	"html"
	"math"
	"strconv"
	"strings"

	"github.com/benchpipe/benchpipe/cmd/bench-plot/internal/chart"
)

// SVG returns the picture as an svg element, which is both a whole file and
// fit to stand in an HTML page. It does not use gonum's vgsvg, which can neither
// group the marks of a series, nor anchor text, nor name fallback fonts.
func (pic *Picture) SVG() string {
	var b strings.Builder
	title := html.EscapeString(pic.title)
	fmt.Fprintf(&b, `<svg xmlns="http://www.w3.org/2000/svg" width="%[1]g" height="%[2]g" viewBox="0 0 %[1]g %[2]g" role="group" aria-label="%s" `+
		`font-family="%s" font-size="%g" fill="%s" stroke-linejoin="round">`+"\n",
		pic.width, pic.height, title, fontFamilies, mutedType().size, chart.Hex(mutedType().ink.Color()))
	fmt.Fprintf(&b, `<rect width="100%%" height="100%%" fill="%s"/>`+"\n", chart.Hex(paper.Color()))
	for _, l := range pic.layers {
		if len(l.shapes)+len(l.dots)+len(l.labels) > 0 {
			l.svg(&b)
		}
	}
	b.WriteString("</svg>\n")
	return b.String()
}

func (l *layer) svg(b *strings.Builder) {
	b.WriteString("<g")
	switch l.role {
	case decoration:
	case cellsRole:
		b.WriteString(` shape-rendering="crispEdges"`)
	case areaRole, captionRole:
		fmt.Fprintf(b, ` class="%s" data-panel="%d"`, l.role, l.index)
	case seriesRole, keyRole:
		fmt.Fprintf(b, ` class="%s" data-key="%d"`, l.role, l.index)
	}
	if l.plot > 0 {
		fmt.Fprintf(b, ` data-plot="%d"`, l.plot-1)
	}
	b.WriteString(">")
	for _, s := range l.shapes {
		s.svg(b)
	}
	for _, d := range l.dots {
		fmt.Fprintf(b, `<circle cx="%s" cy="%s" r="%s" fill="%s"/>`, tenths(d.at.x), tenths(d.at.y), tenths(d.radius), chart.Hex(d.color))
	}
	for _, text := range l.labels {
		text.svg(b)
	}
	b.WriteString("</g>\n")
}

func (s shape) svg(b *strings.Builder) {
	b.WriteString(`<path d="`)
	for _, path := range s.paths {
		writePath(b, path)
	}
	switch {
	case s.color == transparent():
		b.WriteString(`" fill="none" pointer-events="all"/>`)
	case s.width == 0:
		fmt.Fprintf(b, `" fill="%s"/>`, chart.Hex(s.color))
	default:
		fmt.Fprintf(b, `" fill="none" stroke="%s" stroke-width="%g"`, chart.Hex(s.color), s.width)
		if s.dashes != nil {
			fmt.Fprintf(b, ` stroke-dasharray="%s"`, strings.Trim(fmt.Sprint(s.dashes), "[]"))
		}
		b.WriteString("/>")
	}
}

func writePath(b *strings.Builder, path []point) {
	var lastX, lastY string
	for i, p := range path {
		x, y := tenths(p.x), tenths(p.y)
		switch {
		case i == 0:
			b.WriteString("M" + x + " " + y)
		case y == lastY:
			b.WriteString("H" + x)
		case x == lastX:
			b.WriteString("V" + y)
		default:
			b.WriteString("L" + x + " " + y)
		}
		lastX = x
		lastY = y
	}
}

func (l label) svg(b *strings.Builder) {
	fmt.Fprintf(b, `<text x="%s" y="%s"`, tenths(l.at.x), tenths(l.at.y))
	if l.anchor != start {
		fmt.Fprintf(b, ` text-anchor="%s"`, map[anchor]string{middle: "middle", end: "end"}[l.anchor])
	}
	// A viewer without any of the fonts takes a wider one, in which a long text
	// would run into its neighbour.
	if width, exact := l.measure(l.text); exact && width > 60 {
		fmt.Fprintf(b, ` textLength="%s" lengthAdjust="spacingAndGlyphs"`, tenths(width))
	}
	inherited := mutedType()
	if l.size != inherited.size {
		fmt.Fprintf(b, ` font-size="%g"`, l.size)
	}
	if l.bold {
		b.WriteString(` font-weight="bold"`)
	}
	if l.ink != inherited.ink {
		fmt.Fprintf(b, ` fill="%s"`, chart.Hex(l.ink.Color()))
	}
	b.WriteString(">" + html.EscapeString(l.text) + "</text>")
}

func tenths(coordinate float64) string {
	return strconv.FormatFloat(math.Round(coordinate*10)/10, 'f', -1, 64)
}

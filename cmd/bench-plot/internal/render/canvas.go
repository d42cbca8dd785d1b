package render

import (
	"fmt"
	"io"
	"math"
	"os"

	"golang.org/x/text/encoding/charmap"
	"gonum.org/v1/plot/vg"
	"gonum.org/v1/plot/vg/vgimg"
	"gonum.org/v1/plot/vg/vgpdf"
)

const (
	// An image has pngDensity pixels for each of the picture's, as dense screens
	// do, or fewer, down to one, if a side would be longer than longestPNGSide.
	pngDensity     = 2.0
	longestPNGSide = 4096.0
	// maxPNGArea bounds the memory of an image to 4 bytes times this.
	maxPNGArea = 20e6
)

// WritePNG writes the picture as an image.
func (pic *Picture) WritePNG(w io.Writer) error {
	if pic.width*pic.height > maxPNGArea {
		return fmt.Errorf("the charts need %.0f by %.0f pixels, too many for one PNG: "+
			"choose some with --chart or --where, or write to a folder", pic.width, pic.height)
	}
	density := min(max(longestPNGSide/max(pic.width, pic.height), 1), pngDensity)
	canvas := vgimg.NewWith(vgimg.UseWH(vg.Length(pic.width), vg.Length(pic.height)), vgimg.UseDPI(int(density*float64(vg.Inch))))
	painter{Canvas: canvas, top: pic.height}.paint(pic)
	_, err := vgimg.PngCanvas{Canvas: canvas}.WriteTo(w)
	return err
}

// WritePDF writes the pictures in order, on as many pages as they need. The
// pages are as tall as the tallest picture or, if that is more, as they must be
// to hold several in the proportions of a sheet of A4.
func WritePDF(w io.Writer, pictures []*Picture) error {
	// vgpdf prepares its font in a temporary folder, and panics without one.
	scratch, err := os.MkdirTemp("", "bench-plot")
	if err != nil {
		return fmt.Errorf("a PDF needs a temporary folder; set TMPDIR: %w", err)
	}
	defer os.Remove(scratch)
	var width, tallest, total float64
	for _, pic := range pictures {
		width = max(width, pic.width)
		tallest = max(tallest, pic.height)
		total += pic.height
	}
	height := max(tallest, min(total, width*math.Sqrt2))
	canvas := vgpdf.New(vg.Length(width), vg.Length(height))
	room := height
	for _, pic := range pictures {
		if pic.height > room {
			canvas.NextPage()
			room = height
		}
		painter{Canvas: canvas, top: room, pdf: true}.paint(pic)
		room -= pic.height
	}
	_, err = canvas.WriteTo(w)
	return err
}

// windows1252 encodes text as vgpdf's fonts expect it.
func windows1252(text string) string {
	var encoded []byte
	for _, r := range text {
		b, ok := charmap.Windows1252.EncodeRune(r)
		if !ok {
			b = '?'
		}
		encoded = append(encoded, b)
	}
	return string(encoded)
}

// A painter draws on one of gonum's canvases, whose Y axis points up.
type painter struct {
	vg.Canvas
	top float64
	pdf bool
}

func (p painter) point(at point) vg.Point {
	return vg.Point{X: vg.Length(at.x), Y: vg.Length(p.top - at.y)}
}

func (p painter) paint(pic *Picture) {
	for _, l := range pic.layers {
		for _, s := range l.shapes {
			p.shape(s)
			if p.pdf && l.role == cellsRole { // viewers smooth the edges, which shows as seams
				p.shape(shape{paths: s.paths, color: s.color, width: 0.8})
			}
		}
		for _, d := range l.dots {
			p.shape(d.polygon())
		}
		for _, text := range l.labels {
			p.label(text)
		}
	}
}

func (p painter) label(l label) {
	text := l.text
	if p.pdf {
		// vgpdf gives every font's file the same name, so a PDF can embed only one.
		text = windows1252(text)
		l.bold = false
	}
	p.SetColor(l.ink.Color())
	p.FillString(l.face(), p.point(point{l.at.x - float64(l.anchor)*l.width(l.text), l.at.y}), text)
}

func (p painter) shape(s shape) {
	if s.color == transparent() {
		return
	}
	var path vg.Path
	for _, points := range s.paths {
		path.Move(p.point(points[0]))
		for _, next := range points[1:] {
			path.Line(p.point(next))
		}
		if s.width == 0 {
			path.Close()
		}
	}
	p.SetColor(s.color)
	if s.width == 0 {
		p.Fill(path)
		return
	}
	dashes := make([]vg.Length, len(s.dashes))
	for i, dash := range s.dashes {
		dashes[i] = vg.Length(dash)
	}
	p.SetLineWidth(vg.Length(s.width))
	p.SetLineDash(dashes, 0)
	p.Stroke(path)
}

func (d dot) polygon() shape {
	corners := make([]point, 24)
	for i := range corners {
		sin, cos := math.Sincos(2 * math.Pi * float64(i) / float64(len(corners)))
		corners[i] = point{d.at.x + d.radius*cos, d.at.y + d.radius*sin}
	}
	return shape{paths: [][]point{corners}, color: d.color}
}

package chart

import (
	"fmt"
	"image/color"
	"math"
)

// A Style tells a series from the others.
type Style struct {
	Color  color.RGBA
	Dash   int // 0 is solid; each higher number is another pattern
	Marker int // 0 is a circle; each higher number is another symbol
	Thin   bool
}

// Stroke returns the width and the dash pattern of a curve.
func (s Style) Stroke() (width float64, dashes []float64) {
	patterns := [...][]float64{nil, {7, 4}, {1.5, 3.5}, {9, 3.5, 1.5, 3.5}, {3.5, 3.5}}
	if width = 1.8; s.Thin {
		width = 1.1
	}
	return width, patterns[s.Dash%len(patterns)]
}

// Symbol returns the corners of a marker of radius 1, or nil for a circle.
func (s Style) Symbol() [][2]float64 {
	symbols := [...][][2]float64{
		nil,
		{{-0.9, -0.9}, {0.9, -0.9}, {0.9, 0.9}, {-0.9, 0.9}},
		{{0, -1.25}, {1.2, 0.9}, {-1.2, 0.9}},
		{{0, -1.3}, {1.3, 0}, {0, 1.3}, {-1.3, 0}},
		{{0, 1.25}, {1.2, -0.9}, {-1.2, -0.9}},
	}
	return symbols[s.Marker%len(symbols)]
}

// Colours of Okabe and Ito's palette, which readers with any common colour
// blindness can tell apart, and a neutral grey.
const (
	Blue       RGB = 0x0072B2
	Orange     RGB = 0xE69F00
	Green      RGB = 0x009E73
	Vermillion RGB = 0xD55E00
	Purple     RGB = 0xCC79A7
	Sky        RGB = 0x56B4E9
	Charcoal   RGB = 0x333333
	Grey       RGB = 0x8A9099
)

// An RGB is a colour written as 0xRRGGBB.
type RGB uint32

// Color returns the opaque colour.
func (c RGB) Color() color.RGBA {
	return color.RGBA{R: uint8(c >> 16), G: uint8(c >> 8), B: uint8(c), A: math.MaxUint8}
}

// Solid returns the plain style in this colour.
func (c RGB) Solid() Style { return Style{Color: c.Color()} }

// Nth returns the style of the nth series, from 0. Beyond the palette, colours
// come round again with another dash pattern and marker.
func Nth(n int) Style {
	// The last three are from Paul Tol's muted scheme.
	palette := [...]RGB{Blue, Orange, Green, Vermillion, Purple, Sky, Charcoal, 0x882255, 0x999933, 0x332288}
	round := n / len(palette)
	return Style{Color: palette[n%len(palette)].Color(), Dash: round, Marker: n + round}
}

// Tint mixes a colour with white: strength 1 is the colour, 0 is white.
func Tint(c color.RGBA, strength float64) color.RGBA {
	return mix(RGB(0xFFFFFF).Color(), c, strength)
}

// Heat returns the colour for an intensity from 0 to 1. The scale darkens
// steadily, so it also reads in grey, and its lightest colour stands out
// against white, so a single outlier is seen.
func Heat(intensity float64) color.RGBA {
	stops := [...]RGB{0xF2D45C, 0x7AC66B, 0x24A085, 0x2C728E, 0x3E4989, 0x36104F}
	position := min(max(intensity, 0), 1) * float64(len(stops)-1)
	i := min(int(position), len(stops)-2)
	return mix(stops[i].Color(), stops[i+1].Color(), position-float64(i))
}

func mix(from, to color.RGBA, share float64) color.RGBA {
	channel := func(a, b uint8) uint8 { return uint8(math.Round(float64(a) + share*(float64(b)-float64(a)))) }
	return color.RGBA{R: channel(from.R, to.R), G: channel(from.G, to.G), B: channel(from.B, to.B), A: math.MaxUint8}
}

// Hex returns a colour as CSS writes it.
func Hex(c color.RGBA) string { return fmt.Sprintf("#%02x%02x%02x", c.R, c.G, c.B) }

// Dark returns what stands for a colour on a dark page. The palette keeps its
// hues; any other colour has its lightness turned round, so that what was pale
// on white is as faint on black.
func Dark(c color.RGBA) color.RGBA {
	bright := map[RGB]RGB{Blue: 0x3D95E8, Sky: 0xA5DDF7, Orange: Orange, Green: 0x1FB88A, Vermillion: 0xF0732A, Purple: Purple, Grey: Grey}
	if kept, known := bright[RGB(c.R)<<16|RGB(c.G)<<8|RGB(c.B)]; known {
		return kept.Color()
	}
	lightness := 0.299*float64(c.R) + 0.587*float64(c.G) + 0.114*float64(c.B)
	shift := 255 - 0.89*lightness - lightness
	channel := func(value uint8) uint8 { return uint8(min(max(float64(value)+shift, 0), 255)) }
	return color.RGBA{R: channel(c.R), G: channel(c.G), B: channel(c.B), A: math.MaxUint8}
}

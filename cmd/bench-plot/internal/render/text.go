package render

import (
	"strings"
	"sync"

	"codeberg.org/go-fonts/liberation/liberationsansbold"
	"codeberg.org/go-fonts/liberation/liberationsansregular"
	"golang.org/x/image/font/opentype"
	"gonum.org/v1/plot/font"

	"github.com/benchpipe/benchpipe/cmd/bench-plot/internal/chart"
	"github.com/benchpipe/benchpipe/internal/table"
)

// Text is measured in Liberation Sans, which has the widths of Arial and
// Helvetica, so a layout holds in whichever of them a viewer has.
const fontFamilies = "Liberation Sans,Arial,Helvetica,sans-serif"

const (
	ink       chart.RGB = 0x1C2128
	mutedInk  chart.RGB = 0x57606A
	gridColor chart.RGB = 0xE3E6EA
	paper     chart.RGB = 0xFFFFFF
)

type typeStyle struct {
	size float64
	bold bool
	ink  chart.RGB
}

func titleType() typeStyle   { return typeStyle{size: 17, bold: true, ink: ink} }
func headingType() typeStyle { return typeStyle{size: 12.5, bold: true, ink: ink} }
func bodyType() typeStyle    { return typeStyle{size: 12, ink: ink} }
func mutedType() typeStyle   { return typeStyle{size: 12, ink: mutedInk} }

var (
	regularFace = loadFace("LiberationSans", liberationsansregular.TTF)
	boldFace    = loadFace("LiberationSansBold", liberationsansbold.TTF)
)

func loadFace(name font.Typeface, ttf []byte) func() font.Face {
	return sync.OnceValue(func() font.Face {
		parsed, err := opentype.Parse(ttf)
		if err != nil {
			panic(err) // the font is compiled in
		}
		return font.Face{Font: font.Font{Typeface: name}, Face: parsed}
	})
}

func (s typeStyle) face() font.Face {
	face := regularFace()
	if s.bold {
		face = boldFace()
	}
	face.Font.Size = font.Length(s.size)
	return face
}

func (s typeStyle) width(text string) float64 {
	width, _ := s.measure(text)
	return width
}

// measure is not exact if the font lacks a character. That comes from another
// font in a browser, and is given the full square that an ideograph takes.
func (s typeStyle) measure(text string) (width float64, exact bool) {
	face := s.face()
	known := strings.Map(func(r rune) rune {
		if glyph, _ := face.Face.GlyphIndex(nil, r); glyph == 0 {
			width += s.size
			return -1
		}
		return r
	}, text)
	return width + float64(face.Width(known)), known == text
}

// fit makes text printable and, if it is wider than room, cuts out its middle:
// names that begin alike often differ at the end.
func (s typeStyle) fit(text string, room float64) string {
	text = table.Printable(text)
	runes := []rune(text)
	mostThatFit := int(room / s.size * 5)
	if len(runes) <= mostThatFit && s.width(text) <= room {
		return text
	}
	for keep := min(len(runes)-1, mostThatFit); keep > 0; keep-- {
		tail := keep / 3
		if cut := string(runes[:keep-tail]) + "…" + string(runes[len(runes)-tail:]); s.width(cut) <= room {
			return cut
		}
	}
	return "…"
}

// wrap breaks text at spaces into a few lines that fit.
func (s typeStyle) wrap(text string, room float64) []string {
	const maxLines = 4
	var lines []string
	words := strings.Fields(table.Printable(text))
	for len(words) > 0 {
		count := 1
		for count < len(words) && (len(lines) == maxLines-1 || s.width(strings.Join(words[:count+1], " ")) <= room) {
			count++
		}
		lines = append(lines, s.fit(strings.Join(words[:count], " "), room))
		words = words[count:]
	}
	return lines
}

package render

import (
	"math"

	"github.com/benchpipe/benchpipe/internal/table"
)

// Stack returns one picture that shows the given ones from top to bottom.
func Stack(title string, pictures []*Picture) *Picture { return arrange(title, pictures, math.Inf(1)) }

// Tile is Stack for an image, which cannot be scrolled like a page: a stack
// that is too tall for one is broken into columns, as near to a square as can be.
func Tile(title string, pictures []*Picture) *Picture {
	best := Stack(title, pictures)
	if best.height <= longestPNGSide/pngDensity {
		return best
	}
	bestLimit, bestSide, limit := math.Inf(1), best.height, 0.0
	for _, pic := range pictures {
		limit += pic.height
		if _, size := place(pictures, limit); max(size.x, size.y) < bestSide {
			bestLimit = limit
			bestSide = max(size.x, size.y)
		}
	}
	return arrange(title, pictures, bestLimit)
}

// place returns the corner of each picture in columns of at most a height, and the size of all.
func place(pictures []*Picture, height float64) (corners []point, size point) {
	var at point
	for _, pic := range pictures {
		if at.y > 0 && at.y+pic.height > height {
			at = point{size.x, 0}
		}
		corners = append(corners, at)
		at.y += pic.height
		size = point{max(size.x, at.x+pic.width), max(size.y, at.y)}
	}
	return corners, size
}

func arrange(title string, pictures []*Picture, height float64) *Picture {
	corners, size := place(pictures, height)
	whole := &Picture{title: table.Printable(title), width: size.x, height: size.y}
	for i, pic := range pictures {
		for _, l := range pic.layers {
			whole.layers = append(whole.layers, l.moved(corners[i]))
		}
	}
	return whole
}

func (p point) plus(other point) point { return point{p.x + other.x, p.y + other.y} }

func (l *layer) moved(by point) *layer {
	moved := &layer{role: l.role, index: l.index}
	for _, s := range l.shapes {
		paths := make([][]point, len(s.paths))
		for i, path := range s.paths {
			for _, p := range path {
				paths[i] = append(paths[i], p.plus(by))
			}
		}
		s.paths = paths
		moved.shapes = append(moved.shapes, s)
	}
	for _, d := range l.dots {
		d.at = d.at.plus(by)
		moved.dots = append(moved.dots, d)
	}
	for _, text := range l.labels {
		text.at = text.at.plus(by)
		moved.labels = append(moved.labels, text)
	}
	return moved
}

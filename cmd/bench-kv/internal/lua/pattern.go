package lua

import (
	"errors"
	"fmt"
	"slices"
	"strings"
)

// A pattern is a compiled pattern of Lua 5.4.
type pattern struct {
	anchored bool // it starts with ^
	items    []patternItem
	captures int
}

type itemKind int

const (
	oneByte itemKind = iota
	optionalByte
	mostBytes
	fewestBytes
	captureStart
	captureEnd
	capturePosition
	backReference
	balanced
	frontier
	subjectEnd
)

type patternItem struct {
	kind           itemKind
	set            byteSet
	capture        int
	opener, closer byte
}

type byteSet [4]uint64

func (s *byteSet) has(b byte) bool { return s[b/64]>>(b%64)&1 == 1 }

// addRanges takes pairs of a first and a last byte.
func (s *byteSet) addRanges(ranges ...byte) {
	for ; len(ranges) > 0; ranges = ranges[2:] {
		for b := int(ranges[0]); b <= int(ranges[1]); b++ {
			s[b/64] |= 1 << (b % 64)
		}
	}
}

func (s *byteSet) add(other byteSet, complement bool) {
	for i, bits := range other {
		if complement {
			bits = ^bits
		}
		s[i] |= bits
	}
}

// classes gives the ranges of each %x in the C locale. %z is from Lua 5.1.
var classes = map[byte]string{
	'a': "azAZ", 'c': "\x00\x1f\x7f\x7f", 'd': "09", 'g': "!~", 'l': "az", 'p': "!/:@[`{~",
	's': "\t\r  ", 'u': "AZ", 'w': "azAZ09", 'x': "afAF09", 'z': "\x00\x00",
}

// addEscaped adds what % and a byte stand for.
func (s *byteSet) addEscaped(b byte) {
	const lowerCase = 'a' - 'A'
	ranges, isClass := classes[b|lowerCase]
	if !isClass {
		s.addRanges(b, b)
		return
	}
	var class byteSet
	class.addRanges([]byte(ranges)...)
	s.add(class, b&lowerCase == 0)
}

const (
	maxCaptures     = 32
	maxPatternItems = 100_000 // matching recurses for each
)

type patternParser struct {
	pattern
	rest string
	open []int // captures
}

// compilePattern takes a ^ at the start for an anchor only if mayAnchor is set.
func compilePattern(text string, mayAnchor bool) (*pattern, error) {
	p := &patternParser{rest: text}
	p.anchored = mayAnchor && p.skip("^")
	for p.rest != "" {
		item, err := p.item()
		if err != nil {
			return nil, err
		} else if p.items = append(p.items, item); len(p.items) > maxPatternItems {
			return nil, errors.New("pattern too complex")
		}
	}
	if len(p.open) > 0 {
		return nil, errors.New("unfinished capture")
	} else if p.captures > maxCaptures {
		return nil, errors.New("too many captures")
	}
	return &p.pattern, nil
}

func (p *patternParser) skip(prefix string) (found bool) {
	p.rest, found = strings.CutPrefix(p.rest, prefix)
	return found
}

func (p *patternParser) take() (b byte) {
	b, p.rest = p.rest[0], p.rest[1:]
	return b
}

func (p *patternParser) item() (item patternItem, err error) {
	switch {
	case p.skip("("):
		if item = (patternItem{kind: capturePosition, capture: p.captures}); !p.skip(")") {
			item.kind, p.open = captureStart, append(p.open, p.captures)
		}
		p.captures++
	case p.skip(")"):
		if len(p.open) == 0 {
			return item, errors.New("invalid pattern capture")
		}
		item.kind, item.capture, p.open = captureEnd, p.open[len(p.open)-1], p.open[:len(p.open)-1]
	case p.rest == "$":
		item.kind, p.rest = subjectEnd, ""
	case p.skip("%b"):
		if len(p.rest) < 2 {
			return item, errors.New("malformed pattern (missing arguments to '%b')")
		}
		item.kind, item.opener, item.closer = balanced, p.take(), p.take()
	case p.skip("%f"):
		if !p.skip("[") {
			return item, errors.New("missing '[' after '%f' in pattern")
		}
		item.kind = frontier
		item.set, err = p.bracketed()
	case len(p.rest) > 1 && p.rest[0] == '%' && p.rest[1]-'0' <= 9:
		item.kind, item.capture, p.rest = backReference, int(p.rest[1])-'1', p.rest[2:]
		if item.capture < 0 || item.capture >= p.captures || slices.Contains(p.open, item.capture) {
			err = fmt.Errorf("invalid capture index %%%d in pattern", item.capture+1)
		}
	default:
		item.set, err = p.class()
		item.kind = p.quantifier(item.set)
	}
	return item, err
}

func (p *patternParser) quantifier(set byteSet) itemKind {
	switch {
	case p.skip("+"):
		p.items = append(p.items, patternItem{kind: oneByte, set: set})
		return mostBytes
	case p.skip("*"):
		return mostBytes
	case p.skip("-"):
		return fewestBytes
	case p.skip("?"):
		return optionalByte
	}
	return oneByte
}

func (p *patternParser) class() (set byteSet, err error) {
	switch b := p.take(); {
	case b == '[':
		return p.bracketed()
	case b == '.':
		set.add(byteSet{}, true)
	case b != '%':
		set.addRanges(b, b)
	case p.rest == "":
		err = errors.New("malformed pattern (ends with '%')")
	default:
		set.addEscaped(p.take())
	}
	return set, err
}

// bracketed reads the rest of a [set], whose first byte may be a ].
func (p *patternParser) bracketed() (set byteSet, err error) {
	var listed byteSet
	complement := p.skip("^")
	for first := true; first || !p.skip("]"); first = false {
		if len(p.rest) < 2 {
			return set, errors.New("malformed pattern (missing ']')")
		}
		if b := p.take(); b == '%' {
			listed.addEscaped(p.take())
		} else if len(p.rest) > 1 && p.rest[1] != ']' && p.skip("-") {
			listed.addRanges(b, p.take())
		} else {
			listed.addRanges(b, b)
		}
	}
	set.add(listed, complement)
	return set, nil
}

package expr

import (
	"math"
	"unicode/utf8"
)

// maxText is how many bytes of text one evaluation may make.
const maxText = 64 << 20

// bytes returns the content of a text or given value.
func (e *Env) bytes(v Value) []byte {
	if v.kind == given {
		return e.variables[v.bits].text
	}
	return e.arena[v.start():v.end()]
}

func textValue(start, end int) Value { return Value{uint64(start)<<32 | uint64(end), text} }

func (v Value) start() int { return int(v.bits >> 32) }
func (v Value) end() int   { return int(uint32(v.bits)) }

// textFrom returns what has been appended to the arena since start.
func (e *Env) textFrom(start int) Value {
	if len(e.arena) > maxText {
		return e.tooMuchText()
	}
	return textValue(start, len(e.arena))
}

func (e *Env) tooMuchText() Value {
	return e.fail("text is too long, maximum is %d MiB in an expression", maxText>>20)
}

func textConstant(content string) node {
	return node{eval: func(e *Env) Value {
		start := len(e.arena)
		e.arena = append(e.arena, content...)
		return e.textFrom(start)
	}}
}

// toText converts a present value.
func (e *Env) toText(v Value) Value {
	if v.kind == text {
		return v
	}
	start := len(e.arena)
	e.arena = e.AppendValue(e.arena, v)
	return e.textFrom(start)
}

// textArgument compiles an argument that its function needs as text.
func textArgument(x node) node { return unary((*Env).toText, x.asGiven()) }

// concatenate copies nothing that already lies in place, so a chain takes linear time.
func concatenate(e *Env, a, b Value) Value {
	if a.kind == text && b.kind == text && a.end() == b.start() {
		return textValue(a.start(), b.end())
	}
	start := len(e.arena)
	if a.kind == text && a.end() == start {
		start = a.start()
	} else {
		e.arena = e.AppendValue(e.arena, a)
	}
	e.arena = e.AppendValue(e.arena, b)
	return e.textFrom(start)
}

func length(e *Env, a Value) Value { return Int(int64(utf8.RuneCount(e.bytes(a)))) }

// skip returns the offset past so many characters, or the end of the content.
func skip(content []byte, characters int64) (offset int) {
	for ; characters > 0 && offset < len(content); characters-- {
		_, size := utf8.DecodeRune(content[offset:])
		offset += size
	}
	return offset
}

// substring is PostgreSQL's: positions before the first use up the count.
func substring(e *Env, a, b, c Value) Value {
	from, count, ok := e.toInts(b, c)
	switch {
	case !ok:
		return Value{kind: failed}
	case count < 0:
		return e.fail("negative substring length not allowed")
	case from < 1:
		from, count = 1, count+max(from, -math.MaxInt64)-1
	}
	start := a.start() + skip(e.bytes(a), from-1)
	return textValue(start, start+skip(e.arena[start:a.end()], count))
}

// pad returns lpad or rpad. As in PostgreSQL, they cut a text that is too long.
func pad(left bool) ternaryOperation {
	return func(e *Env, a, width, fill Value) Value {
		switch width = e.toInt(width); {
		case width.kind == failed:
			return width
		case width.int() > maxText:
			return e.tooMuchText()
		}
		content, filler, start := e.bytes(a), e.bytes(fill), len(e.arena)
		missing := max(width.int(), 0) - int64(utf8.RuneCount(content))
		if missing <= 0 || len(filler) == 0 {
			return textValue(a.start(), a.start()+skip(content, width.int()))
		}
		if !left {
			e.arena = append(e.arena, content...)
		}
		for step := int64(utf8.RuneCount(filler)); missing > 0; missing -= step {
			e.arena = append(e.arena, filler[:skip(filler, missing)]...)
		}
		if left {
			e.arena = append(e.arena, content...)
		}
		return e.textFrom(start)
	}
}

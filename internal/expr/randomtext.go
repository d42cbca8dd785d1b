package expr

import (
	"math/bits"
	"slices"
	"time"
	"unicode/utf8"

	"github.com/benchpipe/benchpipe/internal/random"
)

const lettersAndDigits = "0123456789ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz"

// dice get several small numbers out of each draw, by reading it as a fraction
// and taking one digit after another.
type dice struct {
	fraction uint64
	spare    int // bits that may still be used; the last 20 never are, so that bias is negligible
}

// roll returns a number below sides.
func (d *dice) roll(source *random.Source, sides uint64) (number uint64) {
	cost := bits.Len64(sides)
	if d.spare < cost {
		d.fraction, d.spare = source.Uint64(), 44
	}
	d.spare -= cost
	number, d.fraction = bits.Mul64(d.fraction, sides)
	return number
}

func randomString(e *Env, a, b, c Value) Value {
	shortest, longest, ok := e.toInts(a, b)
	alphabet := e.bytes(c)
	switch {
	case !ok:
		return Value{kind: failed}
	case shortest < 0 || shortest > longest:
		return e.fail("random_string needs lengths with 0 <= min <= max (not %d and %d)", shortest, longest)
	case longest > maxText:
		return e.tooMuchText()
	case len(alphabet) == 0:
		return e.fail("empty alphabet given to random_string")
	}
	count, start := int(e.Random.Uniform(shortest, longest)), len(e.arena)
	var d dice
	if isASCII(alphabet) {
		e.arena = slices.Grow(e.arena, count)[:start+count]
		for i, made := 0, e.arena[start:]; i < len(made); i++ {
			made[i] = alphabet[d.roll(&e.Random, uint64(len(alphabet)))]
		}
		return e.textFrom(start)
	}
	for e.alphabet = e.alphabet[:0]; len(alphabet) > 0; {
		letter, size := utf8.DecodeRune(alphabet)
		e.alphabet, alphabet = append(e.alphabet, letter), alphabet[size:]
	}
	for range count {
		e.arena = utf8.AppendRune(e.arena, e.alphabet[d.roll(&e.Random, uint64(len(e.alphabet)))])
	}
	return e.textFrom(start)
}

func isASCII(content []byte) bool {
	var all byte
	for _, c := range content {
		all |= c
	}
	return all < utf8.RuneSelf
}

// randomPattern fills the pattern in where it lies, since no other value shares it.
func randomPattern(e *Env, pattern Value) Value {
	var d dice
	made := e.bytes(pattern)
	for i, c := range made {
		switch c {
		case '#':
			made[i] = '0' + byte(d.roll(&e.Random, 10))
		case '@':
			made[i] = 'a' + byte(d.roll(&e.Random, 26))
		}
	}
	return pattern
}

func uuidv4(e *Env) Value { return e.uuid(4, e.Random.Uint64(), e.Random.Uint64()) }

func uuidv7(e *Env) Value {
	if e.uuidTime == 0 {
		e.uuidTime = time.Now().UnixMilli()
	}
	return e.uuid(7, uint64(e.uuidTime)<<16|e.Random.Uint64()>>48, e.Random.Uint64())
}

// uuid sets the version and variant bits of RFC 9562.
func (e *Env) uuid(version, high, low uint64) Value {
	halves, start := [2]uint64{high&^0xF000 | version<<12, low>>2 | 1<<63}, len(e.arena)
	for i := range 32 {
		if i == 8 || i == 12 || i == 16 || i == 20 {
			e.arena = append(e.arena, '-')
		}
		e.arena = append(e.arena, "0123456789abcdef"[halves[i/16]>>(60-i%16*4)&15])
	}
	return e.textFrom(start)
}

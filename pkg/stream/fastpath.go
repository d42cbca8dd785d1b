package stream

import (
	"bytes"
	"encoding/json"
	"strconv"
	"time"
)

// parseObjectFast is a faster decodeObject for #window and #sample lines, if
// they are written just as our producers write them. It returns nil for any
// other line. An archive is made of these lines, and BenchmarkParseObject shows
// what the second parser gains on them.
func parseObjectFast(word, text []byte) Record {
	c := cursor{rest: text}
	var record Record
	switch string(word) {
	case "#window":
		record = c.window()
	case "#sample":
		record = c.sample()
	}
	if c.failed || len(c.rest) > 0 {
		return nil
	}
	return record
}

// A cursor reads JSON that has no white space and its keys in a known order.
type cursor struct {
	rest   []byte
	failed bool // The text is not as expected.
}

func (c *cursor) window() *Window {
	w := &Window{
		Run:            c.expect(`{"run":`).text(),
		StartMicros:    c.expect(`,"start_us":`).integer(),
		DurationMicros: c.expect(`,"duration_us":`).integer(),
		Name:           c.expect(`,"name":`).text(),
		Counts:         map[string]int64{},
	}
	if c.skip(`,"step":`) {
		w.Step = c.text()
	}
	for status := range c.expect(`,"counts":`).keys {
		w.Counts[status] = c.integer()
	}
	w.Retries = c.count(`,"retries":`)
	w.Ops = c.count(`,"ops":`)
	w.Hits = c.count(`,"hits":`)
	w.Misses = c.count(`,"misses":`)
	w.Latency = c.distribution(`,"latency_ns":`)
	w.Lag = c.distribution(`,"lag_ns":`)
	c.expect("}")
	return w
}

// count reads a key that is left out if its value is 0.
func (c *cursor) count(key string) int64 {
	if !c.skip(key) {
		return 0
	}
	return c.integer()
}

func (c *cursor) distribution(key string) *Distribution {
	if !c.skip(key) {
		return nil
	}
	d := &Distribution{
		Min:        time.Duration(c.expect(`{"min":`).integer()),
		Max:        time.Duration(c.expect(`,"max":`).integer()),
		Sum:        c.expect(`,"sum":`).float(),
		SumSquares: c.expect(`,"sum_squares":`).float(),
	}
	if c.skip(`,"hdr":`) {
		d.HDR = c.text()
	}
	c.expect("}")
	return d
}

func (c *cursor) sample() *Sample {
	s := &Sample{
		Run:        c.expect(`{"run":`).text(),
		TimeMicros: c.expect(`,"time_us":`).integer(),
		Source:     c.expect(`,"source":`).text(),
	}
	if c.skip(`,"metrics":`) {
		s.Metrics = make(map[string]float64, min(bytes.Count(c.rest, []byte(":")), 256))
		for name := range c.keys {
			s.Metrics[name] = c.float()
		}
	}
	c.expect("}")
	return s
}

// skip passes over a literal text if that comes next.
func (c *cursor) skip(literal string) bool {
	found := len(c.rest) >= len(literal) && string(c.rest[:len(literal)]) == literal
	if found {
		c.rest = c.rest[len(literal):]
	}
	return found
}

func (c *cursor) expect(literal string) *cursor {
	c.require(c.skip(literal))
	return c
}

func (c *cursor) require(asExpected bool) {
	if !asExpected {
		c.failed = true
		c.rest = nil
	}
}

// keys yields those of an object that is not empty. The caller reads each value.
func (c *cursor) keys(yield func(string) bool) {
	c.expect("{")
	for more := true; more; more = c.skip(",") {
		key := c.text()
		c.expect(":")
		if !yield(key) {
			return
		}
	}
	c.expect("}")
}

func (c *cursor) text() string {
	quoted := c.rest
	length := bytes.IndexByte(c.expect(`"`).rest, '"')
	if length >= 0 && isPlainASCII(c.rest[:length]) {
		c.rest = c.rest[length+1:]
		return string(quoted[1 : 1+length])
	}
	var text string
	decoder := json.NewDecoder(bytes.NewReader(quoted))
	c.require(decoder.Decode(&text) == nil)
	if !c.failed {
		c.rest = quoted[decoder.InputOffset():]
	}
	return text
}

func isPlainASCII(text []byte) bool {
	for _, b := range text {
		if b < ' ' || b > '~' {
			return false
		}
	}
	return bytes.IndexByte(text, '\\') < 0
}

// number passes over a number as JSON spells it, and returns its text.
func (c *cursor) number() []byte {
	start := c.rest
	c.skip("-")
	if !c.skip("0") {
		c.digits()
	}
	if c.skip(".") {
		c.digits()
	}
	if c.skip("e+") || c.skip("e-") {
		c.digits()
	}
	return start[:len(start)-len(c.rest)]
}

func (c *cursor) digits() {
	n := 0
	for n < len(c.rest) && '0' <= c.rest[n] && c.rest[n] <= '9' {
		n++
	}
	c.rest = c.rest[n:]
	c.require(n > 0)
}

func (c *cursor) integer() int64 {
	value, err := strconv.ParseInt(string(c.number()), 10, 64)
	c.require(err == nil)
	return value
}

func (c *cursor) float() float64 {
	value, err := strconv.ParseFloat(string(c.number()), 64)
	c.require(err == nil)
	return value
}

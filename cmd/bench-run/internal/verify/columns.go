package verify

import (
	"hash/maphash"
	"slices"
	"strconv"

	"github.com/jackc/pgx/v5/pgtype"
)

// A columnDigest sums up one column of a result. Which columns change by
// themselves is known only after the last pass, so each has a digest of its own.
// The hashes are short because every recorded call keeps them.
type columnDigest struct {
	inOrder    uint32
	inAnyOrder uint32
	// withKey pairs each value with its row's key, so that two rows cannot swap values unseen.
	withKey uint32
	// These three are like an answer's rounded, anagram and magnitudes.
	rounded uint32
	anagram uint32
	sizes   *logSum // nil without floating-point numbers
}

// keyColumn returns the column that is likeliest to tell rows apart and to keep
// its values. That is the first that holds no time.
func keyColumn(types []uint32) int {
	unfit := []uint32{ignoredType, pgtype.TimestamptzOID, pgtype.TimestampOID, pgtype.TimetzOID, pgtype.TimeOID, pgtype.IntervalOID}
	return max(slices.IndexFunc(types, func(columnType uint32) bool { return !slices.Contains(unfit, columnType) }), 0)
}

// hashValue returns a hash in which NULL differs from the empty string.
func hashValue(text []byte) uint64 {
	if text == nil {
		return 1
	}
	return maphash.Bytes(hashSeed, text)
}

func hashPair(a, b uint64) uint64 { return maphash.Comparable(hashSeed, [2]uint64{a, b}) }

// add takes the hashes of a value, of its rounded form and of its row's key.
func (c *columnDigest) add(exact, rounded, key uint64) {
	c.inOrder = uint32(hashPair(uint64(c.inOrder), exact))
	c.inAnyOrder += uint32(exact)
	c.withKey += uint32(hashPair(key, exact))
	c.rounded += uint32(rounded)
}

func (c *columnDigest) addSize(number float) {
	if c.sizes == nil {
		c.sizes = &logSum{}
	}
	c.sizes.add(1, number)
}

// A mask hides what changes by itself in a statement's rows, so that the rest can be compared.
type mask struct {
	hidden []bool // for each column
	// These are set if the first side did not repeat them.
	hidesKey      bool
	hidesOrder    bool
	hidesTieBreak bool
}

// A repetition is one call in the two passes over the first side.
type repetition struct{ first, second *call }

// newMask returns the mask under which the first side agrees with itself. Each
// repetition has as many rows in both passes. It returns nil unless some
// columns change and others do not.
func newMask(repetitions []repetition) *mask {
	m := &mask{}
	for _, r := range repetitions {
		first := &r.first.answer
		second := &r.second.answer
		if len(first.columns) != len(second.columns) {
			return nil
		}
		m.hide(first, second, func(a, b columnDigest) bool { return a.inAnyOrder != b.inAnyOrder })
	}
	m.hidesKey = slices.ContainsFunc(repetitions, func(r repetition) bool { return m.hides(r.first.answer.key) })
	if !m.hidesKey {
		for _, r := range repetitions {
			m.hide(&r.first.answer, &r.second.answer, func(a, b columnDigest) bool { return a.withKey != b.withKey })
		}
	}
	if !slices.Contains(m.hidden, false) || !slices.Contains(m.hidden, true) {
		return nil
	}
	for _, r := range repetitions {
		if m.differ(&r.first.answer, &r.second.answer, true) {
			m.hidesOrder = true
		}
		if r.first.tieBroken != nil && r.second.tieBroken != nil && m.differ(r.first.tieBroken, r.second.tieBroken, true) {
			m.hidesTieBreak = true
		}
	}
	return m
}

// hide hides the columns in which two answers differ.
func (m *mask) hide(a, b *answer, differ func(a, b columnDigest) bool) {
	for column := range a.columns {
		if column == len(m.hidden) {
			m.hidden = append(m.hidden, false)
		}
		if differ(a.columns[column], b.columns[column]) {
			m.hidden[column] = true
		}
	}
}

func (m *mask) hides(column int) bool { return column < len(m.hidden) && m.hidden[column] }

func (m *mask) differ(a, b *answer, ordered bool) bool {
	return difference(m.applyToAnswer(a), m.applyToAnswer(b), ordered) != ""
}

// apply returns a call as if it had asked only for what the mask leaves.
func (m *mask) apply(c *call) *call {
	masked := *c
	masked.answer = *m.applyToAnswer(&c.answer)
	syntax := &masked.syntax
	if m.hidesOrder || syntax.drawsRandom {
		syntax.ordered = false
	}
	isLeft := func(column int) bool { return column == noColumn || !m.hides(column) }
	if !syntax.selects && !syntax.innerChoice && !slices.ContainsFunc(syntax.randomColumns, isLeft) {
		syntax.drawsRandom = false
	}
	// A tie-break sorts by the hidden columns too, which settles nothing if they are drawn anew for each row.
	masked.tieBroken = nil
	if c.tieBroken != nil && !m.hidesTieBreak && !syntax.variesByRow {
		masked.tieBroken = m.applyToAnswer(c.tieBroken)
	}
	return &masked
}

// applyToAnswer puts an answer's hashes together from those of the columns that are left.
func (m *mask) applyToAnswer(whole *answer) *answer {
	masked := &answer{sqlState: whole.sqlState, message: whole.message, rows: whole.rows}
	for column, digest := range whole.columns {
		if m.hides(column) {
			continue
		}
		masked.exact.ordered = hashPair(masked.exact.ordered, uint64(digest.inOrder))
		masked.exact.unordered = hashPair(masked.exact.unordered, m.values(digest))
		masked.rounded.unordered = hashPair(masked.rounded.unordered, uint64(digest.rounded))
		masked.anagram = hashPair(masked.anagram, uint64(digest.anagram))
		if digest.sizes != nil {
			if masked.magnitudes == nil {
				masked.magnitudes = &magnitudes{}
			}
			sizes := &masked.magnitudes[column%len(masked.magnitudes)]
			sizes.sum += digest.sizes.sum
			sizes.tolerance += digest.sizes.tolerance
		}
	}
	return masked
}

// values returns the hash by which a column's values are compared, in any order.
func (m *mask) values(digest columnDigest) uint64 {
	if m.hidesKey {
		return uint64(digest.inAnyOrder)
	}
	return uint64(digest.withKey)
}

// hiddenColumns returns the numbers of the columns that are not compared.
func (m *mask) hiddenColumns() []int {
	var columns []int
	for column, isHidden := range m.hidden {
		if isHidden {
			columns = append(columns, column)
		}
	}
	return columns
}

// differingColumns returns the numbers of the compared columns in which two
// answers differ. If those include the key, it has not paired the others' values.
func (m *mask) differingColumns(a, b *answer) []int {
	var alone, withKey []int
	for column := range min(len(a.columns), len(b.columns)) {
		switch {
		case m.hides(column):
		case a.columns[column].inAnyOrder != b.columns[column].inAnyOrder:
			alone = append(alone, column)
		case m.values(a.columns[column]) != m.values(b.columns[column]):
			withKey = append(withKey, column)
		}
	}
	if slices.Contains(alone, a.key) {
		return alone
	}
	return slices.Sorted(slices.Values(slices.Concat(alone, withKey)))
}

// nameColumns names some of a statement's columns. One without a name goes by its number.
func (s *statement) nameColumns(columns []int) []string {
	var names []string
	for _, column := range columns {
		if column < len(s.columns) && s.columns[column] != "?column?" {
			names = append(names, s.columns[column])
		} else {
			names = append(names, strconv.Itoa(column+1))
		}
	}
	return names
}

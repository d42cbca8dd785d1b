package verify

import (
	"hash/maphash"
	"slices"
	"strconv"

	"github.com/jackc/pgx/v5/pgtype"
)

// A matching is a way to tell which row a value belongs to, so that two rows
// cannot swap values unseen. Those that tell more rows apart come later.
type matching int

const (
	unmatched matching = iota
	byKey              // by the first column that holds no time
	byRow              // by all the columns that hold no time
	matchings          // their number
)

// hashes are those of a value, or of several, in the three forms that an answer compares.
type hashes struct{ exact, rounded, anagram uint64 }

func (h hashes) pairedWith(other hashes) hashes {
	return hashes{
		exact:   hashPair(h.exact, other.exact),
		rounded: hashPair(h.rounded, other.rounded),
		anagram: hashPair(h.anagram, other.anagram),
	}
}

// A columnDigest sums up one column of a result. Which columns change by
// themselves is known only after the last pass, so each has a digest of its own,
// for each matching. The hashes are short because every recorded call keeps them.
type columnDigest struct {
	inOrder uint32
	matched [matchings]matchedDigest
	// sizes are like an answer's magnitudes. They are nil without floating-point numbers.
	sizes *[matchings]logSum
}

// A matchedDigest sums up a column's values in any order, each paired with what stands for its row.
type matchedDigest struct{ exact, rounded, anagram uint32 }

// keyColumns returns the columns that are likeliest to keep their values, which
// are those that hold no time. If all do, it returns the first.
func keyColumns(types []uint32) []int {
	unfit := []uint32{ignoredType, pgtype.TimestamptzOID, pgtype.TimestampOID, pgtype.TimetzOID, pgtype.TimeOID, pgtype.IntervalOID}
	var columns []int
	for column, columnType := range types {
		if !slices.Contains(unfit, columnType) {
			columns = append(columns, column)
		}
	}
	if columns == nil && len(types) > 0 {
		return []int{0}
	}
	return columns
}

// rowKeys returns what stands for a row in each matching.
func rowKeys(values []hashes, keyColumns []int) [matchings]hashes {
	var keys [matchings]hashes
	for i, column := range keyColumns {
		if i == 0 {
			keys[byKey] = values[column]
		}
		keys[byRow] = keys[byRow].pairedWith(values[column])
	}
	return keys
}

// hashValue returns a hash in which NULL differs from the empty string.
func hashValue(text []byte) uint64 {
	if text == nil {
		return 1
	}
	return maphash.Bytes(hashSeed, text)
}

func hashPair(a, b uint64) uint64 { return maphash.Comparable(hashSeed, [2]uint64{a, b}) }

// add takes the hashes of a value and of its row.
func (c *columnDigest) add(value hashes, keys [matchings]hashes) {
	c.inOrder = uint32(hashPair(uint64(c.inOrder), value.exact))
	for by, key := range keys {
		pair := key.pairedWith(value)
		c.matched[by].exact += uint32(pair.exact)
		c.matched[by].rounded += uint32(pair.rounded)
		c.matched[by].anagram += uint32(pair.anagram)
	}
}

// addSize takes a floating-point number, whose row picks its weight.
func (c *columnDigest) addSize(number float, keys [matchings]hashes) {
	if c.sizes == nil {
		c.sizes = new([matchings]logSum)
	}
	for by, key := range keys {
		c.sizes[by].add(weightOf(key.rounded), number)
	}
}

// differs reports whether two columns have other values, or have them in other rows.
func (c *columnDigest) differs(other *columnDigest, by matching) bool {
	return c.matched[by].exact != other.matched[by].exact
}

// A mask hides what changes by itself in a statement's rows, so that the rest can be compared.
type mask struct {
	hidden []bool // for each column
	// matching is the finest under which the first side repeated the other columns.
	matching matching
	// These are set if the first side did not repeat them.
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
		m.hide(first, second)
	}
	if !slices.ContainsFunc(repetitions, func(r repetition) bool { return m.hides(r.first.answer.key) }) {
		m.matching = byKey
		for _, r := range repetitions {
			m.hide(&r.first.answer, &r.second.answer)
		}
	}
	finest := &mask{hidden: m.hidden, matching: byRow}
	if !slices.ContainsFunc(repetitions, func(r repetition) bool { return finest.differ(&r.first.answer, &r.second.answer, false) }) {
		m.matching = byRow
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
func (m *mask) hide(a, b *answer) {
	for column := range a.columns {
		if column == len(m.hidden) {
			m.hidden = append(m.hidden, false)
		}
		if a.columns[column].differs(&b.columns[column], m.matching) {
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
		matched := digest.matched[m.matching]
		masked.exact.ordered = hashPair(masked.exact.ordered, uint64(digest.inOrder))
		masked.exact.unordered = hashPair(masked.exact.unordered, uint64(matched.exact))
		masked.rounded.unordered = hashPair(masked.rounded.unordered, uint64(matched.rounded))
		masked.anagram = hashPair(masked.anagram, uint64(matched.anagram))
		if digest.sizes != nil {
			if masked.magnitudes == nil {
				masked.magnitudes = &magnitudes{}
			}
			sizes := &masked.magnitudes[column%len(masked.magnitudes)]
			sizes.sum += digest.sizes[m.matching].sum
			sizes.tolerance += digest.sizes[m.matching].tolerance
		}
	}
	return masked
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
// A difference that only whole rows show is in no one column.
func (m *mask) differingColumns(a, b *answer) []int {
	var alone, withKey []int
	for column := range min(len(a.columns), len(b.columns)) {
		switch {
		case m.hides(column):
		case a.columns[column].differs(&b.columns[column], unmatched):
			alone = append(alone, column)
		case a.columns[column].differs(&b.columns[column], min(m.matching, byKey)):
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

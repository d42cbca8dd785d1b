package verify

import (
	"bytes"
	"encoding/binary"
	"hash/maphash"
	"math"
	"strconv"
	"time"

	"github.com/jackc/pgx/v5/pgtype"
)

// hashSeed is random, and never leaves the process.
var hashSeed = maphash.MakeSeed()

// An answer sums up a statement's result in constant memory.
type answer struct {
	sqlState string // empty after a success
	message  string // of the error
	rows     int64  // returned or changed

	exact fingerprint
	// rounded leaves out the size of floating-point numbers, which magnitudes has.
	rounded    fingerprint
	magnitudes *magnitudes // nil without such numbers
	// anagram ignores the order of the bytes within each value.
	anagram uint64

	columns []columnDigest // nil without rows
	key     int            // the first of its keyColumns

	evidence *evidence // nil if the pass had no room
}

// A fingerprint is a hash of rows as a sequence, and one of them as a multiset.
type fingerprint struct{ ordered, unordered uint64 }

func (f *fingerprint) add(row uint64) {
	f.ordered = hashPair(f.ordered, row)
	f.unordered += row
}

// magnitudes are weighted sums of the logarithms of a result's floating-point
// numbers, so that equal relative errors weigh alike. The rest of a number's row
// picks its sum and its weight, which a number that moves to another row changes.
type magnitudes [16]logSum

// A logSum is one such sum, with how far rounding may move it.
type logSum struct{ sum, lostDigits, tolerance float64 }

const (
	// These are how far, relatively, a sum may move with the order of its terms.
	doubleTolerance = 1e-11
	realTolerance   = 1e-3
	// negligible is what remains of terms that cancel each other.
	negligible = 1e-7
)

// A float is a number that may differ in its last digits.
type float struct {
	column    int
	value     float64
	tolerance float64
}

func (m *magnitudes) add(row uint64, number float) {
	hash := hashPair(row, uint64(number.column))
	m[hash%uint64(len(m))].add(weightOf(hash), number)
}

// weightOf turns a hash into a number from 1 to 2.
func weightOf(hash uint64) float64 { return 1 + float64(hash>>40)/(1<<24) }

func (s *logSum) add(weight float64, number float) {
	// This is Kahan's summation, without which our own sum would depend on the rows' order.
	term := weight*math.Log(math.Abs(number.value)) - s.lostDigits
	sum := s.sum + term
	s.lostDigits = sum - s.sum - term
	s.sum = sum
	s.tolerance += weight * number.tolerance
}

// near reports whether two results' numbers are equal but for their last digits.
func (m *magnitudes) near(other *magnitudes) bool {
	if m == nil || other == nil {
		return m == other
	}
	for i := range m {
		if math.Abs(m[i].sum-other[i].sum) > m[i].tolerance {
			return false
		}
	}
	return true
}

// A digester takes the rows of one result.
type digester struct {
	answer
	types   []uint32 // of the columns
	names   []string // likewise
	gathers bool     // the anagram is needed
	keys    []int    // see keyColumns

	// These are reused from row to row.
	exactRow, roundedRow []byte
	floats               []float
	values               []hashes
}

// add takes a row, in which nil is NULL.
func (d *digester) add(row [][]byte) {
	d.exactRow = d.exactRow[:0]
	d.roundedRow = d.roundedRow[:0]
	d.floats = d.floats[:0]
	d.values = d.values[:0]
	if d.columns == nil {
		d.columns = make([]columnDigest, len(row))
		d.keys = keyColumns(d.types)
		if len(d.keys) > 0 { // A table may have no columns.
			d.key = d.keys[0]
		}
	}
	var anagram uint64
	for column, text := range row {
		text = canonical(text, d.types[column])
		roundedText := d.round(column, text)
		d.exactRow = appendValue(d.exactRow, text)
		d.roundedRow = appendValue(d.roundedRow, roundedText)
		value := hashes{exact: hashValue(text), rounded: hashValue(roundedText)}
		if d.gathers {
			value.anagram = byteSum(text)
			anagram = hashPair(anagram, value.anagram)
		}
		d.values = append(d.values, value)
	}
	keys := rowKeys(d.values, d.keys)
	for column, value := range d.values {
		d.columns[column].add(value, keys)
	}
	exact := maphash.Bytes(hashSeed, d.exactRow)
	rounded := maphash.Bytes(hashSeed, d.roundedRow)
	d.exact.add(exact)
	d.rounded.add(rounded)
	d.anagram += anagram
	for _, number := range d.floats {
		d.magnitudes.add(rounded, number)
		d.columns[number.column].addSize(number, keys)
	}
	if d.evidence != nil {
		d.evidence.add(exact, row)
	}
	d.rows++
}

// round returns only the sign of a floating-point number, and notes its size. It
// returns any other value as it is.
func (d *digester) round(column int, text []byte) []byte {
	tolerance := doubleTolerance
	if d.types[column] == pgtype.Float4OID {
		tolerance = realTolerance
	} else if d.types[column] != pgtype.Float8OID {
		return text
	}
	if d.magnitudes == nil {
		d.magnitudes = &magnitudes{}
	}
	value, err := strconv.ParseFloat(string(text), 64)
	switch {
	case err != nil || math.IsNaN(value) || math.IsInf(value, 0):
		return text
	case math.Abs(value) < negligible:
		return []byte("0")
	}
	d.floats = append(d.floats, float{column, value, tolerance})
	if value < 0 {
		return []byte("-")
	}
	return []byte("+")
}

// appendValue appends a value so that neither NULL nor its end can be mistaken.
func appendValue(row, text []byte) []byte {
	if text == nil {
		return append(row, 0)
	}
	return append(binary.AppendUvarint(row, uint64(len(text))+1), text...)
}

// ignoredType stands for that of a column whose values are not compared. No type has this OID.
const ignoredType = 0

// canonical spells equal values alike. Versions differ in the zeros that end a
// computed numeric, and servers in the time zone in which they show a moment.
func canonical(text []byte, columnType uint32) []byte {
	switch columnType {
	case ignoredType:
		return text[:0] // which is nil only if text is
	case pgtype.NumericOID:
		if bytes.ContainsRune(text, '.') {
			return bytes.TrimSuffix(bytes.TrimRight(text, "0"), []byte("."))
		}
	case pgtype.TimestamptzOID:
		for _, zone := range []string{"-07", "-07:00", "-07:00:00"} {
			if moment, err := time.Parse(time.DateTime+zone, string(text)); err == nil {
				return moment.UTC().AppendFormat(nil, time.RFC3339Nano)
			}
		}
	}
	return text
}

// byteSum is a hash of a text's bytes in any order.
func byteSum(text []byte) uint64 {
	var sum uint64
	for _, b := range text {
		sum += byteHashes[b]
	}
	return sum
}

var byteHashes = func() (hashes [256]uint64) {
	for b := range hashes {
		hashes[b] = maphash.Comparable(hashSeed, b)
	}
	return hashes
}()

package verify

import (
	"bytes"
	"hash/maphash"
	"slices"
	"unsafe"
)

const (
	// firstRows of a result are kept as they are.
	firstRows = 8
	// shownBytes is how much of a row is kept.
	shownBytes = 240
)

// evidence lets the differing rows of two results be shown, however large these are.
type evidence struct {
	first []shownRow
	// sums add up all rows, once there are more than the first. Subtracting the
	// other side's sums cancels the rows that both have, and where a single row
	// remains in a sum, it can be read.
	sums *[64]rowSum
}

// A shownRow is the start of a row's text, with the hash of the whole row.
type shownRow struct {
	hash uint64
	text string
}

// A rowSum is the sum of some rows, byte by byte.
type rowSum struct {
	check uint64 // the sum of the texts' hashes
	text  [shownBytes]byte
}

func (e *evidence) add(hash uint64, values [][]byte) {
	row := shownRow{hash, showRow(values)}
	if len(e.first) < firstRows {
		e.first = append(e.first, row)
		return
	}
	if e.sums == nil {
		e.sums = new([64]rowSum)
		for _, earlier := range e.first {
			e.sum(earlier)
		}
	}
	e.sum(row)
}

func (e *evidence) sum(row shownRow) {
	sum := &e.sums[row.hash%uint64(len(e.sums))]
	sum.check += maphash.String(hashSeed, row.text)
	for i := range len(row.text) {
		sum.text[i] += row.text[i]
	}
}

// size returns about how many bytes it takes.
func (e *evidence) size() int {
	size := 0
	for _, row := range e.first {
		size += int(unsafe.Sizeof(row)) + len(row.text)
	}
	if e.sums != nil {
		size += int(unsafe.Sizeof(*e.sums))
	}
	return size
}

// showRow writes the start of a row as psql's unaligned format would.
func showRow(values [][]byte) string {
	text := make([]byte, 0, shownBytes)
	for i, value := range values {
		if i > 0 {
			text = append(text, '|')
		}
		if value == nil {
			value = []byte("NULL")
		}
		text = append(text, value[:min(len(value), shownBytes)]...)
		if len(text) > shownBytes {
			return string(text[:shownBytes-len("...")]) + "..."
		}
	}
	return string(text)
}

// rowsNotIn returns some rows that the other result lacks, or none if it cannot tell.
func (e *evidence) rowsNotIn(other *evidence) []string {
	var rows []string
	if other.sums == nil {
		unmatched := slices.Clone(other.first)
		for _, row := range e.first {
			if i := slices.IndexFunc(unmatched, func(r shownRow) bool { return r.hash == row.hash }); i >= 0 {
				unmatched = slices.Delete(unmatched, i, i+1)
			} else {
				rows = append(rows, row.text)
			}
		}
		return rows
	}
	if e.sums == nil {
		return nil
	}
	for i, ours := range e.sums {
		for at := range ours.text {
			ours.text[at] -= other.sums[i].text[at]
		}
		text := bytes.TrimRight(ours.text[:], "\x00")
		if maphash.Bytes(hashSeed, text) == ours.check-other.sums[i].check {
			rows = append(rows, string(text))
		}
	}
	return rows
}

// firstFrom returns the first rows, from where they stop being those of the other result.
func (e *evidence) firstFrom(other *evidence) (skipped int, rows []string) {
	for skipped < min(len(e.first), len(other.first)) && e.first[skipped].hash == other.first[skipped].hash {
		skipped++
	}
	for _, row := range e.first[skipped:] {
		rows = append(rows, row.text)
	}
	return skipped, rows
}

package libm

import "math"

// entries is how many a table has for each doubling, or each half turn.
const entries = 128

const (
	ln2Hi = 0x1.62e42fefa39efp-1
	ln2Lo = math.Ln2 - ln2Hi
	piHi  = 0x1.921fb54442d18p+1
	piLo  = math.Pi - piHi
)

// The tables are summed from Taylor series at start-up and only read afterwards.
var (
	powersOfTwo = tabulate(entries, powerOfTwo)
	logarithms  = tabulate(entries+1, logarithm)
	sines       = tabulate(2*entries, sine)
)

const seriesTerms = 32

func tabulate(size int, f func(i int) pair) []pair {
	table := make([]pair, size)
	for i := range table {
		table[i] = f(i)
	}
	return table
}

// powerOfTwo is 2**(i/entries).
func powerOfTwo(i int) pair {
	x := pair{ln2Hi, ln2Lo}.times(pair{hi: float64(i) / entries})
	sum, term := pair{}, pair{hi: 1}
	for n := 1.0; n <= seriesTerms; n++ {
		sum, term = sum.add(term), term.times(x).over(n)
	}
	return sum
}

// logarithm is ln(1/2 + i/entries), which is 2 artanh((c-1)/(c+1)).
func logarithm(i int) pair {
	c := 0.5 + float64(i)/entries
	x := pair{hi: c - 1}.over(c + 1)
	sum, power := pair{}, x
	for n := 1.0; n < 2*seriesTerms; n += 2 {
		sum, power = sum.add(power.over(n)), power.times(x).times(x)
	}
	return sum.add(sum)
}

// sine is sin(i*π/entries).
func sine(i int) pair {
	turn := float64(min(i%entries, entries-i%entries)) / entries
	if i > entries {
		turn = -turn
	}
	x := pair{piHi, piLo}.times(pair{hi: turn})
	sum, term := pair{}, x
	for n := 2.0; n <= seriesTerms; n += 2 {
		sum, term = sum.add(term), term.times(x).times(x).over(-n*(n+1))
	}
	return sum
}

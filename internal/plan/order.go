package plan

import "slices"

// inOrder returns the configurations in the order of a round, counted from 1,
// in a plan of so many rounds. The first round has them as given.
//
// The rounds follow a cycle in which each configuration comes after each one,
// itself included, equally often. So what a run leaves behind, such as dirty
// pages, weighs on all alike. The plan takes the stretch of that cycle whose
// second half mirrors its first, which cancels a steady drift.
func inOrder[T any](all []T, round, rounds int) []T {
	n := len(all)
	if n == 0 {
		return nil
	}
	start := n - max(rounds/2, 1)
	bySymbol := make([]T, n)
	for place, symbol := range cycleRound(n, start) {
		bySymbol[symbol] = all[place]
	}
	ordered := make([]T, n)
	for place, symbol := range cycleRound(n, start+round-1) {
		ordered[place] = bySymbol[symbol]
	}
	return ordered
}

// cycleRound returns a round of a serially balanced sequence of n symbols, of
// Finney and Outhwaite's type 1. It repeats after 2n rounds, of which the last n
// are the first n backwards. Every round begins with the symbol that ended the
// one before, and together they are the rows of two Williams squares.
func cycleRound(n, index int) []int {
	index = modulo(index, 2*n)
	if index >= n {
		round := cycleRound(n, 2*n-1-index)
		slices.Reverse(round)
		return round
	}
	half := (n + 1) / 2
	if n%2 == 1 {
		return williamsRow(n, index*half)
	}
	if index%2 == 0 {
		return williamsRow(n, index/2)
	}
	// With an even n, a row leads from a symbol to its opposite, whose own row
	// leads straight back. Renaming the upper symbols makes it lead one further.
	round := williamsRow(n, half+(index/2+1)%half)
	for place, symbol := range round {
		if symbol >= half {
			round[place] = half + modulo(symbol-1, half)
		}
	}
	return round
}

// williamsRow returns first, first+1, first-1, first+2 and so on, modulo n.
func williamsRow(n, first int) []int {
	row := make([]int, n)
	for place := range row {
		offset := (place + 1) / 2
		if place%2 == 0 {
			offset = -offset
		}
		row[place] = modulo(first+offset, n)
	}
	return row
}

// modulo is the remainder that is never negative.
func modulo(a, n int) int { return (a%n + n) % n }

package random

import (
	"slices"
	"testing"
)

// derived returns the generators that pgbench seeds from seed 42, in order.
func derived(count int) []Source {
	master, sources := New(42), make([]Source, count)
	for i := range sources {
		sources[i] = New(master.Uint64())
	}
	return sources
}

func draws(count int, draw func() int64) []int64 {
	values := make([]int64, count)
	for i := range values {
		values[i] = draw()
	}
	return values
}

func TestValuesOfPgbench(t *testing.T) {
	master, clients, oneClient := New(42), derived(3), derived(3)
	client, choice := &oneClient[0], &oneClient[2]
	scriptOfWeight := []int64{0, 1, 1, 1, 1, 2, 2}
	for name, c := range map[string][2][]int64{
		"master":   {draws(2, func() int64 { return int64(master.Uint64()) }), {7631449856891427754, 4306334408478191133}},
		"client 0": {draws(3, func() int64 { return clients[0].Uniform(1, 100000) }), {83532, 83233, 7682}},
		"client 2": {draws(3, func() int64 { return clients[2].Uniform(1, 100000) }), {18350, 86960, 74681}},
		"distributions": {
			{client.Uniform(1, 100000), client.Exponential(1, 1000000, 2.5), client.Gaussian(1, 1000000, 2), client.Zipfian(1, 1000, 1.1)},
			{83532, 552816, 372235, 30},
		},
		"script choice": {draws(10, func() int64 { return scriptOfWeight[choice.UpTo(6)] }), {2, 1, 2, 1, 1, 1, 1, 2, 1, 0}},
		"permute":       {{Permute(3, 1000, 42), Permute(999, 1000, 42), Permute(-1, 1000, 42)}, {333, 897, 510}},
		"hashes":        {{Murmur2(10, 5432), FNV1a(10, 5432)}, {-5817877081768721676, -7793829335365542153}},
	} {
		if !slices.Equal(c[0], c[1]) {
			t.Errorf("%s: got %v, want %v", name, c[0], c[1])
		}
	}
}

func TestOnlySomeDistributionsDrawForASingleValue(t *testing.T) {
	start := New(1)
	s := start
	if s.Uniform(5, 5) != 5 || s.Zipfian(5, 5, 2) != 5 || s != start {
		t.Error("uniform and zipfian must return the value without drawing")
	}
	if s.Exponential(5, 5, 2) != 5 || s == start {
		t.Error("exponential must draw")
	}
	if s = start; s.Gaussian(5, 5, 2) != 5 || s == start {
		t.Error("gaussian must draw")
	}
}

func TestPermuteIsAPermutation(t *testing.T) {
	for size := int64(1); size <= 130; size++ {
		seen := make([]bool, size)
		for i := range size {
			seen[Permute(i, size, size*7)] = true
		}
		if missing := slices.Index(seen, false); missing >= 0 {
			t.Errorf("size %d: nothing maps to %d", size, missing)
		}
	}
}

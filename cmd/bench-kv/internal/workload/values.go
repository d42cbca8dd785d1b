package workload

import (
	"math"
	"math/rand/v2"
	"sync"
	"unsafe"

	glua "github.com/yuin/gopher-lua"

	"github.com/benchpipe/benchpipe/cmd/bench-kv/internal/lua"
)

const (
	poolSize = 4 << 20 // far more than any compressor's block
	// incompressible is a ratio of 1. Ratios are kept in whole percent.
	incompressible = 100
)

// valuePools are the bytes that values are cut from, for each ratio. They are
// the same in every process, made when first needed, and shared by all threads.
type valuePools [incompressible + 1]func() string

var pools = func() (p valuePools) {
	for percent := range p {
		p[percent] = sync.OnceValue(func() string { return compressible([]byte(noise()), percent) })
	}
	p[incompressible] = noise
	return p
}()

var noise = sync.OnceValue(func() string { return compressible(randomBytes(poolSize, 0), incompressible) })

func randomBytes(size int, seed uint64) []byte {
	data, source := make([]byte, size), rand.NewPCG(seed, 0)
	for i := range data {
		data[i] = byte(source.Uint64())
	}
	return data
}

// compressible blanks stretches of random data, so that it compresses to that
// percentage. Unlike repeats of earlier bytes, blanks compress wherever a value
// is cut, and whichever values become its neighbours in the store.
func compressible(data []byte, percent int) string {
	const (
		// A compressor spends about this many bytes on naming one blank.
		blankCost = 4
		// Snappy names at most 64 bytes at a time, and looks ever less closely
		// as a random stretch goes on.
		longestBlank, shortestBlank, usualPeriod = 60, 16, 80
	)
	if percent < incompressible {
		ratio := float64(percent) / incompressible
		blank := min(max(math.Round((1-ratio)*usualPeriod), shortestBlank), longestBlank)
		period := max((blank-blankCost)/(1-ratio), blank+1)
		for at := period - blank; int(at) < len(data); at += period {
			clear(data[int(at):min(int(at+blank), len(data))])
		}
	}
	return unsafe.String(unsafe.SliceData(data), len(data))
}

// value is gen.value. It takes no time, whatever the size, unless that exceeds a pool.
func (g *generators) value(L *glua.LState) int {
	size := checkSize(L, 1)
	percent := incompressible
	if size < 0 || size > lua.MaxString {
		L.ArgError(1, "the size must be from 0 to 1 GiB")
	}
	if L.Get(2) != glua.LNil {
		ratio := lua.CheckNumber(L, 2)
		if !(ratio > 0 && ratio <= 1) {
			L.ArgError(2, "the ratio must be above 0 and at most 1, as in 0.25 for values that compress to a quarter")
		}
		percent = int(ratio*incompressible + 0.5)
	}
	if size > poolSize {
		g.cursor = (g.cursor + 1) % poolSize
		L.Push(glua.LString(compressible(randomBytes(size, uint64(g.cursor)), percent)))
		return 1
	}
	if g.cursor+size > poolSize {
		// Not back to 0, so that the next round gives other values.
		g.cursor = (g.cursor + 1) % min(size, poolSize-size+1)
	}
	g.cursor += size
	L.Push(g.state.Lasting(pools[percent]()[g.cursor-size : g.cursor]))
	return 1
}

package workload

import (
	"fmt"
	"math"
	"math/rand/v2"
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/golang/snappy"
	"github.com/klauspost/compress/zstd"

	"github.com/benchpipe/benchpipe/cmd/bench-kv/internal/engine"
)

func TestValuesDoNotCompress(t *testing.T) {
	_, printed := runUnits(t, unit(`for _, size in ipairs{0, 1, 100, 100, 1000, 5000} do print(gen.value(size)) end`), nil, 50)
	encoder, err := zstd.NewWriter(nil)
	if err != nil {
		t.Fatal(err)
	}
	if compressed := encoder.EncodeAll([]byte(printed), nil); len(printed) != 50*(6201+6) || len(compressed) < len(printed)*99/100 {
		t.Errorf("%d bytes compress to %d", len(printed), len(compressed))
	}
	result, printed := runUnits(t, unit(`for _, size in ipairs{3e6, 3e6, 2^22, 2^22 + 1, 0} do print(#gen.value(size)) end`), nil, 1)
	if got := strings.Join(strings.Fields(printed), " "); got != "3000000 3000000 4194304 4194305 0" {
		t.Errorf("large values have %s bytes, %v", got, result.Err)
	}
}

// A valueList is a store that keeps only the values.
type valueList struct {
	engine.Store
	values [][]byte
}

func (l *valueList) Put(_, value []byte) error {
	l.values = append(l.values, value)
	return nil
}

func TestValuesCompressToTheirRatio(t *testing.T) {
	const total, tolerance = 256 << 10, 0.06
	encoder, err := zstd.NewWriter(nil, zstd.WithEncoderConcurrency(1))
	if err != nil {
		t.Fatal(err)
	}
	compressors := map[string]func([]byte) []byte{
		"snappy": func(block []byte) []byte { return snappy.Encode(nil, block) },
		"zstd":   func(block []byte) []byte { return encoder.EncodeAll(block, nil) },
	}
	for _, ratio := range []float64{0.1, 0.25, 0.5, 0.75, 0.9, 1} {
		for _, size := range []int{32, 100, 1000, poolSize + 1} {
			store := &valueList{}
			runUnits(t, unit(fmt.Sprintf("kv.put('k', gen.value(%d, %g))", size, ratio)), store, max(total/size, 1))
			// In a store, neighbours are seldom written one after the other.
			rand.New(rand.NewPCG(1, 2)).Shuffle(len(store.values), reflect.Swapper(store.values))
			data := slices.Concat(store.values...)
			data = data[:min(len(data), total)]
			for name, compress := range compressors {
				for _, blockSize := range []int{4 << 10, 32 << 10} {
					compressed := 0
					for block := range slices.Chunk(data, blockSize) {
						compressed += len(compress(block))
					}
					got := float64(compressed) / float64(len(data))
					if !(math.Abs(got-ratio) <= tolerance) {
						t.Errorf("gen.value(%d, %g): %s makes %.3f of blocks of %d bytes", size, ratio, name, got, blockSize)
					}
				}
			}
		}
	}
}

func TestRatioMustBeAFraction(t *testing.T) {
	for _, ratio := range []string{"0", "-1", "2", "0/0", "'half'"} {
		if result, _ := runUnits(t, unit("gen.value(10, "+ratio+")"), nil, 1); result.Err == nil || !strings.Contains(result.Err.Error(), "bad argument #2") {
			t.Errorf("ratio %s: the error is %v", ratio, result.Err)
		}
	}
}

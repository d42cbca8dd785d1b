package grid

import (
	"errors"
	"fmt"
	"maps"
	"math"
	"strconv"

	"github.com/benchpipe/benchpipe/cmd/bench-kv/internal/config"
	"github.com/benchpipe/benchpipe/cmd/bench-kv/internal/engine"
	"github.com/benchpipe/benchpipe/cmd/bench-kv/internal/workload"
	"github.com/benchpipe/benchpipe/internal/plan"
	"github.com/benchpipe/benchpipe/pkg/figure"
	"github.com/benchpipe/benchpipe/pkg/stream"
)

// autoFactor is how many times the engines' memory --items auto loads.
const autoFactor = 4

// A dataSize is the value of the field of ctx that decides how much is loaded.
type dataSize struct {
	field string
	count int
}

// sizeData carries out --items auto, and returns a line about each choice. All
// engines and tunings get the same data, sized for the one with the most memory.
func sizeData(configurations []plan.Configuration[task], c *config.Config, setups map[string]engine.Setup) (lines []string, err error) {
	var memory int64
	for _, setup := range setups {
		memory = max(memory, engineMemory(c, setup))
	}
	target := autoFactor * memory
	sizes := map[storeKey]dataSize{}
	for i := range configurations {
		t := &configurations[i].Values
		t.fields = maps.Clone(t.fields)
		if t.original != nil { // The data is there already.
			t.fields = t.fieldsOfLoad()
			continue
		}
		data := storeKey{workload: t.store.workload, value: t.store.value}
		size, known := sizes[data]
		if !known {
			name := t.Workload
			if data.value != "" {
				name += " with " + t.Param + "=" + data.value
			}
			if size, err = chooseSize(*t, c.Seed, target); err != nil {
				return nil, fmt.Errorf("--items auto cannot size %s: %w", name, err)
			}
			sizes[data] = size
			lines = append(lines, fmt.Sprintf("--items auto: %s gets %d %s, for at least %s of data",
				name, size.count, size.field, figure.Bytes.Format(float64(target))))
		}
		t.fields[size.field] = workload.Number(size.count)
	}
	return lines, nil
}

// chooseSize finds how many items make a load write so many bytes, from two small
// loads in memory. A load that does not grow with the items, as that of cart, is
// sized by its users.
func chooseSize(t task, seed int, target int64) (dataSize, error) {
	if !t.workload.HasLoad {
		return dataSize{}, errors.New("it has no load function")
	}
	// The small sample suits large values. The large one evens out skewed sizes.
	const (
		smallSample  = 16
		largeSample  = 4096
		enoughGrowth = 256 << 10
	)
	for _, field := range []string{"items", "users"} {
		var count float64
		for _, sample := range []int{smallSample, largeSample} {
			once, err := bytesLoaded(t, seed, field, sample)
			if err != nil {
				return dataSize{}, err
			}
			twice, err := bytesLoaded(t, seed, field, 2*sample)
			if err != nil {
				return dataSize{}, err
			}
			growth := twice - once
			count = 0
			if growth > 0 {
				count = float64(sample) * (1 + float64(target-once)/float64(growth))
				count = max(count, 1)
			}
			if growth >= enoughGrowth {
				break
			}
		}
		if count > 0 {
			return dataSize{field: field, count: roundUp(count)}, nil
		}
	}
	return dataSize{}, errors.New("what its load writes grows with neither ctx.items nor ctx.users; give a number")
}

// roundUp keeps two significant digits.
func roundUp(count float64) int {
	digits := len(strconv.Itoa(int(count)))
	unit := math.Pow10(max(digits-2, 0))
	return int(math.Ceil(count/unit) * unit)
}

// bytesLoaded returns what a task's load writes with another value of one field.
func bytesLoaded(t task, seed int, field string, count int) (int64, error) {
	driver, err := engine.Lookup("skiplist")
	if err != nil {
		return 0, err
	}
	setup, err := driver.Configure(engine.Tuning{}, nil)
	if err != nil {
		return 0, err
	}
	scratch, err := setup.Open(engine.Host{})
	if err != nil {
		return 0, err
	}
	var admitted int64
	admit := func(size int64) error {
		const limit = 1 << 30
		if admitted += size; admitted > limit {
			return fmt.Errorf("it writes over 1 GiB for %d %s; give a number", count, field)
		}
		return nil
	}
	fields := maps.Clone(t.fields)
	fields[field] = workload.Number(count)
	thread, err := t.workload.NewThread(scratch, workload.Params{Phase: stream.PhaseLoad, Threads: 1, Seed: seed, Fields: fields, Admit: admit})
	if err != nil {
		return 0, err
	}
	if err := thread.DryRun(); err != nil {
		return 0, err
	}
	return int64(scratch.(engine.Reporter).Stats()["live_bytes"]), nil
}

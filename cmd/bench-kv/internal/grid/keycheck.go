package grid

import (
	"bytes"
	"errors"
	"fmt"
	"maps"
	"math/rand/v2"
	"strconv"
	"time"

	"github.com/benchpipe/benchpipe/cmd/bench-kv/internal/engine"
	"github.com/benchpipe/benchpipe/cmd/bench-kv/internal/workload"
	"github.com/benchpipe/benchpipe/internal/scripthash"
	"github.com/benchpipe/benchpipe/pkg/cli"
	"github.com/benchpipe/benchpipe/pkg/stream"
)

// checkKeptStores refuses, before anything is measured, a store of --from that
// lacks keys which a workload's own load writes. It looks into the store itself,
// so the note needs no record of the keys.
func (r *Runner) checkKeptStores() error {
	checked := map[storeKey]bool{}
	for _, configuration := range r.Plan.layout.Configurations {
		t := configuration.Values
		if t.original == nil || !t.workload.HasLoad || t.loadedItsStore() || checked[t.store] {
			continue
		}
		checked[t.store] = true
		r.Progress.wait("checking the store", t.Configuration)
		if err := r.open(t, t.original); err != nil {
			return err
		}
		s := r.store
		err := s.await(r.Producer.Context(), func() error { return checkKeys(t, s.Store) })
		if errors.Is(err, errStopped) {
			return err
		}
		if err != nil {
			return cli.Errorf(cli.ExitUsage, "the store %s, which %s loaded, does not suit %s: %w; load one for it with --keep",
				t.original.Path, t.original.Workload, t.Workload, err)
		}
		if err := r.closeStore(); err != nil {
			return err
		}
	}
	return nil
}

// loadedItsStore reports whether the task's own script, with the same ctx, wrote its kept store.
func (t *task) loadedItsStore() bool {
	hashes := map[string]string{}
	scripthash.Record(hashes, t.original.Workload, t.workload.Source)
	for setting, hash := range hashes {
		if t.original.Settings[setting] != hash {
			return false
		}
	}
	return t.workload.SelfContained() && maps.Equal(t.original.Context, t.context())
}

// fieldsOfLoad returns the task's ctx with the counts that its kept store was loaded with.
func (t *task) fieldsOfLoad() map[string]workload.Value {
	fields := maps.Clone(t.fields)
	for _, name := range []string{"items", "users"} {
		if count, known := t.original.Context[name]; known {
			fields[name] = workload.ParseValue(count)
		}
	}
	return fields
}

// checkKeys makes a dry run of a task's load, with the seed and the threads that
// loaded the store, and looks up a sample of the keys that it would write.
func checkKeys(t task, store engine.Store) error {
	// A large load is judged by its beginning.
	const timeLimit = 3 * time.Second
	threads, _ := strconv.Atoi(t.original.Settings["seed_threads"])
	threads = max(threads, 1)
	sampler := &keySampler{Store: store, random: rand.New(rand.NewPCG(1, 1)), places: map[string]int{}}
	isPartial := false
	for number := range threads {
		sampler.deadline = time.Now().Add(timeLimit / time.Duration(threads))
		params := workload.Params{Phase: stream.PhaseLoad, Thread: number, Threads: threads, Seed: t.original.Seed, Fields: t.fieldsOfLoad()}
		thread, err := t.workload.NewThread(sampler, params)
		if err == nil {
			err = thread.DryRun()
		}
		if errors.Is(err, errSampled) {
			isPartial = true
		} else if err != nil {
			return fmt.Errorf("its load fails on it: %w", err)
		}
	}

	var missing [][]byte
	for _, key := range sampler.keys {
		if key == nil {
			continue
		}
		_, found, err := store.Get(key, nil)
		if err != nil {
			return err
		}
		if !found {
			missing = append(missing, key)
		}
	}
	// The part of a load that was not run may delete some of the keys again.
	if len(missing) == 0 || isPartial && 4*len(missing) < len(sampler.places) {
		return nil
	}
	return fmt.Errorf("its load writes other keys, such as %.60q; the store lacks %d of a sample of %d", missing[0], len(missing), len(sampler.places))
}

// errSampled ends a dry run whose time is up.
var errSampled = errors.New("enough keys were sampled")

// A keySampler stands in for a store during a dry run. It passes reads on, and of
// the writes keeps only a uniform sample of their keys.
type keySampler struct {
	engine.Store
	deadline time.Time
	random   *rand.Rand
	puts     int
	keys     [][]byte       // nil for one that has been deleted since
	places   map[string]int // in keys
}

func (s *keySampler) Put(key, _ []byte) error {
	const sampleSize = 2000
	s.puts++
	if s.puts%64 == 0 && time.Now().After(s.deadline) {
		return errSampled
	}
	place := len(s.keys)
	if place == sampleSize {
		place = s.random.IntN(s.puts)
	}
	if place >= sampleSize {
		return nil
	}
	if _, isSampled := s.places[string(key)]; isSampled {
		return nil
	}
	if place == len(s.keys) {
		s.keys = append(s.keys, nil)
	} else {
		delete(s.places, string(s.keys[place]))
	}
	s.keys[place] = bytes.Clone(key)
	s.places[string(key)] = place
	return nil
}

func (s *keySampler) Delete(key []byte) (bool, error) {
	if place, isSampled := s.places[string(key)]; isSampled {
		s.keys[place] = nil
		delete(s.places, string(key))
	}
	return true, nil
}

package grid

import (
	"fmt"
	"maps"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/benchpipe/benchpipe/cmd/bench-kv/internal/datadir"
	"github.com/benchpipe/benchpipe/pkg/cli"
	"github.com/benchpipe/benchpipe/pkg/stream"
	"github.com/benchpipe/benchpipe/pkg/warning"
)

// context returns the fields of ctx that may decide what a load writes.
func (t *task) context() map[string]string {
	context := map[string]string{}
	for name, field := range t.fields {
		if value := field.String(); name != "ops" && name != "batch" && (name != t.Param || t.store.value != "") && cli.HideSecret(name, value) == value {
			context[name] = value
		}
	}
	return context
}

// keep closes the store that has just been loaded, and moves it out of reach of
// the clean-up.
func (r *Runner) keep(t task, loading *stream.Run) (kept datadir.Kept, err error) {
	s := r.store
	r.store = nil
	if err := s.await(r.Producer.Context(), s.close); err != nil {
		return kept, err
	}
	name := t.Workload + " " + t.store.backend
	if t.store.value != "" {
		name += " " + t.Param + "=" + t.store.value
	}
	return r.Dir.Keep(s.folder, name, datadir.Note{
		Engine: t.backend.Driver.Name, Backend: t.store.backend, Workload: t.Workload, Seed: s.seed, Context: t.context(),
		Settings: loading.Settings, Versions: loading.Versions, WrittenBytes: s.userBytes, LiveBytes: s.liveBytes,
	})
}

// chooseStore returns the one of --from's stores that suits a task best.
func chooseStore(t task, stores []datadir.Kept) (*datadir.Kept, error) {
	stores = slices.DeleteFunc(slices.Clone(stores), func(k datadir.Kept) bool { return k.Engine != t.backend.Driver.Name })
	for _, suits := range []func(datadir.Kept) bool{
		func(k datadir.Kept) bool { return k.Workload == t.Workload },
		func(k datadir.Kept) bool { return k.Context[t.Param] == t.store.value },
		func(k datadir.Kept) bool { return maps.Equal(k.Context, t.context()) },
		func(k datadir.Kept) bool { return k.Backend == t.store.backend },
	} {
		if slices.ContainsFunc(stores, suits) {
			stores = slices.DeleteFunc(stores, func(k datadir.Kept) bool { return !suits(k) })
		}
	}
	if len(stores) > 1 {
		return nil, fmt.Errorf("--from has %d stores that would do for %s, such as %s and %s; name the folder of one", len(stores), t.Configuration, stores[0].Path, stores[1].Path)
	}
	store := &stores[0] // the configuration has seen to it that there is one
	if loaded, known := store.Context[t.Param]; known && t.store.value != "" && loaded != t.Value {
		return nil, fmt.Errorf("the store %s was loaded with %s=%s, so it cannot stand for %[2]s=%[4]s; keep one for each value, or give -D %[2]s=%[3]s",
			store.Path, t.Param, loaded, t.Value)
	}
	return store, nil
}

// layoutKey finds the engines' options that are built into their files.
var layoutKey = regexp.MustCompile(`compression|block_size|block_restart|bloom|filter_policy|value_threshold|file_size|table_size$|page_size`)

// differences warns of what a task takes for granted that its store does not have.
func differences(t task, settings map[string]string) (warnings []warning.Warning) {
	store := t.original
	loaded := func(name, then, now, consequence string) {
		warnings = append(warnings, warning.New(warning.OtherStore, name,
			"the store %s was loaded with %s=%s, not %s, %s", filepath.Base(store.Path), name, then, now, consequence))
	}
	context := t.context()
	for _, name := range slices.Sorted(maps.Keys(context)) {
		if then, known := store.Context[name]; known && then != context[name] {
			loaded(name, then, context[name], "so the run may expect other data than it has")
		}
	}
	for _, key := range slices.Sorted(maps.Keys(settings)) {
		name := store.Engine + "." + key
		if then, known := store.Settings[name]; known && then != settings[key] && layoutKey.MatchString(key) && !strings.HasPrefix(key, "mem_table") {
			loaded(name, then, settings[key], "which only the files that the run writes will have; to compare the two, load a store for each")
		}
	}
	return warnings
}

package engine

import (
	"fmt"
	"maps"
	"runtime/debug"
	"slices"
	"strings"
)

// A Driver is a kind of engine.
type Driver struct {
	Name       string
	Summary    string
	Persistent bool // it needs a folder
	CallsC     bool // its work is done outside the Go scheduler
	// Immutable is the extension, such as ".sst", of the files that the engine
	// never changes or truncates, so that copies of a store can share them.
	Immutable string
	// Configure applies the tuning and then the options. It rejects what it
	// does not understand. It is nil if the engine is not in this build.
	Configure func(tuning Tuning, options []Option) (Setup, error)
	// Needs names what must be installed to build an engine that is not.
	Needs string
}

// A Setup is a configured engine.
type Setup struct {
	Settings map[string]string // in effect, under the keys of the engine's section
	// MemtableSize is how many bytes the engine buffers before it writes a
	// table; 0 if it has no such buffer.
	MemtableSize int64
	// CacheSize is the capacity of its block cache; 0 if it has none.
	CacheSize int64
	// Caveats say, by topic, how the engine differs from the others in ways that
	// no common setting can match. The report and the stream have them.
	Caveats map[string]string
	Open    func(Host) (Store, error)
}

var drivers = map[string]Driver{}

// Register makes a driver known. It is for init functions.
func Register(driver Driver) { drivers[driver.Name] = driver }

// Drivers returns all known drivers by name, also those that are not built in.
func Drivers() []Driver {
	return slices.SortedFunc(maps.Values(drivers), func(a, b Driver) int { return strings.Compare(a.Name, b.Name) })
}

// Lookup returns the driver with the given name, in any letter case.
func Lookup(name string) (Driver, error) {
	driver, ok := drivers[strings.ToLower(name)]
	if !ok {
		return Driver{}, fmt.Errorf("unknown engine %q; the engines are %s", name, strings.Join(slices.Sorted(maps.Keys(drivers)), ", "))
	}
	return driver, nil
}

// Missing returns nil if the engine is in this build, and otherwise an error
// that says how to get it.
func (d Driver) Missing() error {
	if d.Configure != nil {
		return nil
	}
	return fmt.Errorf("not in this build; install %s, then run: make build ENGINES=%s", d.Needs, d.Name)
}

// Untunable returns the Configure function of an engine without settings.
func Untunable(open func() Store) func(Tuning, []Option) (Setup, error) {
	return func(_ Tuning, options []Option) (Setup, error) {
		return Setup{Open: func(Host) (Store, error) { return open(), nil }}, Fields{}.Apply(options)
	}
}

// ModuleVersion returns the version of a Go module that is linked in.
func ModuleVersion(path string) string {
	if info, ok := debug.ReadBuildInfo(); ok {
		for _, module := range info.Deps {
			if module.Path == path {
				return strings.TrimPrefix(module.Version, "v")
			}
		}
	}
	return "unknown"
}

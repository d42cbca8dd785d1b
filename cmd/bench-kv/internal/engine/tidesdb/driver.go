// Package tidesdb is the engine for TidesDB. It needs cgo and the build tag
// "tidesdb"; without the tag it only tells the user how to get it.
package tidesdb

import "github.com/benchpipe/benchpipe/cmd/bench-kv/internal/engine"

func register(configure func(engine.Tuning, []engine.Option) (engine.Setup, error)) {
	engine.Register(engine.Driver{
		Name:       "tidesdb",
		Summary:    "a transactional LSM tree, in C",
		Persistent: true,
		CallsC:     true,
		Configure:  configure,
		Needs:      "libtidesdb 9.3 and its headers",
	})
}

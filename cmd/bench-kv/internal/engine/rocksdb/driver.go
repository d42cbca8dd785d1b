// Package rocksdb is the engine for RocksDB. It needs cgo and the build tag
// "rocksdb"; without the tag it only tells the user how to get it.
package rocksdb

import "github.com/benchpipe/benchpipe/cmd/bench-kv/internal/engine"

func register(configure func(engine.Tuning, []engine.Option) (engine.Setup, error)) {
	engine.Register(engine.Driver{
		Name:       "rocksdb",
		Summary:    "Meta's LSM tree, in C++",
		Persistent: true,
		Immutable:  ".sst",
		CallsC:     true,
		Configure:  configure,
		Needs:      "RocksDB's library and headers (Debian: librocksdb-dev)",
	})
}

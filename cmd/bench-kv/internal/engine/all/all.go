// Package all registers every engine. A new engine needs one import here.
package all

import (
	// Each engine registers itself, or says how to get it if its tag is not set.
	_ "github.com/benchpipe/benchpipe/cmd/bench-kv/internal/engine/badger"
	_ "github.com/benchpipe/benchpipe/cmd/bench-kv/internal/engine/bbolt"
	_ "github.com/benchpipe/benchpipe/cmd/bench-kv/internal/engine/null"
	_ "github.com/benchpipe/benchpipe/cmd/bench-kv/internal/engine/pebble"
	_ "github.com/benchpipe/benchpipe/cmd/bench-kv/internal/engine/pebble2"
	_ "github.com/benchpipe/benchpipe/cmd/bench-kv/internal/engine/rocksdb"
	_ "github.com/benchpipe/benchpipe/cmd/bench-kv/internal/engine/skiplist"
	_ "github.com/benchpipe/benchpipe/cmd/bench-kv/internal/engine/tidesdb"
)

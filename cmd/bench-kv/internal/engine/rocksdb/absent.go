//go:build !rocksdb

package rocksdb

func init() { register(nil) }

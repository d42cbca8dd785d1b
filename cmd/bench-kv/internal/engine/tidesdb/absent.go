//go:build !tidesdb

package tidesdb

func init() { register(nil) }

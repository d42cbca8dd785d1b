//go:build !cgo || !linux

package pebblecommon

func limitSpareHeap() {}

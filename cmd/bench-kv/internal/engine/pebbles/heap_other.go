//go:build !cgo || !linux

package pebbles

func limitSpareHeap() {}

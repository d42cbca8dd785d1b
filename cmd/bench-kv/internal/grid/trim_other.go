//go:build !cgo || !linux

package grid

func trimCHeap() {}

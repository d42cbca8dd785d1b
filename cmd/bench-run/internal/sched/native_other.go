//go:build !linux

package sched

func native() Driver { return portable{} }

//go:build !linux

package datadir

import (
	"errors"
	"os"
)

// CanEvict says whether Evict works on this system.
const CanEvict = false

func dropPages(*os.File) error { return errors.ErrUnsupported }

func disableReadAhead(*os.File) error { return nil }

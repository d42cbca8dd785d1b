//go:build !linux

package pgconnect

import "syscall"

// setUserTimeout does nothing, like libpq on systems without TCP_USER_TIMEOUT.
func setUserTimeout(syscall.RawConn, int) error { return nil }

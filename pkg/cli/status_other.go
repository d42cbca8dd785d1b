//go:build !linux

package cli

import "golang.org/x/sys/unix"

// getTermios is the request for a terminal's modes.
const getTermios = unix.TIOCGETA

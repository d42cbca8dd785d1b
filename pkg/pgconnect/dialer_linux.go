package pgconnect

import (
	"errors"
	"syscall"

	"golang.org/x/sys/unix"
)

func setUserTimeout(raw syscall.RawConn, milliseconds int) error {
	var setErr error
	err := raw.Control(func(fd uintptr) {
		setErr = unix.SetsockoptInt(int(fd), unix.IPPROTO_TCP, unix.TCP_USER_TIMEOUT, milliseconds)
	})
	return errors.Join(err, setErr)
}

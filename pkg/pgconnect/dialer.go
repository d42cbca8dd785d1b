package pgconnect

import (
	"cmp"
	"errors"
	"net"
	"strings"
	"syscall"
	"time"
)

// newDialer applies libpq's socket options. Go's own default would probe idle
// connections every 15 s, where libpq leaves the timing to the system.
func newDialer(s settings) (*net.Dialer, error) {
	enabled, err1 := s.integer("keepalives", 1)
	idle, err2 := s.integer("keepalives_idle", 0)
	interval, err3 := s.integer("keepalives_interval", 0)
	count, err4 := s.integer("keepalives_count", 0)
	userTimeout, err5 := s.integer("tcp_user_timeout", 0)
	if err := errors.Join(err1, err2, err3, err4, err5); err != nil {
		return nil, err
	}
	const systemDefault = -1
	dialer := &net.Dialer{
		KeepAlive: -1,
		KeepAliveConfig: net.KeepAliveConfig{
			Enable:   enabled != 0,
			Idle:     time.Duration(cmp.Or(idle, systemDefault)) * time.Second,
			Interval: time.Duration(cmp.Or(interval, systemDefault)) * time.Second,
			Count:    cmp.Or(count, systemDefault),
		},
	}
	if userTimeout > 0 {
		dialer.Control = func(network, _ string, raw syscall.RawConn) error {
			if !strings.HasPrefix(network, "tcp") {
				return nil
			}
			return setUserTimeout(raw, userTimeout)
		}
	}
	return dialer, nil
}

package pgconnect

import (
	"context"
	"crypto/tls"
	"errors"
	"math/rand/v2"
	"net"
	"slices"
	"strings"

	"github.com/jackc/pgx/v5/pgconn"
)

// Connect opens a session with the first host that accepts one and meets
// target_session_attrs. If a password is needed and a terminal is at hand, it
// asks, once for a Config and all its copies.
//
// The error has a line for each host tried and wraps the causes, such as a
// *pgconn.PgError. DialFunc may be called several times; the connection that it
// returned last is the one in use.
func Connect(ctx context.Context, config *Config) (*pgconn.PgConn, error) {
	conn, err := config.connectAny(ctx)
	if errors.Is(err, errNoPassword) && config.keyring.ask(ctx) {
		conn, err = config.connectAny(ctx)
	}
	if err != nil {
		return nil, err
	}
	if err := config.settleEncoding(ctx, conn); err != nil {
		_ = conn.Close(ctx) // The error that matters is the one above.
		return nil, err
	}
	return conn, nil
}

func (c *Config) connectAny(ctx context.Context) (*pgconn.PgConn, error) {
	endpoints := c.endpoints
	if c.shuffle {
		endpoints = shuffled(endpoints)
	}
	passes := []string{c.sessionAttrs}
	if c.sessionAttrs == "prefer-standby" {
		passes = []string{"standby", "any"}
	}
	var failures []error
	for _, wanted := range passes {
		failures = nil
		for _, e := range endpoints {
			conn, err := c.connectEndpoint(ctx, e, wanted, func(err error) { failures = append(failures, &hostError{e, err}) })
			if err == nil {
				conn.CustomData()[endpointKey] = e
				return conn, nil
			}
			failures = append(failures, &hostError{e, err})
			if isRefusal(err) || ctx.Err() != nil {
				return nil, errors.Join(failures...)
			}
		}
	}
	return nil, errors.Join(failures...)
}

func shuffled[T any](items []T) []T {
	items = slices.Clone(items)
	rand.Shuffle(len(items), func(i, j int) { items[i], items[j] = items[j], items[i] })
	return items
}

// isRefusal tells a server that is up and does not want us, which ends the
// search, from one that is unavailable.
func isRefusal(err error) bool {
	const operatorIntervention = "57P" // starting up, shutting down or in recovery
	if refusal, ok := errors.AsType[*pgconn.PgError](err); ok {
		return !strings.HasPrefix(refusal.Code, operatorIntervention)
	}
	return errors.Is(err, errNoPassword)
}

// connectEndpoint tries the endpoint's transports and returns the most telling failure.
// Our own refusal of TLS goes to passedOver, as it explains why plain text was tried.
func (c *Config) connectEndpoint(ctx context.Context, e endpoint, wanted string, passedOver func(error)) (*pgconn.PgConn, error) {
	var telling error
	for _, transport := range e.transports {
		if errors.As(telling, new(tlsError)) {
			passedOver(telling)
		}
		conn, err := c.attempt(ctx, e, transport, wanted)
		if err == nil {
			return conn, nil
		}
		if !otherTransportMayWork(err) {
			return nil, err
		}
		if telling == nil || !isRefusal(telling) {
			telling = err
		}
	}
	return nil, telling
}

func otherTransportMayWork(err error) bool {
	const invalidAuthorization, protocolViolation = "28000", "08P01" // pg_hba.conf; PgBouncer's "SSL required"
	if refusal, ok := errors.AsType[*pgconn.PgError](err); ok {
		return refusal.Code == invalidAuthorization || refusal.Code == protocolViolation
	}
	_, wrongSession := errors.AsType[sessionError](err)
	return !wrongSession && !strings.Contains(err.Error(), "sslcertmode check failed") && !errors.Is(err, errNoPassword) && !isUnreachable(err)
}

func (c *Config) attempt(ctx context.Context, e endpoint, transport *tls.Config, wanted string) (*pgconn.PgConn, error) {
	one := c.Config
	one.Host, one.Port, one.TLSConfig, one.Fallbacks = e.host, e.port, transport, nil
	one.ValidateConnect = func(ctx context.Context, conn *pgconn.PgConn) error { return checkSession(ctx, conn, wanted) }
	one.LookupFunc = func(ctx context.Context, host string) ([]string, error) {
		if e.address != "" {
			return []string{e.address}, nil
		}
		addresses, err := c.LookupFunc(ctx, host)
		if c.shuffle {
			addresses = shuffled(addresses)
		}
		return addresses, err
	}
	one.Password = c.passwordFor(e)
	// Without a password, hang up when asked for one. pgconn would send an empty
	// one, which counts as a failed login.
	guarded := one.Password == "" && one.RequireAuth == ""
	if guarded {
		one.RequireAuth = "!password,!md5,!scram-sha-256"
	}
	conn, err := pgconn.ConnectConfig(ctx, &one)
	if err != nil && guarded && strings.Contains(err.Error(), "require_auth check failed") {
		return nil, c.keyring.errMissing()
	}
	return conn, err
}

// endpointKey is where a connection's CustomData remembers its endpoint.
const endpointKey = "pgconnect.endpoint"

// Pinned returns a copy of c that leads only to the server that conn, a result
// of Connect, is connected to: for work that must not spread over several.
func (c *Config) Pinned(conn *pgconn.PgConn) *Config {
	pinned := c.Copy()
	if e, ok := conn.CustomData()[endpointKey].(endpoint); ok {
		if remote, ok := conn.Conn().RemoteAddr().(*net.TCPAddr); ok {
			e.address = remote.AddrPort().Addr().Unmap().String() // a name may have several
		}
		pinned.Host, pinned.Port, pinned.endpoints = e.host, e.port, []endpoint{e}
	}
	return pinned
}

package pgconnect

import (
	"cmp"
	"crypto/tls"
	"errors"
	"fmt"
	"maps"
	"math"
	"net/netip"
	"os"
	"strconv"
	"strings"

	"github.com/jackc/pgx/v5/pgconn"
)

// A Config is everything needed to connect. It is safe for concurrent calls of
// Connect as long as nobody changes it; change a Copy instead.
type Config struct {
	// Config may have its hooks, DialFunc and RuntimeParams changed. Its Host
	// and Port are those of the first host, for display; Connect ignores them.
	pgconn.Config

	endpoints     []endpoint
	shuffle       bool   // load_balance_hosts=random
	sessionAttrs  string // target_session_attrs
	keyring       *keyring
	utf8ByDefault bool     // see DefaultToUTF8
	given         settings // by the user, from all sources
	namedDatabase string   // the one that the user named, after OnDatabase
}

// An endpoint is one entry of the host list.
type endpoint struct {
	host    string
	address string // hostaddr, which replaces the look-up of host
	port    uint16
	// transports lists what sslmode allows, in the order to try. Nil is plain text.
	transports []*tls.Config
}

func (e endpoint) isSocket() bool { return strings.HasPrefix(e.host, "/") }

// Copy returns a Config that can be changed without affecting c.
func (c *Config) Copy() *Config {
	clone := *c
	clone.RuntimeParams = maps.Clone(c.RuntimeParams)
	return &clone
}

// Config resolves the target. The program's name is the default application_name.
func (t Target) Config(program string) (*Config, error) {
	s, err := t.resolve()
	if err != nil {
		return nil, err
	}
	given := maps.Clone(s)
	if err := s.normalize(program); err != nil {
		return nil, err
	}
	parsed, err := parseWithPgconn(s)
	if err != nil {
		return nil, err
	}
	dialer, err := newDialer(s)
	if err != nil {
		return nil, err
	}
	c := &Config{Config: *parsed, shuffle: s["load_balance_hosts"] == "random", sessionAttrs: s["target_session_attrs"], keyring: &keyring{}}
	c.given = given
	c.DialFunc = dialer.DialContext
	c.keyring.file, c.keyring.fileErr = readPassfile(cmp.Or(s["passfile"], inHome(".pgpass")))
	for variable, parameter := range map[string]string{"PGDATESTYLE": "datestyle", "PGTZ": "timezone", "PGGEQO": "geqo"} {
		delete(c.RuntimeParams, parameter)
		if value := os.Getenv(variable); value != "" && !strings.EqualFold(value, "default") {
			c.RuntimeParams[parameter] = value
		}
	}
	c.endpoints = listEndpoints(parsed, s)
	return c, secure(c.endpoints, s)
}

// normalize rewrites libpq's spellings into the ones that pgconn knows.
func (s settings) normalize(program string) error {
	s["application_name"] = cmp.Or(s["application_name"], s["fallback_application_name"], program)
	if s["client_encoding"] == "auto" {
		s["client_encoding"] = "UTF8"
	}
	if err := s.normalizeTLS(); err != nil {
		return err
	}
	timeout, err := s.integer("connect_timeout", 0)
	if err != nil {
		return err
	}
	s["connect_timeout"] = strconv.Itoa(max(timeout, 0))
	for port := range strings.SplitSeq(s["port"], ",") {
		n, err := settings{"port": port}.integer("port", 1)
		if err != nil {
			return err
		}
		if n < 1 || n > math.MaxUint16 {
			return fmt.Errorf("invalid port number: %q", port)
		}
	}
	return s.nameHostsByAddress()
}

// nameHostsByAddress checks hostaddr and lets it stand in for missing host names.
func (s settings) nameHostsByAddress() error {
	if s["hostaddr"] == "" {
		return nil
	}
	addresses := strings.Split(s["hostaddr"], ",")
	hosts := strings.Split(cmp.Or(s["host"], s["hostaddr"]), ",")
	if len(hosts) != len(addresses) {
		return fmt.Errorf("could not match %d host names to %d hostaddr values", len(hosts), len(addresses))
	}
	for i, address := range addresses {
		if address == "" {
			continue
		}
		if _, err := netip.ParseAddr(address); err != nil {
			return fmt.Errorf("hostaddr %q is not a numeric IP address", address)
		}
		if hosts[i] == "" || strings.HasPrefix(hosts[i], "/") {
			hosts[i] = address
		}
	}
	s["host"] = strings.Join(hosts, ",")
	return nil
}

func parseWithPgconn(s settings) (*pgconn.Config, error) {
	// The service is merged into s already. pgconn has no switch to keep it from
	// reading the file again, and fails on files that libpq or we accept.
	if service := os.Getenv("PGSERVICE"); service != "" {
		if err := os.Unsetenv("PGSERVICE"); err != nil {
			return nil, err
		}
		defer os.Setenv("PGSERVICE", service)
	}
	parsed, err := pgconn.ParseConfig(s.forPgconn())
	if parseErr, ok := errors.AsType[*pgconn.ParseConfigError](err); ok {
		parseErr.ConnString = "" // it holds the password
		return nil, errors.New("invalid connection settings: " + strings.TrimPrefix(parseErr.Error(), "cannot parse ``: "))
	}
	return parsed, err
}

// listEndpoints regroups pgconn's flat list, in which a host appears once for
// each of its transports.
func listEndpoints(parsed *pgconn.Config, s settings) []endpoint {
	first := &pgconn.FallbackConfig{Host: parsed.Host, Port: parsed.Port, TLSConfig: parsed.TLSConfig}
	addresses := strings.Split(s["hostaddr"], ",")
	var endpoints []endpoint
	for _, attempt := range append([]*pgconn.FallbackConfig{first}, parsed.Fallbacks...) {
		if n := len(endpoints); n > 0 && endpoints[n-1].lacks(attempt) {
			endpoints[n-1].transports = append(endpoints[n-1].transports, attempt.TLSConfig)
			continue
		}
		e := endpoint{host: attempt.Host, port: attempt.Port, transports: []*tls.Config{attempt.TLSConfig}}
		if len(endpoints) < len(addresses) {
			e.address = addresses[len(endpoints)]
		}
		endpoints = append(endpoints, e)
	}
	return endpoints
}

// lacks reports whether attempt is the endpoint's second transport.
func (e endpoint) lacks(attempt *pgconn.FallbackConfig) bool {
	return e.host == attempt.Host && e.port == attempt.Port &&
		len(e.transports) == 1 && (e.transports[0] == nil) != (attempt.TLSConfig == nil)
}

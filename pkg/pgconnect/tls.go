package pgconnect

import (
	"cmp"
	"crypto/tls"
	"errors"
	"fmt"
	"strings"
	"sync/atomic"
)

// systemRoots is the sslrootcert that stands for the system's authorities.
const systemRoots = "system"

// A tlsError is our own refusal to go on with a TLS handshake.
type tlsError string

func (e tlsError) Error() string { return string(e) }

// normalizeTLS settles sslmode, and refuses what contradicts it.
func (s settings) normalizeTLS() error {
	if s["requiressl"] == "1" {
		s.fill(settings{"sslmode": "require"})
	}
	if s["sslrootcert"] == systemRoots {
		s["sslmode"] = cmp.Or(s["sslmode"], "verify-full")
	}
	mode := cmp.Or(s["sslmode"], "prefer")
	s["sslmode"] = mode
	switch weak := mode == "disable" || mode == "allow" || mode == "prefer"; {
	case s["sslrootcert"] == systemRoots && mode != "verify-full":
		return fmt.Errorf(`weak sslmode %q may not be used with sslrootcert=system (use "verify-full")`, mode)
	case s["sslnegotiation"] == "direct" && weak:
		return fmt.Errorf(`weak sslmode %q may not be used with sslnegotiation=direct (use "require", "verify-ca", or "verify-full")`, mode)
	case mode == "verify-full" && s["host"] == "" && s["hostaddr"] != "":
		return errors.New("host name must be specified for a verified SSL connection")
	}
	return nil
}

// secure puts libpq's checks in the place of crypto/tls's. As in libpq, the files
// are read at each handshake: one that is renewed takes effect, and one that no
// connection needs may be absent.
func secure(endpoints []endpoint, s settings) error {
	lowest, err1 := s.tlsVersion("ssl_min_protocol_version")
	highest, err2 := s.tlsVersion("ssl_max_protocol_version")
	trust, identity := newTrust(s), newIdentity(s)
	for _, e := range endpoints {
		for _, transport := range e.transports {
			if transport != nil {
				transport.MinVersion, transport.MaxVersion = lowest, highest
				setChecks(transport, e.host, trust, identity)
			}
		}
	}
	return errors.Join(err1, err2)
}

func setChecks(transport *tls.Config, host string, trust trust, identity identity) {
	var latest atomic.Pointer[tls.Certificate]
	transport.InsecureSkipVerify = true // VerifyConnection is called all the same
	transport.VerifyConnection = func(state tls.ConnectionState) error {
		certificate, err := identity.load()
		if err == nil {
			latest.Store(certificate)
			err = trust.verify(state.PeerCertificates, host)
		}
		if err != nil {
			return tlsError(err.Error())
		}
		return nil
	}
	// This comes later in a handshake, if the server asks.
	transport.GetClientCertificate = func(*tls.CertificateRequestInfo) (*tls.Certificate, error) { return latest.Load(), nil }
}

// tlsVersion returns 0, crypto/tls's default, for a setting that is not given.
func (s settings) tlsVersion(name string) (uint16, error) {
	versions := map[string]uint16{"": 0, "tlsv1": tls.VersionTLS10, "tlsv1.1": tls.VersionTLS11, "tlsv1.2": tls.VersionTLS12, "tlsv1.3": tls.VersionTLS13}
	version, ok := versions[strings.ToLower(s[name])]
	if !ok {
		return 0, fmt.Errorf("invalid %s value: %q (want TLSv1.2 or TLSv1.3)", name, s[name])
	}
	return version, nil
}

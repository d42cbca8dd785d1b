package pgconnect

import (
	"bytes"
	"cmp"
	"crypto/x509"
	"encoding/pem"
	"errors"
	"fmt"
	"io"
	"net"
	"os"
	"slices"
	"strings"
)

// A trust says which servers' certificates are accepted.
type trust struct {
	mode            string // sslmode
	roots           string
	crlFile, crlDir string
}

func newTrust(s settings) trust {
	t := trust{s["sslmode"], cmp.Or(s["sslrootcert"], inHome(".postgresql/root.crt")), s["sslcrl"], s["sslcrldir"]}
	if t.crlFile == "" && t.crlDir == "" {
		t.crlFile = inHome(".postgresql/root.crl")
	}
	return t
}

// verify checks the chain that a host presented. In any mode, that is done if
// there are roots to do it with.
func (t trust) verify(presented []*x509.Certificate, host string) error {
	options := x509.VerifyOptions{Intermediates: x509.NewCertPool()}
	if t.roots != systemRoots {
		if _, err := os.Stat(t.roots); err != nil && strings.HasPrefix(t.mode, "verify-") {
			return fmt.Errorf("root certificate file %q does not exist: provide it, or trust the system's authorities with sslrootcert=system", t.roots)
		} else if err != nil {
			return nil //nolint:nilerr // the weaker modes do without
		}
		if err := t.addRoots(&options); err != nil {
			return fmt.Errorf("could not read root certificate file %q: %w", t.roots, err)
		}
	}
	for _, certificate := range presented[1:] {
		options.Intermediates.AddCert(certificate)
	}
	chains, err := presented[0].Verify(options)
	if err == nil && t.roots != systemRoots {
		err = t.checkRevocation(chains[0])
	}
	if err != nil {
		return fmt.Errorf("SSL error: certificate verify failed: %w", err)
	}
	if t.mode == "verify-full" {
		return checkName(presented[0], host)
	}
	return nil
}

// addRoots reads the root file. As for OpenSSL, only a certificate that has
// issued itself can end a chain.
func (t trust) addRoots(options *x509.VerifyOptions) error {
	certificates, err := readPEM(t.roots, "CERTIFICATE", x509.ParseCertificate)
	options.Roots = x509.NewCertPool()
	for _, certificate := range certificates {
		if bytes.Equal(certificate.RawIssuer, certificate.RawSubject) {
			options.Roots.AddCert(certificate)
		} else {
			options.Intermediates.AddCert(certificate)
		}
	}
	return err
}

// checkName follows the section "Client Verification of Server Certificates" of
// libpq's manual. The common name counts unless there is an alternative name of
// the host's kind.
func checkName(certificate *x509.Certificate, host string) error {
	address, names := net.ParseIP(host), slices.Clone(certificate.DNSNames)
	if address == nil && len(names) == 0 || address != nil && len(certificate.IPAddresses) == 0 {
		names = append(names, certificate.Subject.CommonName)
	}
	for _, listed := range certificate.IPAddresses {
		if listed.Equal(address) {
			return nil
		}
		names = append(names, listed.String())
	}
	first, domain, _ := strings.Cut(host, ".")
	for _, name := range names {
		if strings.EqualFold(name, host) || first != "" && domain != "" && strings.EqualFold(name, "*."+domain) {
			return nil
		}
	}
	return fmt.Errorf("server certificate for %q does not match host name %q", strings.Join(names, ", "), host)
}

var errNoPEM = errors.New("it holds no PEM block of the type")

// readPEM parses a file's blocks of one type, of which there must be some.
func readPEM[T any](path, kind string, parse func([]byte) (T, error)) (items []T, err error) {
	text, err := readText(path)
	if err != nil {
		return nil, err
	}
	rest, err := io.ReadAll(text)
	if err != nil {
		return nil, err
	}
	for block, rest := pem.Decode(rest); block != nil; block, rest = pem.Decode(rest) {
		if block.Type == kind {
			item, err := parse(block.Bytes)
			if err != nil {
				return nil, err
			}
			items = append(items, item)
		}
	}
	if items == nil {
		return nil, fmt.Errorf("%w %s", errNoPEM, kind)
	}
	return items, nil
}

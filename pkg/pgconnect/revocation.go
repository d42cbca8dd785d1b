//nolint:staticcheck // the successors of these functions refuse version 1 lists, which "openssl ca" writes by default
package pgconnect

import (
	"crypto/x509"
	"crypto/x509/pkix"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"time"
)

// checkRevocation wants a current list from every authority of a chain, once
// there is any list or a folder for them.
func (t trust) checkRevocation(chain []*x509.Certificate) error {
	lists, err := t.readLists()
	if err != nil || lists == nil && t.crlDir == "" {
		return err
	}
	for i, certificate := range chain {
		issuer := chain[min(i+1, len(chain)-1)]
		switch list := newestList(lists, issuer); {
		case list == nil:
			return fmt.Errorf("there is no revocation list from %q", issuer.Subject)
		case !list.NextUpdate.IsZero() && time.Now().After(list.NextUpdate):
			return fmt.Errorf("the revocation list from %q has expired", issuer.Subject)
		case slices.ContainsFunc(list.RevokedCertificates, func(entry pkix.RevokedCertificate) bool {
			return entry.SerialNumber.Cmp(certificate.SerialNumber) == 0
		}):
			return fmt.Errorf("the certificate of %q is revoked", certificate.Subject)
		}
	}
	return nil
}

// readLists ignores, as libpq does, a file that cannot be read or is not PEM.
func (t trust) readLists() (lists []*pkix.CertificateList, err error) {
	paths := []string{t.crlFile}
	entries, _ := os.ReadDir(t.crlDir) // without them, a list will be found missing
	for _, entry := range entries {
		if hashed, _ := filepath.Match("????????.r[0-9]*", entry.Name()); hashed { // as openssl rehash names them
			paths = append(paths, filepath.Join(t.crlDir, entry.Name()))
		}
	}
	for _, path := range paths {
		more, err := readPEM(path, "X509 CRL", x509.ParseDERCRL)
		if err != nil && !errors.Is(err, errNoPEM) && !errors.As(err, new(*fs.PathError)) {
			return nil, fmt.Errorf("could not read revocation list %q: %w", path, err)
		}
		lists = append(lists, more...)
	}
	return lists, nil
}

func newestList(lists []*pkix.CertificateList, issuer *x509.Certificate) (newest *pkix.TBSCertificateList) {
	for _, list := range lists {
		issued := list.TBSCertList.ThisUpdate
		if issued.Before(time.Now()) && (newest == nil || issued.After(newest.ThisUpdate)) && issuer.CheckCRLSignature(list) == nil {
			newest = &list.TBSCertList
		}
	}
	return newest
}

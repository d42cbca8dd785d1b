package pgconnect

import (
	"cmp"
	"crypto"
	"crypto/tls"
	"crypto/x509"
	"encoding/pem"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"strings"
	"syscall"

	"github.com/youmark/pkcs8"
)

// An identity names the client's certificate and its key.
type identity struct {
	certificate, key string
	password         string
}

func newIdentity(s settings) identity {
	if s["sslcertmode"] == "disable" {
		return identity{}
	}
	return identity{cmp.Or(s["sslcert"], inHome(".postgresql/postgresql.crt")), cmp.Or(s["sslkey"], inHome(".postgresql/postgresql.key")), s["sslpassword"]}
}

// load returns an empty certificate if there is no such file, named or not.
func (id identity) load() (*tls.Certificate, error) {
	chain, err := readPEM(id.certificate, "CERTIFICATE", x509.ParseCertificate)
	if errors.Is(err, fs.ErrNotExist) || errors.Is(err, syscall.ENOTDIR) {
		return &tls.Certificate{}, nil
	} else if err != nil {
		return nil, fmt.Errorf("could not read certificate file %q: %w", id.certificate, err)
	}
	key, err := id.readKey()
	if err != nil {
		return nil, fmt.Errorf("could not load private key file %q: %w", id.key, err)
	}
	public, known := chain[0].PublicKey.(interface{ Equal(crypto.PublicKey) bool })
	if signer, signs := key.(crypto.Signer); !known || !signs || !public.Equal(signer.Public()) {
		return nil, fmt.Errorf("certificate does not match private key file %q", id.key)
	}
	loaded := &tls.Certificate{PrivateKey: key, Leaf: chain[0]}
	for _, certificate := range chain {
		loaded.Certificate = append(loaded.Certificate, certificate.Raw)
	}
	return loaded, nil
}

// readKey reads PEM, encrypted or not, or else DER.
func (id identity) readKey() (crypto.PrivateKey, error) {
	if err := checkKeyAccess(id.key); err != nil {
		return nil, err
	}
	file, err := readText(id.key) // A key in DER starts with no mark, and so comes unchanged.
	if err != nil {
		return nil, err
	}
	content, err := io.ReadAll(file)
	if err != nil {
		return nil, err
	}
	block, rest := pem.Decode(content)
	for block != nil && !strings.HasSuffix(block.Type, "PRIVATE KEY") {
		block, rest = pem.Decode(rest)
	}
	if block == nil {
		return parseKey(content)
	}
	modern, legacy := block.Type == "ENCRYPTED PRIVATE KEY", block.Headers["DEK-Info"] != ""
	switch {
	case (modern || legacy) && id.password == "":
		return nil, errors.New("it is encrypted: set sslpassword")
	case modern:
		return pkcs8.ParsePKCS8PrivateKey(block.Bytes, []byte(id.password))
	case legacy:
		//nolint:staticcheck // weak, but it is what older versions of OpenSSL wrote
		if block.Bytes, err = x509.DecryptPEMBlock(block, []byte(id.password)); err != nil {
			return nil, err
		}
	}
	return parseKey(block.Bytes)
}

func parseKey(der []byte) (crypto.PrivateKey, error) {
	if key, err := x509.ParsePKCS8PrivateKey(der); err == nil {
		return key, nil
	}
	if key, err := x509.ParsePKCS1PrivateKey(der); err == nil {
		return key, nil
	}
	if key, err := x509.ParseECPrivateKey(der); err == nil {
		return key, nil
	}
	return nil, errors.New("it holds no key as PEM or as unencrypted DER")
}

func checkKeyAccess(path string) error {
	info, err := os.Stat(path)
	if err != nil {
		return err
	}
	forbidden := fs.FileMode(0o077)
	if owner, ok := info.Sys().(*syscall.Stat_t); ok && owner.Uid == 0 {
		forbidden = 0o037
	}
	if info.Mode()&forbidden != 0 {
		return errors.New("it has group or world access; permissions should be u=rw (0600) or less, or u=rw,g=r (0640) or less if root owns it")
	}
	return nil
}

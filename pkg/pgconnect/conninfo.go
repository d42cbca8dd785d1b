package pgconnect

import (
	"errors"
	"fmt"
	"net/url"
	"regexp"
	"strings"
)

// pgconn keeps its parsers private, and we must see the keywords: to merge them
// with -h, -p and -U, and to handle those that it lacks. Messages here never
// quote the input near a password, as a missing quote makes part of one look
// like something else.

// parseDatabase reads a database name, a connection string or a URL.
func parseDatabase(text string) (settings, error) {
	for _, scheme := range []string{"postgresql://", "postgres://"} {
		if rest, ok := strings.CutPrefix(text, scheme); ok {
			return parseURL(rest)
		}
	}
	switch {
	case strings.Contains(text, "://") && !firstKeyword.MatchString(text):
		return nil, errors.New("invalid connection URL: it must start with postgresql:// or postgres://")
	case strings.Contains(text, "="):
		return parseKeywords(text)
	case text == "":
		return settings{}, nil
	}
	return settings{"dbname": text}, nil
}

var (
	firstKeyword = regexp.MustCompile(`^\s*\w+\s*=`)
	keywordValue = regexp.MustCompile(`(?s)^([^\s=]+)\s*=\s*(?:'((?:[^'\\]|\\.)*)'|((?:[^\s'\\]|\\.)(?:[^\s\\]|\\.)*)|$)\s*`)
	escaped      = regexp.MustCompile(`(?s)\\(.)`)
)

func parseKeywords(text string) (settings, error) {
	s := settings{}
	for rest := strings.TrimLeft(text, " \t\r\n"); rest != ""; {
		match := keywordValue.FindStringSubmatch(rest)
		if match == nil {
			return nil, fmt.Errorf("invalid connection string at character %d: want keyword=value, "+
				"with single quotes around a value that has spaces", len(text)-len(rest)+1)
		}
		if err := s.set(match[1], escaped.ReplaceAllString(match[2]+match[3], "$1")); err != nil {
			return nil, err
		}
		rest = rest[len(match[0]):]
	}
	return s, nil
}

func (s settings) set(name, value string) error {
	if _, known := keywords[name]; known {
		s[name] = value
		return nil
	}
	if s["password"] != "" && !strings.Contains(name, "_") {
		return errors.New("invalid connection option after the password: check its spelling and the password's quoting")
	}
	return fmt.Errorf("invalid connection option %q (server settings go in options='-c name=value')", name)
}

var (
	urlParts    = regexp.MustCompile(`(?s)^(?:([^@/:]*)(?::([^@/]*))?@)?([^/?@]*)(?:/([^?]*))?(?:\?(.*))?$`)
	hostAndPort = regexp.MustCompile(`^(?:\[([^\]]+)\]|([^:\[\]]*))(?::(\d*))?$`)

	errBadURL = errors.New("invalid connection URL: want postgresql://user:password@host:port/database?keyword=value, " +
		"with any at sign or : / ? & % inside a part percent-encoded")
)

// parseURL reads what follows the scheme. net/url cannot: libpq's URLs may list
// several hosts, and a plus sign in them is not a space.
func parseURL(text string) (settings, error) {
	parts := urlParts.FindStringSubmatch(text)
	// A password with a bare slash would pass for a port and a database name.
	if parts == nil || parts[1] == "" && strings.Contains(parts[4], "@") && strings.Contains(parts[3], ":") {
		return nil, errBadURL
	}
	var hosts, ports []string
	for address := range strings.SplitSeq(parts[3], ",") {
		match := hostAndPort.FindStringSubmatch(address)
		if match == nil {
			return nil, errBadURL
		}
		hosts, ports = append(hosts, match[1]+match[2]), append(ports, match[3])
	}
	s := settings{}
	s.fill(settings{"user": parts[1], "password": parts[2], "dbname": parts[4],
		"host": strings.Join(hosts, ","), "port": strings.Join(ports, ",")})
	for name, encoded := range s {
		value, err := url.PathUnescape(encoded)
		if err != nil {
			return nil, errBadURL
		}
		s[name] = value
	}
	return s, s.setQuery(parts[5])
}

func (s settings) setQuery(query string) error {
	for parameter := range strings.FieldsFuncSeq(query, func(r rune) bool { return r == '&' }) {
		encodedName, encodedValue, ok := strings.Cut(parameter, "=")
		name, nameErr := url.PathUnescape(encodedName)
		value, valueErr := url.PathUnescape(encodedValue)
		if !ok || nameErr != nil || valueErr != nil {
			return errBadURL
		}
		if name == "ssl" && value == "true" { // JDBC's spelling, which libpq accepts
			name, value = "sslmode", "require"
		}
		if err := s.set(name, value); err != nil {
			return err
		}
	}
	return nil
}

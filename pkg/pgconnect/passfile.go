package pgconnect

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"regexp"
	"strings"
)

// A passfile is the lines of a password file, each as its five fields, still
// escaped. The parser that comes with pgconn trims blanks off a password, and
// drops a line that has more fields.
type passfile [][]string

var passfileLine = regexp.MustCompile(`^` + strings.Repeat(`((?:[^:\\]|\\.)*):`, 4) + `((?:[^:\\]|\\.?)*)`)

// readPassfile returns a password file's entries. A missing file has none.
func readPassfile(path string) (file passfile, err error) {
	info, err := os.Stat(path)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	}
	if err != nil {
		return nil, err
	}
	if info.Mode().Perm()&0o077 != 0 {
		return nil, fmt.Errorf("%s has group or world access; permissions should be u=rw (0600) or less", path)
	}
	text, err := readText(path)
	if err != nil {
		return nil, err
	}
	content, err := io.ReadAll(text)
	for line := range strings.Lines(string(content)) {
		if fields := passfileLine.FindStringSubmatch(strings.TrimRight(line, "\r\n")); fields != nil && line[0] != '#' {
			file = append(file, fields[1:])
		}
	}
	return file, err
}

// find returns the password of the first line that matches, or "".
func (f passfile) find(host, port, database, user string) string {
	unescape := func(field string) string { return escaped.ReplaceAllString(field, "$1") }
	matches := func(field, value string) bool { return field == "*" || unescape(field) == value }
	for _, fields := range f {
		if matches(fields[0], host) && matches(fields[1], port) && matches(fields[2], database) && matches(fields[3], user) {
			return unescape(fields[4])
		}
	}
	return ""
}

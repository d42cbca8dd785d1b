package pgconnect

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"github.com/jackc/pgservicefile"

	"github.com/benchpipe/benchpipe/pkg/text"
)

// inHome also works without $HOME, as under cron's empty environment.
func inHome(name string) string {
	return filepath.Join(cmp.Or(os.Getenv("HOME"), systemUser().HomeDir), name)
}

// readText returns a file's content without its byte-order mark.
func readText(path string) (io.Reader, error) {
	content, err := os.ReadFile(path)
	if err != nil {
		return nil, err
	}
	return text.NewReader(bytes.NewReader(content)), nil
}

// readService looks a service up in the user's service file, then the system's.
func readService(name string) (settings, error) {
	named := os.Getenv("PGSERVICEFILE")
	paths := []string{
		cmp.Or(named, inHome(".pg_service.conf")),
		filepath.Join(cmp.Or(os.Getenv("PGSYSCONFDIR"), "/etc/postgresql-common"), "pg_service.conf"),
	}
	for _, path := range paths {
		s, err := serviceIn(path, name)
		switch {
		case errors.Is(err, errNoService), errors.Is(err, fs.ErrNotExist) && path != named:
		case err != nil:
			return nil, fmt.Errorf("service file %s: %w", path, err)
		default:
			return s, nil
		}
	}
	return nil, fmt.Errorf("definition of service %q not found in %s", name, strings.Join(paths, " or "))
}

var errNoService = errors.New("no such service")

func serviceIn(path, name string) (settings, error) {
	text, err := readText(path)
	if err != nil {
		return nil, err
	}
	file, err := pgservicefile.ParseServicefile(text)
	if err != nil {
		return nil, err
	}
	for _, service := range file.Services {
		if service.Name != name {
			continue
		}
		for key := range service.Settings {
			if _, known := keywords[key]; !known || key == "service" {
				return nil, fmt.Errorf("invalid connection option %q in service %q", key, name)
			}
		}
		return service.Settings, nil
	}
	return nil, errNoService
}

//go:build linux

package main

import (
	"context"
	"embed"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"github.com/benchpipe/benchpipe/e2e/internal/nullpg"
	"github.com/benchpipe/benchpipe/e2e/internal/pgtest"
)

//go:embed scripts
var scripts embed.FS

// A lab is where the programs run: a scratch folder that holds the scripts, and
// the servers, each started when a row first needs it.
type lab struct {
	ctx     context.Context
	dir     string
	env     []string
	cpus    []int
	verbose bool

	null     *nullpg.Server
	postgres *pgtest.Server
	logging  *pgtest.Server
}

func openLab(ctx context.Context, bin string, verbose bool) (l *lab, err error) {
	l = &lab{ctx: ctx, verbose: verbose}
	if l.cpus, err = nullpg.AllowedCPUs(); err != nil {
		return nil, err
	}
	if bin, err = filepath.Abs(bin); err != nil {
		return nil, err
	}
	postgresBin, err := pgtest.BinDir(pgtest.Latest)
	if err != nil {
		return nil, err
	}
	l.env = append(pgtest.Environ(), "LC_ALL=C", "PATH="+bin+":"+postgresBin+":"+os.Getenv("PATH"))
	files, err := fs.Sub(scripts, "scripts")
	if err != nil {
		return nil, err
	}
	if l.dir, err = os.MkdirTemp("", "benchpipe-bench-"); err != nil {
		return nil, err
	}
	if err := os.CopyFS(l.dir, files); err != nil {
		return nil, errors.Join(err, l.close())
	}
	return l, nil
}

func (l *lab) close() error {
	err := os.RemoveAll(l.dir)
	if l.null != nil {
		err = errors.Join(err, l.null.Close())
	}
	if l.postgres != nil {
		err = errors.Join(err, l.postgres.Close())
	}
	if l.logging != nil {
		err = errors.Join(err, l.logging.Close())
	}
	return err
}

// describe returns a sentence or two on the machine and the versions.
func (l *lab) describe() (string, error) {
	result, err := l.run(`echo "$(nproc) cores of $(lscpu | sed -n 's/^Model name: *//p'), $(uname -s) $(uname -r | cut -d- -f1),` +
		` load $(cut -d' ' -f1 /proc/loadavg) at the start; $(bench-run -V); $(pgbench --version)."`)
	return strings.TrimSpace(result.output), err
}

// pinned returns the prefix that keeps a command on a core that the null server
// does not use.
func (l *lab) pinned() string { return fmt.Sprintf("taskset -c %d ", l.cpus[len(l.cpus)-1]) }

// nullServer returns the environment that leads to the null server.
func (l *lab) nullServer() (env []string, err error) {
	if len(l.cpus) < 2 {
		return nil, errors.New("the null server and its client need a core each")
	}
	if l.null == nil {
		if l.null, err = nullpg.Start(l.cpus[0]); err != nil {
			return nil, err
		}
	}
	return l.null.Env(), nil
}

// realServer returns the environment that leads to a real PostgreSQL. It does
// not wait for the disk, which would hide the client.
func (l *lab) realServer(sslMode string) ([]string, error) {
	if l.postgres == nil {
		server, err := pgtest.Start(pgtest.Options{Version: pgtest.Latest, TLS: true, Settings: map[string]string{
			"fsync": "off", "shared_buffers": "512MB", "max_wal_size": "4GB", "autovacuum": "off",
		}})
		if err != nil {
			return nil, err
		}
		l.postgres = server
	}
	return append(l.postgres.Env("postgres"), "PGSSLMODE="+sslMode), nil
}

package experiment

import (
	"cmp"
	"fmt"
	"maps"

	"github.com/jackc/pgx/v5/pgconn"

	"github.com/benchpipe/benchpipe/cmd/bench-run/internal/client"
	"github.com/benchpipe/benchpipe/cmd/bench-run/internal/dbcopy"
	"github.com/benchpipe/benchpipe/cmd/bench-run/internal/options"
	"github.com/benchpipe/benchpipe/cmd/bench-run/internal/server"
	"github.com/benchpipe/benchpipe/pkg/cli"
	"github.com/benchpipe/benchpipe/pkg/pgconnect"
	"github.com/benchpipe/benchpipe/pkg/warning"
)

// A Target is a database that gets load, with what is known of it from run to run.
type Target struct {
	name     string // empty without --target
	config   *pgconnect.Config
	warnings *warning.Printer
	// savedWarnings writes into the summary. It is nil until that is needed.
	savedWarnings *warning.Printer

	// greeted is set once the user has been told of a server of greetedVersion.
	greeted        bool
	greetedVersion string
	// unverified are settings that could not be read back before the first run.
	unverified   []map[string]string
	samplingCost server.SamplingCost
	// copySource is nil until the first copy is made.
	copySource *dbcopy.Source
}

// newTargets returns those of --target, or else the one database.
func newTargets(env *cli.Env, persona Persona, o *options.Options) ([]*Target, error) {
	given := o.Targets
	if len(given) == 0 {
		given = []options.NamedTarget{{Connection: o.Target.Database}}
	}
	var targets []*Target
	for _, named := range given {
		target := &Target{name: named.Name}
		target.warnings = warning.NewPrinter(func(text string) { o.Advise("%s%s", target.prefix(), text) })

		address := o.Target
		address.Database = named.Connection
		config, err := address.Config(env.Program)
		if err != nil {
			return nil, target.wrapError(err)
		}
		if persona.UTF8 {
			config.DefaultToUTF8()
		}
		config.OnNotice = func(_ *pgconn.PgConn, notice *pgconn.Notice) {
			env.Printf("%s\n", pgconnect.FormatNotice(notice))
		}
		if o.Reconnect {
			config.ConnectTimeout = cmp.Or(config.ConnectTimeout, client.ConnectLimit)
		}
		target.config = config
		targets = append(targets, target)
	}
	return targets, nil
}

// String returns the target's name, which is its label.
func (t *Target) String() string { return t.name }

// Warn prints a warning about the target, unless one like it has been printed.
func (t *Target) Warn(w warning.Warning) { t.warnings.Warn(w) }

// prefix begins a message about the target.
func (t *Target) prefix() string {
	if t.name == "" {
		return ""
	}
	return "target " + t.name + ": "
}

// wrapError puts the target's name before an error.
func (t *Target) wrapError(err error) error {
	if t.name == "" {
		return err
	}
	return asFailure(fmt.Errorf("%s%w", t.prefix(), err))
}

// A Database is a target as the runs in one environment reach it.
type Database struct {
	Environment
	// ForClients has all the environment's settings.
	ForClients *pgconnect.Config
	// ForSetup is for bench-run's own queries. They must find the clients' tables,
	// but not obey, say, their statement_timeout.
	ForSetup *pgconnect.Config
	// plain has none of the settings.
	plain *pgconnect.Config

	// IsCopy says that these lead to a copy of the target, which only this set-up uses.
	IsCopy bool
	// ownCopy is nil unless this process made the copy.
	ownCopy *dbcopy.Copy
}

func newDatabase(environment Environment, plain *pgconnect.Config) *Database {
	visibility := maps.Clone(environment.Settings)
	maps.DeleteFunc(visibility, func(name, _ string) bool { return name != "search_path" && name != "role" })
	return &Database{
		Environment: environment,
		ForClients:  server.WithSettings(plain, environment.Settings),
		ForSetup:    server.WithSettings(plain, visibility),
		plain:       plain,
	}
}

// Name returns the name of the target's database. A copy goes by it too, so that
// the repeats of a configuration have equal settings.
func (db *Database) Name() string { return cmp.Or(db.Target.config.Database, db.Target.config.User) }

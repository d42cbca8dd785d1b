package command

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/benchpipe/benchpipe/cmd/bench-init/internal/dataset"
	"github.com/benchpipe/benchpipe/cmd/bench-init/internal/plan"
	"github.com/benchpipe/benchpipe/pkg/cli"
	"github.com/benchpipe/benchpipe/pkg/pgconnect"
)

const (
	defaultActions = "dtgvp"
	// maxPartitions is far beyond what a server can lock in one transaction.
	maxPartitions = 100_000
	maxJobs       = 1024
)

type options struct {
	env      *cli.Env
	persona  persona
	target   pgconnect.Target
	settings plan.Settings
	actions  []plan.Action
	scale    int
	suite    suiteOptions

	noVacuum, foreignKeys, quiet, dryRun bool
	benchmarking                         bool // an option of pgbench's other mode was given
}

func newOptions(env *cli.Env) *options {
	return &options{env: env, persona: choosePersona(env), scale: 1, settings: plan.Settings{Fillfactor: 100, Jobs: 1}, actions: []plan.Action(defaultActions)}
}

func (o *options) groups() []cli.Group {
	s := &o.settings
	data := []cli.Option{
		{Long: "scale", Short: 's', Arg: "NUM", Help: "scaling factor (default: 1)",
			Set: integer(&o.scale, "-s/--scale", 1, math.MaxInt32)},
		{Long: "fillfactor", Short: 'F', Arg: "NUM", Help: "fill factor of the tables, 10 to 100 (default: 100)",
			Set: integer(&s.Fillfactor, "-F/--fillfactor", 10, 100)},
		{Long: "partitions", Arg: "NUM", Help: "partition pgbench_accounts, or a suite's large tables, into NUM parts (default: 0)",
			Set: integer(&s.Partitions, "--partitions", 0, math.MaxInt32)},
		{Long: "partition-method", Arg: "range|hash", Help: "how to partition (default: range)", Set: o.setMethod},
		{Long: "foreign-keys", Help: "create foreign keys between the tables (adds step f)", Set: cli.Switch(&o.foreignKeys)},
		{Long: "unlogged-tables", Help: "create the tables as unlogged", Set: cli.Switch(&s.Unlogged)},
		{Long: "tablespace", Arg: "TABLESPACE", Help: "create the tables in this tablespace", Set: cli.Text(&s.Tablespace)},
		{Long: "index-tablespace", Arg: "TABLESPACE", Help: "create the indexes in this tablespace", Set: cli.Text(&s.IndexTablespace)},
	}
	loading := []cli.Option{
		{Long: "init-steps", Short: 'I', Arg: "STEPS", Set: o.setActions,
			Help: "run these steps, in order (default: " + defaultActions + "): d drop the tables, t create them, " +
				"g generate the rows here, G generate them on the server, v vacuum, p add primary keys and indexes, f add foreign keys"},
		{Long: "no-vacuum", Short: 'n', Help: "leave out step v", Set: cli.Switch(&o.noVacuum)},
		{Long: "quiet", Short: 'q', Help: "report progress only every 5 seconds", Set: cli.Switch(&o.quiet)},
		{Long: "initialize", Short: 'i', Help: "no effect; accepted for compatibility with pgbench", Set: ignore},
	}
	groups := []cli.Group{{Title: "Data options", Options: data}, {Title: "Loading options", Options: append(loading, o.persona.moreOptions(o)...)}}
	if o.persona.suites {
		groups = append(groups, o.suiteGroup())
	}
	return append(groups, cli.Group{Title: "Connection options", Options: o.target.Options()})
}

func (o *options) ownOptions() []cli.Option {
	return []cli.Option{
		{Long: "jobs", Short: 'j', Arg: "NUM", Help: "load, vacuum and index on up to NUM connections (default: 1)",
			Set: integer(&o.settings.Jobs, "-j/--jobs", 1, maxJobs)},
		{Long: "dry-run", Help: "print the SQL instead of connecting", Set: cli.Switch(&o.dryRun)},
	}
}

func ignore(string) error { return nil }

// integer returns a Set function that refuses bad values in pgbench's words.
func integer(target *int, name string, low, high int) func(string) error {
	return func(text string) error {
		n, err := strconv.Atoi(strings.TrimSpace(text))
		if errors.Is(err, strconv.ErrSyntax) {
			return cli.Errorf(cli.ExitUsage, `invalid value "%s" for option %s`, text, name)
		}
		if err != nil || n < low || n > high {
			return cli.Errorf(cli.ExitUsage, "%s must be in range %d..%d", name, low, high)
		}
		*target = n
		return nil
	}
}

func (o *options) setMethod(text string) error {
	o.settings.Method = plan.Method(strings.ToLower(text))
	if o.settings.Method != plan.Range && o.settings.Method != plan.Hash {
		return cli.Errorf(cli.ExitUsage, `invalid partition method, expecting "range" or "hash", got: "%s"`, text)
	}
	return nil
}

func (o *options) setActions(text string) error {
	if text == "" {
		return cli.Errorf(cli.ExitUsage, "no initialization steps specified")
	}
	o.actions = []plan.Action(strings.ReplaceAll(text, " ", ""))
	for _, action := range o.actions {
		if !strings.ContainsRune(plan.Actions, rune(action)) {
			return &cli.Error{
				Err:    fmt.Errorf(`unrecognized initialization step "%c"`, action),
				Detail: fmt.Sprintf("Allowed step characters are: %q.", plan.Actions),
			}
		}
	}
	return nil
}

// resolve checks the options against each other and settles what they imply.
func (o *options) resolve(operands []string) error {
	s := &o.settings
	switch extra := o.target.TakeOperand(operands); {
	case len(extra) > 0:
		return o.env.Usagef(`too many command-line arguments (first is "%s")`, extra[0])
	case o.benchmarking:
		return errors.New("some of the specified options cannot be used in initialization (-i) mode")
	case s.Method != "" && s.Partitions == 0:
		return errors.New("--partition-method requires greater than zero --partitions")
	case o.scale > dataset.MaxScale:
		return fmt.Errorf("-s/--scale must be at most %d, or teller ids would overflow", dataset.MaxScale)
	case s.Partitions > maxPartitions:
		return fmt.Errorf("--partitions must be at most %d", maxPartitions)
	}
	s.Method = cmp.Or(s.Method, plan.Range)
	if o.noVacuum {
		o.actions = slices.DeleteFunc(o.actions, func(action plan.Action) bool { return action == plan.Vacuum })
	}
	if o.foreignKeys && !slices.Contains(o.actions, plan.ForeignKeys) {
		o.actions = append(o.actions, plan.ForeignKeys)
	}
	return nil
}

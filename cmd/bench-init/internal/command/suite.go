package command

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"slices"
	"strconv"
	"strings"

	"github.com/benchpipe/benchpipe/cmd/bench-init/internal/dataset"
	"github.com/benchpipe/benchpipe/cmd/bench-init/internal/plan"
	"github.com/benchpipe/benchpipe/internal/suite"
	"github.com/benchpipe/benchpipe/pkg/cli"
)

type suiteOptions struct {
	choice, export string
	variables      []suite.Assignment
	seed           uint64
	seedGiven      bool
}

func (o *options) suiteGroup() cli.Group {
	return cli.Group{Title: "Suite options", Options: []cli.Option{
		{Long: "suite", Arg: "NAME|./DIR", Set: o.setSuite, Help: `load this suite instead of pgbench's tables; "--suite list" shows the built-in ones`},
		{Long: "define", Short: 'D', Arg: "VARNAME=VALUE", Set: o.suite.define, Help: "set one of the suite's variables"},
		{Long: "random-seed", Arg: "NUM", Set: o.suite.setSeed, Help: "seed of the suite's rows (default: 0)"},
		{Long: "replace", Set: cli.Switch(&o.settings.Replace), Help: "let the suite drop or empty objects that have its names, even if it did not make them"},
		{Long: "export", Arg: "DIR", Set: cli.Text(&o.suite.export), Help: "copy a built-in suite into a new folder instead of connecting"},
	}}
}

func (o *options) setSuite(choice string) error {
	if choice == "" { // as from an unset shell variable, which must not drop pgbench's tables
		return errors.New("want a suite's name or folder")
	}
	if o.suite.choice = choice; choice != "list" {
		return nil
	}
	list, err := suite.List()
	if err == nil {
		_, err = io.WriteString(o.env.Stdout, list)
	}
	return cmp.Or(err, cli.ErrDone)
}

func (s *suiteOptions) define(text string) error {
	name, value, _ := strings.Cut(text, "=")
	if name == "" || value == "" {
		return errors.New("want VARNAME=VALUE")
	}
	s.variables = append(s.variables, suite.Assignment{Name: name, Value: value})
	return nil
}

func (s *suiteOptions) setSeed(text string) (err error) {
	if s.seed, err = strconv.ParseUint(text, 10, 64); err != nil {
		return errors.New("want a whole number that is not negative")
	}
	s.seedGiven = true
	return nil
}

func (o *options) export() error {
	if o.suite.choice == "" {
		return errors.New("--export needs --suite")
	}
	chosen, err := suite.Open(o.suite.choice)
	if err != nil {
		return err
	}
	return chosen.Export(o.suite.export)
}

// chooseData settles what there is to load.
func (o *options) chooseData() error {
	if o.suite.choice == "" {
		if o.suite.variables != nil || o.suite.seedGiven {
			return errors.New("-D and --random-seed need --suite")
		}
		o.settings.Data = dataset.Pgbench(o.scale)
		return nil
	}
	chosen, err := suite.Open(o.suite.choice)
	if err != nil {
		return err
	}
	for _, given := range o.suite.variables {
		if err := chosen.Check(given); err != nil {
			return err
		}
	}
	if o.settings.Data, err = dataset.FromSuite(chosen.Bind(o.scale, o.suite.seed, o.suite.variables)); err != nil {
		return err
	}
	if o.scale != 1 && !chosen.UsesScale() {
		return fmt.Errorf("suite %s makes no use of -s; its variables set its size", chosen.Name)
	}
	return o.checkSuite(chosen)
}

// checkSuite refuses options that the suite could not honour.
func (o *options) checkSuite(chosen *suite.Suite) error {
	s := o.settings
	data := s.Data
	switch {
	case data.Tables == nil:
		return fmt.Errorf("suite %s has nothing to load: %s has no [table]", chosen.Name, chosen.Path(suite.ManifestFile))
	case slices.Contains(o.actions, plan.GenerateServer):
		return errors.New("step G is only for pgbench's tables; use g")
	case slices.Contains(o.actions, plan.ForeignKeys) && data.ForeignKeys == nil:
		return fmt.Errorf("suite %s has no foreign keys to add: they would be in %s", chosen.Name, chosen.Path(suite.ForeignKeysFile))
	case s.Partitions > 0 && !slices.ContainsFunc(data.Tables, func(t *dataset.Table) bool { return t.PartitionBy != "" }):
		return fmt.Errorf("--partitions needs a [table] with partition_by in %s", chosen.Path(suite.ManifestFile))
	case !slices.Contains(o.actions, plan.Drop) && !slices.Contains(o.actions, plan.Create):
		return nil
	}
	created := map[*dataset.Table]bool{}
	for _, statement := range data.Schema {
		t := statement.Table
		created[t] = true
		if t == nil {
			continue
		}
		isPartitioned := s.Partitions > 0 && t.PartitionBy != ""
		needsRewriting := s.Unlogged || s.Fillfactor != t.ImpliedFillfactor || s.Tablespace != "" || isPartitioned
		if needsRewriting && t.Columns == "" {
			return fmt.Errorf("%s: --unlogged-tables, --fillfactor, --tablespace and --partitions need a plain CREATE TABLE NAME (COLUMNS)", statement.Origin)
		}
	}
	for _, t := range data.Tables {
		if !created[t] { // it may be somebody else's, and must not be dropped
			return fmt.Errorf("%s has no CREATE TABLE %s, which %s names", chosen.Path(suite.SchemaFile), t.Name, suite.ManifestFile)
		}
	}
	return nil
}

package options

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"slices"

	"github.com/benchpipe/benchpipe/internal/expr"
	"github.com/benchpipe/benchpipe/internal/script"
	"github.com/benchpipe/benchpipe/internal/suite"
	"github.com/benchpipe/benchpipe/pkg/cli"
)

// A ChosenSuite is what --suite names.
type ChosenSuite struct {
	*suite.Suite
	Hash string
	// Defaulted holds the variables that have the manifest's value, for want of -D or --vary.
	Defaulted map[string]bool
}

func (o *Options) suiteOption() cli.Option {
	return cli.Option{Long: "suite", Arg: "NAME[:MIX]", Set: o.setSuite,
		Help: `run the scripts of a built-in suite, or of the folder ./DIR; "--suite list" shows the built-in ones`}
}

func (o *Options) setSuite(choice string) error {
	switch {
	case choice == "" || o.suiteChoice != "":
		return errors.New("want one suite's name or folder")
	case choice != "list":
		o.suiteChoice = choice
		return nil
	}
	list, err := suite.List()
	if err == nil {
		_, err = io.WriteString(o.env.Stdout, list)
	}
	return cmp.Or(err, cli.ErrDone)
}

func (o *Options) setMaxTries(text string) (err error) {
	o.maxTriesGiven = true
	o.MaxTries, err = parseMaxTries(text)
	return err
}

// openSuite turns --suite into scripts, variables and defaults of other options.
func (o *Options) openSuite(symbols *expr.Symbols) error {
	if o.suiteChoice == "" {
		return nil
	} else if o.scripts != nil {
		return errors.New("--suite brings its own scripts, so it cannot be used with -b, -f, -N or -S")
	}
	s, err := suite.Open(o.suiteChoice)
	switch {
	case err != nil:
		return err
	case s.Mix.Scripts == nil && s.Run.Captured:
		return fmt.Errorf("suite %s has no scripts, since its log had nothing that a mix can run; use --replay", s.Name)
	case s.Mix.Scripts == nil:
		return fmt.Errorf("suite %s has nothing to run: %s has no [mix]", s.Name, s.Path(suite.ManifestFile))
	}
	o.Suite = &ChosenSuite{Suite: s, Hash: s.Hash(), Defaulted: map[string]bool{}}
	for _, member := range s.Mix.Scripts {
		if err := o.addScript(scriptChoice{file: member.Name, inSuite: member.File, weight: member.Weight}); err != nil {
			return err
		}
	}
	return cmp.Or(o.takeSuiteVariables(), o.takeSuiteDefaults(), s.Define(symbols))
}

// takeSuiteVariables checks -D and --vary, and adds the defaults, so that a run
// records the same whether a value was given or not.
func (o *Options) takeSuiteVariables() error {
	given := slices.Clone(o.Variables)
	for _, v := range o.Variations {
		for _, value := range v.Values {
			if v.Kind == OfVariable {
				given = append(given, Variable{v.Name, value})
			}
		}
	}
	for _, v := range given {
		if slices.Contains([]string{"scale", "client_id", "random_seed", "default_seed"}, v.Name) || o.isForOtherLoad(v.Name) {
			continue
		}
		if err := o.Suite.Check(suite.Assignment(v)); err != nil {
			return err
		}
	}
	for _, v := range o.Suite.Defaults() {
		if !o.Defines(v.Name) {
			o.Variables = append(o.Variables, Variable(v))
			o.Suite.Defaulted[v.Name] = true
		}
	}
	return nil
}

func (o *Options) takeSuiteDefaults() error {
	run := o.Suite.Run
	o.RetryOn, o.OptionalPipelines, o.ContinueOnError = run.RetryOn, run.OptionalPipelines, o.ContinueOnError || run.ContinueOnError
	if !o.maxTriesGiven && run.MaxTries > 0 {
		o.MaxTries = run.MaxTries
	}
	if !o.modeGiven && run.Protocol != "" {
		return o.setModes(run.Protocol)
	}
	return nil
}

// parse parses one of the suite's scripts, whose data sets are the suite's too.
func (c *ChosenSuite) parse(file string, mode script.Mode, symbols *expr.Symbols) (*script.Script, error) {
	parsed, err := script.Parse(c.Path(file), []byte(c.Text(file)), mode, symbols)
	if err == nil {
		parsed.Folder, parsed.Path = c.Folder, file
	}
	return parsed, err
}

// sessionInit returns the suite's script for new connections, or nil.
func (c *ChosenSuite) sessionInit(symbols *expr.Symbols) (*script.Script, error) {
	if c == nil || !c.HasCommands(suite.SessionFile) {
		return nil, nil
	}
	parsed, err := script.ParseSessionInit(c.Path(suite.SessionFile), []byte(c.Text(suite.SessionFile)), symbols)
	if err == nil {
		parsed.Folder, parsed.Path = c.Folder, suite.SessionFile
	}
	return parsed, err
}

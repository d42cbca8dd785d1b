package mix

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"
	"sync"

	"github.com/benchpipe/benchpipe/cmd/bench-run/internal/client"
	"github.com/benchpipe/benchpipe/cmd/bench-run/internal/experiment"
	"github.com/benchpipe/benchpipe/cmd/bench-run/internal/options"
	"github.com/benchpipe/benchpipe/cmd/bench-run/internal/server"
	"github.com/benchpipe/benchpipe/cmd/bench-run/internal/sqlscan"
	"github.com/benchpipe/benchpipe/internal/expr"
	"github.com/benchpipe/benchpipe/internal/random"
	"github.com/benchpipe/benchpipe/internal/script"
	"github.com/benchpipe/benchpipe/pkg/cli"
	"github.com/benchpipe/benchpipe/pkg/load"
	"github.com/benchpipe/benchpipe/pkg/pgconnect"
	"github.com/benchpipe/benchpipe/pkg/stream"
	"github.com/benchpipe/benchpipe/pkg/warning"
)

// This file makes sure that what an experiment varies holds in the clients'
// sessions. A fault that shows before a run stops the experiment. One that shows
// afterwards is a flaw of that run.

// mostInspected is how many clients' sessions are read back after a run.
const mostInspected = 64

// startingVariables returns variables like those that the first client starts with.
func (w *Work) startingVariables(db *experiment.Database, scale int) *expr.Env {
	variables := expr.NewEnv(w.symbols(), random.New(w.options.Seed), w.env.Stderr)
	variables.SetInt("scale", int64(scale))
	for _, name := range []string{"client_id", "default_seed", "random_seed"} {
		variables.SetInt(name, 0)
	}
	for _, variable := range db.Variables {
		_ = variables.SetText("", []byte(variable.Name), []byte(variable.Value)) // newPool reports a bad name.
	}
	for _, rows := range w.fileRows {
		if rows != nil {
			rows.Announce(variables)
		}
	}
	return variables
}

// variedSettings returns those of a database's settings that --vary gave it.
func (w *Work) variedSettings(db *experiment.Database) map[string]string {
	settings := map[string]string{}
	for _, variation := range w.options.Variations {
		if name := strings.ToLower(variation.Name); variation.Kind == options.OfSetting {
			settings[name] = db.Settings[name]
		}
	}
	return settings
}

// trySessionInit sets a session up as a client would, and reads the varied settings back.
func (w *Work) trySessionInit(ctx context.Context, db *experiment.Database, scale int) error {
	workload := w.workload()
	varied := w.variedSettings(db)
	if workload.SessionInit == nil || len(varied) == 0 {
		return nil
	}
	conn, err := pgconnect.Connect(ctx, db.ForClients)
	if err != nil {
		return context.Cause(ctx) // The clients will report what else is wrong.
	}
	defer conn.Close(ctx)
	if err := workload.InitSession(ctx, conn, w.startingVariables(db, scale)); err != nil {
		return context.Cause(ctx)
	}
	return w.refuseOverrides(server.FindOverrides(server.QueryOn(ctx, conn), varied))
}

// refuseOverrides returns the error for the varied settings that a session lost in its set-up.
func (w *Work) refuseOverrides(overrides []server.Override) error {
	if len(overrides) == 0 {
		return nil
	}
	first := overrides[0]
	err := &cli.Error{Err: fmt.Errorf("%s: it reads \"%s\" once a session is set up", describeOverride(first), cli.HideSecret(first.Name, first.Found))}
	if sessionInit := w.workload().SessionInit; sessionInit != nil && !first.Refused {
		err.Hint = fmt.Sprintf("Take it out of %s, or name another file with --session-init.", sessionInit.Name)
	}
	return err
}

// describeOverride leaves out the value that was found, which may be production data.
func describeOverride(o server.Override) string {
	text := fmt.Sprintf("the setting %s=%s did not hold", o.Name, cli.HideSecret(o.Name, o.Wanted))
	if o.Refused {
		text += ", because the server refuses that value"
	}
	return text
}

// checkScripts refuses scripts that plainly undo what is varied. It needs their data sets.
func (c *clients) checkScripts() error {
	workload := c.setup.Workload
	for _, variation := range c.work.options.Variations {
		slot, _ := workload.Symbols.Find(variation.Name)
		if variation.Kind != options.OfVariable {
			continue
		}
		if err := script.RefusePickInto(workload.AllScripts(), c.setup.Rows, slot); err != nil {
			return fmt.Errorf("--vary :%s would not hold: %w", variation.Name, err)
		}
	}
	running := slices.DeleteFunc(slices.Clone(workload.Scripts), func(s *client.Script) bool { return s.Weight == 0 })
	for _, name := range slices.Sorted(maps.Keys(c.work.variedSettings(c.database))) {
		overriding := slices.DeleteFunc(slices.Clone(running), func(s *client.Script) bool { return !setsLocally(s, name) })
		if len(overriding) == len(running) {
			return fmt.Errorf("--vary %s would not hold: %s overrides it with SET LOCAL", name, overriding[0].Label)
		}
		for _, s := range overriding {
			c.warnings = append(c.warnings, warning.New(warning.SettingOverridden, name+" in "+s.Label,
				"the varied values of %s do not hold in %s, which has a SET LOCAL for it", name, s.Label))
		}
	}
	return nil
}

// setsLocally reports whether a script has a SET LOCAL for a setting, which no
// reading between transactions can find.
func setsLocally(s *client.Script, setting string) bool {
	for _, command := range s.Commands {
		if command.Kind != script.SQL {
			continue
		}
		for statement := range sqlscan.Statements(command.Text) {
			if name, isLocal := sqlscan.Assignment(statement); isLocal && name == setting {
				return true
			}
		}
	}
	return false
}

// overrides gather what the inspections of sessions find, from all threads.
type overrides struct {
	settings map[string]string

	lock  sync.Mutex
	found map[string]server.Override
}

// inspect is a [client.Inspector].
func (o *overrides) inspect(query server.Query) {
	found := server.FindOverrides(query, o.settings)
	o.lock.Lock()
	defer o.lock.Unlock()
	for _, override := range found {
		o.found[override.Name] = override
	}
}

func newOverrides(settings map[string]string) *overrides {
	return &overrides{settings: settings, found: map[string]server.Override{}}
}

// readBack inspects the sessions of clients, and returns all that has been found so far.
func (o *overrides) readBack(ctx context.Context, setup *client.Setup, clients []*client.Client) []server.Override {
	if len(o.settings) == 0 {
		return nil
	}
	_ = client.Inspect(ctx, setup.Driver, clients, o.inspect) // A run would fail in the same way, and say so.
	o.lock.Lock()
	defer o.lock.Unlock()
	return slices.SortedFunc(maps.Values(o.found), func(a, b server.Override) int { return strings.Compare(a.Name, b.Name) })
}

// checkSessions refuses clients that lost a varied value in their set-up. Once
// they have run, that is for recordOverrides to find.
func (c *clients) checkSessions(ctx context.Context) error {
	if c.sessionsChecked {
		return nil
	}
	c.sessionsChecked = true
	if lost := c.lostVariables(1); len(lost) > 0 {
		return fmt.Errorf("--vary :%s would not hold: %s sets that variable", lost[0], c.setup.Workload.SessionInit.Name)
	}
	varied := newOverrides(c.work.variedSettings(c.database))
	return c.work.refuseOverrides(varied.readBack(ctx, c.setup, c.pool.clients[:1]))
}

// lostVariables returns the varied variables that some of the first clients no
// longer have. One that the scripts work out from its own value is not lost.
func (c *clients) lostVariables(clients int) []string {
	workload := c.setup.Workload
	var lost []string
	for _, variable := range c.database.Variables {
		slot, _ := workload.Symbols.Find(variable.Name)
		if !c.work.isVaried(c.database, variable) || script.Derived(workload.AllScripts(), slot) {
			continue
		}
		if slices.ContainsFunc(c.pool.variables[:clients], func(env *expr.Env) bool {
			text, _ := env.AppendText(nil, slot)
			return string(text) != variable.Value
		}) {
			lost = append(lost, variable.Name)
		}
	}
	return lost
}

// isVaried reports whether a variable has its value from --vary, which comes after any -D.
func (w *Work) isVaried(db *experiment.Database, variable options.Variable) bool {
	var last options.Variable
	for _, other := range db.Variables {
		if other.Name == variable.Name {
			last = other
		}
	}
	return variable == last && slices.ContainsFunc(w.options.Variations, func(v options.Variation) bool {
		return v.Kind == options.OfVariable && v.Name == variable.Name
	})
}

// recordOverrides adds a flaw to a run for each value that did not hold to its end.
func (l *scriptLoad) recordOverrides(ctx context.Context, run *load.Run, result *load.Result) {
	if result.Outcome != stream.Complete {
		return
	}
	add := func(kind, subject, reason string) {
		result.Details.Flaws = append(result.Details.Flaws, stream.Flaw{Kind: kind, Subject: subject, Reason: reason})
		run.Warn(warning.New(warning.SettingOverridden, subject, "%s", reason))
	}
	inspected := min(l.measurement.Clients, mostInspected)
	for _, override := range l.overrides.readBack(ctx, l.setup, l.pool.clients[:inspected]) {
		add(stream.FlawSetting, override.Name, describeOverride(override))
	}
	for _, name := range l.lostVariables(inspected) {
		add(stream.FlawVariable, name, fmt.Sprintf("the varied variable :%s did not hold, because a script sets it", name))
	}
}

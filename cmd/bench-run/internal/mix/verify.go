package mix

import (
	"context"
	"fmt"
	"hash/fnv"
	"io"

	"github.com/benchpipe/benchpipe/cmd/bench-run/internal/client"
	"github.com/benchpipe/benchpipe/cmd/bench-run/internal/options"
	"github.com/benchpipe/benchpipe/cmd/bench-run/internal/shell"
	"github.com/benchpipe/benchpipe/cmd/bench-run/internal/verify"
	"github.com/benchpipe/benchpipe/internal/expr"
	"github.com/benchpipe/benchpipe/internal/random"
	"github.com/benchpipe/benchpipe/internal/script"
	"github.com/benchpipe/benchpipe/internal/suite"
	"github.com/benchpipe/benchpipe/pkg/pgconnect"
)

// passInputs are all that a pass of --verify takes from its database or its host.
// Later passes use those of the first, so that all send the same values.
type passInputs struct {
	scale     int
	variables []options.Variable
	rows      []*script.Rows
	// shellOutputs are those of \setshell, by its script, turn and command.
	shellOutputs map[[3]int][]byte
}

// A scriptPass takes the scripts through a pass, as the first client would run
// them, but without pauses, pipelines, retries and assertions.
type scriptPass struct {
	*passInputs
	workload  *client.Workload
	mode      script.Mode
	session   *verify.Session
	variables *expr.Env
}

// Verify runs every script several times, however little it weighs. One that
// weighs nothing is no part of the work.
func (c *clients) Verify(ctx context.Context, pass *verify.Pass) error {
	inputs := &passInputs{scale: c.tables.Scale, variables: c.database.Variables, rows: c.setup.Rows, shellOutputs: map[[3]int][]byte{}}
	if pass.IsFirst() {
		c.work.firstPass = inputs
	} else if pass.Follows() {
		inputs = c.work.firstPass
	}
	p := &scriptPass{passInputs: inputs, workload: c.setup.Workload, mode: c.setup.Mode}
	seed := c.work.options.Seed
	if err := p.setVariables(c.work.symbols(), seed); err != nil {
		return err
	}

	conn, err := pgconnect.Connect(ctx, c.database.ForClients)
	if err != nil {
		return err
	}
	if err := p.workload.InitSession(ctx, conn, p.variables); err != nil {
		_ = conn.Close(ctx) // The first failure is the one to tell.
		return err
	}
	if p.session, err = pass.Open(ctx, conn, p.workload.ReadOnly); err != nil {
		return err
	}
	defer p.session.Close(ctx)
	if chosen := c.work.options.Suite; chosen != nil {
		pass.LeftOutPercent = chosen.Run.LeftOutPercent
		if err := ignoreLoadTime(ctx, p.session, c.work.bindSuite(c.database, c.tables.Scale)); err != nil {
			return err
		}
	}

	for number, s := range p.workload.Scripts {
		if s.Weight == 0 {
			continue
		}
		drawsValues := false
		for i := range s.Commands {
			if s.Commands[i].Kind == script.SQL {
				pass.Expect(s.Label, i+1, s.Commands[i].Text)
			} else {
				drawsValues = true
			}
		}
		err := pass.Sample(ctx, p.session, s.Label, drawsValues, func(turn int) error {
			p.variables.Random = turnSource(seed, number, turn)
			return p.run(ctx, number, turn)
		})
		if err != nil {
			return err
		}
	}
	return nil
}

// ignoreLoadTime keeps two loads of a suite from differing by when they were made.
func ignoreLoadTime(ctx context.Context, session *verify.Session, instance *suite.Instance) error {
	tables, err := instance.Tables()
	if err != nil {
		return err
	}
	for _, table := range tables {
		if table.Rows == 0 {
			continue
		}
		rows, err := instance.Rows(table)
		if err != nil {
			continue // bench-init cannot have loaded it.
		}
		if err := session.Ignore(ctx, table.Name, rows.ClockColumns()); err != nil {
			return err
		}
	}
	return nil
}

func (p *scriptPass) setVariables(symbols *expr.Symbols, seed uint64) error {
	p.variables = expr.NewEnv(symbols, random.New(seed), io.Discard)
	p.variables.SetInt("scale", int64(p.scale))
	p.variables.SetInt("client_id", 0)
	p.variables.SetInt("random_seed", int64(seed))
	p.variables.SetInt("default_seed", int64(seed))
	for _, variable := range p.passInputs.variables {
		if err := p.variables.SetText("", []byte(variable.Name), []byte(variable.Value)); err != nil {
			return err
		}
	}
	for _, rows := range p.rows {
		rows.Announce(p.variables)
	}
	return nil
}

// turnSource gives each turn random numbers of its own. One that ends early on
// one side then leaves the next alike on all, and no measured run repeats them.
func turnSource(seed uint64, script, turn int) random.Source {
	hash := fnv.New64a()
	_, _ = fmt.Fprint(hash, seed, script, turn)
	return random.New(hash.Sum64())
}

// run makes one turn. It ends at a command that fails, which the measured runs will report.
func (p *scriptPass) run(ctx context.Context, number, turn int) error {
	s := p.workload.Scripts[number]
	p.variables.Begin()
	p.variables.Script = number
	seeking := false // the state of a conditional, as in [script.Command.Branch]
	for next := 0; next < len(s.Commands) && ctx.Err() == nil; {
		at := next
		command := &s.Commands[at]
		next++
		var failure error
		switch {
		case command.Kind == script.SQL:
			if ok, err := p.runSQL(ctx, s, at); !ok {
				return err
			}
		case command.Kind == script.Set:
			failure = command.Assign(p.variables)
		case command.Kind == script.Pick:
			failure = command.Pick(p.variables, p.rows)
		case command.Kind == script.SetShell:
			failure = p.setFromShell(ctx, command, [3]int{number, turn, at})
		case command.Kind.Branches():
			next, seeking, failure = command.Branch(p.variables, seeking)
		}
		if failure != nil {
			break
		}
	}
	return context.Cause(ctx)
}

// runSQL runs one command, and reports whether the turn can go on.
func (p *scriptPass) runSQL(ctx context.Context, s *client.Script, at int) (ok bool, err error) {
	command := &s.Commands[at]
	sent := verify.Command{Name: s.Label, Number: at + 1, SQL: command.Text, Prepared: p.mode == script.Prepared, Captures: command.Capture != script.Discard}
	params := command.Params
	switch {
	case command.Varies:
		var sql []byte
		sql, params = command.Bind(nil, nil, p.variables)
		sent.SQL = string(sql)
	case p.mode == script.Simple:
		sent.SQL = string(command.AppendSQL(nil, p.variables))
	}
	for _, param := range params {
		var value []byte
		if text, present := param.Value(p.variables); present {
			value = append([]byte{}, text...)
		}
		sent.Values = append(sent.Values, value)
	}

	rows, ok, err := p.session.Run(ctx, sent)
	if !ok || len(rows) == 0 {
		return ok, err
	}
	last := rows[len(rows)-1]
	if slot, isRead := p.workload.Symbols.Find(script.RowCount); isRead {
		p.variables.Report(slot, last.Count)
	}
	if command.Capture == script.Gset {
		if last.Count != 1 {
			return false, nil
		}
		rows = []verify.Row{last}
	}
	for _, row := range rows {
		for i, value := range row.Values {
			if command.Store(p.variables, []byte(row.Columns[i]), value) != nil {
				return false, nil
			}
		}
	}
	return true, nil
}

// setFromShell runs \setshell, unless an earlier pass has.
func (p *scriptPass) setFromShell(ctx context.Context, command *script.Command, place [3]int) error {
	output, known := p.shellOutputs[place]
	if !known {
		line, err := command.ShellLine(p.variables)
		if err != nil {
			return err
		}
		output, _ = shell.Command(ctx, line, 0).Output() // As in a run, only the output counts.
		p.shellOutputs[place] = output
	}
	_, err := command.StoreOutput(p.variables, output)
	return err
}

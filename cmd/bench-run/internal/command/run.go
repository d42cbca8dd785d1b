package command

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"syscall"
	"time"

	"github.com/jackc/pgx/v5/pgconn"

	"github.com/benchpipe/benchpipe/cmd/bench-run/internal/client"
	"github.com/benchpipe/benchpipe/cmd/bench-run/internal/options"
	"github.com/benchpipe/benchpipe/cmd/bench-run/internal/sched"
	"github.com/benchpipe/benchpipe/cmd/bench-run/internal/server"
	"github.com/benchpipe/benchpipe/internal/script"
	"github.com/benchpipe/benchpipe/pkg/cli"
	"github.com/benchpipe/benchpipe/pkg/load"
	"github.com/benchpipe/benchpipe/pkg/pgconnect"
	"github.com/benchpipe/benchpipe/pkg/stream"
)

// A session is one invocation: everything that its runs share.
type session struct {
	env       *cli.Env
	persona   persona
	options   *options.Options
	setup     *client.Setup
	producer  *load.Producer
	workloads map[script.Mode]*client.Workload
	setupEnv  *cli.Env         // for the messages of prepare
	meetings  *server.Meetings // nil unless there are shards that wait for each other
	draws     map[server.Identity]*draws

	// These are of the present run. An experiment makes them anew for each.
	target        *target
	ownConnection *pgconnect.Config // for all but the clients
	pool          *pool
	dataset       server.Dataset
	serverVersion string
	tls           bool
	probes        []load.Probe
	serverProbe   *server.Probe  // may be nil
	ledger        *server.Ledger // may be nil
	suite         suiteState
	clock         *stream.Clock // may be nil

	measured bool            // a run has been made
	started  bool            // the first run has had its connections
	told     map[string]bool // warnings already printed
	verdict  *server.Verdict // of the latest check
	passed   int             // checks
	checkErr error

	dataHashes      map[string]string // settings for the data sets from files
	failedAssertion error             // the first
}

func run(ctx context.Context, env *cli.Env, p persona, o *options.Options, operands []string) error {
	workload, err := o.Resolve(operands)
	if err != nil {
		return err
	}
	_, mostClients := o.Load.Share(slices.Max(o.Clients))
	if err := checkFileLimit(mostClients); err != nil {
		return err
	}
	targets, err := newTargets(env, o)
	if err != nil {
		return p.setupError(err)
	}
	s := &session{
		env: env, setupEnv: env, persona: p, options: o, workloads: o.Workloads(), meetings: newMeetings(env, o),
		draws: map[server.Identity]*draws{}, told: map[string]bool{},
	}
	if o.Experimenting() {
		s.setupEnv = &cli.Env{Program: env.Program, Stderr: &newLines{env: env, seen: map[string]bool{}}}
	}
	o.Load.Grace = max(o.Grace, 1)
	s.producer = load.NewProducer(ctx, env, "bench-run", o.Load)
	s.setup = &client.Setup{Rules: o.Rules, Workload: workload, Driver: sched.Default(), Env: env, ShellOutput: s.producer.Console()}
	if err = s.readDatasets(); err == nil {
		err = s.afterAssertions(s.perform(targets))
	}
	return cmp.Or(s.producer.Close(), err)
}

// checkFileLimit refuses more clients than the process may have files. Go has
// already raised the soft limit to the hard one.
func checkFileLimit(clients int) error {
	var limit syscall.Rlimit
	if needed := clients + 3; syscall.Getrlimit(syscall.RLIMIT_NOFILE, &limit) == nil && uint64(needed) > limit.Max {
		return &cli.Error{Err: fmt.Errorf("need at least %d open files, but system limit is %d", needed, limit.Max),
			Hint: "Reduce number of clients, or use limit/ulimit to increase the system limit."}
	}
	return nil
}

// prepare does the work of the set-up connection.
func (s *session) prepare(ctx context.Context, at point) error {
	o, connect := s.options, pgconnect.Connect
	if o.BeforeEach != "" {
		connect = server.ConnectPatiently // it may have restarted the server
	}
	conn, err := connect(ctx, s.ownConnection)
	if err != nil {
		return s.persona.setupError(err)
	}
	defer conn.Close(ctx)
	s.greet(conn)
	s.compareClock(ctx, conn)
	if at.target.draws == nil {
		at.target.draws = s.findDraws(ctx, conn)
	}
	if err := server.VerifySettings(ctx, at.target.config, at.settings, s.setupEnv); err != nil {
		return err
	}
	if err := s.inspect(ctx, conn); err != nil {
		return err
	}
	if o.Suite != nil {
		if err := s.prepareSuite(ctx, conn, at); err != nil {
			return err
		}
	} else if !o.NoVacuum && s.leads() {
		if err := server.Vacuum(ctx, conn, s.setupEnv, o.VacuumAll); err != nil {
			return err
		}
	}
	if o.Check && o.Suite == nil {
		if s.ledger, err = server.NewLedger(ctx, conn, &s.workloads[o.Mode].Symbols); err != nil {
			return err
		}
		s.setup.Ledger = s.ledger
	}
	return s.startProbes(ctx)
}

func (s *session) greeting() string {
	if config := s.target.config; s.target.name != "" {
		return fmt.Sprintf("target %s: database %s at %s port %d, server %s\n", s.target.name, s.database(), config.Host, config.Port, s.serverVersion)
	}
	version := s.persona.version
	if number, _, _ := strings.Cut(s.serverVersion, " "); number != version {
		version += ", server " + s.serverVersion
	}
	return fmt.Sprintf("%s (%s)\n", s.persona.Name, version)
}

func (s *session) announce(greeting string) {
	o := s.options
	s.print(greeting)
	if o.Debug {
		limit, config := fmt.Sprint("nxacts: ", o.Transactions), s.setup.Connection
		if o.Duration > 0 {
			limit = fmt.Sprint("duration: ", int64(o.Duration/time.Second))
		}
		s.env.Infof("pghost: %s pgport: %d nclients: %d %s dbName: %s", config.Host, config.Port, o.Clients[0], limit, s.database())
	}
}

// print writes text for people.
func (s *session) print(text string) { s.producer.Print(text) }

func (s *session) database() string {
	return cmp.Or(s.setup.Connection.Database, s.setup.Connection.User)
}

// inspect finds the scale, from the tables if a built-in script needs them.
func (s *session) inspect(ctx context.Context, conn *pgconn.PgConn) (err error) {
	o := s.options
	s.dataset.Scale = o.Scale
	if o.Suite != nil {
		return s.inspectSuite(ctx, conn)
	}
	if !slices.ContainsFunc(s.setup.Workload.Scripts, func(script *client.Script) bool { return script.Builtin }) {
		return nil
	}
	hint := fmt.Sprintf("Perhaps you need to do initialization (\"%s\") in database \"%s\".", strings.Join(s.persona.loader, " "), s.database())
	if s.dataset, err = server.Inspect(ctx, conn, hint); err != nil {
		return err
	}
	if o.ScaleGiven {
		s.setupEnv.Warnf("scale option ignored, using count from pgbench_branches table (%d)", s.dataset.Scale)
	}
	if s.dataset.Scale < s.persona.leastScale && !o.Defines("scale") {
		return &cli.Error{Err: errors.New("pgbench_branches is empty: the tables were never filled, or their load did not finish"), Hint: hint}
	}
	return nil
}

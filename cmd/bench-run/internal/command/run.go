package command

import (
	"cmp"
	"context"
	"crypto/tls"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"
	"syscall"
	"time"

	"github.com/jackc/pgx/v5/pgconn"

	"github.com/benchpipe/benchpipe/cmd/bench-run/internal/client"
	"github.com/benchpipe/benchpipe/cmd/bench-run/internal/options"
	"github.com/benchpipe/benchpipe/cmd/bench-run/internal/sched"
	"github.com/benchpipe/benchpipe/cmd/bench-run/internal/server"
	"github.com/benchpipe/benchpipe/pkg/cli"
	"github.com/benchpipe/benchpipe/pkg/load"
	"github.com/benchpipe/benchpipe/pkg/pgconnect"
	"github.com/benchpipe/benchpipe/pkg/probe"
	"github.com/benchpipe/benchpipe/pkg/stream"
)

// reconnectTimeout ends an attempt on a host that does not answer, so that the
// next host gets its turn, if the user has set no connect_timeout.
const reconnectTimeout = 5 * time.Second

// A session is one invocation: everything that its runs share.
type session struct {
	env      *cli.Env
	persona  persona
	options  *options.Options
	setup    *client.Setup
	producer *load.Producer
	pool     *pool

	dataset       server.Dataset
	serverVersion string
	tls           bool
	probes        []load.Probe
	serverProbe   *server.Probe  // may be nil
	ledger        *server.Ledger // may be nil

	started  bool            // the first run has had its connections
	told     map[string]bool // warnings already printed
	verdict  *server.Verdict // of the latest check
	checkErr error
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
	s := &session{env: env, persona: p, options: o, told: map[string]bool{}}
	config, err := o.Target.Config(env.Program)
	if err != nil {
		return s.persona.setupError(err)
	}
	config.OnNotice = func(_ *pgconn.PgConn, notice *pgconn.Notice) { env.Printf("%s\n", pgconnect.FormatNotice(notice)) }
	if o.Reconnect {
		config.ConnectTimeout = cmp.Or(config.ConnectTimeout, reconnectTimeout)
	}
	s.producer = load.NewProducer(ctx, env, "bench-run", o.Load)
	s.setup = &client.Setup{Rules: o.Rules, Workload: workload, Connection: config, Driver: sched.Default(),
		Env: env, ShellOutput: s.producer.Console()}
	if err = s.prepare(s.producer.Context()); err == nil {
		err = s.perform()
	}
	if s.serverProbe != nil {
		s.serverProbe.Close()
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
func (s *session) prepare(ctx context.Context) error {
	o := s.options
	conn, err := pgconnect.Connect(ctx, s.setup.Connection)
	if err != nil {
		return s.persona.setupError(err)
	}
	defer conn.Close(ctx)
	s.serverVersion = conn.ParameterStatus("server_version")
	_, s.tls = conn.Conn().(*tls.Conn)
	s.announce()
	if err := s.inspect(ctx, conn); err != nil {
		return err
	}
	if !o.NoVacuum && o.Load.Shard.Index == 0 {
		if err := server.Vacuum(ctx, conn, s.env, o.VacuumAll); err != nil {
			return err
		}
	}
	if o.Check {
		if s.ledger, err = server.NewLedger(ctx, conn, &s.setup.Workload.Symbols); err != nil {
			return err
		}
		s.setup.Ledger = s.ledger
	}
	return s.startProbes(ctx)
}

func (s *session) announce() {
	o, version := s.options, s.persona.version
	if number, _, _ := strings.Cut(s.serverVersion, " "); number != version {
		version += ", server " + s.serverVersion
	}
	s.print(fmt.Sprintf("%s (%s)\n", s.persona.Name, version))
	if o.Debug {
		limit, config := fmt.Sprint("nxacts: ", o.Transactions), s.setup.Connection
		if o.Duration > 0 {
			limit = fmt.Sprint("duration: ", int64(o.Duration/time.Second))
		}
		s.env.Infof("pghost: %s pgport: %d nclients: %d %s dbName: %s", config.Host, config.Port, o.Clients[0], limit, s.database())
	}
}

// print writes text for people. A closed or full output cannot be told so.
func (s *session) print(text string) { _, _ = io.WriteString(s.producer.Console(), text) }

func (s *session) database() string {
	return cmp.Or(s.setup.Connection.Database, s.setup.Connection.User)
}

// inspect finds the scale, from the tables if a built-in script needs them.
func (s *session) inspect(ctx context.Context, conn *pgconn.PgConn) (err error) {
	o := s.options
	s.dataset.Scale = o.Scale
	if !slices.ContainsFunc(s.setup.Workload.Scripts, func(script *client.Script) bool { return script.Builtin }) {
		return nil
	}
	hint := fmt.Sprintf("Perhaps you need to do initialization (\"%s\") in database \"%s\".", strings.Join(s.persona.loader, " "), s.database())
	if s.dataset, err = server.Inspect(ctx, conn, hint); err != nil {
		return err
	}
	if o.ScaleGiven {
		s.env.Warnf("scale option ignored, using count from pgbench_branches table (%d)", s.dataset.Scale)
	}
	if s.dataset.Scale < s.persona.leastScale && !o.Defines("scale") {
		return &cli.Error{Err: errors.New("pgbench_branches is empty: the tables were never filled, or their load did not finish"), Hint: hint}
	}
	return nil
}

func (s *session) startProbes(ctx context.Context) (err error) {
	if s.options.ProbeHost {
		s.probes = append(s.probes, probe.Host(), probe.Process())
	}
	if s.options.ProbeServer {
		if s.serverProbe, err = server.NewProbe(ctx, s.setup.Connection, s.env); err != nil {
			return err
		}
		s.probes = append(s.probes, load.Probe{Source: stream.SourceServer, Read: s.serverProbe.Read})
	}
	if len(s.probes) > 0 && !s.producer.Streaming() {
		s.env.Warnf("--probe writes its samples to the stream, which is off; redirect standard output to keep them")
	}
	return nil
}

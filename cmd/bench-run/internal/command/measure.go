package command

import (
	"fmt"
	"maps"
	"runtime"
	"slices"
	"strings"
	"time"

	"github.com/benchpipe/benchpipe/cmd/bench-run/internal/client"
	"github.com/benchpipe/benchpipe/cmd/bench-run/internal/report"
	"github.com/benchpipe/benchpipe/internal/scripthash"
	"github.com/benchpipe/benchpipe/pkg/cli"
	"github.com/benchpipe/benchpipe/pkg/load"
	"github.com/benchpipe/benchpipe/pkg/probe"
	"github.com/benchpipe/benchpipe/pkg/stream"
)

// measure connects the clients of a point and performs its run.
func (s *session) measure(at point) (*report.Measurement, error) {
	o := s.options
	// Within a round the sequences go on, or a run would find the rows of the
	// one before in the cache, and insert its keys again.
	if at.seed != s.pool.seed {
		s.pool.reseed(o, at.seed)
	}
	m := &report.Measurement{Round: client.NewRound(s.setup.Workload)}
	_, m.Clients = o.Load.Share(at.clients)
	m.Threads = min(o.Threads, m.Clients)
	if err := s.connect(m); err != nil {
		return nil, s.cutShort(at, at.target.blame(err))
	}
	// A thread keeps its processor while it waits, so all else needs one more.
	runtime.GOMAXPROCS(max(runtime.GOMAXPROCS(0), m.Threads+1))

	m.Round.Duration, m.Round.Transactions = max(o.Duration, at.minDuration), int64(o.Transactions)
	if at.phase == stream.PhaseWarmup {
		m.Round.Duration, m.Round.Transactions = o.Load.Warmup, 0
	}
	spec := s.profiled(s.spec(at, m))
	if err := s.synchronize(&spec); err != nil { // last, since the start then follows at once
		return nil, s.cutShort(at, err)
	}
	s.measured = true
	m.Result = s.producer.Run(spec, func(worker *load.Worker) error {
		return s.pool.threads[worker.Index].Run(m.Round, worker, s.setup.Driver, s.pool.group(m.Clients, m.Threads, worker.Index))
	})
	return m, m.Err
}

func (s *session) connect(m *report.Measurement) error {
	if s.options.ConnectEachTime {
		return nil
	}
	started := time.Now()
	id, err := s.pool.connect(s.producer.Context(), m.Clients, m.Threads)
	s.pool.connecting += time.Since(started)
	m.Connecting = s.pool.connecting
	// Once the benchmark is under way, an outage is the clients' to wait out.
	if err == nil || s.options.Reconnect && s.started {
		s.started = true
		return nil
	}
	return s.persona.clientError(err, id)
}

func (s *session) spec(at point, m *report.Measurement) load.Spec {
	o := s.options
	spec := load.Spec{
		Phase: at.phase, Labels: shown(at.labels), Names: s.setup.Workload.Names(), Steps: s.setup.TimedSteps(), Probes: s.probes,
		Workers: m.Threads, Duration: m.Round.Duration, Rate: at.rate * float64(m.Clients) / float64(at.clients),
		Finish: func(run *load.Run, result *load.Result) { s.finish(run, result, at, m) },
	}
	if s.producer.Streaming() {
		spec.Settings, spec.Host = s.settings(at, m), probe.HostFacts()
		spec.Versions = map[string]string{"server": s.serverVersion}
	}
	if o.Progress > 0 {
		progress := &report.Progress{Env: s.env, Options: o, Extras: s.persona.extras, Round: m.Round, Paced: at.rate > 0, Heading: "progress"}
		if at.phase == stream.PhaseWarmup {
			progress.Heading = "warm-up"
		}
		spec.OnSecond = progress.OnSecond
	}
	return spec
}

// settings returns what shapes a run, for its #run line.
func (s *session) settings(at point, m *report.Measurement) map[string]string {
	o, config := s.options, s.setup.Connection
	var scripts, objective []string
	for _, script := range s.setup.Workload.Scripts {
		scripts = append(scripts, fmt.Sprint(script.Label, "@", script.Weight))
	}
	for _, condition := range o.Load.Objective {
		objective = append(objective, condition.String())
	}
	settings := map[string]string{
		"scripts": strings.Join(scripts, " "), "scale": fmt.Sprint(s.dataset.Scale), "protocol": at.mode.String(),
		"clients": fmt.Sprint(at.clients), "threads": fmt.Sprint(m.Threads), "seed": fmt.Sprint(at.seed), "max_tries": fmt.Sprint(o.MaxTries),
		"host": config.Host, "port": fmt.Sprint(config.Port), "database": s.database(), "user": config.User,
		"tls": fmt.Sprint(s.tls), "io": s.setup.Driver.Name(),
	}
	duration := m.Round.Duration
	if at.minDuration > 0 {
		duration = o.Duration // a search's trials have equal settings, however long each is
	}
	// These are left out where they are off.
	optional := map[string]string{
		"duration": duration.String(), "transactions": fmt.Sprint(m.Round.Transactions), "warmup": o.Load.Warmup.String(),
		"latency_limit": o.LatencyLimit.String(), "timeout": o.Timeout.String(), "objective": strings.Join(objective, ", "),
		"connect_each_time": fmt.Sprint(o.ConnectEachTime), "reconnect": fmt.Sprint(o.Reconnect),
		"continue_on_error": fmt.Sprint(o.ContinueOnError), "no_vacuum": fmt.Sprint(o.NoVacuum),
		"partition_method": s.dataset.PartitionMethod, "partitions": fmt.Sprint(s.dataset.Partitions),
		"pgoptions": cli.HideSecret("pgoptions", strings.TrimSpace(config.RuntimeParams["options"])),
	}
	maps.DeleteFunc(optional, func(_, value string) bool { return value == "" || value == "0" || value == "0s" || value == "false" })
	maps.Copy(settings, optional)
	s.recordSuite(settings)
	for _, script := range s.setup.Workload.Scripts {
		scripthash.Record(settings, script.Label, script.Source)
	}
	s.recordInputs(settings)
	for _, variable := range slices.Concat(o.Variables, at.variables) {
		settings["define."+variable.Name] = cli.HideSecret(variable.Name, variable.Value)
	}
	for name, value := range at.settings {
		settings["set."+name] = cli.HideSecret(name, value)
	}
	if s.serverProbe != nil {
		for name, value := range s.serverProbe.Settings {
			settings["server."+name] = value
		}
	}
	return settings
}

package options

import (
	"errors"
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/benchpipe/benchpipe/internal/trace"
	"github.com/benchpipe/benchpipe/pkg/cli"
)

// A Speed is how many times faster than the log a replay goes.
type Speed float64

// MaxSpeed drops all pauses.
var MaxSpeed = Speed(math.Inf(1))

// String returns the speed as --speed takes it, which is also its label.
func (s Speed) String() string {
	if s == MaxSpeed {
		return "max"
	}
	return strconv.FormatFloat(float64(s), 'f', -1, 64)
}

// A Replay is what --replay names.
type Replay struct {
	Folder string
	Header trace.Header
}

// LoggedRate returns the log's transactions a second.
func (r *Replay) LoggedRate() float64 {
	return float64(r.Header.Transactions) / r.Header.Duration.Seconds()
}

func (o *Options) replayGroup() cli.Group {
	return cli.Group{Title: "Replay options", Options: []cli.Option{
		{Long: "replay", Arg: "DIR", Set: o.setReplay,
			Help: "replay this folder from bench-capture; the database must be as it was when the log began"},
		{Long: "speed", Arg: "NUM|max", Set: cli.Parsed(&o.Speeds, cli.List(parseSpeed)),
			Help: "replay this many times as fast as the log, or without pauses (default: 1); a list with commas is a sweep"},
	}}
}

func (o *Options) setReplay(folder string) error {
	if folder == "" || o.Replay != nil {
		return errors.New("want one folder that bench-capture wrote")
	}
	o.Replay = &Replay{Folder: folder}
	return nil
}

func parseSpeed(text string) (Speed, error) {
	const slowest, fastest = 0.001, 1e6
	if strings.EqualFold(text, "max") {
		return MaxSpeed, nil
	}
	speed, err := strconv.ParseFloat(text, 64)
	if err != nil || !(slowest <= speed && speed <= fastest) {
		return 0, errors.New(`want a number from 0.001 to 1000000, or "max"`)
	}
	return Speed(speed), nil
}

// noteGiven makes each option record that the command line has it.
func (o *Options) noteGiven(groups []cli.Group) []cli.Group {
	for _, group := range groups {
		for i, option := range group.Options {
			group.Options[i].Set = func(value string) error {
				o.given = append(o.given, option.Long)
				return option.Set(value)
			}
		}
	}
	return groups
}

// whyNotInReplay says why an option makes no sense in a replay, or returns "".
func whyNotInReplay(option string) string {
	switch option {
	case "builtin", "file", "skip-some-updates", "select-only", "suite", "define", "scale", "protocol", "session-init", "vacuum-all", "check":
		return "the log gives the statements; --set gives the sessions a setting"
	case "client", "connect", "reconnect":
		return "the log gives the sessions"
	case "jobs", "shard":
		return "one thread keeps the order of all sessions"
	case "rate", "shape", "latency-limit":
		return "the log gives the times, which --speed scales, and no transaction may be skipped"
	case "interleave":
		return "a replay cannot pause; --repeat lets the runs take turns"
	case "transactions":
		return "-T ends a replay early"
	case "warmup":
		return "it would change the data that the log starts from; leave the first seconds out with bench-agg --from"
	case "max-tries", "exit-on-abort", "verbose-errors", "failures-detailed":
		return "the log gives the retries, and errors are counted by their cause"
	case "log", "report-per-command", "debug":
		return "it is for scripts; use bench-agg --by name, or --probe statements"
	default:
		return ""
	}
}

// openReplay reads the header of the trace, which gives the clients and more.
func (o *Options) openReplay() error {
	if o.Replay == nil {
		if len(o.Speeds) > 0 {
			return errors.New("--speed needs --replay")
		}
		return nil
	}
	for _, option := range o.given {
		if why := whyNotInReplay(option); why != "" {
			return fmt.Errorf("--%s cannot be used with --replay: %s", option, why)
		}
	}
	reader, err := trace.OpenFolder(o.Replay.Folder)
	if _, isAbsent := errors.AsType[*trace.AbsentError](err); isAbsent {
		return &cli.Error{Err: err, Hint: "--suite runs the folder's mix of scripts."}
	}
	if err != nil {
		return fmt.Errorf("cannot replay %s: %w", o.Replay.Folder, err)
	}
	defer reader.Close()
	o.Replay.Header = reader.Header
	o.Clients = []int{int(max(reader.Header.PeakSessions, 1))}
	o.CopyByDefault()
	if len(o.Speeds) == 0 {
		o.Speeds = []Speed{1}
		if !o.Replay.hasTimes() {
			o.Speeds = []Speed{MaxSpeed}
		}
	}
	return nil
}

func (r *Replay) hasTimes() bool { return !r.Header.Began.IsZero() }

func (o *Options) replayRules() []rule {
	if o.Replay == nil {
		return nil
	}
	searching := o.Load.Objective != nil
	isPaced := searching || slices.ContainsFunc(o.Speeds, func(s Speed) bool { return s != MaxSpeed })
	_, hasLabel := o.Load.Labels["speed"]
	isSpeed := func(v Variation) bool { return strings.EqualFold(v.Name, "speed") }
	return []rule{
		{o.Replay.Header.Transactions == 0, fmt.Sprintf("the trace in %s has no transactions; its capture.txt says what was left out", o.Replay.Folder)},
		{isPaced && !o.Replay.hasTimes(), "the log had no times, so it can be replayed only at --speed max; put %m in log_line_prefix"},
		{searching && o.Replay.Header.Duration == 0, "the log lasted no time, so --find-rate has no traffic to multiply"},
		{searching && (len(o.Speeds) > 1 || o.Speeds[0] == MaxSpeed), "--find-rate chooses its own speeds; a single number for --speed is where it starts"},
		{searching && o.inPlace && o.BeforeEach == "" && !o.Replay.Header.ReadOnly,
			"each trial of --find-rate needs the database as it was when the log began: leave out --in-place, or restore it with --before-each"},
		{len(slices.Compact(slices.Sorted(slices.Values(o.Speeds)))) < len(o.Speeds), "a speed is given twice"},
		{hasLabel || slices.ContainsFunc(o.Variations, isSpeed), `--replay needs the label "speed", which is already in use`},
	}
}

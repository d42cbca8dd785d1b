package load

import (
	"cmp"
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"strconv"
	"strings"
	"time"

	"github.com/benchpipe/benchpipe/pkg/cli"
	"github.com/benchpipe/benchpipe/pkg/stream"
)

func (o *Options) setShard(text string) error {
	if text == "auto" {
		return o.askScheduler()
	}
	indexText, countText, _ := strings.Cut(text, "/")
	var valid bool
	if o.Shard, valid = parseShard(indexText, countText); !valid {
		return errors.New("want auto, or I/N with I from 0 to N-1, as in 0/4")
	}
	return nil
}

func parseShard(indexText, countText string) (shard stream.Shard, valid bool) {
	index, indexErr := strconv.Atoi(indexText)
	count, countErr := strconv.Atoi(countText)
	return stream.Shard{Index: index, Count: count}, indexErr == nil && countErr == nil && 0 <= index && index < count
}

// A scheduler is the names of the variables by which it tells a process its place.
type scheduler struct {
	index, count, job string
	runID             func(job string) string
	hint              string // for when it has set the index and not the rest
}

func schedulers() []scheduler {
	return []scheduler{{
		index: "SLURM_PROCID", count: "SLURM_NTASKS", job: "SLURM_JOB_ID",
		// Each srun of a batch script is a step, and a run of its own.
		runID: func(job string) string { return strings.TrimSuffix("slurm-"+job+"."+os.Getenv("SLURM_STEP_ID"), ".") },
		hint:  "Start the shards with srun.",
	}, {
		index: "JOB_COMPLETION_INDEX", count: "JOB_COMPLETIONS", job: "JOB_NAME",
		runID: func(job string) string { return job },
		hint: "Kubernetes sets only the index. In the container's env, set JOB_COMPLETIONS to the Job's completions, " +
			"and JOB_NAME from the pod's label batch.kubernetes.io/job-name.",
	}}
}

// askScheduler takes the shard, and the run's id unless there is one, from the environment.
func (o *Options) askScheduler() error {
	var wanted []string
	for _, s := range schedulers() {
		if os.Getenv(s.index) != "" {
			return s.place(o)
		}
		wanted = append(wanted, s.index+", "+s.count+" and "+s.job)
	}
	return &cli.Error{Err: fmt.Errorf("--shard auto needs Slurm's %s, or an indexed Kubernetes Job's %s", wanted[0], wanted[1]),
		Hint: "With another launcher, give --shard I/N and --run-id."}
}

func (s scheduler) place(o *Options) error {
	var missing []string
	for _, name := range []string{s.count, s.job} {
		if os.Getenv(name) == "" {
			missing = append(missing, name)
		}
	}
	if missing != nil {
		return &cli.Error{Err: fmt.Errorf("--shard auto found %s, but not %s", s.index, strings.Join(missing, " or ")), Hint: s.hint}
	}
	index, count, job := os.Getenv(s.index), os.Getenv(s.count), os.Getenv(s.job)
	var valid bool
	if o.Shard, valid = parseShard(index, count); !valid {
		return cli.Errorf(cli.ExitUsage, "--shard auto found %s=%q and %s=%q; want a number from 0, and a greater one", s.index, index, s.count, count)
	}
	id, err := parseRunID(s.runID(job))
	if err != nil {
		return cli.Errorf(cli.ExitUsage, "--shard auto cannot name the run after %s=%q: %w", s.job, job, err)
	}
	o.RunID = cmp.Or(o.RunID, id)
	return nil
}

// name is what messages call this process, if it is a shard.
func (o *Options) name() string {
	host, _ := os.Hostname() // the number will do
	return (&stream.Run{Shard: &o.Shard, Host: map[string]string{"hostname": host}}).ShardName()
}

// Digest returns one part of a [stream.Fingerprint]. The values must be plain
// data, and hold no secret, since a short one could be guessed from its digest.
func Digest(values ...any) string {
	encoded, err := json.Marshal(values)
	if err != nil {
		panic(err) // Only a caller's mistake, such as a function among the values, gets here.
	}
	sum := sha256.Sum256(encoded)
	return hex.EncodeToString(sum[:4])
}

// A Start is the moment at which all shards begin a run.
type Start struct {
	At     time.Time // by this host's clock
	Micros int64     // what every shard's stream calls it, in Unix microseconds
}

// awaitStart returns the start of the next run, once it has come, and whether
// it was set beforehand. Shards that have not agreed on one follow a timetable:
// each run starts a fixed pause after the one before it was due to end.
func (p *Producer) awaitStart(spec *Spec) (start Start, set bool) {
	if start = spec.Start; start.At.IsZero() && spec.Phase != stream.PhaseLoad {
		start = p.nextInTimetable(spec)
	}
	set = !start.At.IsZero() && Pause(p.ctx, time.Until(start.At))
	now := time.Now()
	if !set {
		return Start{now, now.UnixMicro()}, false
	}
	return Start{now.Add(start.At.Sub(now)), start.Micros}, true // with a monotonic reading
}

func (p *Producer) nextInTimetable(spec *Spec) Start {
	const pauseAfterWarmup, pauseBetweenRuns = 250 * time.Millisecond, 2 * time.Second
	at := p.nextStart
	switch {
	case at.IsZero() || p.options.Shard.Count == 0 || spec.Duration == 0:
		p.nextStart = time.Time{}
	case spec.Phase == stream.PhaseWarmup:
		p.nextStart = at.Add(spec.Duration + pauseAfterWarmup)
	default:
		p.nextStart = at.Add(spec.Duration + pauseBetweenRuns)
	}
	return Start{at, at.UnixMicro()}
}

// judgeStart returns the warning, if any, for a run that began so long after its
// set start. A shard that misses much of a measurement's first window spoils it:
// its header says so, and Close fails. It goes on, since the others count on it.
func (p *Producer) judgeStart(header *stream.Run, late time.Duration) (warning string) {
	const noticeable, spoiling = 100 * time.Millisecond, 500 * time.Millisecond
	if late <= noticeable {
		return ""
	}
	who, remedy := "this process", "give a later --start-at"
	if header.Shard != nil {
		who = p.options.name()
	}
	if p.options.StartAt.IsZero() {
		remedy = "its host may be overloaded"
	} else if header.Shard != nil && p.options.CanMeet {
		remedy = "leave out --start-at, and the shards wait for each other"
	}
	if late > spoiling && p.options.Shard.Count > 1 && header.Phase == stream.PhaseRun {
		header.LateMicros = late.Microseconds()
		p.lateErr = cmp.Or(p.lateErr, cli.Errorf(cli.ExitIncomplete, "%s was %.1f s late for run %s", who, late.Seconds(), header.ID))
	}
	return fmt.Sprintf("%s started %.1f s after the agreed time, which lowers the throughput; %s", who, late.Seconds(), remedy)
}

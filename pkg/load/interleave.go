package load

import (
	"errors"
	"fmt"
	"maps"
	"math/rand/v2"
	"slices"
	"time"

	"github.com/benchpipe/benchpipe/pkg/cli"
	"github.com/benchpipe/benchpipe/pkg/result"
	"github.com/benchpipe/benchpipe/pkg/stream"
)

// shortestTurn is the least that --interleave takes. Below it, turns would
// measure little but the waking of threads.
const shortestTurn = 10 * time.Millisecond

// InterleaveOption returns --interleave, which sets the length of a turn.
func InterleaveOption(turn *time.Duration) cli.Option {
	return cli.Option{Long: "interleave", Arg: "TURN", Set: cli.Parsed(turn, parseTurn),
		Help: "let the configurations of a round take turns of this length, as in 100ms, so that noise hits all alike"}
}

func parseTurn(text string) (time.Duration, error) {
	turn, err := cli.ParsePositiveDuration(text)
	if err == nil && turn < shortestTurn {
		return 0, fmt.Errorf("want at least %v; 100ms suits most workloads", shortestTurn)
	}
	return turn, err
}

// CheckInterleave refuses what cannot be done in turns, in runs of a duration,
// which is 0 if they count transactions.
func (o *Options) CheckInterleave(turn, duration time.Duration) error {
	switch {
	case turn == 0:
		return nil
	case o.Objective != nil:
		return errors.New("--interleave cannot be used with --find-rate: a system that rests between turns seems to bear more than it can")
	case o.Shape != nil:
		return errors.New("--interleave cannot be used with --shape, whose stages must follow each other without pauses")
	case o.Shard.Count > 0 || !o.StartAt.IsZero():
		return errors.New("--interleave cannot be used with --shard or --start-at: other processes would not keep to the turns")
	case duration > 0 && turn >= duration:
		return fmt.Errorf("--interleave %v is no shorter than a run of %v, so there would be no turns; give a unit, as in 100ms", turn, duration)
	}
	return nil
}

// A Contender is a run that is to take turns with others.
type Contender struct {
	Spec Spec
	// Work is as for [Producer.Run]. It must start nothing from [Worker.TurnEnd]
	// on, and call [Worker.PassTurn] once all that it started has ended.
	Work func(*Worker) error
	// BeforeTurn, if set, is called before each turn, while no worker of any run is at work.
	BeforeTurn func()
}

// An Interleaver makes the runs of a round in short turns, so that whatever
// disturbs the machine hits all of them alike.
//
// Each run has a clock that goes only during its turns, so its duration, schedule,
// rates and windows count nothing else. A turn lasts until its last transaction has
// ended. That wait, the drain, counts as the run's own time, and is taken off its
// next turn. The load falls off during a drain, so turns grow until it hardly counts.
type Interleaver struct {
	producer *Producer
	turn     time.Duration
	drains   map[string]*drain // by configuration, from round to round

	cycles    int           // in each of which every run had a turn
	turnsTime time.Duration // the sum of their lengths
}

// NewInterleaver returns one whose turns are at least of the given length.
func NewInterleaver(producer *Producer, turn time.Duration) *Interleaver {
	return &Interleaver{producer: producer, turn: turn, drains: map[string]*drain{}}
}

// Run makes one round, and returns the contenders' results. No Spec.Finish is
// called until all have had their last turn. Those calls come one at a time, in order.
func (in *Interleaver) Run(contenders []Contender) []*Result {
	all := make([]*turns, len(contenders))
	finished := make(chan *Result)
	for i, contender := range contenders {
		spec := contender.Spec
		spec.Settings = map[string]string{}
		maps.Copy(spec.Settings, contender.Spec.Settings)
		spec.Settings[stream.InterleaveSetting] = in.turn.String()
		all[i] = newTurns(spec.Workers, in.drainOf(spec.Labels), contender.BeforeTurn)
		spec.turns = all[i]
		go func() { finished <- in.producer.Run(spec, contender.Work) }()
		<-all[i].opened // A producer opens one run at a time.
	}
	in.alternate(slices.Clone(all))

	var results []*Result
	for _, t := range all {
		close(t.mayClose)
		results = append(results, <-finished)
	}
	return results
}

// alternate gives turns until all runs have ended. In each cycle, every run goes on
// until its clock shows the same time.
func (in *Interleaver) alternate(open []*turns) {
	var goal time.Duration
	for len(open) > 0 {
		length := in.turn
		for _, t := range open {
			length = max(length, t.drain.turnNeeded())
		}
		goal += length
		in.cycles++
		in.turnsTime += length

		// In a fixed order, a periodic disturbance could keep hitting one run.
		rand.Shuffle(len(open), func(i, j int) { open[i], open[j] = open[j], open[i] })
		for _, t := range open {
			t.give(goal)
		}
		open = slices.DeleteFunc(open, (*turns).haveEnded)
	}
}

func (in *Interleaver) drainOf(labels map[string]string) *drain {
	labels = maps.Clone(labels)
	delete(labels, result.RepeatLabel)
	name := fmt.Sprintf("%q", labels)
	if in.drains[name] == nil {
		in.drains[name] = &drain{}
	}
	return in.drains[name]
}

// Remark says that the turns were much longer than was asked for. Otherwise it is empty.
func (in *Interleaver) Remark() string {
	if in.cycles == 0 {
		return ""
	}
	mean := in.turnsTime / time.Duration(in.cycles)
	if mean < in.turn*3/2 {
		return ""
	}
	return fmt.Sprintf("turns were lengthened from %v to about %v, so that the wait for their last transactions favours no side",
		in.turn, mean.Round(shortestTurn))
}

// A drain is what the ends of a configuration's latest turns were like, on average.
type drain struct {
	turns  int
	length time.Duration // from when nothing more might start until all had ended
	idle   time.Duration // the part of that in which the average client had nothing to do
}

func (d *drain) add(length, idle time.Duration) {
	const remembered = 32 // turns, roughly, so that one stall is forgotten
	d.turns = min(d.turns+1, remembered)
	d.length += (length - d.length) / time.Duration(d.turns)
	d.idle += (idle - d.idle) / time.Duration(d.turns)
}

// turnNeeded returns the length at which a drain is a tenth of the turn at most,
// and costs the clients no more than 2% of their time.
func (d *drain) turnNeeded() time.Duration { return max(10*d.length, 50*d.idle) }

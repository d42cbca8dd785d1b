package result

import (
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/benchpipe/benchpipe/pkg/figure"
	"github.com/benchpipe/benchpipe/pkg/stream"
)

// A Search is one search for a capacity.
type Search struct {
	Labels map[string]string // that its trials share, with the repeat
	Trials []*Run            // in the order of the runs
	// Answer is the generator's, since judging the trials again could only
	// contradict it. It is nil if the input ends before it.
	Answer *stream.Capacity
}

// Searches finds the capacity searches among runs.
func Searches(runs []*Run) []*Search {
	var searches []*Search
	open := map[string]*Search{}
	for _, run := range runs {
		if run.Phase != stream.PhaseRun || run.Labels[TrialLabel] == "" {
			continue
		}
		labels := labelsOf(run, []string{TrialLabel, RateLabel})
		if run.IsReplay() {
			delete(labels, SpeedLabel)
		}
		if repeat, numbered := run.Labels[RepeatLabel]; numbered {
			labels[RepeatLabel] = repeat
		}
		key := labelKey(run.Phase, labels)
		if open[key] == nil || run.Labels[TrialLabel] == "1" {
			open[key] = &Search{Labels: labels}
			searches = append(searches, open[key])
		}
		open[key].Trials = append(open[key].Trials, run)
		if answer := run.Capacity(); answer != nil {
			open[key].Answer = answer
		}
	}
	return searches
}

// IsReplay reports whether the run replayed a log.
func (r *Run) IsReplay() bool {
	return r.Total().Has(figure.OrderReleases) || r.Settings["replay"] != ""
}

func (r *Run) event(kind string) *stream.Event {
	if i := slices.IndexFunc(r.Events, func(event *stream.Event) bool { return event.Kind == kind }); i >= 0 {
		return r.Events[i]
	}
	return nil
}

// Trial returns the verdict on a run of a search, or nil if it has none.
func (r *Run) Trial() *stream.Trial {
	if event := r.event(stream.EventTrial); event != nil {
		return event.Trial
	}
	return nil
}

// Capacity returns the answer of the search whose last trial the run is, or nil.
func (r *Run) Capacity() *stream.Capacity {
	switch event := r.event(stream.EventCapacity); {
	case event == nil:
		return nil
	case event.Capacity != nil:
		return event.Capacity
	default:
		return capacityFromMessage(event.Message)
	}
}

// Older streams, and bench-agg's table, have the answer only as this sentence.
var capacityMessage = regexp.MustCompile(`^capacity: (?:the search for (.+?) (did not finish)|no rate meets ([^:;]+)(?:: ([^;]+))?|([\d.]+) \S+ meets (.+?), (?:confirmed|in two trials)[^;]*)` +
	`(?:; ([\d.]+) \S+ does not \((.*)\))?`)

// A replay's sentence has this in place of a plain rate.
var headroomPhrase = regexp.MustCompile(`([\d.]+) times the logged traffic, ([\d.,]+) transactions a second,`)

// The sentence has this if the trials disagree.
var contradictionPhrase = regexp.MustCompile(`([\d.]+) (\S+) (passed|failed) a trial`)

// headroomFromMessage reads a replay's sentence, given the match of headroomPhrase.
func headroomFromMessage(message string, m []string) *stream.Capacity {
	c := capacityFromMessage(strings.Replace(message, m[0], strings.ReplaceAll(m[2], ",", "")+" tps", 1))
	if c == nil {
		return nil
	}
	c.Speed, _ = strconv.ParseFloat(m[1], 64) // The pattern has only digits.
	if c.Speed > 0 {
		c.FailingSpeed = c.Failing
		c.Failing *= c.Rate / c.Speed
		c.PassedAbove = c.PassedAboveSpeed * c.Rate / c.Speed
		c.FailedBelow = c.FailedBelowSpeed * c.Rate / c.Speed
	}
	c.SessionWaits = strings.Contains(message, "transactions waited for the log's own sessions")
	c.SessionBound = strings.Contains(message, "their order were the limit")
	return c
}

func capacityFromMessage(message string) *stream.Capacity {
	if m := headroomPhrase.FindStringSubmatch(message); m != nil {
		return headroomFromMessage(message, m)
	}
	m := capacityMessage.FindStringSubmatch(message)
	if m == nil {
		return nil
	}
	rate, _ := strconv.ParseFloat(m[5], 64) // 0 if there is none
	failing, _ := strconv.ParseFloat(m[7], 64)
	var idleWrites []string
	if _, names, found := strings.Cut(message, "so real work would give less: "); found {
		idleWrites = strings.Split(names, ", ")
	}
	c := &stream.Capacity{
		IdleWrites: idleWrites,
		Objective:  strings.Split(m[1]+m[3]+m[6], ", "), Rate: rate, Failing: failing, Reason: m[4] + m[8],
		Unfinished: m[2] != "", GeneratorBound: strings.Contains(message, "the generator was the limit"),
	}
	for _, trial := range contradictionPhrase.FindAllStringSubmatch(message, -1) {
		load, _ := strconv.ParseFloat(trial[1], 64) // The pattern has only digits.
		isSpeed := trial[2] == "times"
		passed := trial[3] == "passed"
		switch {
		case passed && isSpeed:
			c.PassedAboveSpeed = load
		case passed:
			c.PassedAbove = load
		case isSpeed:
			c.FailedBelowSpeed = load
		default:
			c.FailedBelow = load
		}
	}
	return c
}

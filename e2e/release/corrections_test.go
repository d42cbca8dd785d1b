package release

import (
	"regexp"
	"slices"
)

// A correction excuses answers of a release that were wrong.
type correction struct {
	release, question string
	facts             string   // a regular expression for the wrong lines of the answer
	now               []string // right ones, which today's answer must have
	reason            string
}

func corrections() []correction {
	const (
		noWinner    = "a winner was named that the comparison does not find"
		medianMax   = "the max over repeats was their median, which can hide a stall"
		oneRepeat   = "a configuration's details gave one repeat's figures, where other tools give the median"
		ownSeeds    = "repeats used the same keys, where each after the first now has its own seed"
		trialsApart = "two trials at one rate were taken for repeats, though each has its own verdict"
		tooSkewed   = "gen.scrambled was twice as skewed as YCSB's"
		assignments = `\set commands, which send nothing, crowded out the statements`
		noisyCauses = "causes were listed that do not stand out from the noise between rounds"
		halfNano    = "a median that ends in half a nanosecond went up or down by chance, and now goes to the even one"
	)
	return []correction{
		{"631d56c", "report.html", `^steps.*/p[59]0 => (255|731|971) ns \(`, []string{
			"steps/0/get · skiplist, size=20/p50 => 256 ns (190 ns to 321 ns)", "steps/0/get · pebble, size=20/p90 => 732 ns (721 ns to 742 ns)",
		}, halfNano},
		{"fc52e60", "report.html", `(get.*/p90 => 311|get.*/p99 => 321|put.*/p50 => 957|put/mean => 665) ns`, []string{
			"mixed, skiplist/Totals/get/p90 => 310 ns", "mine, skiplist, size=10/Totals/get/p99 => 320 ns",
			"mine, pebble, size=10/Totals/put/p50 => 956 ns", "mixed, skiplist/Totals/put/mean => 666 ns",
		}, halfNano},
		{"fc52e60", "report.html", `^What got slower, if this is not noise`, nil, noisyCauses},
		{"fc52e60", "experiment.json", `^comparison\.(faster|slower)\.`, nil, noisyCauses},
		{"fc52e60", "report.html", `^(Changes#3/(tps|mean)/(low|high)|mixed: wu/s)`, []string{"Changes#3/tps/high => -19.3%"},
			"two rounds could not show a drop to less than half"},
		{"631d56c", "run.html", `\d: \\set `, nil, assignments},
		{"631d56c", "archive.html", `\d: \\set `, nil, assignments},
		{"631d56c", "sweep.html", `^(Highest|Lowest) `, []string{"tps => 3,517 to 3,937", "p99 latency => 596 µs to 4.22 ms"}, noWinner},
		{"631d56c", "sweep.html", `^bars/.*/max =>`, []string{"bars/1/1 client/max => 1.42 ms (422 µs to 1.42 ms)"}, medianMax},
		{"631d56c", "sweep.html", `/Totals/.*/(p9[\d.]+|max) =>`, []string{
			"1 client/Totals/all transactions/p90 => 229 µs", "2 clients/Totals/all transactions/p99 => 4.22 ms",
		}, oneRepeat},
		{"631d56c", "report.html", `: Highest `, []string{"mixed: wu/s => 183,930 to 301,766"}, noWinner},
		{"631d56c", "report.html", `^(bars|steps).*/max =>`, []string{"bars#2/1/pebble/max => 2.68 ms (85 µs to 2.68 ms)"}, medianMax},
		{"631d56c", "report.html", `^steps.* => 4[79]5 ns`, []string{
			"steps/0/put · skiplist, size=10/p50 => 476 ns (340 ns to 611 ns)",
		}, "half a nanosecond of a median was cut off, where it is now rounded"},
		{"631d56c", "report.html", `^(mine|mixed), .*/(steps|Totals)/.*/(per second|mean|p[\d.]+|max) =>`, []string{
			"mixed, skiplist/Totals/all workload units/per second => 301,766", "mixed, pebble/steps/0/get/p99 => 35.5 µs (1.57 µs to 69.5 µs)",
		}, oneRepeat},
		{"631d56c", "report.html", `^(storage#2/0/mixed, pebble/|mixed, pebble/Repeats/repeat 1/on disk) =>`, []string{"mixed, pebble/Repeats/repeat 1/on disk => 35.3 KiB"},
			"the size on disk was not the final reading, which bears the time of the run's end, but an earlier one with a later time"},
		{"631d56c", "search.html", `183(/s offered|/)|/0/1.019 s to 1.02 s/`, []string{
			"rate/0/183/p50 => 24.6 ms to 33.9 ms", "183/s offered/Totals/all transactions/p99 => 66.8 ms",
		}, trialsApart},
		{"631d56c", "search.html", `/latency/0/[\d.]+ s/(p[\d.]+|mean) =>|^latency/0/.*/(191|200)/s offered =>`,
			[]string{"200/s offered/latency/0/0 s/p90 => 67.4 ms", "latency/0/0 s/191/s offered => 109 ms"},
			"the percentiles of a window that took in a sliver left out the sliver's transactions"},
		{"631d56c", "run.prom", `^benchpipe_complete 1`, []string{`benchpipe_complete{phase="run",clients="2",note="fixture",rate="40"} 1`},
			"without labels, the series was the same in every job's file"},
		{"631d56c", "replay.tsv", `/(count|hit_rate) =>`, []string{"mine/count => 164", "mixed/count => 137"}, ownSeeds},
		{"631d56c", "replay-once.tsv", `^mine(#\d)?/hit_rate =>`, []string{"mine/hit_rate => 54.36"}, tooSkewed},
		{"631d56c", "saved.tsv", `^mine(#\d)?/hit_rate =>`, []string{"mine/hit_rate => 54.36"}, tooSkewed},
	}
}

func correctionsOf(release, question string) []correction {
	return slices.DeleteFunc(corrections(), func(c correction) bool { return c.release != release || c.question != question })
}

func (c correction) covers(fact string) bool { return regexp.MustCompile(c.facts).MatchString(fact) }

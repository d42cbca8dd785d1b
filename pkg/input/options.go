package input

import (
	"errors"
	"strconv"
	"time"

	"github.com/benchpipe/benchpipe/pkg/cli"
	"github.com/benchpipe/benchpipe/pkg/stream"
)

// Options say how to read. The zero value is the default.
type Options struct {
	SkipBad bool // count malformed lines and go on

	// What pgbench's logs do not say about themselves.
	SeventhColumn     string // stream.FieldLag or stream.FieldRetries
	SamplingRate      float64
	AggregateInterval time.Duration
}

// Group returns the command-line options that set o, and that messages name.
func (o *Options) Group() cli.Group {
	return cli.Group{Title: "Input options", Options: []cli.Option{
		{Long: "skip-bad", Help: "count malformed lines and go on", Set: cli.Switch(&o.SkipBad)},
		{Long: "seventh-column", Arg: "lag|retries", Help: "what the last column of a 7-column pgbench log is",
			Set: cli.Parsed(&o.SeventhColumn, cli.OneOf(stream.FieldLag, stream.FieldRetries))},
		{Long: "sampling-rate", Arg: "NUM", Help: "scale up a log that pgbench wrote with this --sampling-rate",
			Set: cli.Parsed(&o.SamplingRate, parseSamplingRate)},
		{Long: "aggregate-interval", Arg: "DURATION", Help: "the interval of an aggregated pgbench log that has a single line",
			Set: cli.Parsed(&o.AggregateInterval, cli.ParsePositiveDuration)},
	}}
}

func parseSamplingRate(text string) (float64, error) {
	rate, err := strconv.ParseFloat(text, 64)
	if err != nil || !(rate >= stream.MinSamplingRate && rate <= 1) {
		return 0, errors.New("want a fraction above 0 and up to 1, such as 0.01 for 1%")
	}
	return rate, nil
}

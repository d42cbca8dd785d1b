package config

import (
	"errors"
	"regexp"
	"slices"
	"strconv"

	"github.com/benchpipe/benchpipe/pkg/cli"
)

// A Background is a second load on the store of each measurement.
type Background struct {
	Workload string
	Threads  int
	Rate     float64 // 0 for a closed loop
}

var backgroundSyntax = regexp.MustCompile(`^(.+):\s*([^:@]+?)\s*(?:@\s*([^:@]*))?$`)

func parseBackground(text string) (b *Background, err error) {
	parts := backgroundSyntax.FindStringSubmatch(text)
	if parts == nil {
		return nil, errors.New("want WORKLOAD:THREADS or WORKLOAD:THREADS@RATE, as in mixed:1@5000")
	}
	b = &Background{Workload: parts[1]}
	if b.Threads, err = cli.IntIn(1, maxThreads)(parts[2]); err == nil && (parts[3] != "" || text[len(text)-1] == '@') {
		b.Rate, err = parseRate(parts[3])
	}
	return b, err
}

// String returns the background as --background takes it.
func (b Background) String() string {
	text := b.Workload + ":" + strconv.Itoa(b.Threads)
	if b.Rate > 0 {
		text += "@" + strconv.FormatFloat(b.Rate, 'f', -1, 64)
	}
	return text
}

// Scripts returns the workloads and then, if there is one, the background's.
func (c *Config) Scripts() []string {
	if c.Background == nil {
		return c.Workloads
	}
	return append(slices.Clip(c.Workloads), c.Background.Workload)
}

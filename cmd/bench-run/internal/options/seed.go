package options

import (
	"fmt"
	"hash/crc32"
	"math"
	"math/rand/v2"
	"os"
	"regexp"
	"strconv"
	"time"
)

var seedSyntax = regexp.MustCompile(`^\s*([-+]?)(\d+)$`)

// addSeed only notes the option: -i may follow, and bench-init reads it again.
func (o *Options) addSeed(text string) error {
	o.seeds = append(o.seeds, text)
	return nil
}

// chooseSeed applies the environment's seed and then each option's.
func (o *Options) chooseSeed() error {
	o.Seed = o.timeSeed()
	if text, set := os.LookupEnv("PGBENCH_RANDOM_SEED"); set {
		if err := o.setSeed(text, "PGBENCH_RANDOM_SEED environment variable"); err != nil {
			return err
		}
	}
	for _, text := range o.seeds {
		if err := o.setSeed(text, "--random-seed option"); err != nil {
			return err
		}
	}
	return nil
}

// timeSeed is the same in all shards, so that they agree on :default_seed.
func (o *Options) timeSeed() uint64 {
	switch {
	case o.Meeting(): // they have no time in common yet
		return uint64(crc32.ChecksumIEEE([]byte(o.Load.RunID)))
	case o.Load.Shard.Count > 0 && !o.Load.StartAt.IsZero():
		return uint64(o.Load.StartAt.UnixMicro())
	}
	return uint64(time.Now().UnixMicro())
}

func (o *Options) setSeed(text, source string) error {
	switch number := seedSyntax.FindStringSubmatch(text); {
	case text == "time":
		o.Seed = o.timeSeed()
	case text == "rand":
		o.Seed = rand.Uint64()
	case number != nil:
		o.Seed, _ = strconv.ParseUint(number[2], 10, 64) // too large a number gives the largest
		if number[1] == "-" && o.Seed != math.MaxUint64 {
			o.Seed = -o.Seed
		}
	default:
		o.env.Errorf("unrecognized random seed option \"%s\"", text)
		o.env.Infof(`detail: Expecting an unsigned integer, "time" or "rand".`)
		return fmt.Errorf("error while setting random seed from %s", source)
	}
	o.env.Infof("setting random seed to %d", o.Seed)
	return nil
}

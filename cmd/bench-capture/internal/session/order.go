package session

import (
	"errors"
	"fmt"
	"hash/maphash"
	"maps"
	"time"

	"github.com/benchpipe/benchpipe/cmd/bench-capture/internal/pglog"
)

// An orderCheck refuses a log that runs backward, or that holds the same
// traffic twice: a file and its archive, two forms of one log, or downloads
// that overlap.
//
// A session may well repeat a query within a second. But only one of its queries
// is its first in that second, and that is a landmark which no log has twice.
type orderCheck struct {
	seed      maphash.Seed
	landmarks map[uint64]pglog.Place
	// sparseness is a mask. To bound the memory, only hashes without its bits are landmarks.
	sparseness uint64
	// repeats counts the latest landmarks that were all seen before, in the same file.
	repeats     int
	firstRepeat error

	file     fileSummary
	fileAt   pglog.Place
	finished map[fileSummary]pglog.Place

	forward, backward int64 // steps of sessions' times
	firstJump         pglog.Place
}

// A fileSummary is equal for copies of a file, even if they are too short for landmarks.
type fileSummary struct {
	first          uint64
	queries, bytes int
}

func newOrderCheck() orderCheck {
	return orderCheck{seed: maphash.MakeSeed(), landmarks: map[uint64]pglog.Place{}, finished: map[fileSummary]pglog.Place{}}
}

// check takes a query's entry, with its time and that of its session's query
// before. It reports whether the time has jumped back, so that the entry cannot
// be the session's next.
func (c *orderCheck) check(entry *pglog.Entry, before, at pglog.Time) (jumpedBack bool, err error) {
	if c.file.queries == 0 || !entry.Place.InSameFile(c.fileAt) {
		if err := c.finishFile(); err != nil {
			return false, err
		}
		c.file = fileSummary{first: c.hash(entry, at)}
		c.fileAt = entry.Place
	}
	c.file.queries++
	c.file.bytes += len(entry.Message) + len(entry.Detail)
	if at.IsZero() {
		return false, nil
	}
	step := at.Sub(before.Time)
	switch {
	case before.IsZero():
	case step > 0:
		c.forward++
	case step < 0:
		c.backward++
	}
	jumpedBack = step < -time.Second // Less may be the clock being set.
	if jumpedBack && c.firstJump.Line == 0 {
		c.firstJump = entry.Place
	}
	if step < 0 || at.Unix() != before.Unix() {
		err = c.addLandmark(c.hash(entry, at), entry.Place)
	}
	return jumpedBack, err
}

func (c *orderCheck) hash(entry *pglog.Entry, at pglog.Time) uint64 {
	type landmark struct {
		process, message, detail string
		second                   int64
	}
	return maphash.Comparable(c.seed, landmark{entry.Process, entry.Message, entry.Detail, at.Unix()})
}

func (c *orderCheck) addLandmark(hash uint64, place pglog.Place) error {
	const mostLandmarks = 100_000
	const mostRepeats = 8 // A few can come from a clock that was set back.
	if hash&c.sparseness != 0 {
		return nil
	}
	if original, isRepeat := c.landmarks[hash]; isRepeat {
		if c.repeats == 0 {
			c.firstRepeat = repeatError(place, original)
		}
		c.repeats++
		if c.repeats >= mostRepeats || !place.InSameFile(original) {
			return c.firstRepeat
		}
		return nil
	}
	c.repeats = 0
	c.landmarks[hash] = place
	if len(c.landmarks) > mostLandmarks {
		c.sparseness = c.sparseness<<1 | 1
		maps.DeleteFunc(c.landmarks, func(hash uint64, _ pglog.Place) bool { return hash&c.sparseness != 0 })
	}
	return nil
}

func repeatError(repeat, original pglog.Place) error {
	return fmt.Errorf("%s repeats %s, so the same traffic would be counted twice; give each part of the log once, and in one form", repeat, original)
}

func (c *orderCheck) finishFile() error {
	if c.repeats > 0 {
		return c.firstRepeat
	}
	if original, isCopy := c.finished[c.file]; isCopy && c.file.queries > 0 {
		return repeatError(c.fileAt, original)
	}
	c.finished[c.file] = c.fileAt
	return nil
}

func (c *orderCheck) finish() error {
	if err := c.finishFile(); err != nil {
		return err
	}
	if c.backward > c.forward {
		return errors.New("the log has its newest entries first; get it oldest first, as journalctl does without --reverse")
	}
	return nil
}

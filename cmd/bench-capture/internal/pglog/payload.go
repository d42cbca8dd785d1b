package pglog

import (
	"bytes"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"
)

// maxPayloadBytes is how much of a log from Cloud Logging is held to put it in order.
const maxPayloadBytes = 64 << 20

// payloadOverhead is the memory that a payload takes besides its text.
const payloadOverhead = 200

// A payload is the text of one entry of Cloud Logging: some lines in stderr form.
type payload struct {
	text   string
	server string
	at     time.Time
	place  Place
}

// A payloadQueue puts Cloud Logging's entries in the order of their times. Its
// downloads have the newest first, and its exports are only roughly in order.
type payloadQueue struct {
	assembler *assembler
	held      []payload
	bytes     int
}

func (q *payloadQueue) add(p payload) error {
	q.held = append(q.held, p)
	q.bytes += len(p.text) + payloadOverhead
	if q.bytes <= maxPayloadBytes {
		return nil
	}
	if q.isNewestFirst() {
		return p.place.wrap(fmt.Errorf("the newest entries come first, and over %d MiB of them cannot be turned round; read the log with gcloud's --order=asc", maxPayloadBytes>>20))
	}
	// The later half stays, since what comes next may belong within it.
	return q.release((len(q.held) + 1) / 2)
}

func (q *payloadQueue) isNewestFirst() bool {
	return len(q.held) > 1 && q.held[0].at.After(q.held[len(q.held)-1].at)
}

// flushAfter passes on all that is held, unless reading has failed for good.
// It returns the first error.
func (q *payloadQueue) flushAfter(readErr error) error {
	if readErr != nil && !errors.Is(readErr, ErrCutOff) {
		return readErr
	}
	if q.isNewestFirst() {
		slices.Reverse(q.held) // This also turns round the entries that share a time.
	}
	if err := q.release(len(q.held)); err != nil {
		return err
	}
	return readErr
}

// release passes on the oldest payloads.
func (q *payloadQueue) release(count int) error {
	slices.SortStableFunc(q.held, func(a, b payload) int { return a.at.Compare(b.at) })
	for _, p := range q.held[:count] {
		l := line{place: p.place, server: p.server, source: p.server}
		for text := range bytes.SplitSeq([]byte(strings.TrimSuffix(p.text, "\n")), []byte("\n")) {
			l.text = text
			if err := q.assembler.add(&l); err != nil {
				return err
			}
			l.continuesRecord = true
		}
		q.bytes -= len(p.text) + payloadOverhead
	}
	q.held = slices.Delete(q.held, 0, count)
	return nil
}

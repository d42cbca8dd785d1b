package lines

import (
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/benchpipe/benchpipe/pkg/stream"
)

// A toyParser reads lines of a run and a time, and counts them.
type toyParser struct{ calls *atomic.Int64 }

func (toyParser) ParseFast([]byte, *stream.Transaction) int { return 0 }

func (p toyParser) Parse(line []byte, t *stream.Transaction) (stream.Record, error) {
	p.calls.Add(1)
	if len(stream.TrimLine(line)) == 0 {
		return nil, nil
	}
	if _, err := fmt.Sscan(string(line), &t.Run, &t.EndMicros); err != nil {
		return nil, err
	}
	return t, nil
}

func TestAnItemEndsWithItsTickOrItsRun(t *testing.T) {
	const text = "a 9000010\na 8999000\na 9049999\n" + // one item, although out of order
		"a 9050000\n" + // the next tick
		"b 9050001\n" + // another run
		"b 100\n" + // too early
		"\nb 101\nbad"
	var got []string
	for _, item := range Parse([]byte(text), toyParser{new(atomic.Int64)}) {
		got = append(got, fmt.Sprint(item.Line, " ", item.Run, " ", len(item.Transactions), item.Earliest, item.Latest, item.LacksNewline))
	}
	want := []string{
		"1 a 3 8999000 9049999 false", "4 a 1 9050000 9050000 false", "5 b 1 9050001 9050001 false",
		"6 b 1 100 100 false", "8 b 1 101 101 false", "9  0 0 0 true",
	}
	if !slices.Equal(got, want) {
		t.Errorf("got %q", got)
	}
}

func TestAFeedParsesEachLineOnceAndKeepsTheOrder(t *testing.T) {
	const count = 5000
	var text strings.Builder
	for line := 1; line <= count; line++ {
		fmt.Fprintln(&text, "run", line*1000)
	}
	calls := new(atomic.Int64)
	feed := NewFeed(strings.NewReader(text.String()), 1, func() Parser { return toyParser{calls} })
	feed.workers = maxWorkers
	feed.splitter.blockSize = 100
	defer feed.Close()
	next := 1
	for ended := false; !ended; {
		batch, _ := feed.Next(nil)
		for _, item := range batch.Items {
			if item.Line != next || item.Micros != int64(next)*1000 {
				t.Fatalf("got line %d at %d; want line %d", item.Line, item.Micros, next)
			}
			next += len(item.Transactions)
		}
		ended = batch.Err != nil
		if ended && !errors.Is(batch.Err, io.EOF) {
			t.Fatal(batch.Err)
		}
	}
	if next != count+1 || calls.Load() != count {
		t.Errorf("got %d transactions in %d calls", next-1, calls.Load())
	}
}

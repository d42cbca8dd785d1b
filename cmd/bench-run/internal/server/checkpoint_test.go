package server

import "testing"

func TestEachCheckpointIsNoticedOnceAndAtItsFirstSign(t *testing.T) {
	c := checkpointer{last: "A", settled: true}
	for i, reading := range []struct {
		checkpointer
		started bool
	}{
		{checkpointer{last: "A"}, false},               // idle, or skipped
		{checkpointer{last: "A", writing: true}, true}, // immediate: no count has moved
		{checkpointer{last: "A"}, false},
		{checkpointer{last: "B"}, false},
		{checkpointer{last: "B", buffers: 9}, false}, // its buffers are counted late
		{checkpointer{last: "B", buffers: 9}, false},
		{checkpointer{last: "B", buffers: 12}, true}, // spread, and no privilege to see it write
		{checkpointer{last: "C", buffers: 20}, false},
		{checkpointer{last: "D", buffers: 25}, true}, // all between two readings
		{checkpointer{last: "D", now: 10.5, writing: true}, true},
		{checkpointer{last: "E", now: 11.5, began: 10}, false},
		{checkpointer{last: "E", now: 12.5, began: 10, writing: true}, true},
		{checkpointer{last: "E", now: 13.5, began: 10, writing: true}, false},
		{checkpointer{last: "G", now: 14.5, began: 13}, true}, // hurried to its end, and another after it
	} {
		if got := c.follow(reading.checkpointer); got != reading.started {
			t.Errorf("reading %d: started = %v", i, got)
		}
	}
}

package workload

import (
	"errors"
	"fmt"
	"time"

	glua "github.com/yuin/gopher-lua"

	"github.com/benchpipe/benchpipe/cmd/bench-kv/internal/engine"
	"github.com/benchpipe/benchpipe/cmd/bench-kv/internal/lua"
	"github.com/benchpipe/benchpipe/pkg/load"
	"github.com/benchpipe/benchpipe/pkg/stream"
)

// A Verb is a kind of call with its own latency histogram. It indexes Steps.
type Verb int

// The verbs. kv.scan counts as Range, and kv.rscan as RRange.
const (
	Put Verb = iota
	Get
	Del
	Range
	MGet
	MPut
	MDel
	RRange
)

var verbNames = [...]string{"put", "get", "del", "range", "mget", "mput", "mdel", "rrange"}

func (v Verb) String() string { return verbNames[v] }

// Steps returns the steps of a run that threads record into.
func Steps() []load.Step {
	steps := make([]load.Step, len(verbNames))
	for i, name := range verbNames {
		steps[i].Label = name
	}
	return steps
}

// An EngineError is a failure of the store, as opposed to one of the script.
type EngineError struct{ Err error }

func (e *EngineError) Error() string { return e.Err.Error() }
func (e *EngineError) Unwrap() error { return e.Err }

// StallLength is how long a write takes before it counts as a stall.
const StallLength = 50 * time.Millisecond

// stallLimit allows for what a large write takes anyway.
func stallLimit(keys, bytes int) time.Duration {
	return StallLength + time.Duration(keys)*10*time.Microsecond + time.Duration(bytes)*10*time.Nanosecond
}

func (v *verbs) write(L *glua.LState, verb Verb, ops, size int, call func() error) {
	if v.scans > 0 {
		L.RaiseError("kv.%s cannot be called inside a kv.scan callback; collect the keys and write after the scan", verb)
	}
	const perEntry = 32 // an engine's header, sequence number and checksum
	if v.unadmitted += int64(size + perEntry*ops); v.unadmitted >= v.admitEvery && v.admit != nil {
		if err := v.admit(v.unadmitted); err != nil {
			v.fail(L, verb, err)
		}
		v.unadmitted = 0
	}
	sample := load.StepSample{Step: int(verb), Ops: int64(ops)}
	v.measure(L, &sample, call)
	v.usage.Written += int64(size)
	if sample.Latency > StallLength && sample.Latency > stallLimit(ops, size) && v.stalled != nil {
		v.stalled(sample.Latency)
	}
}

func (v *verbs) fail(L *glua.LState, verb Verb, err error) {
	v.state.Abort(L, &EngineError{fmt.Errorf("%skv.%s failed: %w", lua.Where(L), verb, err)})
}

// attempt turns an engine's panic, which is how Pebble reports a failed write
// to its log, into an error. Lua would take it for one that pcall may catch.
func attempt(call func() error) (err error) {
	defer func() {
		switch cause := recover().(type) {
		case nil:
		case *glua.ApiError: // of a scan's callback
			panic(cause)
		default:
			err = fmt.Errorf("%v", cause)
		}
	}()
	return call()
}

// measure times an engine call and records it. If the call fails for good, the
// script is aborted, so that it cannot take the failure for a miss.
func (v *verbs) measure(L *glua.LState, sample *load.StepSample, call func() error) {
	if v.worker == nil {
		v.callUntimed(L, Verb(sample.Step), call)
		return
	}
	if v.halted.Load() {
		v.state.Abort(L, errHalted)
	}
	start := v.worker.Now()
	err := attempt(call)
	if err != nil {
		if err = v.retry(err, call, sample); err != nil {
			sample.Status = stream.Error
		}
	}
	end := v.worker.Now()
	sample.Latency = end - start
	v.worker.Step(*sample)
	v.ops += sample.Ops
	v.retries += sample.Retries
	if t := v.loadingAs; t != nil {
		t.Status, t.Due, t.Start, t.End, t.Ops, t.Retries = sample.Status, start, start, end, sample.Ops, sample.Retries
		v.worker.Record(t)
	}
	if err != nil {
		v.fail(L, Verb(sample.Step), err)
	}
}

// callUntimed is measure for a thread that is in no run.
func (v *verbs) callUntimed(L *glua.LState, verb Verb, call func() error) {
	if !v.dryRun {
		L.RaiseError("kv can be used only inside load and run")
	}
	if err := attempt(call); err != nil {
		v.fail(L, verb, err)
	}
}

// retry repeats a call that has failed, for as long as the failure is transient.
func (v *verbs) retry(err error, call func() error, sample *load.StepSample) error {
	const patience, longestPause = time.Minute, 50 * time.Millisecond
	deadline := v.worker.Now() + patience
	// The first retry is at once, because a conflict is usually over by then.
	for pause := time.Duration(0); errors.Is(err, engine.ErrTransient); pause = min(2*pause+10*time.Microsecond, longestPause) {
		if v.halted.Load() || v.worker.Now() > deadline {
			return fmt.Errorf("%w, even after %d retries", err, sample.Retries)
		}
		time.Sleep(pause)
		sample.Retries++
		err = attempt(call)
	}
	return err
}

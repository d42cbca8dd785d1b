package lua

import (
	"iter"
	"runtime"
	"weak"

	glua "github.com/yuin/gopher-lua"
)

// A coroutine runs on a goroutine, because gopher-lua's own cannot yield from
// within pcall, a metamethod or an iterator. Scripts know it by a handle, to
// which it does not point, so that the collector can tell when they have lost it.
type coroutine struct {
	stack  *glua.LState
	resume func() (struct{}, bool) // nil before the start
	stop   func()
	yield  func(struct{}) bool

	passed  []glua.LValue // to or from a yield
	failure glua.LValue
	closing bool
	barred  int // calls of WithoutYield that are in progress

	// While it is not suspended:
	handle  *glua.LState
	resumer *coroutine // nil for the main thread
}

// coroutines are those of a state that are not dead.
type coroutines struct {
	alive     map[weak.Pointer[glua.LState]]*coroutine
	survivors int        // of the last search for lost ones
	running   *coroutine // nil for the main thread
}

func (s *State) openCoroutine() {
	s.alive = map[weak.Pointer[glua.LState]]*coroutine{}
	s.Library("coroutine", Functions{
		"create": func(L *glua.LState) int { return results(L, s.create(L)) },
		"resume": func(L *glua.LState) int {
			handle := L.CheckThread(1)
			L.Remove(1)
			if failure := s.resume(L, handle); failure != nil {
				return results(L, glua.LFalse, failure)
			}
			L.Insert(glua.LTrue, 1)
			return L.GetTop()
		},
		"wrap": s.wrap, "yield": s.yield, "close": s.closeCoroutine,
		"status":      func(L *glua.LState) int { return results(L, glua.LString(s.status(L.CheckThread(1)))) },
		"running":     func(L *glua.LState) int { return results(L, s.runningHandle(), glua.LBool(s.running == nil)) },
		"isyieldable": func(L *glua.LState) int { return results(L, glua.LBool(s.running != nil && s.running.barred == 0)) },
	})
	traceback := s.Library("debug", nil).RawGetString("traceback").(*glua.LFunction).GFunction
	s.Library("debug", Functions{"traceback": func(L *glua.LState) int {
		if L.Get(1).Type() == glua.LTThread { // a handle has no stack to show
			L.Remove(1)
		}
		return traceback(L)
	}})
}

func (s *State) create(L *glua.LState) *glua.LState {
	const searchEvery, most = 1000, 100_000
	body := L.CheckFunction(1)
	if len(s.alive) >= min(2*s.survivors+searchEvery, most) {
		if s.closeLost(); s.survivors > most-searchEvery {
			s.refuse("too many coroutines are unfinished; end them with coroutine.close")(L)
		}
	}
	handle, co := &glua.LState{}, &coroutine{stack: s.takeStack()}
	co.stack.Push(body)
	s.alive[weak.Make(handle)] = co
	return handle
}

// closeLost frees the goroutines of coroutines that can never be resumed.
func (s *State) closeLost() {
	runtime.GC()
	for handle := range s.alive {
		if handle.Value() == nil {
			s.close(handle)
		}
	}
	s.survivors = len(s.alive)
}

// Close frees the coroutines that a script has left unfinished.
func (s *State) Close() {
	for handle := range s.alive {
		s.close(handle)
	}
}

func (s *State) close(handle weak.Pointer[glua.LState]) {
	if co := s.alive[handle]; co != nil && co.stop != nil {
		co.closing, co.resumer, s.running = true, s.running, co
		co.stop()
		s.running = co.resumer
	}
	delete(s.alive, handle)
}

func (s *State) closeCoroutine(L *glua.LState) int {
	handle := L.CheckThread(1)
	if status := s.status(handle); status != "suspended" && status != "dead" {
		L.RaiseError("cannot close a %s coroutine", status)
	}
	s.close(weak.Make(handle))
	return results(L, glua.LTrue)
}

func (s *State) runningHandle() *glua.LState {
	if s.running == nil {
		return s.L
	}
	return s.running.handle
}

func (s *State) status(handle *glua.LState) string {
	switch co := s.alive[weak.Make(handle)]; {
	case handle == s.runningHandle():
		return "running"
	case handle == s.L || co != nil && co.handle != nil:
		return "normal"
	case co == nil:
		return "dead"
	}
	return "suspended"
}

// resume replaces L's arguments by what the coroutine yields or returns, or
// else returns the error.
func (s *State) resume(L, handle *glua.LState) (failure glua.LValue) {
	key := weak.Make(handle)
	co := s.alive[key]
	if co == nil && handle != s.L {
		return glua.LString("cannot resume dead coroutine")
	} else if co == nil || co.handle != nil {
		return glua.LString("cannot resume non-suspended coroutine")
	}
	nest(L, co.stack)
	if co.resume == nil {
		co.resume, co.stop = iter.Pull(func(yield func(struct{}) bool) {
			co.yield = yield
			if co.failure = s.try(co.stack, co.receive(co.stack)); co.failure == nil {
				co.send(co.stack)
				s.returnStack(co.stack)
			}
		})
	}
	co.send(L)
	co.handle, co.resumer, s.running = handle, s.running, co
	if _, yielded := co.resume(); !yielded {
		delete(s.alive, key)
	}
	s.running, co.handle, co.resumer, co.stack.Parent = co.resumer, nil, nil, nil
	s.CheckAborted(L)
	co.receive(L)
	return co.failure
}

func (co *coroutine) send(from *glua.LState) {
	for i := range from.GetTop() {
		co.passed = append(co.passed, from.Get(i+1))
	}
	from.SetTop(0)
}

func (co *coroutine) receive(to *glua.LState) int {
	count := results(to, co.passed...)
	clear(co.passed)
	co.passed = co.passed[:0]
	return count
}

func (s *State) wrap(L *glua.LState) int {
	handle := s.create(L)
	return results(L, L.NewFunction(func(L *glua.LState) int {
		if failure := s.resume(L, handle); failure != nil {
			if message, ok := failure.(glua.LString); ok && !hasLocation.MatchString(string(message)) {
				failure = glua.LString(Where(L)) + message
			}
			raise(failure)
		}
		return L.GetTop()
	}))
}

func (s *State) yield(L *glua.LState) int {
	co := s.running
	if co == nil {
		L.RaiseError("attempt to yield from outside a coroutine")
		return 0
	} else if co.barred > 0 {
		L.RaiseError("attempt to yield across a C-call boundary")
	}
	co.send(L)
	co.yield(struct{}{})
	s.checkUnwinding(L)
	return co.receive(L)
}

// WithoutYield runs body, within which the running coroutine may not yield.
func (s *State) WithoutYield(body func()) {
	if co := s.running; co != nil {
		co.barred++
		defer func() { co.barred-- }()
	}
	body()
}

package lua

import (
	"errors"
	"runtime/metrics"
	"syscall"
	"time"

	glua "github.com/yuin/gopher-lua"
)

// openSystem keeps scripts from ending or stalling the process, and from
// writing into the stream on standard output.
func (s *State) openSystem() {
	s.Library("_G", Functions{"print": s.print, "collectgarbage": collectGarbage})
	s.Library("os", Functions{
		"clock":   processorTime,
		"date":    date,
		"time":    calendarTime,
		"exit":    s.refuse("os.exit is not available; call error to end the run"),
		"execute": s.refuse("os.execute is not available; run the command before bench-kv"),
	})
	const noInput = "standard input is not available; open a file with io.open"
	files := s.Library("io", Functions{
		"popen": s.refuse("io.popen is not available; run the command before bench-kv"),
		"read":  s.refuse(noInput), "input": s.refuse(noInput),
	})
	lines := files.RawGetString("lines").(*glua.LFunction).GFunction
	s.Library("io", Functions{"lines": func(L *glua.LState) int {
		if L.GetTop() == 0 {
			return s.refuse(noInput)(L)
		}
		return lines(L)
	}})
	stderr := files.RawGetString("stderr")
	call(s.L, files.RawGetString("output"), stderr)
	files.RawSetString("stdout", stderr)
	files.RawSetString("stdin", glua.LNil)
}

func (s *State) refuse(message string) glua.LGFunction {
	return func(L *glua.LState) int {
		s.Abort(L, errors.New(Where(L)+message))
		return 0
	}
}

// print writes a line in one piece, so that those of several threads do not mix.
func (s *State) print(L *glua.LState) int {
	var line []byte
	for i := range L.GetTop() {
		if i > 0 {
			line = append(line, '\t')
		}
		line = append(line, toString(L, L.Get(i+1))...)
	}
	_, _ = s.output.Write(append(line, '\n')) // as in Lua, print has no way to fail
	return 0
}

// collectGarbage never collects: that would involve the whole process, and with
// it the engine.
func collectGarbage(L *glua.LState) int {
	if L.OptString(1, "collect") != "count" {
		return results(L, glua.LNumber(0))
	}
	heap := []metrics.Sample{{Name: "/memory/classes/heap/objects:bytes"}}
	metrics.Read(heap)
	return results(L, glua.LNumber(heap[0].Value.Uint64())/1024)
}

func processorTime(L *glua.LState) int {
	var usage syscall.Rusage
	_ = syscall.Getrusage(syscall.RUSAGE_SELF, &usage) // fails only for bad arguments
	return results(L, glua.LNumber(time.Duration(usage.Utime.Nano()+usage.Stime.Nano()).Seconds()))
}

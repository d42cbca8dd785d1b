package lua

import (
	"fmt"
	"strings"

	glua "github.com/yuin/gopher-lua"
)

// Every pcall and coroutine runs on a stack of its own, which an error abandons.
// gopher-lua's way of unwinding a shared one cuts closures off from their locals.

// deepestNesting of such stacks is about as in C Lua.
const deepestNesting = 190

// takeStack returns an empty stack.
func (s *State) takeStack() *glua.LState {
	if last := len(s.spareStacks) - 1; last >= 0 {
		stack := s.spareStacks[last]
		s.spareStacks = s.spareStacks[:last]
		return stack
	}
	stack, _ := s.L.NewThread() // without a context, there is nothing to cancel
	stack.Panic = func(L *glua.LState) {
		// A message that has no line to name starts with a space.
		raise(glua.LString(strings.TrimPrefix(L.Get(-1).String(), " ")))
	}
	return stack
}

func (s *State) returnStack(stack *glua.LState) {
	if stack.Parent = nil; len(s.spareStacks) < deepestNesting {
		s.spareStacks = append(s.spareStacks, stack)
	}
}

// nest makes L the caller of a stack.
func nest(L, stack *glua.LState) {
	for depth, caller := 0, L; caller != nil; depth, caller = depth+1, caller.Parent {
		if depth == deepestNesting {
			L.RaiseError("stack overflow: too many coroutines and protected calls within each other")
		}
	}
	stack.Parent = L
}

func raise(value glua.LValue) { panic(&glua.ApiError{Type: glua.ApiErrorRun, Object: value}) }

// try calls the function that is on a stack with the arguments above it, and
// leaves its results there. Otherwise it returns the error, which may be Lua's nil.
func (s *State) try(stack *glua.LState, arguments int) (failure glua.LValue) {
	defer func() {
		switch cause := recover().(type) {
		case nil:
		case *glua.ApiError:
			failure = cause.Object
		default:
			failure = glua.LString(Where(stack) + strings.Replace(fmt.Sprint(cause), "lua callstack", "stack", 1))
		}
	}()
	stack.Insert(s.relay, -arguments-1)
	stack.Call(arguments+1, glua.MultRet)
	return nil
}

// relay is the bottom of a stack. A Lua function there would make gopher-lua
// take its return for the end of a coroutine of its own kind.
func relay(L *glua.LState) int {
	L.Call(L.GetTop()-1, glua.MultRet)
	return L.GetTop()
}

// protectedCall is pcall, or xpcall if there is a handler.
func (s *State) protectedCall(L *glua.LState, handler *glua.LFunction) int {
	L.CheckAny(1)
	stack, arguments := s.takeStack(), L.GetTop()-1
	nest(L, stack)
	L.XMoveTo(stack, arguments+1)
	failure := s.try(stack, arguments)
	s.checkUnwinding(L)
	if failure == nil {
		L.Push(glua.LTrue)
		stack.XMoveTo(L, stack.GetTop())
		s.returnStack(stack)
		return L.GetTop()
	} else if handler != nil {
		failure = s.handle(L, stack, handler, failure)
	}
	return results(L, glua.LFalse, failure)
}

// handle calls a handler on the stack that failed, where it can take a
// traceback, unless that is too full.
func (s *State) handle(L, stack *glua.LState, handler *glua.LFunction, failure glua.LValue) glua.LValue {
	if _, deep := stack.GetStack(callDepth / 2); deep || stack.GetTop() > stackSlots/2 {
		stack = s.takeStack()
		nest(L, stack)
	}
	base := stack.GetTop()
	failure = s.try(stack, results(stack, handler, failure)-1)
	if s.checkUnwinding(L); failure != nil {
		return failure
	}
	return stack.Get(base + 1)
}

// checkUnwinding passes on the errors that no script may catch.
func (s *State) checkUnwinding(L *glua.LState) {
	if s.CheckAborted(L); s.running != nil && s.running.closing {
		raise(glua.LString("the coroutine is closed"))
	}
}

// raiseError is error.
func raiseError(L *glua.LState) int {
	value := L.Get(1)
	if message, ok := value.(glua.LString); ok {
		if where := L.Where(OptInteger(L, 2, 1)) + " "; hasLocation.MatchString(where) {
			value = glua.LString(where) + message
		}
	}
	raise(value)
	return 0
}

func assert(L *glua.LState) int {
	if glua.LVAsBool(L.CheckAny(1)) {
		return L.GetTop()
	} else if L.GetTop() == 1 {
		L.RaiseError("assertion failed!")
	}
	raise(L.Get(2))
	return 0
}

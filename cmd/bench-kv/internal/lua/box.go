package lua

import (
	"unsafe"

	glua "github.com/yuin/gopher-lua"
)

// boxes makes Lua values without an allocation for each. Converting a number
// or a string to an interface allocates, on the heap that the harness shares
// with the engines written in Go. Like gopher-lua's own arithmetic, boxes
// points the interface into a small block instead.
type boxes struct {
	numbers []glua.LNumber
	strings []glua.LString
	text    []byte
}

const (
	boxesPerBlock = 64
	textBlockSize = 4096
	// A value that a script keeps also keeps its block's other values alive,
	// so only short ones share a block.
	longestBoxedText = 256
)

// Number returns x as a Lua value.
func (b *boxes) Number(x float64) glua.LValue {
	return repointed(glua.LNumber(0), place(&b.numbers, glua.LNumber(x)))
}

// Integer is Number for a whole number. The small ones are made only once.
func (b *boxes) Integer(n int) glua.LValue {
	if uint(n) < uint(len(smallIntegers)) {
		return repointed(glua.LNumber(0), unsafe.Pointer(&smallIntegers[n]))
	}
	return b.Number(float64(n))
}

var smallIntegers = func() (numbers [1024]glua.LNumber) {
	for n := range numbers {
		numbers[n] = glua.LNumber(n)
	}
	return numbers
}()

// Bytes returns a Lua string with a copy of data.
func (b *boxes) Bytes(data []byte) glua.LValue {
	if len(data) == 0 || len(data) > longestBoxedText {
		return glua.LString(data)
	}
	if len(data) > cap(b.text)-len(b.text) {
		b.text = make([]byte, 0, textBlockSize)
	}
	start := len(b.text)
	b.text = append(b.text, data...)
	return b.Lasting(unsafe.String(&b.text[start], len(data)))
}

// Lasting returns as a Lua value a string that it costs little to keep alive.
func (b *boxes) Lasting(text string) glua.LValue {
	return repointed(glua.LString(""), place(&b.strings, glua.LString(text)))
}

func place[T glua.LNumber | glua.LString](block *[]T, value T) unsafe.Pointer {
	if len(*block) == cap(*block) {
		*block = make([]T, 0, boxesPerBlock)
	}
	*block = append(*block, value)
	return unsafe.Pointer(&(*block)[len(*block)-1])
}

// repointed returns an interface with the type of model and the value at data.
func repointed(model glua.LValue, data unsafe.Pointer) glua.LValue {
	type words struct{ methods, data unsafe.Pointer }
	(*words)(unsafe.Pointer(&model)).data = data
	return model
}

// ToBytes returns the bytes of a string, which must not be changed, or of a
// number as Lua writes it.
func ToBytes(value glua.LValue) (data []byte, ok bool) {
	switch value := value.(type) {
	case glua.LString:
		return unsafe.Slice(unsafe.StringData(string(value)), len(value)), true
	case glua.LNumber:
		return appendNumber(nil, float64(value)), true
	}
	return nil, false
}

// CheckBytes is ToBytes for argument n of a Go function.
func CheckBytes(L *glua.LState, n int) []byte {
	data, ok := ToBytes(L.Get(n))
	if !ok {
		L.TypeError(n, glua.LTString)
	}
	return data
}

func checkString(L *glua.LState, n int) string {
	if text, ok := L.Get(n).(glua.LString); ok {
		return string(text)
	}
	return string(CheckBytes(L, n))
}

// optString is checkString for an argument that is empty if it is missing.
func optString(L *glua.LState, n int) string {
	if L.Get(n) == glua.LNil {
		return ""
	}
	return checkString(L, n)
}

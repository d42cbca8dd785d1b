package lua

import (
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"
	"testing"

	glua "github.com/yuin/gopher-lua"
)

func run(dir, source string, prepare ...func(*State)) (output string, err error) {
	chunk, err := Compile("test.lua", source, "lib")
	if err != nil {
		return "", err
	}
	var printed strings.Builder
	state := NewState(&printed, dir)
	for _, step := range prepare {
		step(state)
	}
	_, err = state.Run(chunk)
	return printed.String(), err
}

func TestPrintsWhatLua54Prints(t *testing.T) {
	for _, name := range []string{"language.lua", "library.lua", "random.lua", "patterns.lua", "tables.lua", "control.lua", "time.lua"} {
		path := filepath.Join("testdata", name)
		want, err := exec.Command("lua5.4", path).CombinedOutput()
		if err != nil {
			t.Fatalf("lua5.4 (Debian package lua5.4) on %s: %v\n%s", path, err, want)
		}
		source, err := os.ReadFile(path)
		if err != nil {
			t.Fatal(err)
		}
		asSavedOnWindows, _ := ReadSource(strings.NewReader("\ufeff" + strings.ReplaceAll(string(source), "\n", "\r\n")))
		for _, source := range []string{string(source), asSavedOnWindows} {
			got, err := run("", source)
			if err != nil {
				t.Errorf("%s: %v", name, err)
			}
			gotLines, wantLines := strings.Split(got, "\n"), strings.Split(string(want), "\n")
			if len(gotLines) != len(wantLines) {
				t.Errorf("%s: printed %d lines, want %d", name, len(gotLines), len(wantLines))
			}
			for i := range min(len(gotLines), len(wantLines)) {
				if gotLines[i] != wantLines[i] {
					t.Errorf("%s: line %d of the output is %q, want %q", name, i+1, gotLines[i], wantLines[i])
				}
			}
		}
	}
}

func TestErrorsNameLineAndRemedy(t *testing.T) {
	for source, want := range map[string]string{
		"\nx = 7 // 2":                         "test.lua:2: the operator // is not available; write math.floor(a / b)",
		"--[[\n]] x = 1 & 2":                   "test.lua:2: the operator & is not available; write bit32.band(a, b)",
		"x = 'a\\z\n\n' .. 1 << 2":             "test.lua:3: the operator << is not available",
		"x = ~1":                               "test.lua:1: the operator ~ is not available",
		"local f <close> = nil":                "test.lua:1: <close> is not available",
		"x = '\\q'":                            "test.lua:1: invalid escape sequence",
		"x = '\\300'":                          "test.lua:1: invalid escape sequence",
		"x = 'open\ny = 1":                     "test.lua:1: unfinished string",
		"x =\u00a01":                           `test.lua:1: unexpected character '\u00a0'`,
		"\nx = 6364136223846793005":            "test.lua:2: the integer 6364136223846793005 is too large",
		"x = 1e":                               "test.lua:1: malformed number",
		"\nx = = 1":                            "test.lua:2: syntax error near '='",
		"if x then\ny = 1\n":                   "test.lua:2: syntax error at the end of the file",
		"\ngoto nowhere":                       "nowhere",
		"x = 'a\\z\n'\nerror('boom')":          "test.lua:3: boom",
		"\nerror('bare', 0)":                   "test.lua:2: bare",
		"\nerror({})":                          "test.lua:2: table",
		"\nlocal x = 'a' .. y":                 "test.lua:2: attempt to concatenate a nil value",
		"\nlocal x = string.format('%d', 0.5)": "test.lua:2: bad argument #2 to string.format (number has no integer representation)",
		"\nmath.nothing()":                     "test.lua:2: attempt to call",
		"local function f() f() end f()":       "test.lua:1: stack overflow",
		"local function f() coroutine.wrap(f)() end f()": "test.lua:1: stack overflow",
		"\nx = {table.unpack({}, 1, 1e8)}":               "test.lua:2: too many results",
		"\nx = {('x'):rep(2^21):byte(1, -1)}":            "test.lua:2: registry overflow",
		"local function f() assert(pcall(f)) end f()":    "stack overflow",
		"\nassert(false, 'mine')":                        "test.lua:2: mine",
		"\nlocal t, k = nil, 1\nt[k] = 1":                "test.lua:3: attempt to index",
		"x = ('x'):rep(2^40)":                            "test.lua:1: the resulting string is larger than 1 GiB",
		"\npcall(os.exit, 0) error('went on')":           "test.lua:2: os.exit is not available",
		"io.read()":                                      "test.lua:1: standard input is not available",
		"io.lines()":                                     "test.lua:1: standard input is not available",
		"os.execute('true')":                             "test.lua:1: os.execute is not available",
	} {
		if _, err := run("", source); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%q: got %v, want %q", source, err, want)
		}
	}
}

func TestHoistingChangesNoResult(t *testing.T) {
	library := func(s *State) {
		say := func(word string) glua.LGFunction {
			return func(L *glua.LState) int {
				call(L, L.GetGlobal("print"), glua.LString(word))
				return 0
			}
		}
		s.Library("lib", Functions{"f": say("full")})
		s.WithoutResult("lib.f", say("bare"))
	}
	const mine = "function() print('mine') end"
	for source, want := range map[string]string{
		"lib.f() local x = lib.f()":                               "bare full",
		"lib.f = " + mine + " lib.f()":                            "mine",
		"function lib.f() print('mine') end lib.f()":              "mine",
		"local alias = lib alias.f = " + mine + " lib.f()":        "mine",
		"local k = 'f' lib[k] = " + mine + " lib.f()":             "mine",
		"_G.lib.f = " + mine + " lib.f()":                         "mine",
		"load([[lib.f = " + mine + "]])() lib.f()":                "mine",
		"local lib = {f = " + mine + "} lib.f()":                  "mine",
		"function g(lib) lib.f() end g({f = " + mine + "})":       "mine",
		"for _, lib in ipairs{{f = " + mine + "}} do lib.f() end": "mine",
	} {
		if got, err := run("", source, library); err != nil || strings.Join(strings.Fields(got), " ") != want {
			t.Errorf("%s: printed %q, %v; want %q", source, got, err, want)
		}
	}
}

func TestRequiredModuleIsTranslated(t *testing.T) {
	dir := t.TempDir()
	if err := os.WriteFile(filepath.Join(dir, "keys.lua"), []byte("\ufeffreturn '\\x41'\r\n"), 0o600); err != nil {
		t.Fatal(err)
	}
	if got, err := run(dir, `print(require "keys")`); got != "A\n" || err != nil {
		t.Errorf("printed %q, %v", got, err)
	}
}

func TestBit32(t *testing.T) {
	got, err := run("", "print(bit32.band(12, 10), bit32.bor(1, 2, 4), bit32.bxor(5, 1), bit32.bnot(0), bit32.lshift(3, 31), bit32.rshift(-1, 28))")
	if want := "8\t7\t4\t4294967295\t2147483648\t15\n"; got != want || err != nil {
		t.Errorf("printed %q, %v; want %q", got, err, want)
	}
}

func TestBoxedValuesSurviveCollection(t *testing.T) {
	var b boxes
	var kept []glua.LValue
	for i := range 1000 {
		kept = append(kept, b.Number(float64(i)), b.Bytes([]byte(strings.Repeat("x", i))))
		if i%100 == 0 {
			runtime.GC()
		}
	}
	for i := range 1000 {
		if kept[2*i] != glua.LNumber(i) || kept[2*i+1] != glua.LString(strings.Repeat("x", i)) {
			t.Fatalf("values %d are %v and %v", i, kept[2*i], kept[2*i+1])
		}
	}
}

package lua

import (
	"os"
	"path/filepath"
	"slices"
	"strings"

	glua "github.com/yuin/gopher-lua"
)

// openLoaders sends all further code through the same translation as the first.
func (s *State) openLoaders(dir string) {
	s.Library("_G", Functions{"load": loadText, "loadstring": loadText, "loadfile": s.loadFile, "dofile": s.doFile})
	library := s.Library("package", nil)
	library.RawSetString("path", glua.LString(filepath.Join(dir, "?.lua")+";"+library.RawGetString("path").String()))
	const fileLoader = 2 // the first one serves package.preload
	library.RawGetString("loaders").(*glua.LTable).RawSetInt(fileLoader, s.L.NewFunction(func(L *glua.LState) int {
		return s.findModule(L, library.RawGetString("path").String())
	}))
}

// LoadedFiles returns the Lua files that scripts have loaded so far.
func (s *State) LoadedFiles() []string { return s.loadedFiles }

func (s *State) compileFile(path string) (*Chunk, error) {
	if !slices.Contains(s.loadedFiles, path) {
		s.loadedFiles = append(s.loadedFiles, path)
	}
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	source, err := ReadSource(file)
	if err != nil {
		return nil, err
	}
	return compile(path, source, nil)
}

// loaded returns a chunk as load does, with the environment in argument n.
func loaded(L *glua.LState, chunk *Chunk, err error, n int) int {
	if err != nil {
		return results(L, glua.LNil, glua.LString(err.Error()))
	}
	function := L.NewFunctionFromProto(chunk.proto)
	function.Env = L.OptTable(n, L.G.Global)
	return results(L, function)
}

func loadText(L *glua.LState) int {
	chunk, err := compile(L.OptString(2, "(load)"), L.CheckString(1), nil)
	return loaded(L, chunk, err, 4)
}

func (s *State) loadFile(L *glua.LState) int {
	chunk, err := s.compileFile(L.CheckString(1))
	return loaded(L, chunk, err, 3)
}

func (s *State) pushFile(L *glua.LState, path string) {
	chunk, err := s.compileFile(path)
	if err != nil {
		L.RaiseError("%s", err)
		return
	}
	L.Push(L.NewFunctionFromProto(chunk.proto))
}

func (s *State) doFile(L *glua.LState) int {
	L.SetTop(1)
	s.pushFile(L, L.CheckString(1))
	L.Call(0, glua.MultRet)
	return L.GetTop() - 1
}

func (s *State) findModule(L *glua.LState, searchPath string) int {
	name := strings.ReplaceAll(L.CheckString(1), ".", "/")
	candidates := strings.ReplaceAll(searchPath, "?", name)
	for path := range strings.SplitSeq(candidates, ";") {
		if _, err := os.Stat(path); err == nil {
			s.pushFile(L, path)
			return 1
		}
	}
	return results(L, glua.LString("no file among "+candidates))
}

package figure

import (
	"io/fs"
	"os"
	"regexp"
	"strings"
	"testing"
)

// A literal that is misspelt reads as 0 from a map of figures, where a misspelt
// constant does not compile.
func TestTheToolsNameFiguresByTheirConstants(t *testing.T) {
	literal := regexp.MustCompile(`(Total\(\)|Row\(\)|\.Median|\.Min|\.Max|[fF]igures)\["[^"]*"\]|"(tps|ops_per_sec|write_amp|p99)"`)
	repository := os.DirFS("../..")
	if _, err := fs.Stat(repository, "go.work"); err != nil {
		t.Skip("the module was fetched without the tools")
	}
	files := 0
	check := func(path string, _ fs.DirEntry, err error) error {
		if err != nil || !strings.HasSuffix(path, ".go") || strings.HasSuffix(path, "_test.go") || strings.HasPrefix(path, "pkg/figure/") {
			return err
		}
		files++
		text, err := fs.ReadFile(repository, path)
		for i, line := range strings.Split(string(text), "\n") {
			if code, _, _ := strings.Cut(line, "// "); literal.MatchString(code) {
				t.Errorf("%s:%d: %s", path, i+1, literal.FindString(code))
			}
		}
		return err
	}
	for _, folder := range []string{"cmd", "internal", "pkg"} {
		if err := fs.WalkDir(repository, folder, check); err != nil {
			t.Fatal(err)
		}
	}
	if files == 0 {
		t.Error("no file was checked")
	}
}

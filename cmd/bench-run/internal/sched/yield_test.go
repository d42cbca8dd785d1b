package sched

import (
	"fmt"
	"go/build"
	"os"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"
)

// Releases are built by the Go that go.mod names, and must not lose the fast
// yield unnoticed when it is raised.
func TestOurGoGetsTheFastYieldAndANewOneFallsBack(t *testing.T) {
	module, err := os.ReadFile("../../go.mod")
	if err != nil {
		t.Fatal(err)
	}
	ours, _ := strconv.Atoi(regexp.MustCompile(`(?m)^go 1\.(\d+)`).FindStringSubmatch(string(module))[1])
	for _, c := range []struct {
		release   int
		tag, want string
	}{{ours, "", "yield_linkname_linux.go"}, {ours, "nolinkname", "yield_linux.go"}, {99, "", "yield_linux.go"}} {
		target := build.Context{GOOS: "linux", GOARCH: "amd64", Compiler: "gc", BuildTags: strings.Fields(c.tag)}
		for minor := range c.release {
			target.ReleaseTags = append(target.ReleaseTags, fmt.Sprint("go1.", minor+1))
		}
		pkg, err := target.ImportDir(".", 0)
		if err != nil {
			t.Fatal(err)
		}
		got := slices.DeleteFunc(pkg.GoFiles, func(name string) bool { return !strings.HasPrefix(name, "yield") })
		if !slices.Equal(got, []string{c.want}) {
			t.Errorf("Go 1.%d with tag %q builds %v, want %s", c.release, c.tag, got, c.want)
		}
	}
}

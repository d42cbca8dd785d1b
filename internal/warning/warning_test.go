package warning

import (
	"slices"
	"testing"
)

func TestWhatRunsShareIsSaidOnce(t *testing.T) {
	all := slices.Concat(
		About("run a", "saturated", "late"),
		General("saturated"),
		About("run b: c", "saturated", "thin"),
		About("run d", "saturated", "late"),
	)
	want := []string{"run a and 2 other runs: saturated", "run a and 1 other run: late", "saturated", "run b: c: thin"}
	once := Gather(all)
	if got := Strings(once); !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
	if got := Strings(Gather(once)); !slices.Equal(got, want) {
		t.Errorf("gathered again: got %q, want %q", got, want)
	}
}

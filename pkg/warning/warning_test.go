package warning

import (
	"slices"
	"strings"
	"testing"

	"github.com/benchpipe/benchpipe/pkg/stream"
)

func TestWhatRunsShareIsSaidOnce(t *testing.T) {
	all := []Warning{
		{Run: "run a", Text: "saturated"}, {Run: "run a", Text: "late"},
		{Text: "saturated"},
		{Run: "run b: c", Text: "saturated"}, {Run: "run b: c", Text: "thin"},
		{Run: "run d", Text: "saturated"}, {Run: "run d", Text: "late"},
	}
	want := []string{"run a and 2 other runs: saturated", "run a and 1 other run: late", "saturated", "run b: c: thin"}
	once := Gather(all)
	if got := Strings(once); !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
	if got := Strings(Gather(once)); !slices.Equal(got, want) {
		t.Errorf("gathered again: got %q, want %q", got, want)
	}
}

func TestRunsShareAWarningByItsKindAndSubject(t *testing.T) {
	all := []Warning{
		{Run: "run a", Kind: MissedRate, Text: "90 of 100 were started"},
		{Run: "run b", Kind: MissedRate, Text: "80 of 100 were started"},
		{Run: "run a", Kind: MissingIndex, Subject: "orders", Text: "no index"},
		{Run: "run b", Kind: MissingIndex, Subject: "lines", Text: "no index"},
	}
	want := []string{"run a and 1 other run: 90 of 100 were started", "run a: no index", "run b: no index"}
	if got := Strings(Gather(all)); !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestAWarningComesThroughTheStream(t *testing.T) {
	sent := New(MissingIndex, "orders", "%s has no index", "orders")
	event := sent.Event()
	line := string(event.AppendLine(nil))
	if want := `"warning":{"kind":"missing_index","subject":"orders"}`; !strings.Contains(line, want) {
		t.Errorf("%s lacks %s", line, want)
	}
	older := "#event\t" + `{"run":"r","time_us":1,"kind":"warning","message":"it was slow"}` + "\n"
	var got []Warning
	for reader := stream.NewReader(strings.NewReader(line + older)); reader.Scan(); {
		got = append(got, FromEvent(reader.Record().(*stream.Event)))
	}
	if want := []Warning{sent, {Kind: Unknown, Text: "it was slow"}}; !slices.Equal(got, want) {
		t.Errorf("got %+v, want %+v", got, want)
	}
}

package cli

import (
	"os"
	"strings"
	"testing"
)

func TestNoOutputReplacesAnInputOrAnotherOutput(t *testing.T) {
	t.Chdir(t.TempDir())
	for _, err := range []error{
		os.WriteFile("in", nil, 0o600),
		os.WriteFile("other", nil, 0o600),
		os.Symlink("in", "soft"),
		os.Link("in", "hard"),
	} {
		if err != nil {
			t.Fatal(err)
		}
	}
	opened, err := os.Open("in")
	if err != nil {
		t.Fatal(err)
	}
	defer opened.Close()

	for _, c := range []struct {
		env             *Env
		outputs, inputs string
		want            string
	}{
		{&Env{}, "./in", "other in", "the output ./in would replace the input in"},
		{&Env{}, "soft", "in", "the output soft would replace the input in"},
		{&Env{}, "hard", "soft", "the output hard would replace the input soft"},
		{&Env{Stdin: opened}, "in", "", "the output in would replace the standard input"},
		{&Env{Stdout: opened}, "", "in", "the standard output would replace the input in"},
		{&Env{Stdout: opened}, "in", "", "the output in would replace the standard output"},
		{&Env{}, "new ./new", "", "the output ./new would replace the output new"},
		{&Env{}, "other new newer", "in new", ""},
		{&Env{}, "- - /dev/null /dev/null", "- /dev/null", ""},
	} {
		got := ""
		if err := c.env.CheckOutputs(strings.Fields(c.outputs), strings.Fields(c.inputs)); err != nil {
			got, _, _ = strings.Cut(err.Error(), ";")
		}
		if got != c.want {
			t.Errorf("writing %q and reading %q: got %q, want %q", c.outputs, c.inputs, got, c.want)
		}
	}
}

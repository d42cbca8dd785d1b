package cli

import (
	"testing"
	"time"
)

func TestParseDuration(t *testing.T) {
	for text, want := range map[string]time.Duration{
		"5": 5 * time.Second, "0.1": 100 * time.Millisecond, "0": 0, "500ms": 500 * time.Millisecond, "1h30m": 90 * time.Minute,
	} {
		if got, err := ParseDuration(text); got != want || err != nil {
			t.Errorf("%s = %v, %v; want %v", text, got, err, want)
		}
	}
	for _, text := range []string{"", "-1", "-1s", "NaN", "Inf", "1e30", "5 s", "soon"} {
		if got, err := ParseDuration(text); err == nil {
			t.Errorf("%q = %v; want an error", text, got)
		}
	}
	if _, err := ParsePositiveDuration("0s"); err == nil {
		t.Error("0s passed for a positive duration")
	}
}

func TestListOfWords(t *testing.T) {
	parse := List(OneOf("host", "server"))
	if got, err := parse("Server, host"); err != nil || len(got) != 2 || got[0] != "server" || got[1] != "host" {
		t.Errorf("got %q, %v", got, err)
	}
	if _, err := parse("host,"); err == nil || err.Error() != "want one of host, server" {
		t.Errorf("an empty item gave %v", err)
	}
}

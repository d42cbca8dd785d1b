package engine

import "testing"

func TestSizes(t *testing.T) {
	for text, want := range map[string]int64{
		"0": 0, "4096": 4096, "010": 10, "12B": 12, "64k": 64 << 10, "64M": 64 << 20, "64MB": 64 << 20,
		"64MiB": 64 << 20, "64 mb": 64 << 20, "1.5G": 3 << 29, "2T": 2 << 40, "1025": 1025,
	} {
		got, err := ParseSize(text)
		again, _ := ParseSize(FormatSize(got))
		if err != nil || got != want || again != want {
			t.Errorf("ParseSize(%q) = %d, %v, and %d when formatted; want %d", text, got, err, again, want)
		}
	}
	for _, text := range []string{"", "M", "-1", "1.5", "1,5G", "64X", "64MM", "1e6", "99999999999T"} {
		if got, err := ParseSize(text); err == nil {
			t.Errorf("ParseSize(%q) = %d, want an error", text, got)
		}
	}
}

package text

import (
	"errors"
	"strings"
	"testing"
)

func TestMarksAndUTF16GiveTheSameText(t *testing.T) {
	for name, content := range map[string]string{
		"plain":         "é\n",
		"UTF-8 mark":    "\xef\xbb\xbfé\n",
		"little-endian": "\xff\xfe\xe9\x00\n\x00",
		"big-endian":    "\xfe\xff\x00\xe9\x00\n",
	} {
		if got, err := ReadAll(strings.NewReader(content), 1); got != "é\n" || err != nil {
			t.Errorf("%s: got %q, %v", name, got, err)
		}
	}
}

func TestTheLimitIsOfTheText(t *testing.T) {
	full := strings.Repeat("x", 1<<20)
	if got, err := ReadAll(strings.NewReader("\ufeff"+full), 1); got != full || err != nil {
		t.Errorf("a file at the limit gave %d bytes, %v", len(got), err)
	}
	if _, err := ReadAll(strings.NewReader(full+"x"), 1); !errors.Is(err, ErrTooLarge) {
		t.Errorf("a file past the limit gave %v", err)
	}
}

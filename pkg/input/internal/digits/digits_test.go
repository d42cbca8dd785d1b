package digits

import "testing"

func viewOf(text string) *View {
	var v View
	copy(v[:], text)
	return &v
}

func TestFieldReadsOneToSixteenDigits(t *testing.T) {
	const all = "9876543210123456"
	var want int64
	for length := 1; length <= len(all); length++ {
		want = 10*want + int64(all[length-1]-'0')
		value, next := viewOf("x"+all[:length]+" 7").Field(1, ' ')
		if value != want || int(next) != length+2 {
			t.Errorf("%s was read as %d, up to offset %d", all[:length], value, next)
		}
	}
}

func TestFieldDeclinesAnythingElse(t *testing.T) {
	for _, text := range []string{" ", "-1 ", "1.5 ", "1: ", "/1 ", "12\t", "\xb1 ", "12345678901234567 "} {
		if value, _ := viewOf(text).Field(0, ' '); value >= 0 {
			t.Errorf("%q was read as %d", text, value)
		}
	}
}

package report

import (
	"strconv"
	"time"
)

// threeDigits rounds to three significant digits, but never within the integer part.
func threeDigits(x float64) string {
	decimals := 0
	if x < 9.995 {
		decimals = 2
	} else if x < 99.95 {
		decimals = 1
	}
	return strconv.FormatFloat(x, 'f', decimals, 64)
}

// formatCount writes a count or a rate, with commas between the thousands.
func formatCount(x float64) string {
	if x < 100 && x != float64(int(x)) {
		return threeDigits(x)
	}
	text := strconv.FormatFloat(x, 'f', 0, 64)
	for at := len(text) - 3; at > 0; at -= 3 {
		text = text[:at] + "," + text[at:]
	}
	return text
}

func formatDuration(d time.Duration) string { return scaled(float64(d), 1000, "ns", "µs", "ms", "s") }

func formatBytes(size float64) string { return scaled(size, 1024, "B", "KiB", "MiB", "GiB", "TiB") }

func scaled(x, step float64, units ...string) string {
	if x < step {
		return strconv.FormatFloat(x, 'f', 0, 64) + " " + units[0]
	}
	for ; x >= step && len(units) > 1; units = units[1:] {
		x /= step
	}
	return threeDigits(x) + " " + units[0]
}

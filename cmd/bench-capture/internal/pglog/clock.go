package pglog

import (
	"math"
	"strconv"
	"strings"
	"time"
)

// A Time is when an entry was written. It is zero if the log does not say.
type Time struct {
	// Time shows the server's clock. The difference between two is right even
	// across a change of daylight saving time.
	time.Time
	// Zoned is set if the offset from UTC is known too. An abbreviation such as
	// CST names several zones.
	Zoned bool
}

// A Clock reads the times of entries. It remembers the last, as neighbours share their second.
type Clock struct {
	secondText string
	zoneText   string
	second     Time
}

// Read reads the time of an entry.
func (c *Clock) Read(text string) Time {
	if len(text) <= len(time.DateTime) {
		return readEpoch(text)
	}
	secondText := text[:len(time.DateTime)]
	fraction, zoneText, _ := strings.Cut(text[len(secondText):], " ")
	if secondText != c.secondText || zoneText != c.zoneText {
		zone, isKnown := readZone(zoneText)
		second, err := time.ParseInLocation(time.DateTime, secondText, zone)
		if err != nil {
			return Time{}
		}
		*c = Clock{secondText: secondText, zoneText: zoneText, second: Time{Time: second, Zoned: isKnown}}
	}
	part, _ := time.ParseDuration("0" + fraction + "s") // What is no fraction counts as none.
	return Time{Time: c.second.Add(part), Zoned: c.second.Zoned}
}

// readEpoch reads what %n writes.
func readEpoch(text string) Time {
	seconds, err := strconv.ParseFloat(text, 64)
	if err != nil || !(0 < seconds && seconds < 1e11) {
		return Time{}
	}
	return Time{Time: time.UnixMilli(int64(math.Round(seconds * 1000))).UTC(), Zoned: true}
}

// readZone returns a zone, and whether its offset is the true one. For an
// abbreviation, the offset only says how far it is ahead of its winter time.
func readZone(text string) (zone *time.Location, isKnown bool) {
	for _, layout := range []string{"-07", "-0700"} {
		if at, err := time.Parse(layout, text); err == nil {
			_, offset := at.Zone()
			return time.FixedZone(text, offset), true
		}
	}
	const hour = 60 * 60
	switch {
	case text == "UTC" || text == "GMT":
		return time.UTC, true
	case text == "IDT": // Israel's winter time is IST, which in Ireland is the summer time.
		return time.FixedZone(text, 2*hour), false
	case strings.HasSuffix(text, "DT"), text == "CEST", text == "EEST", text == "WEST", text == "MEST", text == "BST", text == "IST":
		return time.FixedZone(text, hour), false
	}
	return time.FixedZone(text, 0), false
}

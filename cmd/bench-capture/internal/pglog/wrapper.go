package pglog

import (
	"bytes"
	"regexp"
	"strconv"
	"strings"
	"time"
)

// A line is one line of the server's, without what its carrier has added.
type line struct {
	text  []byte
	place Place

	// server tells apart the servers that share one log.
	server string
	// source names who wrote the line. It can only continue an entry of the same source.
	source string
	// continuesRecord is set if the carrier had the line in one record with the line before.
	continuesRecord bool

	// These come from syslog, which numbers a process's entries and their parts, as in [7-2].
	process    string
	time       string
	isNumbered bool
	sequence   int // 0 unless both numbers are there
	part       int
	hadEscapes bool // within its text, where they could also be the user's own characters
}

// A wrapper takes off what a carrier has put before a line. It reports whether that was there.
type wrapper func(l *line) bool

// wrappers are tried in this order, until one yields a line of the server's.
var wrappers = []wrapper{unwrapSyslog, unwrapCompose, unwrapTimestamp, unwrapNothing}

func unwrapNothing(*line) bool { return true }

var (
	composeHeader   = regexp.MustCompile(`^(?:\x1b\[[\d;]*m)*([\w.-]+) +\|(?:\x1b\[0m | (?:\x1b\[0m)?|\r?$)`)
	timestampHeader = regexp.MustCompile(`^\d{4}-\d\d-\d\dT[\d:.]+(?:Z|[+-][\d:]+)(?: |\r?$)`)
	syslogHeader    = regexp.MustCompile(`^(?:<\d+>)?(?:\pL{3,4}\.? [ \d]?\d [\d:.]+|(\d{4}-\d\d-\d\dT\S+)|\w{3} \d{4}-\d\d-\d\d [\d:.]+ \S+) ` +
		`((\S+) [^\s\[:]+(?:\[(\d+)\])?):(?: |$)(?:\[(\d+)(?:-(\d+))?\](?: |$))?`)
)

// The groups of syslogHeader.
const (
	syslogISOTime = 1 + iota
	syslogSource
	syslogHost
	syslogProcess
	syslogFirstNumber
	syslogSecondNumber
)

// unwrapCompose reads a line of `docker compose logs`.
func unwrapCompose(l *line) bool {
	header := composeHeader.FindSubmatch(l.text)
	if header == nil {
		return false
	}
	l.text = l.text[len(header[0]):]
	l.server = string(header[1])
	l.source = l.server
	unwrapTimestamp(l)
	return true
}

// unwrapTimestamp reads a line of `docker logs` or `kubectl logs` with --timestamps.
func unwrapTimestamp(l *line) bool {
	header := timestampHeader.Find(l.text)
	l.text = l.text[len(header):]
	return header != nil
}

// unwrapSyslog reads a line of a syslog daemon's file, or of journalctl.
func unwrapSyslog(l *line) bool {
	text := bytes.TrimSuffix(l.text, []byte("\r"))
	header := syslogHeader.FindSubmatch(text)
	if header == nil {
		return false
	}
	l.text = text[len(header[0]):]
	l.server = string(header[syslogHost])
	l.source = string(header[syslogSource])
	l.process = string(header[syslogProcess])
	l.time = string(header[syslogISOTime])
	l.isNumbered = header[syslogFirstNumber] != nil
	if header[syslogSecondNumber] != nil {
		// A number that is too long counts as none.
		l.sequence, _ = strconv.Atoi(string(header[syslogFirstNumber]))
		l.part, _ = strconv.Atoi(string(header[syslogSecondNumber]))
	}
	l.undoEscapes()
	return true
}

var (
	partEscapes  = strings.NewReplacer("#011", "\t", "#015", "\r")
	entryEscapes = strings.NewReplacer("#011", "\t", "#015", "\r", "#012", "\n")
)

// undoEscapes restores the tabs and line ends that a syslog daemon wrote in octal.
func (l *line) undoEscapes() {
	if !bytes.Contains(l.text, []byte("#01")) {
		return
	}
	escapes := entryEscapes
	if l.part > 0 {
		escapes = partEscapes // The server has made a part of each line.
	}
	rest, isIndented := strings.CutPrefix(string(l.text), "#011")
	restored := escapes.Replace(rest)
	l.hadEscapes = len(restored) != len(rest)
	if isIndented {
		restored = "\t" + restored
	}
	l.text = []byte(restored)
}

// serverTime returns syslog's time as the server would write it, or nothing if it has no year.
func (l *line) serverTime() string {
	for _, layout := range []string{time.RFC3339Nano, "2006-01-02T15:04:05-0700"} {
		if at, err := time.Parse(layout, l.time); err == nil {
			return at.Format("2006-01-02 15:04:05.000 -0700")
		}
	}
	return ""
}

package pglog

import (
	"bytes"
	"errors"
	"regexp"
	"slices"
	"strings"
)

// Syslog and Cloud Logging mix the lines of entries that were written at the
// same time, so an entry stays open until this many more have begun.
const maxOpenEntries = 8192

// maxFieldDistance is how many entries may begin between an entry and its DETAIL or the like.
const maxFieldDistance = 1000

// maxSources bounds the memory for a log of many short sessions.
const maxSources = 100_000

var errLateLine = errors.New("this line continues an entry from too far back; give the log of one server, in the order in which it was written")

// An assembler joins the lines of a log in stderr form into entries.
type assembler struct {
	deliver  func(*Entry) error
	matcher  prefixMatcher
	isGiven  bool // the user has named the prefix
	unplaced Unplaced

	unwrap       wrapper
	knowsWrapper bool // of the current file

	// These are used again for each line and each entry, which spares their allocation.
	line     line
	finished Entry

	open      []*draft // oldest first
	openBytes int
	sources   map[string]*source
	latest    *source // of the line before

	// If syslog's numbers run through the whole log without a break, nothing is lost.
	lastSequence  int
	sequenceBreak bool
}

// A source is a container, or a process under syslog, that has written entries.
type source struct {
	entry      *draft // its latest
	blankLines int    // since its latest text

	// These describe its latest line under syslog.
	sequence   int
	part       int
	partLength int
}

// A draft is an entry that may gain more lines.
type draft struct {
	Entry
	message, detail, statement strings.Builder
	unused                     strings.Builder  // HINT, CONTEXT and the like
	field                      *strings.Builder // that a further line continues
	bytes                      int
	delivered                  bool
}

func newAssembler(prefix *Prefix, deliver func(*Entry) error) *assembler {
	a := &assembler{deliver: deliver, isGiven: prefix != nil, unwrap: unwrapNothing, sources: map[string]*source{}}
	if a.isGiven {
		a.matcher.prefixes = []*Prefix{prefix}
	} else {
		a.matcher.prefixes = wellKnownPrefixes()
	}
	return a
}

func (a *assembler) startFile() { a.knowsWrapper = false }

// addFileLine takes a line as a file has it.
func (a *assembler) addFileLine(text []byte, place Place, whole bool) error {
	if !a.knowsWrapper {
		a.findWrapper(text)
	}
	a.line = line{text: text, place: place}
	l := &a.line
	if !a.unwrap(l) {
		// It is the carrier's own remark, or the rest of a line that was wrapped.
		if err := a.continueEntry(a.latest, l); err != nil {
			return place.wrap(err)
		}
		return a.checkEnd(l, whole)
	}
	for text := range bytes.SplitSeq(l.text, []byte("\n")) { // Syslog can have a whole entry on one line.
		l.text = text
		if err := a.add(l); err != nil {
			return err
		}
		l.isNumbered = false
	}
	return a.checkEnd(l, whole)
}

// findWrapper looks for the wrapper around a line of the server's.
func (a *assembler) findWrapper(text []byte) {
	for _, unwrap := range wrappers {
		l := &line{text: text}
		if unwrap(l) && a.readPrefix(l, new(Entry)) > 0 {
			a.unwrap = unwrap
			a.knowsWrapper = true
			return
		}
	}
}

// checkEnd deals with a file whose last line has no end. "where id = 12" may
// be what is left of "where id = 123", so only a semicolon shows that all is there.
func (a *assembler) checkEnd(l *line, whole bool) error {
	text := bytes.TrimSpace(l.text)
	if whole || a.latest == nil || len(text) == 0 || bytes.HasSuffix(text, []byte(";")) {
		return nil
	}
	a.latest.entry.Damaged = true
	return l.place.wrap(ErrCutOff)
}

// add takes a line of the server's.
func (a *assembler) add(l *line) error {
	if err := a.place(l); err != nil {
		return l.place.wrap(err)
	}
	mostOpen := maxOpenEntries
	if len(a.sources) == 1 {
		mostOpen = maxFieldDistance // Only a field can go back to an earlier entry.
	}
	for len(a.open) > mostOpen || len(a.open) > 1 && a.openBytes > maxEntryBytes {
		if err := a.deliverOldest(); err != nil {
			return err
		}
	}
	return nil
}

// place starts an entry with a line, or adds the line to one.
func (a *assembler) place(l *line) error {
	from := a.sources[l.source]
	a.latest = from
	if from != nil && l.part > 1 && (l.sequence != from.sequence || l.part != from.part+1) {
		// A part is missing, and perhaps the start of this line's entry.
		from.entry.Damaged = true
		a.noteUnplaced(l)
		return nil
	}
	var head Entry
	var length int
	if !bytes.HasPrefix(l.text, []byte("\t")) {
		length = a.readPrefix(l, &head)
	}
	var err error
	switch {
	case length == 0:
		err = a.continueEntry(from, l)
	case head.Session == "":
		return errNoSession
	case isSecondary(head.Severity):
		err = a.addField(from, &head, l, length)
	default:
		err = a.startEntry(from, &head, l, length)
	}
	if from = a.latest; from != nil && l.isNumbered {
		from.part = l.part
		from.partLength = len(l.text)
	}
	return err
}

// isSecondary reports whether a line of this severity is a field of the entry before.
func isSecondary(severity string) bool {
	switch severity {
	case "DETAIL", "STATEMENT", "HINT", "QUERY", "CONTEXT", "LOCATION", "BACKTRACE":
		return true
	}
	return false
}

// readPrefix sets the entry to what the start of a line says, and returns where
// the message begins. That is 0 if the line has no prefix that we know.
func (a *assembler) readPrefix(l *line, entry *Entry) int {
	head := headOf(l.text)
	if head == nil {
		return 0
	}
	found, fits := a.matcher.match(head)
	if !fits || !a.isGiven && !l.isNumbered && !found.prefix.namesSession() {
		return 0
	}
	length := found.read(string(head), entry)
	if l.isNumbered && entry.Session == "" {
		entry.Session = l.process
		entry.Process = l.process
	}
	if entry.Time == "" && l.time != "" {
		entry.Time = l.serverTime()
	}
	if l.server != "" && entry.Session != "" {
		entry.Session = l.server + " " + entry.Session
	}
	return length
}

func (a *assembler) startEntry(from *source, head *Entry, l *line, prefixLength int) error {
	if from == nil {
		from = a.newSource(l.source)
	}
	entry := &draft{Entry: *head}
	entry.Place = l.place
	entry.field = &entry.message
	if l.sequence > 0 {
		a.sequenceBreak = a.sequenceBreak || a.lastSequence > 0 && l.sequence != a.lastSequence+1
		entry.AfterGap = a.sequenceBreak && from.sequence > 0 && l.sequence > from.sequence+1
		if entry.AfterGap {
			from.entry.Damaged = true // The gap may have taken its last lines.
		}
		a.lastSequence = l.sequence
		from.sequence = l.sequence
	}
	from.entry = entry
	from.blankLines = 0
	a.latest = from
	a.open = append(a.open, entry)
	return a.extend(entry, l, "", l.text[prefixLength:])
}

func (a *assembler) newSource(name string) *source {
	if len(a.sources) >= maxSources {
		for name, old := range a.sources {
			if old.entry.delivered {
				delete(a.sources, name)
			}
		}
	}
	a.sources[name] = new(source)
	return a.sources[name]
}

// addField adds a DETAIL or the like to the latest entry of its session.
func (a *assembler) addField(from *source, head *Entry, l *line, prefixLength int) error {
	var entry *draft
	for _, candidate := range slices.Backward(a.open[max(len(a.open)-maxFieldDistance, 0):]) {
		if candidate.Session == head.Session {
			entry = candidate
			break
		}
	}
	if from != nil && from.entry.Session == head.Session && !from.entry.delivered {
		entry = from.entry
	}
	if entry == nil || from == nil {
		// The log has begun behind its entry. The field's further lines go with it.
		a.noteUnplaced(l)
		return a.startEntry(from, head, l, prefixLength)
	}
	switch head.Severity {
	case "DETAIL":
		entry.field = &entry.detail
	case "STATEMENT":
		entry.field = &entry.statement
	default:
		entry.field = &entry.unused
	}
	if entry.field != &entry.unused && entry.field.Len() > 0 {
		// An entry has each field once, so this one's own entry is missing.
		entry.Damaged = true
		a.noteUnplaced(l)
	}
	entry.field.Reset()
	from.entry = entry
	from.blankLines = 0
	return a.extend(entry, l, "", l.text[prefixLength:])
}

var statementLine = regexp.MustCompile(`^.{0,1000}?LOG:  (\w{5}: )?(duration:|statement:|execute) `)

// continueEntry deals with a line that has no prefix. The server starts such a
// line with a tab, which may since have become blanks or been lost.
func (a *assembler) continueEntry(from *source, l *line) error {
	hasTab := bytes.HasPrefix(l.text, []byte("\t"))
	switch {
	case !hasTab && len(bytes.TrimSpace(l.text)) == 0:
		if from != nil {
			from.blankLines++
		}
		return nil
	case !hasTab && !l.continuesRecord && bytes.Contains(l.text, []byte("LOG:  ")) && statementLine.Match(l.text):
		if a.isGiven && !l.isNumbered && !a.matcher.prefixes[0].namesSession() {
			return errNoSession
		}
		return ErrPrefix
	case from == nil:
		if l.source == "" || l.part > 0 || hasTab { // Other programs share syslog and Compose's output.
			a.noteUnplaced(l)
		}
		return nil
	}
	entry := from.entry
	separator, text, canJoin := from.joint(l)
	switch {
	case canJoin && entry.delivered && l.isNumbered:
		return errLateLine
	case !canJoin || entry.delivered || l.part == 0 && !l.place.InSameFile(entry.Place):
		// It may be the rest of the statement, or what an archive_command printed.
		entry.Damaged = true
		a.noteUnplaced(l)
		return nil
	case from.blankLines > 0:
		// They were lines of the entry, and have lost their tabs.
		separator = strings.Repeat("\n", min(from.blankLines, maxEntryBytes)) + separator
		entry.SpacingUnsure = true
		from.blankLines = 0
	}
	return a.extend(entry, l, separator, text)
}

// joint says how a line without a prefix goes on from the source's latest entry.
func (s *source) joint(l *line) (separator string, text []byte, canJoin bool) {
	// Under syslog, the server also splits a line that is over 900 bytes. It does
	// so before the last white space that fits, or else within a word.
	const splitLength = 900 - 10 // A split spares a character of several bytes.
	const tabWidth = 8           // as journalctl prints one
	text, hasTab := bytes.CutPrefix(l.text, []byte("\t"))
	mayBeSplit := l.isNumbered && s.partLength+firstWordEnd(l.text) >= splitLength
	switch {
	case hasTab:
		if mayBeSplit {
			s.entry.SpacingUnsure = true
		}
		return "\n", text, true
	case mayBeSplit && !bytes.HasPrefix(text, bytes.Repeat([]byte(" "), tabWidth)):
		return "", text, true
	case l.continuesRecord:
		return "\n", text, true
	case text[0] == ' ':
		s.entry.SpacingUnsure = true
		return "\n", text, true
	}
	return "", nil, false
}

// firstWordEnd returns the position of the first white space but for the text's first byte.
func firstWordEnd(text []byte) int {
	if end := bytes.IndexAny(text[1:], " \t"); end >= 0 {
		return 1 + end
	}
	return len(text)
}

func (a *assembler) extend(entry *draft, l *line, separator string, text []byte) error {
	entry.field.WriteString(separator)
	entry.field.Write(text)
	entry.SpacingUnsure = entry.SpacingUnsure || l.hadEscapes
	entry.bytes += len(separator) + len(text)
	a.openBytes += len(separator) + len(text)
	if entry.bytes > maxEntryBytes {
		return errTooLong
	}
	return nil
}

func (a *assembler) noteUnplaced(l *line) {
	if a.unplaced.Lines == 0 {
		a.unplaced.First = l.place
	}
	a.unplaced.Lines++
}

func (a *assembler) deliverOldest() error {
	oldest := a.open[0]
	a.open[0] = nil
	a.open = a.open[1:]
	a.openBytes -= oldest.bytes
	a.finished = oldest.Entry
	entry := &a.finished
	entry.Message = withoutCRLF(oldest.message.String())
	entry.Detail = withoutCRLF(oldest.detail.String())
	entry.Statement = withoutCRLF(oldest.statement.String())
	*oldest = draft{delivered: true} // Its source may keep it for long.
	return a.deliver(entry)
}

// withoutCRLF undoes a file's CRLF line ends. Unless the last line has one too,
// a CR is the client's own, and may be part of a value.
func withoutCRLF(field string) string {
	field, hadCR := strings.CutSuffix(field, "\r")
	if !hadCR {
		return field
	}
	return strings.ReplaceAll(field, "\r\n", "\n")
}

// flush passes on all open entries.
func (a *assembler) flush() error {
	for len(a.open) > 0 {
		if err := a.deliverOldest(); err != nil {
			return err
		}
	}
	return nil
}

// Package ini reads and writes the INI files of bench-kv and of suites. It is
// written out because every message needs its line, which INI libraries do not keep.
package ini

import (
	"errors"
	"fmt"
	"io"
	"regexp"
	"strconv"
	"strings"

	"github.com/benchpipe/benchpipe/pkg/text"
)

const maxFileMiB = 1

// A Section is a heading and the settings under it, in the order of the file.
// Settings above the first heading form a section without a name.
type Section struct {
	Name     string
	Origin   string // as in "file:3"
	Settings []Setting
}

// A Setting is one line of key = value.
type Setting struct {
	Key, Value string
	Written    string // the value with any quotes that it had
	Comment    string // what follows on its line
	Origin     string
}

var (
	lineEnd = regexp.MustCompile(`\r\n?|\n`)
	// A ; or # that directly follows other text is part of it.
	comment = regexp.MustCompile(`(^|\s)[;#](.*)`)
)

// Read reads a file. The path is only for messages.
func Read(path string, input io.Reader) ([]Section, error) {
	content, err := text.ReadAll(input, maxFileMiB)
	if errors.Is(err, text.ErrTooLarge) {
		return nil, fmt.Errorf("%s: larger than %d MiB, which is the limit for a configuration file", path, maxFileMiB)
	} else if err != nil {
		return nil, err
	}
	var sections []Section
	for i, line := range lineEnd.Split(content, -1) {
		origin := fmt.Sprintf("%s:%d", path, i+1)
		bare, _ := cutComment(line)
		key, _, isSetting := strings.Cut(bare, "=")
		switch {
		case bare == "":
		case strings.HasPrefix(bare, "[") && strings.HasSuffix(bare, "]"):
			sections = append(sections, Section{Name: strings.TrimSpace(bare[1 : len(bare)-1]), Origin: origin})
		case !isSetting || key == "":
			return nil, fmt.Errorf("%s: want key = value or [section], not %.40q", origin, bare)
		default:
			if len(sections) == 0 {
				sections = append(sections, Section{Origin: origin})
			}
			setting, last := Setting{Key: strings.TrimSpace(key), Origin: origin}, &sections[len(sections)-1]
			_, rest, _ := strings.Cut(line, "=")
			setting.Value, setting.Written, setting.Comment = readValue(rest)
			last.Settings = append(last.Settings, setting)
		}
	}
	return sections, nil
}

func cutComment(text string) (before, remark string) {
	if at := comment.FindStringSubmatchIndex(text); at != nil {
		text, remark = text[:at[0]], text[at[4]:]
	}
	return strings.TrimSpace(text), strings.TrimSpace(remark)
}

// readValue takes what is inside double quotes, if they enclose the whole value
// but for a comment, and otherwise the plain value.
func readValue(text string) (value, written, remark string) {
	trimmed := strings.TrimSpace(text)
	if quoted, err := strconv.QuotedPrefix(trimmed); err == nil && trimmed[0] == '"' {
		rest, remark := cutComment(trimmed[len(quoted):])
		if value, err := strconv.Unquote(quoted); err == nil && rest == "" {
			return value, quoted, remark
		}
	}
	value, remark = cutComment("=" + text) // a ; or # right after the = is part of the value
	value = strings.TrimSpace(value[1:])
	return value, value, remark
}

// AppendSetting writes a line that Read reads back exactly.
func AppendSetting(text []byte, key, value string) []byte {
	if quoted := strconv.Quote(value); quoted != `"`+value+`"` || value != strings.TrimSpace(value) || comment.MatchString(value) {
		value = quoted
	}
	return fmt.Appendf(text, "%s = %s\n", key, value)
}

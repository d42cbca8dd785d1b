package config

import (
	"fmt"
	"io"
	"os"
	"regexp"
	"strconv"
	"strings"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/benchpipe/benchpipe/cmd/bench-kv/internal/engine"
)

const (
	benchSection = "bench"
	maxFileSize  = 1 << 20
)

// sections holds each section's keys in the order of the file.
type sections map[string][]engine.Option

func readFile(path string, stdin io.Reader) (sections, error) {
	input := stdin
	if path != "-" {
		file, err := os.Open(path)
		if err != nil {
			return nil, err
		}
		defer file.Close()
		input = file
	}
	text, err := io.ReadAll(transform.NewReader(io.LimitReader(input, maxFileSize+1), unicode.BOMOverride(transform.Nop)))
	if err != nil {
		return nil, err
	} else if len(text) > maxFileSize {
		return nil, fmt.Errorf("%s: larger than 1 MiB, which is the limit for a configuration file", path)
	}
	return parseINI(path, string(text))
}

var (
	lineEnd = regexp.MustCompile(`\r\n?|\n`)
	// A ; or # that directly follows other text is part of it.
	comment = regexp.MustCompile(`(^|\s)[;#].*`)
)

// parseINI is written out because every message needs its line, which INI
// libraries do not keep.
func parseINI(path, text string) (sections, error) {
	parsed, section := sections{}, ""
	for i, line := range lineEnd.Split(text, -1) {
		origin := fmt.Sprintf("%s:%d", path, i+1)
		bare := strings.TrimSpace(comment.ReplaceAllString(line, ""))
		key, value, isSetting := strings.Cut(bare, "=")
		switch {
		case bare == "":
		case strings.HasPrefix(bare, "[") && strings.HasSuffix(bare, "]"):
			section = strings.ToLower(strings.TrimSpace(bare[1 : len(bare)-1]))
			if _, err := engine.Lookup(section); err != nil && section != benchSection {
				return nil, fmt.Errorf("%s: a section is [bench] or names an engine: %w", origin, err)
			}
		case !isSetting || key == "":
			return nil, fmt.Errorf("%s: want key = value or [section], not %.40q", origin, bare)
		case section == "":
			return nil, fmt.Errorf("%s: this key is in no section; put [bench] above it", origin)
		default:
			_, whole, _ := strings.Cut(line, "=")
			option := engine.Option{Key: strings.TrimSpace(key), Value: unquote(whole, strings.TrimSpace(value)), Origin: origin}
			parsed[section] = append(parsed[section], option)
		}
	}
	return parsed, nil
}

// unquote returns what is inside double quotes, if they enclose the whole value
// but for a comment, and otherwise the plain value.
func unquote(whole, plain string) string {
	whole = strings.TrimSpace(whole)
	if quoted, err := strconv.QuotedPrefix(whole); err == nil && whole[0] == '"' {
		if value, err := strconv.Unquote(quoted); err == nil && strings.TrimSpace(comment.ReplaceAllString(whole[len(quoted):], "")) == "" {
			return value
		}
	}
	return plain
}

// appendSetting writes a line that parseINI reads back exactly.
func appendSetting(text []byte, key, value string) []byte {
	if quoted := strconv.Quote(value); quoted != `"`+value+`"` || value != strings.TrimSpace(value) || comment.MatchString(value) {
		value = quoted
	}
	return fmt.Appendf(text, "%s = %s\n", key, value)
}

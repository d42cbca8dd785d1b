package cli

import (
	"regexp"
	"strings"
)

var (
	// A URL's password runs to the last @ of the line, as a malformed one may hold
	// slashes, blanks and further @ signs. A quote behind an @ ends the URL.
	urlPassword = regexp.MustCompile(`(\w://[^:/\[\s]*:)([^@\n]*(?:@[^@"\n]*)*?)@([^@"\n]*(?:["\n]|$))`)
	urlScheme   = regexp.MustCompile(`\s\S*\w://`)
	// The same shape is a port and a path, unless a host and more follow the @.
	portAndMore = regexp.MustCompile(`^\d{4,5}[/?,")\s]`)
	hostAndMore = regexp.MustCompile(`^[\w.-]+(?:/|:\d)`)
	// An unquoted value ends before the punctuation of the message that quotes it.
	keywordPassword = regexp.MustCompile(`(?i)(password\s*=\s*)(?:'(?:\\.|[^'\\])*'?|\S*[^\s"):])`)

	secretWord = regexp.MustCompile(`(?i)pass|pw|secret|token|credential|conninfo|dsn|(api|access|private|encryption)_?key`)
	// Hiding these would cost what tells one configuration from another.
	harmlessWord = regexp.MustCompile(`(?i)bypass|passes|passive|passenger|tokens|tokeniz|upward`)
	// In startup options, a backslash keeps a space within a value.
	assignment = regexp.MustCompile(`([^=\s]+)=((?:\\.|\S)+)`)
)

// HidePasswords masks the passwords of any URLs and connection strings in a
// text. One unset shell variable can make such a string the value of any option.
func HidePasswords(text string) string {
	var masked strings.Builder
	start := 0
	for _, next := range append(urlScheme.FindAllStringIndex(text, -1), []int{len(text)}) {
		masked.WriteString(urlPassword.ReplaceAllStringFunc(text[start:next[0]], hideURLPassword))
		start = next[0]
	}
	return keywordPassword.ReplaceAllString(masked.String(), "$1***")
}

func hideURLPassword(url string) string {
	parts := urlPassword.FindStringSubmatch(url)
	if portAndMore.MatchString(parts[2]) && !hostAndMore.MatchString(parts[3]) {
		return url
	}
	return parts[1] + "***@" + parts[3]
}

// HideSecret returns what may be recorded of a value that the user has named:
// nothing if the name suggests a secret, and otherwise the value without its
// passwords and without the values of any such names within it.
func HideSecret(name, value string) string {
	if SuggestsSecret(name) {
		return "(hidden)"
	}
	return assignment.ReplaceAllStringFunc(HidePasswords(value), hideAssignment)
}

func hideAssignment(text string) string {
	parts := strings.Split(text, "=")
	for i, name := range parts[:len(parts)-1] {
		if SuggestsSecret(name) {
			return strings.Join(parts[:i+1], "=") + "=***"
		}
	}
	return text
}

// SuggestsSecret reports whether a name is one that people give to a password or a key.
func SuggestsSecret(name string) bool {
	return secretWord.MatchString(harmlessWord.ReplaceAllString(name, " "))
}

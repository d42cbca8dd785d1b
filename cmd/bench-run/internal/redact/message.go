package redact

import (
	"strings"
	"unicode"

	"github.com/benchpipe/benchpipe/pkg/cli"
)

// Presentable returns a message as one short line without secrets.
func Presentable(message string, secrets []string) string {
	const mostCharacters = 400
	for _, secret := range secrets {
		if secret != "" {
			message = strings.ReplaceAll(message, secret, "***")
		}
	}
	words := strings.FieldsFunc(cli.HidePasswords(message), func(c rune) bool { return unicode.IsSpace(c) || unicode.IsControl(c) })
	line := []rune(strings.Join(words, " "))
	if len(line) > mostCharacters {
		return string(line[:mostCharacters]) + "..."
	}
	return string(line)
}

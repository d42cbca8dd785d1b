package cli

import "regexp"

var (
	urlPassword = regexp.MustCompile(`(\w://[^:/@\s]*:)[^/\s]*@`)
	// An unquoted value ends before the punctuation of the message that quotes it.
	keywordPassword = regexp.MustCompile(`(?i)(password\s*=\s*)(?:'(?:\\.|[^'\\])*'?|\S*[^\s"):])`)
)

// HidePasswords masks the passwords of any URLs and connection strings in a
// text. One unset shell variable can make such a string the value of any option.
func HidePasswords(text string) string {
	return keywordPassword.ReplaceAllString(urlPassword.ReplaceAllString(text, "$1***@"), "$1***")
}

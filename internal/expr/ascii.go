package expr

// IsDigit reports whether c is a decimal digit.
func IsDigit(c byte) bool { return '0' <= c && c <= '9' }

// IsSpace reports whether c is white space in the C locale.
func IsSpace(c byte) bool { return c == ' ' || '\t' <= c && c <= '\r' }

// Span returns the index of the first byte from start on that is not in a class.
func Span[T string | []byte](text T, start int, class func(byte) bool) int {
	for start < len(text) && class(text[start]) {
		start++
	}
	return start
}

// Lower folds ASCII letters only, so that no other letter can spell a keyword.
func Lower(word string) string {
	first := 0
	for first < len(word) && !isUpper(word[first]) {
		first++
	}
	if first == len(word) {
		return word
	}
	folded := []byte(word)
	for i := first; i < len(folded); i++ {
		if isUpper(folded[i]) {
			folded[i] += 'a' - 'A'
		}
	}
	return string(folded)
}

func isUpper(c byte) bool { return 'A' <= c && c <= 'Z' }

// IntegerPrefix finds the leading "spaces, sign, digits" of a text, any of which
// may be missing. The sign is at start, and the digits run from digits to end.
func IntegerPrefix[T string | []byte](text T) (start, digits, end int) {
	start = Span(text, 0, IsSpace)
	digits = start
	if digits < len(text) && (text[digits] == '+' || text[digits] == '-') {
		digits++
	}
	return start, digits, Span(text, digits, IsDigit)
}

// Package text turns the bytes of a file that a user saved into UTF-8. It is
// the only place that knows of byte-order marks and UTF-16.
package text

import (
	"errors"
	"fmt"
	"io"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// NewReader returns the text of a file. A file that starts with a byte-order
// mark is decoded as the mark says, and any other is passed on unchanged.
func NewReader(file io.Reader) io.Reader {
	return transform.NewReader(file, unicode.BOMOverride(transform.Nop))
}

// ErrTooLarge is the cause of ReadAll's error for a file past its limit.
var ErrTooLarge = errors.New("too large")

// ReadAll returns the whole text of a file, as NewReader decodes it. It stops
// with an error once the text is longer than limit MiB.
func ReadAll(file io.Reader, limitMiB int) (string, error) {
	limit := int64(limitMiB) << 20
	content, err := io.ReadAll(io.LimitReader(NewReader(file), limit+1))
	if err != nil {
		return "", err
	}
	if int64(len(content)) > limit {
		return "", fmt.Errorf("%w: the limit is %d MiB", ErrTooLarge, limitMiB)
	}
	return string(content), nil
}

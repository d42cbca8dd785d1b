// Package scripthash lets a run's settings tell an edited script from its original.
package scripthash

import (
	"crypto/sha256"
	"encoding/hex"
	"strings"
)

// Record adds a script's hash to settings.
func Record(settings map[string]string, name, text string) {
	settings["script_hash."+name] = Of(text)
}

// Of returns the hash of a script. The text has lost any byte-order mark in
// decoding; line endings and space around it make no difference either.
func Of(text string) string {
	sum := sha256.Sum256([]byte(strings.ReplaceAll(strings.TrimSpace(text), "\r\n", "\n")))
	return hex.EncodeToString(sum[:6])
}

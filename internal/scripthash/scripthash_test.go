package scripthash

import "testing"

// Archives hold these hashes, so a later release must arrive at the same.
func TestHashIsOfTheTextAlone(t *testing.T) {
	for _, text := range []string{"a\nb", "a\nb\n", "\r\na\r\nb \r\n\r\n"} {
		settings := map[string]string{}
		if Record(settings, "q", text); settings["script_hash.q"] != "7e18f737311b" {
			t.Errorf("%q gave %v", text, settings)
		}
	}
}

package config

import (
	"fmt"
	"io"
	"os"
	"strings"

	"github.com/benchpipe/benchpipe/cmd/bench-kv/internal/engine"
	"github.com/benchpipe/benchpipe/internal/ini"
)

const benchSection = "bench"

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
	read, err := ini.Read(path, input)
	if err != nil {
		return nil, err
	}
	parsed := sections{}
	for _, section := range read {
		name := strings.ToLower(section.Name)
		if name == "" && len(section.Settings) > 0 {
			return nil, fmt.Errorf("%s: this key is in no section; put [bench] above it", section.Settings[0].Origin)
		}
		if name != benchSection {
			if name, err = parseSectionName(name); err != nil {
				return nil, fmt.Errorf("%s: a section is [bench] or names an engine: %w", section.Origin, err)
			}
		}
		options := parsed[name] // a variant needs none
		for _, setting := range section.Settings {
			options = append(options, engine.Option{Key: setting.Key, Value: setting.Value, Origin: setting.Origin})
		}
		parsed[name] = options
	}
	return parsed, nil
}

package suite

import (
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/benchpipe/benchpipe/internal/ini"
)

var sqlState = regexp.MustCompile(`^[0-9A-Z]{5}$`)

// runKeys reads the section [run].
func (s *Suite) runKeys() keys {
	run := &s.Run
	return keys{
		"protocol": func(setting ini.Setting) (err error) {
			run.Protocol, err = oneOf(setting, "simple", "extended", "prepared")
			return err
		},
		"max_tries": func(setting ini.Setting) (err error) {
			run.MaxTries, err = wholeNumber(setting.Value, 1)
			return err
		},
		"retry_on": func(setting ini.Setting) error {
			run.RetryOn = splitList(strings.ToUpper(setting.Value))
			if slices.ContainsFunc(run.RetryOn, func(code string) bool { return !sqlState.MatchString(code) }) {
				return errors.New("want SQLSTATEs with commas between, as in 23505, 55P03")
			}
			return nil
		},
		"continue_on_error": either(&run.ContinueOnError, "true", "false"),
		"captured":          either(&run.Captured, "true", "false"),
		"read_only":         either(&run.ReadOnly, "true", "false"),
		"pipelines":         either(&run.OptionalPipelines, "optional", "required"),
		"left_out_percent": func(setting ini.Setting) error {
			share, err := strconv.ParseFloat(setting.Value, 64)
			if err != nil || !(0 <= share && share <= 100) {
				return errors.New("want a number from 0 to 100")
			}
			run.LeftOutPercent = &share
			return nil
		},
		"per_minute": func(setting ini.Setting) error {
			if run.PerMinute = setting.Value; s.texts["scripts/"+setting.Value+".sql"] == "" {
				return errors.New("want a script that is in a mix")
			}
			return nil
		},
		"per_minute_label": verbatim(&run.PerMinuteLabel),
	}
}

func oneOf(setting ini.Setting, words ...string) (string, error) {
	if word := strings.ToLower(setting.Value); slices.Contains(words, word) {
		return word, nil
	}
	return "", fmt.Errorf("want one of %s", strings.Join(words, ", "))
}

func either(into *bool, yes, no string) func(ini.Setting) error {
	return func(setting ini.Setting) error {
		word, err := oneOf(setting, yes, no)
		*into = word == yes
		return err
	}
}

func splitList(list string) []string {
	items := strings.Split(list, ",")
	for i, item := range items {
		items[i] = strings.TrimSpace(item)
	}
	return items
}

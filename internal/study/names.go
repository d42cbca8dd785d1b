package study

import (
	"cmp"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/benchpipe/benchpipe/pkg/input"
	"github.com/benchpipe/benchpipe/pkg/result"
	"github.com/benchpipe/benchpipe/pkg/stream"
)

// tellApart adds labels where configurations would otherwise have the same
// name, or pass for points of one curve: their files, or else the settings in
// which they differ, or else numbers.
func tellApart(all []*Configuration) {
	for _, c := range all {
		if c.Phase != stream.PhaseRun {
			c.Shown[PhaseLabel] = string(c.Phase)
		}
	}
	labelFiles(all, filepath.Base)
	labelFiles(all, filepath.Clean)
	if all[0].Shown[FileLabel] == "" {
		labelSettings(all, ScriptsLabel, "scale", "protocol")
	}
	for _, c := range slices.Concat(namesakes(all)...) {
		labelTellingSettings(c)
	}
	for _, same := range namesakes(all) {
		for i, c := range same {
			c.Shown[OrdinalLabel] = strconv.Itoa(i + 1)
		}
	}
}

// labelTellingSettings adds the settings that set a configuration apart, unless
// they are too many for a name.
func labelTellingSettings(c *Configuration) {
	const mostSettings = 3
	if len(c.Settings) > mostSettings {
		return
	}
	for name, value := range c.Settings {
		if name == ScriptsLabel {
			value = scriptsOf(c)
		}
		c.Shown[name] = cmp.Or(c.Shown[name], value, "none")
	}
}

// namesakes returns the sets of configurations that still have the same name.
func namesakes(all []*Configuration) [][]*Configuration {
	sets := result.Partition(all, func(c *Configuration) string { return c.Shown.Key() })
	return slices.DeleteFunc(sets, func(same []*Configuration) bool { return len(same) == 1 })
}

// labelFiles names every configuration by its files, if that helps any.
func labelFiles(all []*Configuration, shorten func(path string) string) {
	inSeveralFiles := func(some []*Configuration) bool {
		return len(Distinct(some, func(c *Configuration) string { return c.Runs[0].File })) > 1
	}
	anyUnlabelled := slices.ContainsFunc(all, func(c *Configuration) bool { return len(c.Shown) == 0 })
	helps := anyUnlabelled && inSeveralFiles(all) || slices.ContainsFunc(namesakes(all), inSeveralFiles)
	if !helps {
		return
	}
	for _, c := range all {
		files := Distinct(c.Runs, func(run *result.Run) string { return shorten(InputName(run.File)) })
		c.Shown[FileLabel] = strings.Join(files, " + ")
	}
}

func fileOf(run *result.Run) string { return run.File }

// InputName names a report folder, and not the stream in it.
func InputName(file string) string {
	return strings.TrimSuffix(file, string(filepath.Separator)+input.FolderStream)
}

// labelSettings makes labels of those of the named settings that vary.
func labelSettings(all []*Configuration, names ...string) {
	for _, name := range names {
		setting := func(c *Configuration) string { return c.Runs[0].Settings[name] }
		if len(Distinct(all, setting)) < 2 {
			continue
		}
		for _, c := range all {
			value := setting(c)
			if name == ScriptsLabel {
				value = scriptsOf(c)
			}
			if value != "" && c.Shown[name] == "" {
				c.Shown[name] = value
			}
		}
	}
}

// scriptsOf says what a configuration executed. A long list, such as a captured
// suite has, is only counted.
func scriptsOf(c *Configuration) string {
	const mostListed = 4
	settings := c.Runs[0].Settings
	scripts := settings[ScriptsLabel] // each has its weight behind "@"
	switch count := strings.Count(scripts, "@"); {
	case count == 1:
		name, _, _ := strings.Cut(scripts, "@")
		return name
	case count > mostListed:
		return cmp.Or(settings["suite"], Plural(count, "script"))
	}
	return scripts
}

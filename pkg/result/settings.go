package result

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"
)

const versionPrefix = "version."

// isSeed finds the settings that differ every time, and explain nothing.
func isSeed(name string) bool { return name == "seed" || strings.HasSuffix(name, "_seed") }

// defaultOf returns what it means that a run does not mention a setting.
func defaultOf(name string) string {
	switch name {
	case "protocol":
		return "simple"
	case "max_tries", "scale", "threads", "batch":
		return "1"
	default:
		return ""
	}
}

// valueOf returns a setting, or its default. A generator's own option that is
// off reads as "", however that is spelt. In the families with a dot, such as
// the server's settings, 0 is a value like any other.
func valueOf(settings map[string]string, name string) string {
	value, given := settings[name]
	switch {
	case !given:
		return defaultOf(name)
	case defaultOf(name) == "" && !strings.Contains(name, ".") && slices.Contains([]string{"0", "0s", "false"}, value):
		return ""
	}
	return value
}

// decisiveSettings returns those that repeats must share, without the defaults.
func decisiveSettings(run *Run, ignore []string) map[string]string {
	settings := map[string]string{"tool": run.Tool}
	for name, value := range run.Settings {
		family, _, _ := strings.Cut(name, ".")
		if !isSeed(name) && valueOf(run.Settings, name) != defaultOf(name) && !slices.Contains(ignore, name) && !slices.Contains(ignore, family) {
			settings[name] = value
		}
	}
	return settings
}

// optionalFamilies are the facts that have no default: a run without any of one
// family did not record it, as older releases and runs without a probe do not.
func optionalFamilies() []string { return []string{"script_hash.", "server.", versionPrefix} }

func familyOf(facts map[string]string, prefix string) map[string]string {
	members := map[string]string{}
	for name, value := range facts {
		if strings.HasPrefix(name, prefix) {
			members[name] = value
		}
	}
	return members
}

// assumeUnrecorded gives a run that did not record a family that of the others,
// if they all agree on it.
func assumeUnrecorded(facts map[*Run]map[string]string) {
	for _, prefix := range optionalFamilies() {
		recorded := map[string]map[string]string{}
		for _, known := range facts {
			if members := familyOf(known, prefix); len(members) > 0 {
				recorded[fmt.Sprintf("%q", members)] = members
			}
		}
		for _, members := range recorded {
			for _, known := range facts {
				if len(recorded) == 1 {
					maps.Copy(known, members)
				}
			}
		}
	}
}

// differingKeys returns, in order, the names whose values are not the same in all.
func differingKeys(all ...map[string]string) []string {
	differing := map[string]bool{}
	for _, facts := range all[1:] {
		for _, name := range slices.AppendSeq(slices.Collect(maps.Keys(facts)), maps.Keys(all[0])) {
			if valueOf(facts, name) != valueOf(all[0], name) {
				differing[name] = true
			}
		}
	}
	return slices.Sorted(maps.Keys(differing))
}

// A Difference is a setting, a version or a host fact that is not the same.
type Difference struct {
	Name     string `json:"name"`
	Old      string `json:"old"`
	New      string `json:"new"`
	Category string `json:"category"` // tool, version, setting, host or note
}

// Differences returns the facts in which two sets of runs differ.
func Differences(before, after []*Run) []Difference {
	var found []Difference
	note := func(category string, olds, news map[string]string) {
		const hashes = "script_hash."
		hashed := len(familyOf(olds, hashes)) > 0 && len(familyOf(news, hashes)) > 0
		for _, name := range differingKeys(olds, news) {
			if !isSeed(name) && (hashed || !strings.HasPrefix(name, hashes)) {
				found = append(found, Difference{name, cmp.Or(olds[name], defaultOf(name)), cmp.Or(news[name], defaultOf(name)), category})
			}
		}
	}
	old := Pool(before...)
	current := Pool(after...)
	note("tool", map[string]string{"name": old.Tool}, map[string]string{"name": current.Tool})
	note("version", old.Versions, current.Versions)
	note("setting", withoutServer(old.Settings), withoutServer(current.Settings))
	found = append(found, serverDifferences(before, after)...)
	note("host", old.Host, current.Host)
	note("note", map[string]string{"note": old.Note}, map[string]string{"note": current.Note})
	return found
}

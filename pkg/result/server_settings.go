package result

import (
	"cmp"
	"maps"
	"strconv"
	"strings"
)

const serverPrefix = "server."

func withoutServer(settings map[string]string) map[string]string {
	others := maps.Clone(settings)
	maps.DeleteFunc(others, func(name, _ string) bool { return strings.HasPrefix(name, serverPrefix) })
	return others
}

// serverVersion returns the major version of a run's PostgreSQL server, or 0.
func serverVersion(run *Run) int {
	text := run.Versions["server"]
	major, _ := strconv.Atoi(strings.TrimSuffix(text, strings.TrimLeft(text, "0123456789")))
	return major
}

// serverValues returns the values of the server's settings that a run knows.
func serverValues(run *Run) map[string]string {
	values := familyOf(run.Settings, serverPrefix)
	if len(values) == 0 && len(run.Defaults) == 0 {
		return nil // It had no probe.
	}
	all := map[string]string{}
	if len(run.Defaults) == 0 && serverVersion(run) >= 15 {
		// Older streams lack the defaults. This one became the value that initdb
		// had always written, so they mention it for some versions and not for others.
		all[serverPrefix+"shared_buffers"] = "128MB"
	}
	maps.Copy(all, run.Defaults)
	maps.Copy(all, values)
	for name, value := range all {
		all[name] = cmp.Or(respelt[name+"="+value], value)
	}
	return all
}

// respelt gives one spelling to the values that versions of PostgreSQL spell differently.
var respelt = map[string]string{
	"server.log_connections=":   "off",
	"server.wal_compression=on": "pglz",
}

// serverDifferences compares the values in effect of the server's settings.
func serverDifferences(before, after []*Run) []Difference {
	olds := allValues(before, serverValues)
	news := allValues(after, serverValues)
	if len(olds) == 0 || len(news) == 0 {
		return nil // Nothing is known of one side.
	}
	oldSettings := Pool(before...).Settings
	newSettings := Pool(after...).Settings
	isGiven := func(settings map[string]string, name string) bool {
		_, given := settings[name]
		return given
	}
	var found []Difference
	for _, name := range differingKeys(olds, news) {
		// A default that only one side has is of a setting that the other's version
		// lacks, or that the other's stream did not record.
		isComparable := isGiven(olds, name) && isGiven(news, name) || isGiven(oldSettings, name) || isGiven(newSettings, name)
		// The clients' own value, from --set or --vary, is the one in effect.
		own := "set." + strings.ToLower(strings.TrimPrefix(name, serverPrefix))
		isOverridden := isGiven(oldSettings, own) && isGiven(newSettings, own)
		if isComparable && !isOverridden && !isSeed(name) {
			found = append(found, Difference{Name: name, Old: olds[name], New: news[name], Category: "setting"})
		}
	}
	return found
}

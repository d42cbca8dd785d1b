package pgconnect

import (
	"cmp"
	"maps"
	"os"
	"slices"
	"strings"
)

// OnDatabase returns a copy of c that leads to another database of the same
// server. The password file's line for the first database serves it too.
func (c *Config) OnDatabase(name string) *Config {
	other := c.Copy()
	other.namedDatabase = cmp.Or(c.namedDatabase, c.Database)
	other.Database = name
	return other
}

// WithDefault returns a copy of c whose sessions start with a setting, unless c
// gives it already. [Config.Environ] passes it on.
func (c *Config) WithDefault(name, value string) *Config {
	escape := strings.NewReplacer(`\`, `\\`, " ", `\ `, "\t", "\\\t", "\n", "\\\n", "\r", "\\\r", "\f", "\\\f", "\v", "\\\v")
	// Of two values for a setting, the server takes the later.
	options := "-c " + escape.Replace(name+"="+value) + " " + c.RuntimeParams["options"]
	other := c.Copy()
	other.RuntimeParams["options"] = options
	other.given = maps.Clone(c.given)
	other.given["options"] = options
	return other
}

// Environ returns this process's environment, with PG* variables that lead a
// libpq program to the database of c. They include the password, if it is known.
func (c *Config) Environ() []string {
	values := map[string]string{
		"PGDATABASE": c.Database,
		"PGSERVICE":  "", // It would win over the others, which have all that it says.
	}
	for name, keyword := range keywords {
		if keyword.variable != "" {
			values[keyword.variable] = c.given[name]
		}
	}
	values["PGPASSWORD"] = c.passwordFor(c.endpoints[0])

	environ := slices.DeleteFunc(os.Environ(), func(entry string) bool {
		variable, _, _ := strings.Cut(entry, "=")
		_, replaced := values[variable]
		return replaced
	})
	for _, variable := range slices.Sorted(maps.Keys(values)) {
		if values[variable] != "" {
			environ = append(environ, variable+"="+values[variable])
		}
	}
	return environ
}

// passwordFor returns the password for one of the hosts, or "" if none is known.
func (c *Config) passwordFor(e endpoint) string {
	if c.Password != "" {
		return c.Password
	}
	return c.keyring.lookUp(e, cmp.Or(c.namedDatabase, c.Database), c.User)
}

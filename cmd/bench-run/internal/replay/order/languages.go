package order

import (
	"cmp"
	"regexp"
	"strings"
)

// notSQLSyntax matches what SQL would take for a quote or a comment, but keeps a
// quoted name apart. It also matches a COPY at the start of a string.
var notSQLSyntax = regexp.MustCompile(`(?i)\\?"(\w+)\\?"|(['"{]\s*copy\s)|\\[nt]|--|/\*|['"$\\]`)

// unquotedDDLVerb matches a verb of DDL that is not a quoted name.
var unquotedDDLVerb = regexp.MustCompile(`(?i)\b(?:` + strings.Join(ddlVerbs, "|") + `)\s`)

// searchable returns the source in a form that can be read as SQL. Another language
// has its SQL in strings, and its own rules for those, so all its text counts.
func (r routine) searchable() string {
	if r.Language == "sql" || r.Language == "plpgsql" {
		return r.Source
	}
	text := notSQLSyntax.ReplaceAllStringFunc(r.Source, func(match string) string {
		switch parts := notSQLSyntax.FindStringSubmatch(match); {
		case parts[1] != "":
			return ` "` + parts[1] + `" `
		case parts[2] != "":
			return "; copy "
		default:
			return " "
		}
	})
	// Any verb may be the first word of a string, so an empty string marks it as a start.
	return unquotedDDLVerb.ReplaceAllString(text, " '' $0")
}

// systemAccess matches the usual ways of Python, Perl and Tcl to the network, to
// programs and to files, except for Python's imports.
var systemAccess = regexp.MustCompile(`(?m)\b(os\.(?:system|popen|exec\w*|remove|unlink|rename|kill))\b` +
	`|\b(urllib\.request|urlopen|urlretrieve|http\.client)\b` +
	`|\b(?:use|require)\s+((?:LWP|HTTP|Net|DBI|IO::Socket|Socket|IPC|Mail|Email)\b[\w:]*)` +
	`|(?:^|[^\w.])(open|system)\s*\(|(?:^|\[)\s*(exec|socket|open)\s+[^\s=,]`)

var (
	// pythonImport matches an import. Its groups are the module after any "from", and the list after "import".
	pythonImport = regexp.MustCompile(`\b(?:from[\s\\]+([\w.]+)[\s\\]+)?import\b[\s\\(]*((?:[\w.]+(?:\s+as\s+\w+)?\s*,[\s\\]*)*[\w.]*)`)
	// outsideModule matches the path of anything in a module that reaches outside.
	outsideModule = regexp.MustCompile(`^(socket|requests|urllib\d?|http|httpx|smtplib|ftplib|subprocess|shutil|psycopg2?|pg8000|boto3|redis|pika|kafka)\b`)
	// textModule matches the parts of those modules that only handle text.
	textModule = regexp.MustCompile(`^(urllib\.(parse|error)|http\.(cookies|HTTPStatus))\b`)
)

// outsideImport returns the first module that reaches outside among those that Python code imports, or "".
func outsideImport(source string) string {
	for _, parts := range pythonImport.FindAllStringSubmatch(source, -1) {
		for name := range strings.SplitSeq(parts[2], ",") {
			name = strings.TrimLeft(name, " \t\r\n\\")
			path := strings.TrimPrefix(parts[1]+"."+name, ".")
			if textModule.MatchString(path) {
				continue
			}
			// The name counts by itself too, since a package may bundle such a module.
			if module := cmp.Or(outsideModule.FindString(path), outsideModule.FindString(name)); module != "" {
				return module
			}
		}
	}
	return ""
}

// outsideAction returns the first thing in the routine that reaches outside the database, or "".
func (r routine) outsideAction() string {
	if r.Language == "plsh" {
		return "a shell"
	}
	if !r.IsTrusted {
		if module := outsideImport(r.Source); module != "" {
			return module
		}
		if parts := systemAccess.FindStringSubmatch(r.Source); parts != nil {
			return strings.Join(parts[1:], "") // Only one of the groups has matched.
		}
	}
	return outsideAction(r.searchable())
}

package suite

import (
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"maps"
	"regexp"
	"slices"
	"strings"

	"github.com/benchpipe/benchpipe/pkg/cli"
)

// MarkPrefix begins the line of an object's comment that holds its mark.
const MarkPrefix = "benchpipe: "

// A Mark says that bench-init made an object for a suite. It is the last line
// of the object's comment, so it follows the object into a dump or a copy of the
// database, and is gone when the object is. Later releases must read these keys.
type Mark struct {
	Suite string `json:"suite"`
	// Tables is a hash of the names in the manifest, by which a suite is still
	// known after its folder was copied or renamed.
	Tables string `json:"tables"`
	// Load is shared by the objects that were created together.
	Load string `json:"load"`
	// Object is the object's qualified name at the time. Whoever renames or moves
	// an object, or restores its comment on another, has made it their own.
	Object string `json:"object"`
	// Seeded is set on a table into which schema.sql put rows.
	Seeded bool `json:"seeded,omitempty"`
	// Record is set on the tables that the manifest names.
	Record *Record `json:"record,omitempty"`
}

// A Record says how a suite's tables were loaded.
type Record struct {
	Scale     int               `json:"scale"`
	Variables map[string]string `json:"variables,omitempty"`
	// Planned and Done are letters of initialization steps: those that the load
	// set out to do, and those that have been committed.
	Planned string `json:"planned"`
	Done    string `json:"done"`
}

// Unfinished returns the steps that were planned and are not done.
func (r *Record) Unfinished() string {
	var steps strings.Builder
	for _, step := range r.Planned {
		if !strings.ContainsRune(r.Done, step) {
			steps.WriteRune(step)
		}
	}
	return steps.String()
}

// ParseComment splits an object's comment into what people wrote and the mark,
// which is nil if there is none.
func ParseComment(comment string) (remark string, mark *Mark) {
	lineStart := strings.LastIndexByte(comment, '\n') + 1
	encoded, found := strings.CutPrefix(comment[lineStart:], MarkPrefix)
	mark = &Mark{}
	if !found || json.Unmarshal([]byte(encoded), mark) != nil || mark.Load == "" {
		return comment, nil
	}
	return strings.TrimSuffix(comment[:lineStart], "\n"), mark
}

// Comment returns the comment that holds a remark, which may be empty, and the mark.
func (m Mark) Comment(remark string) string {
	encoded, _ := json.Marshal(m) // Strings and numbers can always be encoded.
	if remark != "" {
		remark += "\n"
	}
	return remark + MarkPrefix + string(encoded)
}

// NewMark returns the part of a mark that all objects of a load share.
func (s *Suite) NewMark(load string) Mark {
	return Mark{Suite: s.Name, Tables: s.tablesHash(), Load: load}
}

// Made reports whether a mark, which may be nil, is this suite's. A suite with
// another name but the very same tables counts as a copy of it.
func (s *Suite) Made(mark *Mark) bool {
	return mark != nil && (mark.Suite == s.Name || mark.Tables == s.tablesHash())
}

func (s *Suite) tablesHash() string {
	s.hashTablesOnce.Do(func() {
		var names []string
		for _, section := range s.tables {
			names = append(names, section.name.String())
		}
		slices.Sort(names)
		sum := sha256.Sum256([]byte(strings.Join(names, ",")))
		s.hashOfTables = hex.EncodeToString(sum[:6])
	})
	return s.hashOfTables
}

// FirstTables returns the first table of each [table]. Their names do not
// depend on any variable, so their marks can be read before those are known.
func (s *Suite) FirstTables() []Name {
	var names []Name
	for _, section := range s.tables {
		name := section.name
		if section.copies.Key != "" {
			name.Table += "1"
		}
		names = append(names, name)
	}
	return names
}

// NewRecord returns the scale and the variables of a load: those of -D, and the
// defaults that shape the tables. A default that only scripts read is left out,
// so that editing it takes effect without a new load. So is any secret, since
// everybody can read a comment.
func (in *Instance) NewRecord() *Record {
	variables := map[string]string{}
	shaping := in.variablesOfLoad()
	for _, v := range in.Defaults() {
		if shaping[v.Name] {
			variables[v.Name] = v.Value
		}
	}
	for _, v := range in.given {
		variables[v.Name] = v.Value
	}
	maps.DeleteFunc(variables, func(name, value string) bool { return cli.HideSecret(name, value) != value })
	return &Record{Scale: in.scale, Variables: variables}
}

var variableReference = regexp.MustCompile(`:['"]?([\w\x{80}-\x{10FFFF}]+)`)

// variablesOfLoad returns the names that bench-init's files mention.
func (s *Suite) variablesOfLoad() map[string]bool {
	files := []string{ManifestFile, functionsFile, SchemaFile, AfterLoadFile, IndexesFile, ForeignKeysFile}
	for _, section := range s.tables {
		files = append(files, section.rowsFile)
	}
	names := map[string]bool{}
	for _, file := range files {
		for _, match := range variableReference.FindAllStringSubmatch(s.texts[file], -1) {
			names[match[1]] = true
		}
	}
	return names
}

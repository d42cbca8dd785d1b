package statement

import (
	"regexp"
	"slices"

	"github.com/benchpipe/benchpipe/internal/trace"
)

// A Result is the row that a statement gives back for later ones to use: that
// of RETURNING, or of a SELECT that locks it.
type Result struct {
	Table string
	// Names has the name in the result of each of the table's columns that is listed.
	Names map[string]string
	// HasAll is set if the list has a *.
	HasAll bool
	// IsNew is set if the statement inserts the row. Given then lists the columns that it fills itself.
	IsNew bool
	Given []string
	// MayExist is set if the insert may meet the row instead, as with ON CONFLICT.
	MayExist bool
}

var variableName = regexp.MustCompile(`^[A-Za-z_]\w*$`)

// result returns the statement's Result, or nil if it has none that a script could store.
func (q sql) result(accesses []trace.Access) *Result {
	var list []span
	var source *trace.Access
	if returning := q.find(0, " returning ", ""); q.is(returning, " returning ") {
		list = q.cut(returning+1, len(q), ",")
		source = lastWrite(accesses)
	} else if q.is(0, " select ") && len(accesses) == 1 && accesses[0].Mode == trace.Lock {
		list = q.cut(1, q.find(1, " from ", ""), ",")
		source = &accesses[0]
	}
	if source == nil || source.Mode == trace.Insert && source.Rows != 1 {
		return nil
	}
	result := &Result{Table: source.Table, Names: map[string]string{}, IsNew: source.Mode == trace.Insert}
	if result.IsNew {
		result.MayExist = q.has("conflict")
		for _, key := range slices.Concat(source.Keys, source.Set) {
			result.Given = append(result.Given, key.Column)
		}
	}
	for _, item := range list {
		column := item.from
		for q.at(column+1).text == "." {
			column += 2
		}
		name := q.at(item.to - 1).unquoted()
		isRenamed := q.is(item.to-2, " as ")
		switch {
		case column == item.to-1 && name == "*":
			result.HasAll = true
		case !variableName.MatchString(name) || column != item.to-1 && !isRenamed:
			return nil
		case column == item.to-1 || column == item.to-3:
			result.Names[q[column].unquoted()] = name
		}
	}
	return result
}

// lastWrite returns the write that a statement's RETURNING belongs to. For an upsert, that is the insert.
func lastWrite(accesses []trace.Access) *trace.Access {
	var last *trace.Access
	for i := range accesses {
		access := &accesses[i]
		isUpsert := last != nil && last.Mode == trace.Insert && access.Mode == trace.Update && access.Table == last.Table
		if !isUpsert && (access.Mode == trace.Insert || access.Mode == trace.Update || access.Mode == trace.Delete) {
			last = access
		}
	}
	return last
}

package lua

import (
	"reflect"
	"slices"

	"github.com/yuin/gopher-lua/ast"
)

// A node is a statement or an expression.
type node = ast.PositionHolder

// walk replaces every node in statements by what visit returns for it, the
// children before their parent. gopher-lua has no such function, and
// reflection spares a case for each of its thirty kinds of node.
func walk(statements []ast.Stmt, visit func(node) node) {
	var descend func(reflect.Value)
	descend = func(value reflect.Value) {
		switch value.Kind() {
		case reflect.Slice:
			for i := range value.Len() {
				descend(value.Index(i))
			}
		case reflect.Pointer:
			for _, field := range value.Elem().Fields() {
				descend(field)
			}
		case reflect.Interface:
			if !value.IsNil() {
				descend(value.Elem())
				value.Set(reflect.ValueOf(visit(value.Interface().(node))))
			}
		default:
		}
	}
	descend(reflect.ValueOf(statements))
}

// usage says what a script does with each name, whatever its scope.
type usage struct {
	mentions   map[string]int
	fieldReads map[string]int  // the mentions that have the form name.field
	changed    map[string]bool // it is declared as a local, or a field of it is set
	called     map[string]bool
}

func survey(statements []ast.Stmt) *usage {
	u := &usage{mentions: map[string]int{}, fieldReads: map[string]int{}, changed: map[string]bool{}, called: map[string]bool{}}
	walk(statements, func(n node) node {
		u.note(n)
		return n
	})
	return u
}

func (u *usage) note(n node) {
	switch n := n.(type) {
	case *ast.IdentExpr:
		u.mentions[n.Value]++
	case *ast.AttrGetExpr:
		if table, _, ok := namedField(n); ok {
			u.fieldReads[table]++
		}
	case *ast.FuncCallExpr:
		if function, ok := n.Func.(*ast.IdentExpr); ok {
			u.called[function.Value] = true
		}
	case *ast.AssignStmt:
		u.assign(n.Lhs...)
	case *ast.FuncDefStmt:
		u.assign(n.Name.Func)
		u.declare(n.Func.ParList.Names...)
	case *ast.FunctionExpr:
		u.declare(n.ParList.Names...)
	case *ast.LocalAssignStmt:
		u.declare(n.Names...)
	case *ast.GenericForStmt:
		u.declare(n.Names...)
	case *ast.NumberForStmt:
		u.declare(n.Name)
	}
}

func (u *usage) declare(names ...string) {
	for _, name := range names {
		u.changed[name] = true
	}
}

func (u *usage) assign(targets ...ast.Expr) {
	for _, target := range targets {
		if table, _, ok := namedField(target); ok {
			u.changed[table] = true
		}
	}
}

// namedField takes apart an expression of the form table.field.
func namedField(expression ast.Expr) (table, field string, ok bool) {
	if access, ok := expression.(*ast.AttrGetExpr); ok {
		object, named := access.Object.(*ast.IdentExpr)
		if key, literal := access.Key.(*ast.StringExpr); named && literal {
			return object.Value, key.Value, true
		}
	}
	return "", "", false
}

// reachesOut reports whether the script may run other code, or get at globals
// without naming them. Workloads have a function of their own called load,
// which they do not call.
func (u *usage) reachesOut() bool {
	doors := []string{"_G", "require", "dofile", "loadfile", "loadstring", "package", "module", "debug", "getfenv", "setfenv", "getmetatable"}
	return u.called["load"] || slices.ContainsFunc(doors, func(name string) bool { return u.mentions[name] > 0 })
}

// constant returns those libraries that the script cannot change: it only ever
// reads their fields.
func (u *usage) constant(libraries []string) []string {
	if u.reachesOut() {
		return nil
	}
	return slices.DeleteFunc(slices.Clone(libraries), func(name string) bool {
		return u.changed[name] || u.mentions[name] != u.fieldReads[name]
	})
}

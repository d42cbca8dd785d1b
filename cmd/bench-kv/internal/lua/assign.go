package lua

import (
	"fmt"
	"slices"

	"github.com/yuin/gopher-lua/ast"
)

// mayBeDistant reports whether a key may be one that makes a table sparse.
func mayBeDistant(key ast.Expr) bool {
	switch key := key.(type) {
	case nil, *ast.StringExpr:
		return false
	case *ast.NumberExpr:
		number, _ := ParseNumber(key.Value)
		return number >= denseKeys
	}
	return true
}

// assign returns a statement that gives one target the first of some values.
func assign(target ast.Expr, values []ast.Expr, at node) ast.Stmt {
	if field, ok := target.(*ast.AttrGetExpr); ok && mayBeDistant(field.Key) {
		return placed(&ast.FuncCallStmt{Expr: callIntrinsic(setIntrinsic, at, append([]ast.Expr{field.Object, field.Key}, values...)...)}, at)
	}
	return placed(&ast.AssignStmt{Lhs: []ast.Expr{target}, Rhs: values}, at)
}

// assignThroughLocals evaluates all tables, keys and values before it assigns
// any. gopher-lua does not, and so makes a, b = b, a copy instead of swap.
func assignThroughLocals(assignment *ast.AssignStmt) ast.Stmt {
	places := placed(&ast.LocalAssignStmt{}, assignment)
	values := placed(&ast.LocalAssignStmt{Exprs: assignment.Rhs}, assignment)
	declare := func(among *ast.LocalAssignStmt, kind string) ast.Expr {
		among.Names = append(among.Names, fmt.Sprintf("(%s %d)", kind, len(among.Names)))
		return name(among.Names[len(among.Names)-1], assignment)
	}
	var stores []ast.Stmt
	for _, target := range assignment.Lhs {
		if field, ok := target.(*ast.AttrGetExpr); ok {
			places.Exprs, field.Object = append(places.Exprs, field.Object), declare(places, "place")
			if _, literal := field.Key.(ast.ConstExpr); !literal {
				places.Exprs, field.Key = append(places.Exprs, field.Key), declare(places, "place")
			}
		}
		stores = append(stores, assign(target, []ast.Expr{declare(values, "value")}, assignment))
	}
	slices.Reverse(stores) // as in C Lua
	return placed(&ast.DoBlockStmt{Stmts: append([]ast.Stmt{places, values}, stores...)}, assignment)
}

// guardConstructor makes {[k] = v} hold a large k back until the table exists.
func guardConstructor(constructor *ast.TableExpr) ast.Expr {
	guarded := false
	for _, field := range constructor.Fields {
		if mayBeDistant(field.Key) {
			field.Key, guarded = callIntrinsic(keyIntrinsic, field.Key, field.Key), true
		}
	}
	if !guarded {
		return constructor
	}
	return callIntrinsic(tableIntrinsic, constructor, constructor)
}

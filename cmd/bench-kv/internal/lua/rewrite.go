package lua

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/yuin/gopher-lua/ast"
)

const (
	concatIntrinsic = ".."
	setIntrinsic    = "[]="
	keyIntrinsic    = "{[]}"
	tableIntrinsic  = "{}"
	// maxHoisted stays clear of the limit on a function's locals.
	maxHoisted = 150
)

// resultUnused names the intrinsic that may stand in for a library function
// when it is called as a statement.
func resultUnused(function string) string { return function + "()" }

// A rewriter changes a syntax tree. The locals that it adds have names that no
// script can write.
type rewriter struct {
	constant []string // libraries
	hoisted  ast.LocalAssignStmt
	err      error
}

// rewrite mends assignments, table constructors, numerals and concatenation, and hoists
// the fields of constant libraries into locals, which saves two hash lookups
// for each call.
func rewrite(statements []ast.Stmt, constant []string) ([]ast.Stmt, error) {
	r := &rewriter{constant: constant}
	for _, key := range []string{concatIntrinsic, setIntrinsic, keyIntrinsic, tableIntrinsic} {
		r.hoist(key, intrinsic(key))
	}
	walk(statements, r.visit)
	// As a function of its own, the script keeps its full allowance of locals.
	script := &ast.FunctionExpr{ParList: &ast.ParList{HasVargs: true}, Stmts: statements}
	call := &ast.FuncCallExpr{Func: script, Args: []ast.Expr{&ast.Comma3Expr{}}}
	return []ast.Stmt{&r.hoisted, &ast.ReturnStmt{Exprs: []ast.Expr{call}}}, r.err
}

func (r *rewriter) visit(n node) node {
	switch n := n.(type) {
	case *ast.NumberExpr:
		r.mendNumeral(n)
	case *ast.StringConcatOpExpr:
		return concatCall(n)
	case *ast.AssignStmt:
		if len(n.Lhs) > 1 {
			return assignThroughLocals(n)
		}
		return assign(n.Lhs[0], n.Rhs, n)
	case *ast.TableExpr:
		return guardConstructor(n)
	case *ast.AttrGetExpr:
		if table, field, ok := namedField(n); ok && slices.Contains(r.constant, table) && r.hoist(table+"."+field, n) {
			return name(table+"."+field, n)
		}
	case *ast.FuncCallStmt:
		r.dropResult(n.Expr.(*ast.FuncCallExpr))
	}
	return n
}

// hoist gives a value a name in the whole script, if there is room.
func (r *rewriter) hoist(local string, value ast.Expr) bool {
	if slices.Contains(r.hoisted.Names, local) {
		return true
	} else if len(r.hoisted.Names) == maxHoisted {
		return false
	}
	r.hoisted.Names, r.hoisted.Exprs = append(r.hoisted.Names, local), append(r.hoisted.Exprs, value)
	return true
}

// dropResult lets a call statement use the variant of a hoisted function that
// builds no result, if the state has one.
func (r *rewriter) dropResult(call *ast.FuncCallExpr) {
	function, ok := call.Func.(*ast.IdentExpr)
	if !ok {
		return
	}
	if i := slices.Index(r.hoisted.Names, function.Value); i >= 0 {
		variant := resultUnused(function.Value)
		if r.hoist(variant, &ast.LogicalOpExpr{Operator: "or", Lhs: intrinsic(variant), Rhs: r.hoisted.Exprs[i]}) {
			call.Func = name(variant, function)
		}
	}
}

// mendNumeral keeps 0010 from being octal, and refuses an integer that would
// silently become another one.
func (r *rewriter) mendNumeral(numeral *ast.NumberExpr) {
	text := strings.ToLower(numeral.Value)
	digits, base := text, 10
	if hex, ok := strings.CutPrefix(text, "0x"); ok {
		digits, base = hex, 16
	}
	number, ok := ParseNumber(text)
	integer, _ := strconv.ParseUint(digits, base, 64) // 0 for a float, and the maximum on overflow
	switch {
	case !ok:
		r.err = cmp.Or(r.err, error(&sourceError{numeral.Line(), "malformed number " + numeral.Value}))
	case integer > MaxInteger:
		r.err = cmp.Or(r.err, error(&sourceError{numeral.Line(), fmt.Sprintf(
			"the integer %s is too large: numbers are exact up to 2^53; use gen.hash for hashing, or write %.0e", numeral.Value, number)}))
	}
	numeral.Value = strconv.FormatFloat(number, 'e', -1, 64)
}

// concatCall turns a .. b .. c into one call. The virtual machine's own
// concatenation formats numbers slowly, and not as Lua does.
func concatCall(concat *ast.StringConcatOpExpr) ast.Expr {
	operands := []ast.Expr{concat.Lhs, concat.Rhs}
	if call, ok := concat.Rhs.(*ast.FuncCallExpr); ok {
		if function, ok := call.Func.(*ast.IdentExpr); ok && function.Value == concatIntrinsic {
			operands = append(operands[:1], call.Args...)
		}
	}
	// As an operand, the last one must still give a single value.
	switch last := operands[len(operands)-1].(type) {
	case *ast.FuncCallExpr:
		last.AdjustRet = true
	case *ast.Comma3Expr:
		last.AdjustRet = true
	}
	return callIntrinsic(concatIntrinsic, concat, operands...)
}

// intrinsic is reached through a string, which works in any environment.
func intrinsic(key string) ast.Expr {
	return &ast.AttrGetExpr{Object: &ast.StringExpr{}, Key: &ast.StringExpr{Value: key}}
}

func callIntrinsic(key string, at node, arguments ...ast.Expr) ast.Expr {
	return placed(&ast.FuncCallExpr{Func: name(key, at), Args: arguments, AdjustRet: true}, at)
}

func name(local string, at node) ast.Expr { return placed(&ast.IdentExpr{Value: local}, at) }

func placed[N node](n N, at node) N {
	n.SetLine(at.Line())
	n.SetLastLine(at.LastLine())
	return n
}

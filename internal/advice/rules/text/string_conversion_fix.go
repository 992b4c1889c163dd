package text

import (
	"cmp"
	"go/ast"
	"go/token"
	"go/types"
	"slices"
	"strings"
	"unicode/utf8"

	"example.com/hotpath/internal/advice/edit"
	"example.com/hotpath/internal/gocode/facts"
)

// avoidConversion accepts:
//
//   - a conversion whose result is written to a Builder or a Buffer, or appended;
//   - a loop over []rune(s) without an index;
//   - a conversion for a function that has a twin which needs none (see callTwin);
//   - string(b), Scanner.Text and Reader.ReadString, where the bytes themselves will do (see view).
func avoidConversion(d *edit.Draft, call *ast.CallExpr) {
	from := d.Converted(call)
	loop, isRanged := d.Parent(call).(*ast.RangeStmt)
	switch s := sinkOf(d.Program, call); {
	case from != nil && (s.kind == toBuffer || s.kind == toSlice):
		compile(d, unconverted(d.Program, call))
	case isRanged && types.Identical(d.TypeOf(call), types.NewSlice(types.Typ[types.Rune])):
		d.Require(facts.IsBlank(loop.Key) && d.IsString(from), "the loop counts the characters")
		d.Summary = "range over the string"
		d.Replace(call, enclosed(from, d.Text(from)))
	case from == nil || facts.IsPlainString(d.TypeOf(call)) && isBytes(d.TypeOf(from)):
		d.FirstOf(func() { callTwin(d, call) }, func() { keepBytes(d, call) })
	default:
		callTwin(d, call)
	}
}

// A view is a string that becomes the bytes which it was a copy of, and so do the parts that are cut from it.
type view struct {
	*edit.Draft
	source *ast.CallExpr
	vars   []*types.Var
	sets   []ast.Expr // where those get a value
	uses   []ast.Expr
	alias  *types.Var // one that would only be another name for the bytes
}

func keepBytes(d *edit.Draft, source *ast.CallExpr) {
	d.Require(d.Func(source) != nil && !facts.HasGoto(d.Func(source)), "a goto may lead to a use of the bytes")
	d.Summary = "work on the bytes, without a copy"
	v := view{Draft: d, source: source, alias: aliasOf(d, source)}
	v.follow(source, 0)
	for _, variable := range v.vars {
		for _, w := range d.Writes(variable) {
			if !slices.Contains(v.sets, w.At) {
				d.RefuseAt(w.At, "%s also gets another string", w.At)
			}
		}
	}
	v.requireUnchanged()
	if from := d.Converted(source); from != nil && d.Effects(from).MayPanic {
		d.RequireSameFirstPanic(append(d.EvaluatedBeside(d.Stmt(source), source), from)...)
	}
	switch receiver := d.Receiver(source); {
	case v.alias != nil:
		d.Remove(d.Definition(v.alias))
	case receiver == nil:
		d.Replace(source, enclosed(source, d.Operand(d.Converted(source))))
	case typeOrPointee(d.Program, receiver) == "bufio.Scanner":
		d.Replace(ast.Unparen(source.Fun).(*ast.SelectorExpr).Sel, "Bytes")
	default:
		d.Require(facts.Is[*types.Pointer](d.TypeOf(receiver)) && typeOrPointee(d.Program, receiver) == "bufio.Reader",
			"the reader is part of another type")
		d.Replace(source, d.Code(source.Pos(), "%s(%s, %s)", d.Function(source, "readSlice", readSlice), receiver,
			source.Args[0]))
	}
}

// aliasOf returns the s of "s := string(b)", if b can stand wherever s does. Otherwise it is nil.
func aliasOf(d *edit.Draft, source *ast.CallExpr) *types.Var {
	b, s := d.Local(d.Converted(source)), d.AssignedTo(source, 0)
	if !d.IsUnaliased(b) || !facts.Is[*ast.AssignStmt](d.Definition(s)) || d.Value(s) != ast.Expr(source) {
		return nil
	}
	isLater := func(w facts.Write) bool { return w.At.Pos() > source.Pos() }
	isHidden := func(ref ast.Expr) bool { return !d.MeansTheSameAt(d.Converted(source), ref.Pos()) }
	if slices.ContainsFunc(d.Writes(b), isLater) || slices.ContainsFunc(d.Refs(s), isHidden) {
		return nil
	}
	return s
}

const readSlice = `// %[1]s is ReadBytes without the copy. The next read overwrites its result.
func %[1]s(r *bufio.Reader, delim byte) ([]byte, error) {
	line, err := r.ReadSlice(delim)
	if err != bufio.ErrBufferFull {
		return line, err
	}
	start := append([]byte(nil), line...)
	rest, err := r.ReadBytes(delim)
	return append(start, rest...), err
}`

// follow mends the code around a result of e, which is now bytes.
func (v *view) follow(e ast.Expr, result int) {
	code := ""
	if v.alias != nil && v.Var(e) == v.alias {
		code = v.Text(v.Converted(v.source))
	}
	call, position := v.Argument(e)
	test, isTest := facts.Compared(v.Parent(e), func(side ast.Expr) bool { return side == e })
	index, isIndex := v.Parent(e).(*ast.IndexExpr)
	slice, isSlice := v.Parent(e).(*ast.SliceExpr)
	v.uses = append(v.uses, e)
	switch target := v.Destination(e, result); {
	case target != nil && v.hold(target):
	case facts.Is[*types.Tuple](v.TypeOf(e)):
		v.RefuseAt(e, "the string is kept")
	case v.IsBuiltin(call, "len"), isIndex && ast.Unparen(index.X) == e:
	case isSlice && slice.High == nil: // bytes can be cut beyond their end, where a string would panic
		v.follow(slice, 0)
	case position == 0 && v.useTwin(call):
	case isTest && facts.Is[*ast.Ident](e) && v.IsZero(test.Y) && (test.Op == token.EQL || test.Op == token.NEQ):
		v.Replace(v.Parent(e), v.Code(e.Pos(), "len(%s) %s 0", cmp.Or(code, v.Text(e)), test.Op))
		return
	default:
		v.Require(e != v.source, "the string is needed at once")
		isLookUp := isIndex && v.Access(index) == facts.Read
		isFree := isTest || isLookUp || facts.Is[*ast.SwitchStmt](v.Parent(e)) ||
			v.Calls(call, "strconv.Atoi", "strconv.Parse*")
		if !isFree && !v.isSeldom(e) {
			v.RefuseAt(e, "a string is needed in any case")
		}
		code = v.Code(e.Pos(), "string(%s)", cmp.Or(code, v.Text(e)))
	}
	if code != "" {
		v.Replace(e, code)
	}
}

// hold reports whether a variable can take the bytes in place of the string.
func (v *view) hold(target ast.Expr) bool {
	variable := v.Local(target)
	name, _ := target.(*ast.Ident)
	switch {
	case facts.IsBlank(target):
	case slices.Contains(v.vars, variable):
		v.sets = append(v.sets, target)
	case variable != nil && v.Defs[name] != nil && facts.Is[*ast.AssignStmt](v.Parent(target)) &&
		!v.IsCaptured(variable):
		v.vars, v.sets = append(v.vars, variable), append(v.sets, target)
		for _, read := range v.Reads(variable) {
			v.follow(read, 0)
		}
	default:
		return false
	}
	return true
}

// useTwin calls package bytes in place of strings, and reports whether that has the same function.
func (v *view) useTwin(call *ast.CallExpr) bool {
	function, isQualified := call.Fun.(*ast.SelectorExpr)
	if !isQualified || v.Callee(call) == nil || v.IsDelayed(call) ||
		v.CalleeName(call) != "strings."+function.Sel.Name {
		return false
	}
	name, last := function.Sel.Name, call.Args[len(call.Args)-1]
	characters, _ := v.String(last)
	switch name {
	case "TrimSpace", "IndexByte", "LastIndexByte":
	case "Trim", "TrimLeft", "TrimRight", "ContainsAny", "IndexAny":
		if !v.IsPortable(last) || strings.ContainsFunc(characters, func(r rune) bool { return r >= utf8.RuneSelf }) {
			return false
		}
	case "HasPrefix", "HasSuffix", "Contains", "Index", "LastIndex", "Count", "EqualFold", "TrimPrefix", "TrimSuffix",
		"Cut":
		v.Replace(last, v.Code(last.Pos(), "[]byte(%s)", last))
	default:
		return false
	}
	v.Replace(function.X, v.ImportName(call.Pos(), "bytes"))
	if name == "Cut" {
		v.follow(call, 1)
	}
	if name == "Cut" || strings.HasPrefix(name, "Trim") {
		v.follow(call, 0)
	}
	return true
}

// isSeldom reports whether a use comes at most once for each copy that the old code made, and only on some condition.
func (v *view) isSeldom(use ast.Expr) bool {
	if v.Loop(use) != v.Loop(v.source) {
		return false
	}
	return facts.Has(v.Func(use), func(branch ast.Stmt) bool {
		block, isBlock := branch.(*ast.BlockStmt)
		isBranch := isBlock && facts.Is[*ast.IfStmt](v.Parent(block)) || facts.Is[*ast.CaseClause](branch)
		// A test of the text may also end the pass before the use.
		isFilter := isBlock && isBranch && branch.End() < use.Pos() && facts.Terminates(block) &&
			slices.ContainsFunc(v.vars, func(variable *types.Var) bool { return v.Mentions(v.Parent(block), variable) })
		return branch.Pos() > v.source.End() && (isBranch && facts.Within(use, branch) || isFilter)
	})
}

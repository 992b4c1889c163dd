package alloc

import (
	"go/ast"
	"go/types"
	"slices"
	"strings"

	"example.com/hotpath/internal/advice/edit"
	"example.com/hotpath/internal/gocode/facts"
)

// The pools take the names of the variable, the two functions, the constructor, and the packages of it and of Writer.
const (
	compressorPool = `// %[1]s keeps compressors between uses, as each has hundreds of KiB of tables.
var %[1]s sync.Pool

func %[2]s(w %[6]s.Writer) *%[5]s.Writer {
	if zw, ok := %[1]s.Get().(*%[5]s.Writer); ok {
		zw.Reset(w)
		return zw
	}
	return %[5]s.%[4]s(w)
}

func %[3]s(zw *%[5]s.Writer) {
	zw.Reset(nil) // or the pool would keep its destination alive
	%[1]s.Put(zw)
}`
	compressorPoolByLevel = `// %[1]s keeps compressors between uses, by level, as each has hundreds of KiB of tables.
var %[1]s [%[5]s.BestCompression - %[5]s.HuffmanOnly + 1]sync.Pool

func %[2]s(w %[6]s.Writer, level int) (*%[5]s.Writer, error) {
	if %[5]s.HuffmanOnly <= level && level <= %[5]s.BestCompression {
		if zw, ok := %[1]s[level-%[5]s.HuffmanOnly].Get().(*%[5]s.Writer); ok {
			zw.Reset(w)
			return zw, nil
		}
	}
	return %[5]s.%[4]s(w, level)
}

func %[3]s(zw *%[5]s.Writer, level int) {
	if zw != nil {
		zw.Reset(nil) // or the pool would keep its destination alive
		%[1]s[level-%[5]s.HuffmanOnly].Put(zw)
	}
}`
)

// poolCompressor accepts "zw := gzip.NewWriter(w)" and its kin, in a function that also closes zw.
// The library promises that Reset makes a compressor like a new one.
func poolCompressor(d *edit.Draft, made *ast.CallExpr) {
	d.Require(d.Calls(made, "compress/gzip.NewWriter", "compress/gzip.NewWriterLevel", "compress/zlib.NewWriter",
		"compress/zlib.NewWriterLevel", "compress/flate.NewWriter"), "only a compressor without a dictionary is pooled")
	d.Require(d.Callee(made) != nil, "the constructor is called through a variable")
	v := d.Local(d.Destination(made, 0))
	definition, ok := d.Parent(made).(*ast.AssignStmt)
	d.Require(ok && v != nil && len(definition.Rhs) == 1 && facts.DeclaredIn(v, definition),
		"the compressor is not a local variable of its own")
	d.Require(len(d.Writes(v)) == 1, "%s may get another value", d.Name(v))
	d.Require(len(made.Args) == d.Callee(made).Signature().Params().Len(), "its arguments come from one call")
	d.Require(!facts.HasGoto(d.Func(made)), "a goto might give one compressor back twice")
	d.Require(!slices.Contains(d.Trace(made, nil).Returns, d.Func(made)), "the compressor is returned")
	d.RequireListed(definition)

	functions := d.Helper(made, d.CalleeName(made), func() string { return declareCompressorPool(d, made) })
	get, put, _ := strings.Cut(functions, " ")
	d.Summary = "take the compressor from a sync.Pool"
	d.Replace(made.Fun, get)
	arguments := v.Name()
	if len(made.Args) == 2 {
		arguments += ", " + keptLevel(d, made)
	}
	giveBack(d, definition, v, put+"("+arguments+")")
}

// declareCompressorPool returns the names of the two functions, with a space between them.
func declareCompressorPool(d *edit.Draft, made *ast.CallExpr) string {
	constructor, at, source := d.Callee(made), d.FileScope(made), compressorPool
	if len(made.Args) == 2 {
		source = compressorPoolByLevel
	}
	kind := constructor.Pkg().Name() + "Writer"
	pool, suffix := d.GlobalName(made, nil, kind+"s"), edit.Capitalised(kind)
	get, put := d.GlobalName(made, nil, "get"+suffix), d.GlobalName(made, nil, "put"+suffix)
	d.Declare(made, d.Code(at, source,
		pool, get, put, constructor.Name(), d.ImportName(at, constructor.Pkg().Path()), d.ImportName(at, "io")))
	return get + " " + put
}

// keptLevel spells the level of compression so that it has the same value for the rest of the block.
func keptLevel(d *edit.Draft, made *ast.CallExpr) string {
	level := made.Args[1]
	end := d.Parent(d.Stmt(made)).End() - 1
	isSteady := d.IsUnaliased(d.Local(level)) && !d.WrittenIn(d.Local(level), d.Parent(d.Stmt(made)))
	if (d.IsConstant(level) || isSteady) && d.MeansTheSameAt(level, end) {
		return d.Text(level)
	}
	d.Require(d.Effects(made.Args[0]).ChangesNothing() && d.Effects(level).ChangesNothing(),
		"the level cannot be worked out before the destination")
	d.RequireOneWayToPanic(made.Args)
	d.Require(facts.IsInt(d.TypeOf(level)) && !d.IsConstant(level), "the level has no name for the rest of the block")
	name := d.LocalName(made, "level", "compressionLevel")
	d.MoveBefore(d.Stmt(made), name+" := "+d.Text(level))
	d.Replace(level, name)
	return name
}

// giveBack puts a call after the compressor's Close: as the next statement if there can be one, as
// the function may go on for long, and else in a defer. A path that skips it leaves one to the collector.
func giveBack(d *edit.Draft, definition ast.Stmt, v *types.Var, put string) {
	list, i := d.Siblings(definition)
	users := slices.DeleteFunc(slices.Clone(list[i+1:]), func(s ast.Stmt) bool { return !d.Mentions(s, v) })
	d.Require(len(users) > 0, "the compressor is not used")
	isClose := func(e ast.Expr) bool {
		return d.Callee(e) != nil && d.Callee(e).Name() == "Close" && d.Var(d.Receiver(facts.AsCall(e))) == v
	}
	last, isDeferred := users[len(users)-1], false
	mayBeKept := slices.ContainsFunc(d.Refs(v), func(ref ast.Expr) bool {
		return mayKeepCompressor(d, ref, d.Func(definition))
	})
	mayUse := func(s ast.Stmt) bool { return mayBeKept || d.Mentions(s, v) } // through a wrapper, as that of package tar
	for _, later := range list[i+1:] {
		d.Require(!facts.Has(later, func(s *ast.GoStmt) bool { return mayUse(s) }), "a goroutine may get the compressor")
		isDeferred = isDeferred || facts.Has(later, func(s *ast.DeferStmt) bool { return mayUse(s) })
	}
	defersClose := func(s ast.Stmt) bool { return facts.Is[*ast.DeferStmt](s) && facts.Has(s, isClose) }
	d.Require(slices.ContainsFunc(users, defersClose) || slices.ContainsFunc(firstValues(last), isClose),
		"the function does not end its use of the compressor with Close")

	condition := "nothing uses %s after it is closed here, not even to close it again"
	test, ok := last.(*ast.IfStmt)
	hasElse := ok && test.Else != nil // it may be what ends the function
	if isDeferred || facts.Is[*ast.ReturnStmt](last) || hasElse {
		d.Require(d.Loop(definition) == nil, "a defer in a loop would hold a compressor for each pass")
		condition = "nothing uses %s after its function returns, or in a call that was deferred before it was made"
		d.InsertAfter(pastErrorTest(d, definition, v), "defer "+put)
	} else {
		d.InsertAfter(last, put)
	}
	if mayBeKept {
		d.Provided(condition, v.Name())
	}
}

// firstValues returns the expressions that a statement surely evaluates as it begins.
func firstValues(s ast.Stmt) []ast.Expr {
	switch s := s.(type) {
	case *ast.ExprStmt:
		return []ast.Expr{s.X}
	case *ast.AssignStmt:
		return s.Rhs
	case *ast.ReturnStmt:
		return s.Results
	case *ast.IfStmt:
		return firstValues(s.Init)
	}
	return nil
}

// pastErrorTest returns the "if err != nil" after a definition, if that leaves without
// the variable, or else the definition.
func pastErrorTest(d *edit.Draft, definition ast.Stmt, v *types.Var) ast.Stmt {
	list, i := d.Siblings(definition)
	test, ok := list[i+1].(*ast.IfStmt)
	if ok && !d.Mentions(test, v) && facts.Terminates(test.Body) && test.Else == nil {
		return test
	}
	return definition
}

// mayKeepCompressor is false for a use that is over when its statement is, or when a deferred call of the function is.
func mayKeepCompressor(d *edit.Draft, use ast.Expr, owner ast.Node) bool {
	if function := d.Func(use); function != owner {
		call, _ := d.Parent(function).(*ast.CallExpr)
		if call == nil || call.Fun != function || d.Func(call) != owner {
			return true
		}
	}
	if field, ok := d.Parent(use).(*ast.SelectorExpr); ok {
		return d.MethodCall(use) == nil && d.Access(field) != facts.Set
	}
	call, position := d.Argument(use)
	if position == 0 && d.Calls(call, "encoding/json.NewEncoder") {
		return d.MethodCall(call) == nil || d.IsDelayed(d.MethodCall(call))
	}
	if position == 0 && d.Calls(call, "io.Copy") {
		return !keepsNothing(d, call.Args[1]) // its WriteTo gets the compressor
	}
	return position != 0 || !d.Calls(call, "fmt.Fprint*", "io.WriteString", "encoding/binary.Write")
}

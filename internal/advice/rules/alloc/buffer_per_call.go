package alloc

import (
	"go/ast"
	"go/token"
	"go/types"
	"slices"

	"example.com/hotpath/internal/advice/edit"
	"example.com/hotpath/internal/advice/rule"
	"example.com/hotpath/internal/gocode/facts"
	"example.com/hotpath/internal/gocode/origin"
)

// BufferPerCall returns the rule buffer-per-call.
func BufferPerCall() rule.Rule {
	return rule.Rule{
		Name:    "buffer-per-call",
		Family:  rule.Alloc,
		Fix:     rule.ConditionalFix,
		Summary: "A buffer or scratch structure is allocated for each call, and dropped at its end",
		Doc: `The rule follows slices, arrays, maps, large structs, bytes.Buffers and buffered or compressing readers and writers
through helpers and fields. It is silent if one is returned or stored. Much of the cost is the collector's, which the finding includes.

	buf := pool.Get().(*bytes.Buffer)
	buf.Reset()
	defer pool.Put(buf)

A small buffer needs no pool: with a constant capacity it stays on the stack, unless it is passed to an interface.
A struct that serves one goroutine can simply keep its scratch space. One buffer that goroutines share is a data race.
A reused buffer has its old contents, and nothing may use it after Put.`,
		Find: func(p *rule.Pass) {
			for e := range rule.Each[ast.Expr](p) {
				trail, ok := scratchAt(p, e)
				if !ok || p.RunsOnce(e) || !isTemporary(p, trail, 2) {
					continue
				}
				filling := rule.Either(rule.Allocating("growslice"), rule.ObjectsOf("mapassign"),
					rule.Under("bytes.(*Buffer).grow", "bytes.(*Buffer).Grow"), rule.MapGrowing())
				claims := []rule.Claim{p.Claim(e, rule.Either(rule.Making(), rule.Directly("runtime.makemap", "bufio.New", "compress/")))}
				if copied(p.Program, e) != nil {
					claims = append(claims, p.Claim(e, rule.Either(filling, rule.AllocatingIn("slices.Clone", "bytes.Clone"))))
				}
				for _, use := range trail.Uses {
					index, isIndex := p.Parent(use).(*ast.IndexExpr)
					switch call, position := p.Argument(use); {
					case p.IsBuiltin(call, "append") && position == 0, isIndex && p.Map(use) != nil && p.Access(index) != facts.Read:
						claims = append(claims, p.Claim(p.Parent(use), filling))
					case !isIndex && p.Stmt(use) != nil:
						claims = append(claims, p.Claim(p.Stmt(use), rule.Under("bytes.(*Buffer).grow", "bytes.(*Buffer).Grow",
							"compress/flate.NewWriter", "compress/flate.NewReader")))
					}
				}
				p.Report(rule.Match{
					Node: e, Rewrite: edit.With(reuseBuffer, e), Group: p.Func(e), Claims: claims, Judge: judgeBuffer(p, e, trail),
				}, e)
			}
		},
	}
}

func judgeBuffer(p *rule.Pass, made ast.Expr, trail facts.Trail) func(rule.Measured) (rule.Words, bool) {
	name := p.HolderName(made, "This buffer")
	if p.Var(made) != nil {
		name = p.Var(made).Name()
	}
	isUsedIn := func(functions ...string) bool {
		return slices.ContainsFunc(trail.Uses, func(use ast.Expr) bool {
			call, _ := p.Argument(use)
			return p.Calls(call, functions...) || p.Calls(p.MethodCall(use), functions...)
		})
	}
	garbage := " and is garbage when that ends, so the collector pays for it too."
	if call := possibleKeeper(p, trail); call != nil {
		garbage = ". Unless " + p.Show(call.Fun) + " keeps it, it is garbage when that ends."
	}
	words := rule.Words{
		Why: name + " is allocated for each call" + garbage,
		Advice: "Keep it between calls in a struct that serves one goroutine, or take it from a sync.Pool. " +
			"One buffer that goroutines share is a data race, and a reused one must be cleared.",
	}
	var fitsStack, needsPool bool
	switch {
	case isUsedIn("strings.Join"):
		words.Why = name + " collects pieces only to have them joined, which allocates for the slice and for the pieces."
		words.Advice = "Append each piece straight to one buffer."
	case p.Loop(made) != nil:
		words.Why = name + " is allocated for each pass" + garbage
		words.Advice = "Make it once, before the loop, and clear it in each pass. Nothing may keep it from one pass to the next."
	case isUsedIn("bytes.Buffer.String"):
		needsPool = true
		words.Why += " String then copies its text once more."
		words.Advice = "Use a strings.Builder, grown once to its size, which gives its text without a copy. Or take the " +
			"Buffer from a sync.Pool: one that goroutines share is a data race."
	default:
		isHandedOn := len(trail.Stores)+len(trail.Returns) > 0 ||
			slices.ContainsFunc(trail.Uses, func(use ast.Expr) bool { return escapes(p.Program, use) })
		fitsStack = p.Slice(made) != nil && !isHandedOn
		needsPool = !fitsStack
	}
	return func(m rule.Measured) (rule.Words, bool) {
		const worthPooling = 32 // bytes
		words := words
		if fitsStack && m.ObjectSize > 0 && m.BulkSize <= mostOnStack {
			words.Advice = "It is small: start it with a constant capacity, so that it stays on the stack until it outgrows that."
		}
		return words, !needsPool || m.ObjectSize == 0 || m.ObjectSize >= worthPooling
	}
}

// possibleKeeper returns a call that gets a buffer and whose code is not known, or nil. The standard
// library is known, and so is what its readers and writers promise.
func possibleKeeper(p *rule.Pass, trail facts.Trail) *ast.CallExpr {
	for _, use := range trail.Uses {
		call, _ := p.Argument(use)
		if name, _ := p.Builtin(call); call == nil || name != "" || p.Converted(call) != nil || p.Target(call) != nil {
			continue
		}
		callee := p.Callee(call)
		if callee == nil || callee.Pkg() != nil && !origin.IsStandard(callee.Pkg().Path()) {
			return call
		}
	}
	return nil
}

// scratchAt follows the buffer that an expression makes or a name declares, if it is one.
func scratchAt(p *rule.Pass, e ast.Expr) (facts.Trail, bool) {
	const bufferType, largeArray = "bytes.Buffer", 32
	isBuffer := func(t types.Type) bool {
		return facts.TypeName(t) == bufferType || facts.Is[*types.Array](facts.Core(t)) && p.Size(t) >= largeArray
	}
	isNew := p.IsBuiltin(e, "new") || facts.Is[*ast.CompositeLit](facts.AddressOf(e))
	name, isName := e.(*ast.Ident)
	switch {
	case facts.Is[*ast.ParenExpr](e):
	case p.IsBuiltin(e, "make") && !facts.Is[*types.Chan](facts.Core(p.TypeOf(e))), copied(p.Program, e) != nil,
		facts.Is[*ast.CompositeLit](e) && (p.Map(e) != nil || p.Slice(e) != nil) && p.HasNoRoom(e),
		isNew && (isBuffer(facts.Deref(p.TypeOf(e))) || p.Size(facts.Deref(p.TypeOf(e))) >= 8*rule.LargeValue),
		p.Calls(e, "bytes.NewBuffer", "bufio.NewReader*", "bufio.NewWriter*", "compress/gzip.NewWriter*",
			"compress/zlib.NewWriter*", "compress/flate.NewWriter",
			"compress/gzip.NewReader", "compress/zlib.NewReader", "compress/flate.NewReader"):
		return p.Trace(e, func(use ast.Expr) ast.Expr { return sameBuffer(p, use) }), true
	case isName && p.Defs[name] != nil && p.Local(e) != nil && p.Local(e).Kind() == types.LocalVar:
		value, _ := p.Assigned(e)
		if facts.Is[*types.Struct](facts.Core(p.TypeOf(e))) &&
			p.Size(p.TypeOf(e)) >= rule.LargeValue && !isBuffer(p.TypeOf(e)) {
			trail, _, onHeap := addressesOf(p, e)
			return trail, onHeap &&
				!slices.ContainsFunc(trail.Uses, func(use ast.Expr) bool { return facts.IsInterface(p.Wanted(use)) })
		}
		isZero := value == nil && facts.Is[*ast.ValueSpec](p.Parent(e))
		isNewBuffer := isBuffer(p.TypeOf(e)) && (isZero || facts.Is[*ast.CompositeLit](value))
		if isNilSlice := isZero && p.Slice(e) != nil; isNilSlice || isNewBuffer {
			return p.TraceVar(p.Local(e), func(use ast.Expr) ast.Expr { return sameBuffer(p, use) }), true
		}
	}
	return facts.Trail{}, false
}

// sameBuffer returns what shares its memory with a use of a buffer, or nil.
func sameBuffer(p *rule.Pass, use ast.Expr) ast.Expr {
	part := use
	if index, ok := p.Parent(use).(*ast.IndexExpr); ok && ast.Unparen(index.X) == use {
		part = index
	}
	if address, ok := p.Parent(part).(*ast.UnaryExpr); ok && address.Op == token.AND {
		return address
	}
	if call := p.MethodCall(use); call != nil && p.Calls(call, "bytes.Buffer.Bytes") {
		return call
	}
	// A function that takes a slice and returns one may well return the same.
	call, _ := p.Argument(use)
	if call == nil || p.IsBuiltin(call, "append") || p.Converted(call) != nil ||
		p.Calls(call, "slices.Clone", "bytes.Clone") {
		return nil
	}
	if returnsSlice := p.Slice(use) != nil && p.Slice(call) != nil; returnsSlice || p.Calls(call, "bytes.New*") {
		return call
	}
	return nil
}

// isTemporary reports whether a value is dropped by the time that the code which uses it returns.
func isTemporary(p *rule.Pass, trail facts.Trail, owners int) bool {
	return len(trail.Exits) == 0 && len(trail.Uses) > 0 &&
		!slices.ContainsFunc(trail.Stores,
			func(store ast.Expr) bool { return owners == 0 || !isInTemporary(p, store, owners-1) }) &&
		!slices.ContainsFunc(trail.Uses, func(use ast.Expr) bool {
			call, _ := p.Argument(use)
			return p.Calls(call, "sync.*", "sync/atomic.*", "unsafe.*") || p.IsBuiltin(call, "SliceData", "String") ||
				mayRunLater(p, use, trail)
		})
}

// mayRunLater reports whether a use is in a goroutine, or in a closure that is kept, and has the value from outside that.
func mayRunLater(p *rule.Pass, use ast.Expr, trail facts.Trail) bool {
	closure := facts.Enclosing[*ast.FuncLit](p.Program, use)
	if closure == nil ||
		!slices.ContainsFunc(trail.Holders, func(v *types.Var) bool { return !facts.DeclaredIn(v, closure) }) {
		call, _ := p.Argument(use)
		return call != nil && facts.Is[*ast.GoStmt](p.Parent(call))
	}
	ways := p.Trace(closure, nil)
	return len(ways.Exits)+len(ways.Stores) > 0 || slices.ContainsFunc(ways.Uses, func(way ast.Expr) bool {
		call, _ := p.Parent(way).(*ast.CallExpr)
		if call == nil {
			return false
		}
		startsGoroutine := p.Callee(call) != nil && slices.Contains([]string{"Go", "AfterFunc"}, p.Callee(call).Name())
		return startsGoroutine || facts.Is[*ast.GoStmt](p.Parent(call))
	})
}

// isInTemporary reports whether a store is to a field of a struct that is temporary too.
func isInTemporary(p *rule.Pass, store ast.Expr, owners int) bool {
	if field := p.AssignedTo(store, 0); field == nil || !field.IsField() {
		return false
	}
	structs := []ast.Expr{facts.Enclosing[*ast.CompositeLit](p.Program, store)}
	if selector, ok := p.Destination(store, 0).(*ast.SelectorExpr); ok {
		structs = p.Origins(facts.Owner(selector))
	}
	return !slices.ContainsFunc(structs, func(made ast.Expr) bool {
		unary, isUnary := made.(*ast.UnaryExpr)
		if isUnary {
			made = unary.X
		}
		isMade := facts.Is[*ast.CompositeLit](made) || p.IsBuiltin(made, "new")
		return !isMade || p.RunsOnce(made) || p.File(made).IsTest() ||
			!isTemporary(p, p.Trace(made, func(use ast.Expr) ast.Expr { return sameBuffer(p, use) }), owners)
	})
}

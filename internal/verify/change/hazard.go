package change

import (
	"cmp"
	"go/ast"
	"go/token"
	"go/types"
	"slices"
	"strings"
)

// hazard says how a function may reach out of the process, or returns "".
func (g *graph) hazard(start *decl) string {
	for _, d := range g.reach(start) {
		what := g.exit(d)
		if what != "" && d == start {
			return "it uses " + what
		} else if what != "" {
			return "it can reach " + what + " through " + d.pkg.Name + "." + d.label()
		}
	}
	return ""
}

// exit says how the text of a declaration leads out of the process, or returns "".
func (g *graph) exit(d *decl) string {
	what := d.hazard
	for _, u := range d.uses {
		if isKnown := g.read[u.pkg] || g.standard[u.pkg]; !isKnown && u.key != logOutput() {
			what = cmp.Or(what, u.String()+", which could not be read")
		}
	}
	return what
}

// isFenced reports whether each way out of a function is in the body of a function of its package.
// None may be behind a variable, which could have been given a file as the package started.
func (g *graph) isFenced(start *decl) bool {
	isHazard := func(d *decl) bool { return g.hazard(d) != "" }
	return !slices.ContainsFunc(g.reach(start), func(d *decl) bool {
		if is[*types.Var](d.object) {
			return isHazard(d) || slices.ContainsFunc(g.storers(d.key), isHazard)
		}
		f, isFunc := d.node.(*ast.FuncDecl)
		canBeFenced := isFunc && f.Body != nil && !d.isInit() && !d.isTest && d.key.pkg == start.key.pkg
		return g.exit(d) != "" && (!canBeFenced || strings.HasPrefix(d.name, "_C"))
	}) && !slices.ContainsFunc(g.storers(logOutput()), isHazard)
}

// effect returns a name by which a function or its callees write outside the process, or "".
func (g *graph) effect(start *decl) string {
	var outside []key
	for _, d := range g.withCallees(start) {
		outside = append(outside, d.outside...)
	}
	readsFiles := slices.Contains(outside, key{"os", "Open"}) || slices.Contains(outside, key{"os", "Stdin"})
	for _, k := range outside {
		isForReading := readsFiles && k.pkg == "os" && strings.HasPrefix(k.name, "File")
		if g.writing.has(k) && !isForReading {
			return k.String()
		}
	}
	return ""
}

// reach returns all that may run when start is called, nearest first. To name a function counts as calling
// it. A method is reached once its type has been, and something may call a method of that name.
func (g *graph) reach(start *decl) []*decl {
	called, waiting, followed := map[string]bool{}, map[string][]*decl{}, map[key]bool{}
	call := func(names []string) (methods []*decl) {
		for _, name := range names {
			methods = append(methods, waiting[name]...)
			called[name], waiting[name] = true, nil
		}
		return methods
	}
	roots, given := g.possibleArguments(start)
	names := slices.Concat(given, methodsWithin(start.results(), selectable))
	// A constructor answers for what it stores. But a type of its own package that only
	// that package can get at is among the possible arguments of whatever calls its methods.
	const foreign = "foreign "
	for _, name := range methodsWithin(start.results(), inside) {
		names = append(names, foreign+name)
	}
	// So does a setter, but only for the values that it makes, as its parameters have many other types in them.
	stored := slices.Concat(methodsWithin(start.parameters(), inside), g.asserted[start.key.pkg])
	call(append(names, strings.Fields(soughtMethods)...))
	return closure(append([]*decl{start}, roots...), func(d *decl) []*decl {
		next := append(call(d.dispatch), g.foreignMethods(d, start.key.pkg, stored)...)
		for _, methods := range d.asserts { // a container of the standard library may hold anything
			if d.key.pkg == start.key.pkg {
				next = append(next, g.typesWith(d.pkg.Types, methods)...)
			}
		}
		for _, u := range d.uses {
			if followed[u.key] {
				continue
			}
			followed[u.key] = true
			used := g.decls[u.key]
			if used != nil && is[*types.Var](used.object) && !g.holdsCode(used.object.Type()) {
				next = append(next, g.declsOf(namesIn(used.object.Type()))...) // its value was made at the start
				continue
			}
			next = append(next, g.declsOf([]key{u.key})...)
			for _, storer := range g.storers(u.key) {
				next = append(next, storer)
				if storer.key.pkg == start.key.pkg { // it may get made-up input too
					fitting, methods := g.possibleArguments(storer)
					next = append(append(next, fitting...), call(methods)...)
				}
			}
		}
		for _, method := range g.methods[d.key] {
			names := []string{method.member()}
			if token.IsExported(method.member()) {
				names = append(names, anyExported)
			}
			if d.key.pkg != start.key.pkg {
				names = append(names, foreign+method.member())
			}
			for _, name := range names {
				if called[name] {
					next = append(next, method)
				} else {
					waiting[name] = append(waiting[name], method)
				}
			}
		}
		return next
	})
}

// foreignMethods returns those with one of some names, of the types of other packages that d makes or boxes.
func (g *graph) foreignMethods(d *decl, own string, names []string) (methods []*decl) {
	for _, u := range d.exposes {
		for _, method := range g.methods[u.key] {
			if u.pkg != own && !is[*types.TypeName](d.object) && slices.Contains(names, method.member()) {
				methods = append(methods, method)
			}
		}
	}
	return methods
}

func (g *graph) declsOf(keys []key) (decls []*decl) {
	for _, k := range keys {
		if d := g.decls[k]; d != nil {
			decls = append(decls, d)
		}
	}
	return decls
}

// storers returns the code that decides what a variable holds: its writers, and the callers that hand them code.
func (g *graph) storers(variable key) []*decl {
	if len(g.writers[variable]) > 0 && g.knownStorers[variable] == nil {
		g.knownStorers[variable] = closure(g.writers[variable], func(d *decl) []*decl {
			if f, ok := d.object.(*types.Func); ok && g.holdsCode(f.Signature().Params()) {
				return g.users[d.key]
			}
			return nil
		})
	}
	return g.knownStorers[variable]
}

// holdsCode keeps its answers, as the search from each function of a package meets the same types.
func (g *graph) holdsCode(t types.Type) bool {
	holds, isKnown := g.knownHolders[t]
	if !isKnown {
		holds = holdsCode(t)
		g.knownHolders[t] = holds
	}
	return holds
}

package change

import (
	"cmp"
	"go/ast"
	"go/token"
	"go/types"
	"slices"
	"strings"

	"example.com/hotpath/internal/verify/behave"
)

// findSubjects gives each change to the functions that answer for it.
func (a *Analysis) findSubjects() {
	a.findReshaped()
	for _, d := range a.new.order {
		was := a.old.decls[d.key]
		if d.isTest {
			continue
		}
		var before []line
		if was != nil && !was.isTest {
			before = a.old.lines(was)
		}
		if changed := changedLines(before, a.new.lines(d)); len(changed) > 0 {
			a.changed[d.key] = was != nil
			a.checkInterface(was, d)
			a.assign(d, append(changed, guardedByEdits(was, d)...))
		}
	}
	for _, was := range a.old.order {
		if !was.isTest && a.new.decls[was.key] == nil {
			a.checkInterface(was, nil)
		}
	}
	for i := range a.Packages {
		a.addCallers(&a.Packages[i])
		path := a.Packages[i].ImportPath
		if now := a.new.sharedInits(path, a.old); !slices.Equal(now, a.old.sharedInits(path, a.new)) {
			a.addGap(a.new.decls[now[0]], "the package's inits run in another order")
		}
	}
}

// sharedInits returns those of a package that another graph has too, in the order in which they run.
func (g *graph) sharedInits(importPath string, other *graph) (inits []key) {
	for _, d := range g.order {
		isInitFunc := d.isInit() && is[*ast.FuncDecl](d.node)
		if isInitFunc && d.key.pkg == importPath && !d.isTest && other.decls[d.key] != nil {
			inits = append(inits, d.key)
		}
	}
	return inits
}

func (a *Analysis) addGap(d *decl, reason string) {
	at := d.position(d.node.Pos())
	gap := Gap{Name: d.pkg.Name + "." + d.label(), File: at.Filename, Line: at.Line, Reason: reason}
	if !slices.ContainsFunc(a.Gaps, func(other Gap) bool { return other.Name == gap.Name && other.File == gap.File }) {
		a.Gaps = append(a.Gaps, gap)
	}
}

// checkInterface notes what has changed for code that is not at hand. Either declaration may be nil.
func (a *Analysis) checkInterface(was, now *decl) {
	const elsewhere = ", and other modules may depend on it"
	switch {
	case cmp.Or(now, was).isInit():
		a.checkInit(was, now)
	case was == nil || !was.isPublic():
	case now == nil:
		a.addGap(was, "it is gone"+elsewhere)
	case is[*types.Const](now.object):
		a.addGap(now, "its value or type is changed"+elsewhere)
	case spell(was.object.Type()) != spell(now.object.Type()):
		a.addGap(now, "its type is changed"+elsewhere)
	case !is[*types.TypeName](now.object):
	case !slices.Equal(fields(was.object, true), fields(now.object, true)):
		a.addGap(now, "its exported fields or their tags are changed"+elsewhere)
	case !slices.Equal(methodNames(was.object.Type().Underlying()), methodNames(now.object.Type().Underlying())):
		a.addGap(now, "its methods are changed"+elsewhere)
	}
}

// checkInit lets pass a change to a package's start only if all that it can do is to fill the package's variables.
func (a *Analysis) checkInit(was, now *decl) {
	for g, d := range map[*graph]*decl{a.old: was, a.new: now} {
		if d == nil {
			continue
		}
		variables := g.filledBy(d)
		if len(variables) == 0 || g.mayRegister(d) {
			a.addGap(cmp.Or(now, was), "what the package does as it starts is changed, and that runs only once")
		}
		for _, v := range variables {
			if v = a.new.decls[v.key]; v != nil && now == nil {
				a.changed[v.key] = true
				a.assign(v, nil)
			}
		}
	}
}

// withCallees returns d, the functions that it calls by name, and so on.
func (g *graph) withCallees(d *decl) []*decl {
	return closure([]*decl{d}, func(caller *decl) []*decl { return g.declsOf(caller.calls) })
}

// filledBy returns the variables that an init may set.
func (g *graph) filledBy(init *decl) (variables []*decl) {
	for _, d := range g.withCallees(init) {
		for _, u := range d.uses {
			if v := g.decls[u.key]; v != nil && is[*types.Var](v.object) && !slices.Contains(variables, v) {
				variables = append(variables, v)
			}
		}
	}
	return variables
}

// mayRegister reports whether an init may leave a mark outside its package.
func (g *graph) mayRegister(init *decl) bool {
	return slices.ContainsFunc(g.withCallees(init), func(d *decl) bool { return d.hazard != "" || d.registers })
}

// isComparable reports whether a function can be called alike on both sides. An unexported one
// cannot if a value that it takes or gives is represented in another way, as its callers decide what that means.
func (a *Analysis) isComparable(d *decl) bool {
	was := a.old.decls[d.key]
	if was == nil || !is[*types.Func](d.object) || was.isInit() || spell(was.object.Type()) != spell(d.object.Type()) {
		return false
	}
	named := namesIn(d.object.Type())
	if receiver, isMethod := d.receiver(); isMethod {
		named = append(named, receiver)
	}
	return d.isExported() || !slices.ContainsFunc(named, func(k key) bool { return a.reshaped[k] })
}

// findReshaped notes the types whose fields have changed or whose constants are renumbered, and those that hold them.
func (a *Analysis) findReshaped() {
	var found []key
	for _, d := range a.new.order {
		switch was := a.old.decls[d.key]; {
		case was == nil || was.isInit():
		case is[*types.TypeName](d.object) && !slices.Equal(fields(was.object, false), fields(d.object, false)):
			found = append(found, d.key)
		case is[*types.Const](d.object) && meaning(was.object) != meaning(d.object):
			if named := namedOf(d.object.Type()); named != nil && named.Obj().Pkg() == d.object.Pkg() {
				found = append(found, key{d.key.pkg, named.Obj().Name()})
			}
		}
	}
	holdersOf := func(k key) (holders []key) {
		for _, user := range a.new.users[k] {
			if is[*types.TypeName](user.object) {
				holders = append(holders, user.key)
			}
		}
		return holders
	}
	a.reshaped = map[key]bool{}
	for _, k := range closure(found, holdersOf) {
		a.reshaped[k] = true
	}
}

// A dependent is a declaration that is affected by another, and the places where.
type dependent struct {
	*decl
	at []token.Pos
}

// dependents returns the code of the new side whose meaning rests on d.
func (g *graph) dependents(d *decl) (list []dependent) {
	add := func(users []*decl, k key, usesOf func(*decl) []use) {
		for _, user := range withoutTests(users) {
			found := dependent{decl: user}
			for _, u := range usesOf(user) {
				if u.key == k {
					found.at = append(found.at, u.pos)
				}
			}
			list = append(list, found)
		}
	}
	named, exposed := func(d *decl) []use { return d.uses }, func(d *decl) []use { return d.exposes }
	switch d.object.(type) {
	case nil:
		add(g.filledBy(d), key{}, named)
	case *types.Const: // its value is a part of the lines that name it
	case *types.TypeName:
		add(g.exposers[d.key], d.key, exposed)
	default:
		add(g.users[d.key], d.key, named)
	}
	if receiver, isMethod := d.receiver(); isMethod && len(g.exposers[receiver]) > 0 {
		isForInterfaces := token.IsExported(d.member()) && len(withoutTests(g.users[d.key])) == 0
		if isForInterfaces || len(g.dispatchers[d.member()]) > 0 {
			add(g.exposers[receiver], key{}, exposed)
		}
		add(g.dispatchersBeside(d, d.member()), key{}, named)
	}
	isValue := slices.ContainsFunc(withoutTests(g.users[d.key]), func(user *decl) bool {
		return !slices.Contains(user.calls, d.key)
	})
	if is[*types.Func](d.object) && isValue {
		add(g.dispatchersBeside(d, spell(d.object.Type())), key{}, named)
	}
	return list
}

// dispatchersBeside returns the code in d's package that calls a method of that name, or a value of that signature.
func (g *graph) dispatchersBeside(d *decl, target string) []*decl {
	return slices.DeleteFunc(slices.Clone(g.dispatchers[target]), func(user *decl) bool {
		return user.key.pkg != d.key.pkg
	})
}

// assign hands the changed lines of a declaration to the nearest functions that can be compared.
func (a *Analysis) assign(origin *decl, changed []token.Pos) {
	lines := map[*decl][]behave.Line{}
	mark := func(d *decl, at []token.Pos) {
		for _, pos := range at {
			position := d.position(pos)
			lines[d] = append(lines[d], behave.Line{File: position.Filename, Line: position.Line})
		}
	}
	mark(origin, changed)
	reached := closure([]*decl{origin}, func(d *decl) (next []*decl) {
		if a.isComparable(d) {
			return nil
		}
		for _, user := range a.new.dependents(d) {
			// Where a function or a type is named, the line is among the changed ones if it means anything else.
			if !is[*types.Func](d.object) {
				mark(user.decl, user.at)
			}
			next = append(next, user.decl)
		}
		return next
	})
	var below []behave.Line // in what cannot be compared by itself
	for _, d := range reached {
		if !a.isComparable(d) {
			below = append(below, lines[d]...)
		}
	}
	isCovered := false
	for _, d := range reached {
		was := a.old.decls[d.key]
		switch {
		case a.isComparable(d):
			a.addSubject(d, origin, slices.Concat(lines[d], below))
			isCovered = true
		case d.isInit() && d != origin:
			a.checkInit(was, d)
		case d.isPublic() && was != nil && is[*types.Func](d.object):
			a.checkInterface(was, d)
		}
	}
	if !isCovered {
		a.checkUnused(reached)
	}
}

// checkUnused notes those of some changed declarations that other modules may use as they are.
func (a *Analysis) checkUnused(changed []*decl) {
	for _, d := range changed {
		receiver, isMethod := d.receiver()
		switch {
		case !d.isPublic() || a.old.decls[receiver] == nil:
		case is[*types.Var](d.object):
			a.addGap(d, "its value may be changed, and no function at hand uses it")
		case isMethod && slices.Contains(strings.Fields(soughtMethods), d.member()):
			a.addGap(d, "the standard library will now call it, and no function at hand leads there")
		}
	}
}

func (a *Analysis) packageOf(d *decl) *Package {
	return &a.Packages[slices.IndexFunc(a.Packages, func(p Package) bool { return p.ImportPath == d.key.pkg })]
}

func (p *Package) subject(name string) *behave.Subject {
	i := slices.IndexFunc(p.Subjects, func(s behave.Subject) bool { return s.Name == name })
	if i < 0 {
		i, p.Subjects = len(p.Subjects), append(p.Subjects, behave.Subject{Name: name})
	}
	return &p.Subjects[i]
}

func (a *Analysis) addSubject(d, origin *decl, lines []behave.Line) {
	p := a.packageOf(d)
	s := p.subject(d.name)
	if len(lines) == 0 {
		at := d.position(d.node.Pos())
		lines = []behave.Line{{File: at.Filename, Line: at.Line}}
	}
	s.Lines = append(s.Lines, lines...)
	slices.SortFunc(s.Lines, func(a, b behave.Line) int { return cmp.Or(cmp.Compare(a.File, b.File), a.Line-b.Line) })
	s.Lines = slices.Compact(s.Lines)
	if name := origin.pkg.Name + "." + origin.label(); origin != d && !slices.Contains(p.Covers[d.name], name) {
		p.Covers[d.name] = append(p.Covers[d.name], name)
	}
}

// addCallers gives each unexported subject the ways in which it is reached, and makes subjects of those.
func (a *Analysis) addCallers(p *Package) {
	for i := 0; i < len(p.Subjects); i++ {
		subject := a.new.decls[key{p.ImportPath, p.Subjects[i].Name}]
		if subject.isExported() {
			continue
		}
		reached := closure([]*decl{subject}, func(d *decl) (next []*decl) {
			if d != subject && a.isComparable(d) {
				return nil
			}
			for _, user := range a.new.dependents(d) {
				if user.key.pkg == p.ImportPath {
					next = append(next, user.decl)
				}
			}
			return next
		})
		for _, d := range reached[1:] {
			if a.isComparable(d) && !d.isMain() {
				p.subject(d.name)
			} else if !d.isMain() && !callsAtStart(d, reached) {
				continue
			}
			p.Subjects[i].Callers = append(p.Subjects[i].Callers, d.label())
		}
	}
}

// callsAtStart reports whether d is an init or a variable's initialiser that calls one of some functions.
// One that only puts a function into a table is no caller: those that use the table are.
func callsAtStart(d *decl, functions []*decl) bool {
	isCalled := func(f *decl) bool { return slices.Contains(d.calls, f.key) }
	return (d.isInit() || is[*types.Var](d.object)) && slices.ContainsFunc(functions, isCalled)
}

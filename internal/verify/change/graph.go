package change

import (
	"fmt"
	"go/ast"
	"go/token"
	"go/types"
	"slices"
	"strings"

	"github.com/cespare/xxhash/v2"
	"golang.org/x/tools/go/packages"

	"example.com/hotpath/internal/gocode/gotool"
)

// A key names a declaration. Unlike a types.Object, it is the same on both sides and in a package's test variants.
type key struct {
	pkg  string // its import path
	name string // "F" or "T.M"
}

func (k key) String() string { return k.pkg + "." + k.name }

// keyOf returns the key of an object that a package declares, or of a method.
func keyOf(object types.Object) (_ key, ok bool) {
	if object == nil || object.Pkg() == nil {
		return key{}, false
	}
	if f, ok := object.(*types.Func); ok && f.Signature().Recv() != nil {
		receiver := namedOf(f.Signature().Recv().Type())
		if receiver == nil {
			return key{}, false
		}
		return key{f.Pkg().Path(), receiver.Obj().Name() + "." + f.Name()}, true
	}
	if f, ok := object.(*types.Func); ok {
		object = f.Origin()
	}
	return key{object.Pkg().Path(), object.Name()}, object.Parent() == object.Pkg().Scope()
}

// namedOf returns the named type that t is or points to, or nil.
func namedOf(t types.Type) *types.Named {
	if pointer, ok := types.Unalias(t).(*types.Pointer); ok {
		t = pointer.Elem()
	}
	named, _ := types.Unalias(t).(*types.Named)
	return named
}

// A decl is a function, method, type, variable or constant of one side. What runs as the package starts
// and has no name of its own is an init: such a function, an import for effect, or a variable called _.
type decl struct {
	key
	object types.Object // nil for an init
	pkg    *packages.Package
	node   ast.Node
	isTest bool

	uses     []use      // the declarations that it names
	calls    []key      // the functions that it calls by name
	exposes  []use      // the types whose fields and methods matter to it, though it does not name those
	writes   []key      // the variables in which it may leave a function or an interface's value
	dispatch []string   // the methods that it may call through an interface, and the signatures of values that it calls
	hazard   string     // how its own text leads out of the process
	outside  []key      // the names of the standard library by which it does
	asserts  [][]string // the methods of each interface that it looks for in a value
	given    *arguments // once they are needed
	// registers says that it may leave a mark in another package: it imports or calls one just for the effect.
	registers bool
}

// A use is a mention of a declaration.
type use struct {
	key
	pos token.Pos
}

func is[T any](value any) bool {
	_, ok := value.(T)
	return ok
}

// label is the name for people.
func (d *decl) label() string {
	name, _, _ := strings.Cut(d.name, "#")
	return name
}

// member returns the last part of the name.
func (d *decl) member() string { return d.name[strings.LastIndex(d.name, ".")+1:] }

// receiver returns the key of a method's type.
func (d *decl) receiver() (_ key, isMethod bool) {
	name, _, isMethod := strings.Cut(d.name, ".")
	return key{d.key.pkg, name}, isMethod
}

func (d *decl) isInit() bool { return d.object == nil }

func (d *decl) isMain() bool { return d.name == "main" && d.pkg.Name == "main" }

func (d *decl) isExported() bool { return token.IsExported(d.name) && token.IsExported(d.member()) }

// isPublic reports whether code that is not at hand may use it.
func (d *decl) isPublic() bool {
	return d.isExported() && d.pkg.Name != "main" && !slices.Contains(strings.Split(d.key.pkg, "/"), "internal")
}

// position is of the text that the user edits: a //line directive counts only in what cgo has written.
func (d *decl) position(pos token.Pos) token.Position {
	position := d.pkg.Fset.PositionFor(pos, false)
	if !slices.Contains(d.pkg.GoFiles, position.Filename) {
		return d.pkg.Fset.Position(pos)
	}
	return position
}

// A graph is the declarations of one side, and who uses which.
type graph struct {
	decls    map[key]*decl
	order    []*decl
	texts    map[string][]byte
	read     map[string]bool // import paths
	standard map[string]bool // likewise

	users, exposers, writers map[key][]*decl
	methods                  map[key][]*decl     // by type
	dispatchers              map[string][]*decl  // by an entry of dispatch
	asserted                 map[string][]string // by package: the methods in asserts
	harmless, writing        nameSet

	knownStorers map[key][]*decl
	knownHolders map[types.Type]bool
}

func newGraph(listed []gotool.Package) *graph {
	g := &graph{
		decls: map[key]*decl{}, texts: map[string][]byte{}, read: map[string]bool{}, standard: map[string]bool{},
		users: map[key][]*decl{}, exposers: map[key][]*decl{}, writers: map[key][]*decl{}, methods: map[key][]*decl{},
		dispatchers: map[string][]*decl{}, asserted: map[string][]string{},
		harmless: newNameSet(harmlessNames, exceptedNames), writing: newNameSet(writingNames, ""),
		knownStorers: map[key][]*decl{}, knownHolders: map[types.Type]bool{},
	}
	for _, p := range listed {
		g.standard[p.ImportPath] = p.Standard
	}
	return g
}

// add takes the packages that type-check. Of a package's test variants, it takes just the test files.
func (g *graph) add(loaded gotool.Loaded) {
	first := len(g.order)
	for _, pkg := range loaded.Packages {
		if pkg.IllTyped || strings.HasSuffix(pkg.ID, ".test") {
			continue
		}
		for _, file := range pkg.Syntax {
			path := pkg.Fset.File(file.FileStart).Name()
			isTest := strings.HasSuffix(pkg.Fset.Position(file.Package).Filename, "_test.go")
			if isTest == (pkg.ID != pkg.PkgPath) {
				g.texts[path], g.read[pkg.PkgPath] = loaded.Texts[path], true
				g.addFile(pkg, file, isTest)
			}
		}
	}
	for _, d := range g.order[first:] {
		g.scan(d)
		g.index(d)
	}
}

func (g *graph) addFile(pkg *packages.Package, file *ast.File, isTest bool) {
	add := func(object types.Object, node ast.Node) {
		d := &decl{object: object, pkg: pkg, node: node, isTest: isTest}
		d.key, _ = keyOf(object)
		if d.isInit() { // it goes by its text, so one that is edited is gone and new
			d.key = key{pkg.PkgPath, fmt.Sprint("init#", xxhash.Sum64String(strings.Join(g.words(d), " ")))}
		}
		for g.decls[d.key] != nil {
			d.name += "#"
		}
		g.decls[d.key], g.order = d, append(g.order, d)
	}
	info := pkg.TypesInfo
	ast.Inspect(file, func(node ast.Node) bool {
		switch n := node.(type) {
		case *ast.FuncDecl:
			if n.Recv == nil && n.Name.Name == "init" {
				add(nil, n)
			} else if n.Name.Name != "_" {
				add(info.Defs[n.Name], n)
			}
		case *ast.ImportSpec:
			if n.Name != nil && n.Name.Name == "_" && n.Path.Value != `"embed"` && n.Path.Value != `"unsafe"` {
				add(nil, n)
			}
		case *ast.TypeSpec:
			if n.Name.Name != "_" {
				add(info.Defs[n.Name], n)
			}
		case *ast.ValueSpec:
			names := slices.DeleteFunc(slices.Clone(n.Names), func(name *ast.Ident) bool { return name.Name == "_" })
			for _, name := range names {
				add(info.Defs[name], n)
			}
			if len(names) == 0 && hasCall(info, n) {
				add(nil, n)
			}
		default:
			return true
		}
		return false
	})
}

// hasCall reports whether to evaluate a declaration is to call something.
func hasCall(info *types.Info, node ast.Node) (found bool) {
	ast.Inspect(node, func(n ast.Node) bool {
		if call, ok := n.(*ast.CallExpr); ok && info.Types[call.Fun].IsValue() {
			found = true
		}
		return !is[*ast.FuncLit](n)
	})
	return found
}

func (g *graph) index(d *decl) {
	for _, u := range d.uses {
		link(g.users, u.key, d)
	}
	for _, u := range d.exposes {
		link(g.exposers, u.key, d)
	}
	for _, k := range d.writes {
		link(g.writers, k, d)
	}
	for _, name := range d.dispatch {
		link(g.dispatchers, name, d)
	}
	if !d.isTest {
		g.asserted[d.key.pkg] = append(g.asserted[d.key.pkg], slices.Concat(d.asserts...)...)
	}
	if receiver, isMethod := d.receiver(); isMethod {
		link(g.methods, receiver, d)
	}
}

// link adds d to a list once, given that all its additions come together.
func link[K comparable](lists map[K][]*decl, k K, d *decl) {
	if list := lists[k]; len(list) == 0 || list[len(list)-1] != d {
		lists[k] = append(list, d)
	}
}

// closure returns start and all that next leads to from there.
func closure[T comparable](start []T, next func(T) []T) (all []T) {
	seen := map[T]bool{}
	for queue := slices.Clone(start); len(queue) > 0; queue = queue[1:] {
		if item := queue[0]; !seen[item] {
			seen[item], all = true, append(all, item)
			queue = append(queue, next(item)...)
		}
	}
	return all
}

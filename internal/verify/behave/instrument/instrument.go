// Package instrument prepares one version of a package for the harness: it lists what the
// package declares, and makes the edits that count what runs. No line of the source moves.
package instrument

import (
	"context"
	"errors"
	"fmt"
	"go/ast"
	"go/parser"
	"go/token"
	"io/fs"
	"maps"
	"path"
	"path/filepath"
	"reflect"
	"slices"
	"strings"

	"golang.org/x/tools/go/packages"

	"example.com/hotpath/internal/gocode/gotool"
	"example.com/hotpath/internal/verify/behave/tap"
)

// A Line is a line of source.
type Line struct {
	File string `json:"file"` // absolute
	Line int    `json:"line"`
}

// A Package is a package with its instruments.
type Package struct {
	Edits     gotool.Edits // they include those that it came with
	Uncounted gotool.Edits // the same without the counters, which would race
	Counters  int
	// Lines has the counters that must all move for a changed line to have run.
	Lines map[Line][]int
	// Places has the counters of branches by their text, so that the sides can be aligned.
	Places map[string][]int
	IsNear []bool       // by counter: it is in a function that has changed
	IsGap  map[int]bool // the counters of comparisons
	// PassesError marks the counters of statements that only return an error that was just found.
	PassesError map[int]bool

	Decls      map[string]*Decl // by "F" or "T.M"
	Funcs      map[string]*Decl // by the expression that the harness knows
	HasMethods map[string]bool  // by the name of a type
	Reflects   bool

	Constants               map[string]*Literals // by the name of their type, as package reflect has it
	Literals, TestLiterals  Literals
	ChangedElsewhere        Literals // of changed functions in other packages
	harnessPath, importPath string
	servesHTTP              bool
	plan                    Plan
}

// A Decl is a function or method.
type Decl struct {
	Name     string
	Line     Line
	Text     string
	Func     string   // the first of its expressions in Funcs, if it has any
	Entry    int      // its counter
	Params   []string // their names, the receiver's first
	Vars     []string // the package variables that it mentions
	Writes   []string // those of them that it assigns to
	Calls    []string // the functions of the package that it mentions
	Literals Literals
	TakesNil bool // it compares its receiver with nil
	Spawns   bool // it has a go statement
	Syncs    bool // it uses package sync or sync/atomic
}

const (
	// folder is the place of the harness in the user's module.
	folder = "hotpathverify"
	// language lets our files use a newer Go than the module's go line allows.
	language = "//go:build go1.24\n\n"
)

// A Plan says what needs more instruments than the rest of a package.
type Plan struct {
	Changed []Line          // in any package
	Near    map[string]bool // the functions that answer for those lines
	Exits   map[string]bool // the functions that begin with a fence
}

// Prepare instruments a package. The harness has a folder for each package that is added to the module.
func Prepare(ctx context.Context, p gotool.Package, t gotool.Toolchain, plan Plan, harness fs.FS) (*Package, error) {
	root, rootPath := filepath.Join(t.GOROOT, "src"), ""
	switch {
	case !t.CanOverlay(&p):
		return nil, errors.New("go takes no overlay for this package")
	case p.Module != nil:
		root, rootPath = p.Module.Dir, p.Module.Path
	case !strings.HasPrefix(p.Dir, root):
		return nil, errors.New("the package is not named as part of a module")
	case strings.HasPrefix(p.ImportPath, "cmd/"):
		root, rootPath = filepath.Join(root, "cmd"), "cmd"
	}
	loaded, err := p.Selection().Load(ctx, false)
	if err != nil {
		return nil, err
	} else if len(loaded.Packages) != 1 {
		return nil, errors.New("go does not find the package")
	}
	source := loaded.Packages[0]
	if len(source.Errors) > 0 {
		return nil, source.Errors[0]
	}
	result := &Package{
		Edits: gotool.Edits{}, Lines: map[Line][]int{}, PassesError: map[int]bool{},
		Places: map[string][]int{}, IsGap: map[int]bool{}, plan: plan, Reflects: source.Imports["reflect"] != nil,
		Decls: map[string]*Decl{}, Funcs: map[string]*Decl{},
		HasMethods: map[string]bool{}, Constants: map[string]*Literals{},
		harnessPath: path.Join(rootPath, folder), importPath: p.ImportPath,
		servesHTTP: source.Imports["net/http"] != nil,
	}
	maps.Copy(result.Edits, p.Edits())
	if err := result.addHarness(harness, filepath.Join(root, folder)); err != nil {
		return nil, err
	}
	result.inventory(source, loaded.Texts)
	result.Edits[filepath.Join(p.Dir, "hotpath_verify_registry.go")] = result.registry(source)
	result.Edits[filepath.Join(p.Dir, StarterFile)] = result.Starter(p.Name + "_test")
	result.Uncounted = maps.Clone(result.Edits)
	if err := result.addCounters(p, source, plan.Changed); err != nil {
		return nil, err
	}
	for _, name := range slices.Concat(p.TestGoFiles, p.XTestGoFiles) {
		text, _ := p.ReadFile(name) // the build has the better words for a file that is amiss
		if file, err := parser.ParseFile(token.NewFileSet(), name, text, parser.SkipObjectResolution); err == nil {
			result.TestLiterals.collect(file, nil)
		}
	}
	return result, nil
}

// StarterFile is the name of a Starter among tests. It sorts before theirs, so its init runs first.
const StarterFile = "0hotpath_verify_test.go"

// Starter returns a file that starts the harness from the package of that name.
func (p *Package) Starter(name string) []byte {
	imports, calls := fmt.Sprintf("import _hotpath %q\n", p.harnessPath+"/harness"), "_hotpath.Main()"
	if name != "main" {
		imports += fmt.Sprintf("import _ %q\n", p.importPath)
	}
	if p.servesHTTP {
		imports, calls = imports+fmt.Sprintf("import _web %q\n", p.harnessPath+"/web"), "_web.Register(); "+calls
	}
	return fmt.Appendf(nil, "package %s\n%sfunc init() { %s }\n", name, imports, calls)
}

func (p *Package) addHarness(harness fs.FS, dir string) error {
	ourPath := path.Dir(reflect.TypeFor[tap.Leave]().PkgPath())
	names, err := fs.Glob(harness, "*/*.go")
	for _, name := range names {
		text, err := fs.ReadFile(harness, name)
		if err != nil {
			return err
		}
		if !strings.HasSuffix(name, "_test.go") {
			p.Edits[filepath.Join(dir, name)] = []byte(language + strings.ReplaceAll(string(text), ourPath, p.harnessPath))
		}
	}
	return err
}

func (p *Package) addCounters(listed gotool.Package, source *packages.Package, changed []Line) error {
	lines, own := map[string]map[int]bool{}, map[string]bool{}
	for _, name := range slices.Concat(listed.GoFiles, listed.CgoFiles) {
		file := filepath.Join(listed.Dir, name)
		lines[file], own[file] = map[int]bool{}, true
	}
	for _, line := range changed {
		if lines[line.File] == nil {
			lines[line.File] = map[int]bool{}
		}
		lines[line.File][line.Line] = true
	}
	for _, name := range slices.Sorted(maps.Keys(lines)) {
		text, err := listed.Edits().ReadFile(name)
		if err != nil {
			return err
		}
		e := editor{Package: p, text: text, changed: lines[name], isOwn: own[name], own: source.Types}
		isIt := func(file *ast.File) bool { return source.Fset.File(file.Package).Name() == name }
		var syntax *ast.File
		if i := slices.IndexFunc(source.Syntax, isIt); i >= 0 {
			syntax, e.info = source.Syntax[i], source.TypesInfo
		} else if syntax, err = parser.ParseFile(source.Fset, name, text, parser.SkipObjectResolution); err != nil {
			return err
		}
		e.file = source.Fset.File(syntax.Package)
		p.Edits[name] = e.edit(syntax)
	}
	if p.Counters > len(tap.Hits) {
		return fmt.Errorf("%s is too large to instrument", source.PkgPath)
	}
	return nil
}

// declName returns "F" or "T.M".
func declName(decl *ast.FuncDecl) string {
	if decl.Recv != nil {
		return firstName(decl.Recv.List[0].Type) + "." + decl.Name.Name
	}
	return decl.Name.Name
}

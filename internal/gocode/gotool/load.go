package gotool

import (
	"cmp"
	"context"
	"errors"
	"go/ast"
	"go/parser"
	"go/token"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"golang.org/x/tools/go/packages"
)

// A Selection is some packages that one go command can read together.
type Selection struct {
	WorkDir  string
	Patterns []string
	Flags    []string // for the build, each as -name=value
	Edits    Edits
}

// Selection returns the package alone.
func (p *Package) Selection() Selection {
	return Selection{WorkDir: p.workDir, Patterns: p.args, Flags: p.flags, Edits: p.edits}
}

// Selections gathers packages into as few selections as there can be.
func Selections(packages []Package) (selections []Selection) {
	for _, p := range packages {
		if last := len(selections) - 1; last >= 0 && selections[last].WorkDir == p.workDir {
			selections[last].Patterns = slices.Concat(selections[last].Patterns, p.args)
		} else {
			selections = append(selections, p.Selection())
		}
	}
	return selections
}

// SelectFiles returns the packages that hold some files, given by absolute
// paths. The module of the first says which versions they import.
func SelectFiles(files []string) Selection {
	var s Selection
	for _, file := range files {
		if dir := filepath.Dir(file); !slices.Contains(s.Patterns, dir) {
			s.Patterns = append(s.Patterns, dir)
		}
	}
	switch root := ModuleRoot(s.Patterns[0]); {
	case strings.Contains(s.Patterns[0], "@v"): // in the module cache, where only the user's module knows the versions
	case root != "":
		s.WorkDir = root
	default:
		s.WorkDir = s.Patterns[0]
		s.Patterns = slices.DeleteFunc(slices.Clone(files), func(file string) bool { return filepath.Dir(file) != s.WorkDir })
	}
	return s
}

// ModuleRoot returns the nearest folder from dir up that has a go.mod file, or "".
func ModuleRoot(dir string) string {
	for ; ; dir = filepath.Dir(dir) {
		if _, err := os.Stat(filepath.Join(dir, "go.mod")); err == nil {
			return dir
		} else if dir == filepath.Dir(dir) {
			return ""
		}
	}
}

// offline keeps go from downloading. To read code is no reason to contact anyone.
func offline() []string { return []string{"GOPROXY=off", "GONOPROXY=none"} }

// Loaded is the typed syntax of a selection.
type Loaded struct {
	Packages []*packages.Package // one that has errors is here with them
	Texts    map[string][]byte   // what was parsed, by path
	// TooNew has a *TooNewError for each package whose errors are only hotpath's.
	TooNew map[*packages.Package]error
}

// Load parses and type-checks the packages. With its tests, a package comes
// in several variants.
func (s Selection) Load(ctx context.Context, withTests bool) (Loaded, error) {
	if _, err := exec.LookPath("go"); err != nil {
		return Loaded{}, ErrNoGo
	}
	loaded, err := s.load(ctx, withTests, nil)
	if len(loaded.Packages) == 0 && lacksBuildCache(ctx) { // go/packages drops go's own complaint
		return Loaded{}, ErrNoBuildCache
	}
	if slices.ContainsFunc(loaded.Packages, func(p *packages.Package) bool { return p.IllTyped }) {
		if newer := s.newerGo(ctx); newer != "" {
			return s.reconsider(ctx, loaded, withTests, newer)
		}
	}
	return loaded, err
}

// load takes the types of dependencies from the compiler. Given the files that
// are not theirs, it takes them from their source, which is slower.
func (s Selection) load(ctx context.Context, withTests bool, ownFiles map[string][]byte) (Loaded, error) {
	mode := packages.NeedName | packages.NeedFiles | packages.NeedCompiledGoFiles | packages.NeedImports | packages.NeedModule |
		packages.NeedSyntax | packages.NeedTypes | packages.NeedTypesInfo | packages.NeedTypesSizes
	if ownFiles != nil {
		mode |= packages.NeedDeps | packages.NeedExportFile // the latter, so that go still reports what does not compile
	}
	var mutex sync.Mutex
	loaded := Loaded{Texts: map[string][]byte{}}
	parse := func(files *token.FileSet, path string, text []byte) (*ast.File, error) {
		if ownFiles != nil && ownFiles[path] == nil {
			return parseDeclarations(files, path, text), nil
		}
		mutex.Lock()
		loaded.Texts[path] = text
		mutex.Unlock()
		return parser.ParseFile(files, path, text, parser.AllErrors|parser.ParseComments|parser.SkipObjectResolution)
	}
	var err error
	loaded.Packages, err = s.loadPackages(ctx, packages.Config{Mode: mode, Tests: withTests, ParseFile: parse})
	switch {
	case ctx.Err() != nil:
		return Loaded{}, ctx.Err()
	case err != nil:
		_, message, _ := strings.Cut(err.Error(), "stderr: ")
		return Loaded{}, errors.New(strings.TrimSpace(cmp.Or(message, err.Error())))
	}
	return loaded, nil
}

// loadPackages completes a configuration with the selection's folder, flags and edits.
func (s Selection) loadPackages(ctx context.Context, config packages.Config) (loaded []*packages.Package, err error) {
	parse := config.ParseFile
	config.ParseFile = func(files *token.FileSet, path string, text []byte) (*ast.File, error) {
		if edited := s.Edits[path]; edited != nil {
			text = edited
		}
		return parse(files, path, text)
	}
	// Given the edits as its Overlay, go/packages checks every dependency from source.
	// But in no other way does it take a file that is not on the disk.
	edits := s.Edits
	if edits.addsFiles() {
		edits, config.Overlay = nil, edits.asOverlay()
	}
	err = edits.inScratch(ctx, func(overlay, env []string) (err error) {
		config.Context, config.Dir, config.BuildFlags = ctx, s.WorkDir, slices.Concat(s.Flags, overlay)
		config.Env = slices.Concat(os.Environ(), env, offline(), []string{"GOPACKAGESDRIVER=off"}, config.Env)
		loaded, err = packages.Load(&config, s.Patterns...)
		return err
	})
	return loaded, err
}

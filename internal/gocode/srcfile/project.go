package srcfile

import (
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"golang.org/x/mod/modfile"
)

// A project is the user's code around the search path and the working directory.
type project struct {
	dirs         []string // where the search starts, and the folders above, as far as a top
	tops         []string // for each start, the root of its repository, workspace or module
	modules      []module
	replacements []replacement
	roots        []string          // see findRoots
	required     map[string]string // the version of each module that a go.mod requires
}

// A module is a folder with a go.mod.
type module struct{ path, dir string }

// A replacement is a replace line, with the folder of the file that has it.
type replacement struct {
	*modfile.Replace
	dir string
}

func findProject(starts []string) *project {
	p := &project{required: map[string]string{}}
	if work := os.Getenv("GOWORK"); filepath.IsAbs(work) {
		p.addWorkspace(work)
	}
	for _, start := range starts {
		above := slices.Collect(upFrom(start))
		top := 0
		for i, dir := range above {
			isWorkspace := os.Getenv("GOWORK") == "" && p.addWorkspace(filepath.Join(dir, "go.work"))
			isModule := p.addModule(dir)
			isRepository := exists(filepath.Join(dir, ".git"))
			if isWorkspace || isModule || isRepository {
				top = i
			}
		}
		p.dirs = append(p.dirs, above[:top+1]...)
		p.tops = append(p.tops, above[top])
	}
	p.roots = p.findRoots()
	return p
}

// localModules lists the modules, and the folders that stand in for others.
func (p *project) localModules() []module {
	modules := slices.Clone(p.modules)
	for _, r := range p.replacements {
		if r.New.Version == "" {
			modules = append(modules, module{r.Old.Path, resolve(r.dir, r.New.Path)})
		}
	}
	return modules
}

func (p *project) addWorkspace(file string) bool {
	text, err := readRegular(file)
	if err != nil {
		return false
	}
	work, err := modfile.ParseWork(file, []byte(text), nil)
	if err != nil {
		return false
	}
	dir := filepath.Dir(file)
	for _, replace := range work.Replace {
		p.replacements = append(p.replacements, replacement{replace, dir})
	}
	for _, use := range work.Use {
		p.addModule(resolve(dir, use.Path))
	}
	return true
}

func (p *project) addModule(dir string) bool {
	if slices.ContainsFunc(p.modules, func(m module) bool { return m.dir == dir }) {
		return true
	}
	text, err := readRegular(filepath.Join(dir, "go.mod"))
	if err != nil {
		return false
	}
	p.modules = append(p.modules, module{modfile.ModulePath([]byte(text)), dir})
	if file, err := modfile.Parse("go.mod", []byte(text), nil); err == nil {
		for _, replace := range file.Replace {
			p.replacements = append(p.replacements, replacement{replace, dir})
		}
		for _, require := range file.Require {
			if _, known := p.required[require.Mod.Path]; !known {
				p.required[require.Mod.Path] = require.Mod.Version
			}
		}
	}
	return true
}

// pathsOf lists the files that a -trimpath build of the project would call name.
func (p *project) pathsOf(name string) []string {
	var paths []string
	for _, m := range p.modules {
		if rest, found := strings.CutPrefix(name, m.path+"/"); found && m.path != "" {
			paths = append(paths, filepath.Join(m.dir, rest))
		}
	}
	return paths
}

// dependencyPaths lists the copies of a file in one version of a module.
func (f *Finder) dependencyPaths(o provenance) []string {
	p, t := f.project(), f.toolchain()
	var paths []string
	// A -trimpath build names a replaced module as it is required.
	if required := p.required[o.module]; !o.cached && (required == "" || required == o.version) {
		for _, r := range p.replacements {
			switch {
			case r.Old.Path != o.module, r.Old.Version != "" && r.Old.Version != o.version:
			case r.New.Version == "":
				paths = append(paths, filepath.Join(resolve(r.dir, r.New.Path), o.inModule))
			default:
				paths = append(paths, t.cachedPaths(r.New.Path, r.New.Version, o.inModule)...)
			}
		}
	}
	paths = append(paths, t.cachedPaths(o.module, o.version, o.inModule)...)
	for _, dir := range p.dirs {
		if vendor := filepath.Join(dir, "vendor"); isVendored(vendor, o) {
			paths = append(paths, filepath.Join(vendor, o.module, o.inModule))
		}
	}
	return paths
}

func isVendored(vendor string, o provenance) bool {
	list, _ := readRegular(filepath.Join(vendor, "modules.txt"))
	for line := range strings.Lines(list) {
		if rest, found := strings.CutPrefix(line, "# "+o.module+" "+o.version); found {
			return strings.TrimSpace(rest) == "" || !o.cached && strings.HasPrefix(rest, " =>")
		}
	}
	return false
}

// modulesBelow finds the modules a few levels below some folders. It gives up
// early, as such a folder may be a home directory.
func modulesBelow(tops []string) []module {
	const maxDepth, maxFolders = 3, 400
	var modules []module
	level, budget := slices.Compact(slices.Clone(tops)), maxFolders
	for range maxDepth + 1 {
		var next []string
		for _, dir := range level[:min(len(level), budget)] {
			budget--
			entries, _ := os.ReadDir(dir)
			for _, entry := range entries {
				switch name := entry.Name(); {
				case name == "go.mod":
					text, _ := readRegular(filepath.Join(dir, name))
					modules = append(modules, module{modfile.ModulePath([]byte(text)), dir})
				case entry.IsDir() && name[0] != '.' && name != "vendor" && name != "node_modules" && !strings.Contains(name, "@"):
					next = append(next, filepath.Join(dir, name))
				}
			}
		}
		level = next
	}
	return modules
}

// importPathOf returns the import path of the package in dir, or "".
func importPathOf(dir string) string {
	if i := strings.LastIndex(filepath.ToSlash(dir), "/vendor/"); i >= 0 {
		return filepath.ToSlash(dir[i+len("/vendor/"):])
	}
	for root := range upFrom(dir) {
		if text, err := readRegular(filepath.Join(root, "go.mod")); err == nil {
			return path.Join(modfile.ModulePath([]byte(text)), filepath.ToSlash(dir[len(root):]))
		}
	}
	return ""
}

package attribute

import (
	"cmp"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"example.com/hotpath/internal/gocode/origin"
	"example.com/hotpath/internal/gocode/srcfile"
	"example.com/hotpath/internal/pprof/report"
	"example.com/hotpath/internal/profile"
)

// directives is what is known of the //line directives in the source, which give Go code any file name.
type directives struct {
	members       map[string][]string // the names of each package's files in the profiles
	renamers      map[string]string   // a package that has each name from a directive
	goFiles       map[string][]string // of each package, on this machine
	hasDirectives map[string]bool     // by file
	scatterings   map[string]scattering
}

func (d *directives) note(functions []profile.Function) {
	if d.members == nil {
		*d = directives{
			map[string][]string{}, map[string]string{}, map[string][]string{}, map[string]bool{}, map[string]scattering{},
		}
	}
	const enough = 8
	for _, f := range functions {
		pkg, file := origin.PackageOf(f.Name), strings.ReplaceAll(f.File, `\`, "/")
		if origin.IsClosure(f.Name) {
			continue
		}
		if len(d.members[pkg]) < enough && !slices.Contains(d.members[pkg], file) {
			d.members[pkg] = append(d.members[pkg], file)
		}
		if origin.IsRenamed(file) {
			d.renamers[file] = pkg
		}
	}
}

// GoFilesOf returns the paths of the Go files in a package's folder on this machine, if that can be found.
func (a *Charger) GoFilesOf(pkg string) []string {
	if files, known := a.goFiles[pkg]; known {
		return files
	}
	var folders []string
	if a.Code.Folder != nil {
		folders = append(folders, a.Code.Folder(pkg))
	}
	// A plain name says most. The finder also knows import paths, from -trimpath.
	names := slices.DeleteFunc(slices.Clone(a.members[pkg]), origin.IsRenamed)
	for _, name := range a.members[pkg] {
		names = append(names, path.Join(pkg, path.Base(name)), name)
	}
	for _, name := range names {
		if file, err := a.Finder.Open(name, srcfile.Hint{}); err == nil {
			folders = append(folders, filepath.Dir(file.Path))
		}
	}
	a.goFiles[pkg] = nil
	for _, folder := range folders {
		entries, _ := os.ReadDir(folder)
		for _, entry := range entries {
			if strings.HasSuffix(entry.Name(), ".go") {
				a.goFiles[pkg] = append(a.goFiles[pkg], filepath.Join(folder, entry.Name()))
			}
		}
		if a.goFiles[pkg] != nil {
			break
		}
	}
	return a.goFiles[pkg]
}

// fileOf returns the file of a line of the user's. A relative name from a directive
// is looked for in the folder of its package, as two packages may both have a parser.y.
func (a *Charger) fileOf(n report.Node) string {
	if files := a.FilesOf(n); files != nil {
		n.File = files[0]
	}
	if !origin.IsRenamed(n.File) || path.IsAbs(n.File) || filepath.IsAbs(n.File) {
		return n.File
	}
	pkg := origin.PackageOf(n.Name)
	if origin.IsClosure(n.Name) && !slices.Contains(a.members[pkg], n.File) { // it was inlined, under its caller's name
		pkg = cmp.Or(a.renamers[n.File], pkg)
	}
	neighbours := a.GoFilesOf(pkg)
	if neighbours == nil {
		return n.File
	}
	// A generator that ran in the module's root writes the way from there.
	folder := filepath.Dir(neighbours[0])
	if beside := filepath.Join(folder, path.Base(n.File)); !origin.Exists(filepath.Join(folder, n.File)) && origin.Exists(beside) {
		return filepath.ToSlash(beside)
	}
	return filepath.ToSlash(filepath.Join(folder, n.File))
}

package gotool

import (
	"cmp"
	"go/ast"
	"go/token"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
)

// Identical reports whether the two surely give one binary, but for the paths in it, and whether that finds
// the same data in the tree under root, which is that of s. C code may include anything, and another
// program may read or build anything, so with those it never is.
func (s Sources) Identical(other Sources, root string) bool {
	hasC := slices.ContainsFunc(s.packages, func(p sourcePackage) bool { return len(p.CgoFiles) > 0 })
	if len(s.packages) == 0 || hasC || s.toolchain.GOVERSION != other.toolchain.GOVERSION ||
		s.Checksum() != other.Checksum() || len(s.OwnSyntax(`"os/exec"`)) > 0 {
		return false
	}
	below, err := filepath.Rel(root, s.dir)
	if err != nil {
		return false
	}
	named := s.pathElements()
	for up := "."; ; up, below = filepath.Join(up, ".."), filepath.Dir(below) {
		if !s.hasSameData(other, up, named) {
			return false
		} else if below == "." {
			return true
		}
	}
}

// pathElements returns what the strings of the main modules have between their slashes.
func (s Sources) pathElements() (elements []string) {
	for _, file := range s.OwnSyntax("") {
		ast.Inspect(file, func(node ast.Node) bool {
			if literal, ok := node.(*ast.BasicLit); ok && literal.Kind == token.STRING {
				text, _ := strconv.Unquote(literal.Value)
				elements = slices.AppendSeq(elements, strings.SplitSeq(filepath.ToSlash(text), "/"))
			}
			_, isImport := node.(*ast.ImportSpec)
			return !isImport
		})
	}
	slices.Sort(elements)
	return slices.Compact(elements)
}

// hasSameData compares what a test may read in the package's folder, or in one above it: whatever
// is named in its code, and in its own folder also testdata and the files that are not go's.
func (s Sources) hasSameData(other Sources, up string, named []string) bool {
	mayBeRead := func(name string, isDir bool) bool {
		// What go makes of its own files is in the Checksum. .git is a file in a worktree.
		isGos := slices.Contains([]string{".go", ".mod", ".sum", ".work"}, filepath.Ext(name))
		_, isNamed := slices.BinarySearch(named, name)
		// A bare * is in too many strings that are no pattern of files.
		matches := func(pattern string) bool {
			ok, _ := filepath.Match(pattern, name)
			return ok && strings.Trim(pattern, "*?.") != ""
		}
		return name != ".git" && (isNamed || up == "." && (name == "testdata" || !isDir && !isGos) ||
			!isGos && slices.ContainsFunc(named, matches))
	}
	var differs func(name string, above []os.FileInfo) bool
	differs = func(name string, above []os.FileInfo) bool {
		ours, theirs := filepath.Join(s.dir, name), filepath.Join(other.dir, name)
		a, _ := os.Stat(ours) // a link counts as what it leads to
		b, _ := os.Stat(theirs)
		either := cmp.Or(a, b)
		switch isDir := either != nil && either.IsDir(); {
		case len(above) == 1 && !mayBeRead(filepath.Base(name), isDir),
			os.SameFile(a, b) && !s.hasEditIn(ours) && !other.hasEditIn(theirs),
			slices.ContainsFunc(above, func(parent os.FileInfo) bool { return os.SameFile(parent, either) }):
			return false
		case isDir:
			names := slices.Compact(slices.Sorted(slices.Values(append(s.namesIn(ours), other.namesIn(theirs)...))))
			return slices.ContainsFunc(names, func(entry string) bool {
				return differs(filepath.Join(name, entry), append(above, either))
			})
		}
		isSpecial := either != nil && !either.Mode().IsRegular() // reading a pipe may never end
		return isSpecial || s.checksumOf(ours) != other.checksumOf(theirs)
	}
	return !differs(up, nil)
}

func (s Sources) hasEditIn(path string) bool {
	isInside := func(edited string) bool { return strings.HasPrefix(edited, path) }
	return slices.ContainsFunc(slices.Collect(maps.Keys(s.edits)), isInside)
}

// namesIn lists a folder with the files that the edits add. A test could not read one that cannot be listed.
func (s Sources) namesIn(dir string) (names []string) {
	entries, _ := os.ReadDir(dir)
	for _, entry := range entries {
		names = append(names, entry.Name())
	}
	for path := range s.edits {
		if filepath.Dir(path) == dir {
			names = append(names, filepath.Base(path))
		}
	}
	return names
}

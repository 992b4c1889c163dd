package srcfile

import (
	"path/filepath"
	"slices"
	"strings"
)

// maxSuffix bounds the look-ups that one name can cause, in path elements.
const maxSuffix = 24

// A match is a file of the project whose path ends like a name in the profile.
type match struct {
	file   *File
	length int // of the common end, in path elements
	fit    fit
	tied   bool // another file is as likely
}

func (m match) beats(other match) bool {
	return m.length > other.length || m.length == other.length && m.fit > other.fit
}

// bySuffix finds a file that was compiled in another folder: in a container, in
// CI or on another system.
func (f *Finder) bySuffix(name string, hint Hint) *File {
	nameLength := strings.Count(strings.TrimPrefix(name, "/"), "/") + 1
	matches, _ := f.near.get(name, func() ([]match, error) { return f.matchesIn(f.project().dirs, name), nil })
	near := bestMatch(matches, nameLength, hint)
	if near.fit == fitExact {
		return near.file
	}
	matches, _ = f.far.get(name, func() ([]match, error) { return f.matchesIn(f.otherModules(), name), nil })
	if far := bestMatch(matches, nameLength, hint); far.beats(near) && !far.tied {
		return far.file
	}
	return near.file
}

// bestMatch returns the first of the likeliest matches, or the zero match.
func bestMatch(matches []match, nameLength int, hint Hint) (best match) {
	for _, m := range matches {
		switch m.fit = m.file.fit(hint); {
		case best.beats(m), m.file == best.file, !m.isLikely(nameLength, hint):
		case m.beats(best):
			best = m
		default:
			best.tied = true
		}
	}
	return best
}

// otherModules lists the folders of the modules that belong to the project.
func (f *Finder) otherModules() []string {
	var dirs []string
	for _, m := range slices.Concat(f.project().localModules(), f.nestedModules()) {
		dirs = append(dirs, m.dir)
	}
	return dirs
}

// matchesIn returns the files to which an end of name leads from one of dirs,
// those of the longest end first.
func (f *Finder) matchesIn(dirs []string, name string) []match {
	elements := strings.Split(strings.TrimPrefix(name, "/"), "/")
	if slices.Contains(elements, "..") {
		return nil
	}
	var matches []match
	for length := min(len(elements), maxSuffix); length > 0; length-- {
		end := filepath.Join(elements[len(elements)-length:]...)
		for _, dir := range dirs {
			if file, err := f.read(filepath.Join(dir, end)); err == nil {
				matches = append(matches, match{file: file, length: length})
			}
		}
	}
	return matches
}

func (m match) isLikely(nameLength int, hint Hint) bool {
	switch m.fit {
	case fitAbsent:
		return false
	case fitUnknown:
		// With nothing else to go by, a bare file name is too little, unless it
		// is all that there is to match, as in /app/main.go.
		if m.length == 1 && nameLength > 2 {
			return false
		}
	}
	pkg := parseFunctionName(hint.Function).pkg
	if pkg == "" || !m.file.isGo() {
		return true
	}
	if pkg == "main" {
		_, syntax := m.file.Syntax()
		return syntax == nil || syntax.Name.Name == "main"
	}
	// A fork has another import path, and so has a stranger with a like method.
	local := importPathOf(filepath.Dir(m.file.Path))
	return local == "" || local == pkg || local+"_test" == pkg || m.fit == fitExact
}

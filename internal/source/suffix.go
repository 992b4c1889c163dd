package source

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
	elements := strings.Split(strings.TrimPrefix(name, "/"), "/")
	if slices.Contains(elements, "..") {
		return nil
	}
	p := f.project()
	var near match
	for _, dir := range p.dirs {
		if m := f.matchIn(dir, elements, hint); m.beats(near) {
			near = m
		}
	}
	if near.fit == fitExact {
		return near.file
	}
	var far match
	for _, dir := range f.otherModules() {
		if m := f.matchIn(dir, elements, hint); m.beats(far) {
			far = m
		} else if m.file != far.file && !far.beats(m) {
			far.tied = true
		}
	}
	if far.beats(near) && !far.tied {
		return far.file
	}
	return near.file
}

// otherModules lists the folders of the modules that belong to the project.
func (f *Finder) otherModules() []string {
	var dirs []string
	for _, m := range slices.Concat(f.project().modules, f.nestedModules()) {
		dirs = append(dirs, m.dir)
	}
	for _, r := range f.project().replacements {
		if r.New.Version == "" {
			dirs = append(dirs, resolve(r.dir, r.New.Path))
		}
	}
	return dirs
}

// matchIn returns the longest end of a name that leads from dir to a likely file.
func (f *Finder) matchIn(dir string, elements []string, hint Hint) match {
	for length := min(len(elements), maxSuffix); length > 0; length-- {
		file, err := f.read(filepath.Join(dir, filepath.Join(elements[len(elements)-length:]...)))
		if err != nil {
			continue
		}
		m := match{file: file, length: length, fit: file.fit(hint)}
		if m.isLikely(len(elements), hint) {
			return m
		}
	}
	return match{}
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

package fix

import (
	"fmt"
	"maps"
	"path/filepath"
	"slices"
	"strings"

	"github.com/rogpeppe/go-internal/diff"

	"example.com/hotpath/internal/finding"
	"example.com/hotpath/internal/gocode/gotool"
	"example.com/hotpath/internal/gocode/origin"
	"example.com/hotpath/internal/job/explain"
)

// patch returns a unified diff, and the folder in which it applies. That is the
// working folder if all the files lie below it, and else the nearest above root that has them.
func patch(before, after gotool.Edits, root string) (text, dir string) {
	paths := slices.Sorted(maps.Keys(after))
	// A module may be reached through a symbolic link, which git would not follow.
	name, dir := func(path string) string { return finding.DisplayPath(resolved(path)) }, "."
	if slices.ContainsFunc(paths, func(path string) bool { return filepath.IsAbs(name(path)) }) {
		for dir = resolved(root); slices.ContainsFunc(paths, func(path string) bool { return !origin.IsBelow(resolved(path), dir) }) && dir != filepath.Dir(dir); {
			dir = filepath.Dir(dir)
		}
		name = func(path string) string {
			relative, _ := filepath.Rel(dir, resolved(path))
			return filepath.ToSlash(relative)
		}
	}
	for _, path := range paths {
		file := name(path)
		if strings.Contains(file, " ") {
			file += "\t" // as git marks the end of such a name
		}
		old := "a/" + file
		if before[path] == nil {
			old = "/dev/null"
		}
		_, hunks, _ := strings.Cut(string(diff.Diff(old, before[path], "b/"+file, after[path])), "\n")
		text += hunks
	}
	return text, dir
}

// originalLine returns where a finding is in the file that the user has.
func (s *session) originalLine(f explain.Finding) int {
	for path, edited := range s.edits {
		if finding.DisplayPath(path) == f.File && s.originals[path] != nil {
			return lineBefore(string(diff.Diff("", s.originals[path], "", edited)), f.Line)
		}
	}
	return f.Line
}

// lineBefore maps a line of a patched file to the old one. A line that was added
// goes to the place of the first that it replaces.
func lineBefore(patch string, line int) int {
	old, now, removed := 0, 0, 0 // the last lines passed on each side
	for text := range strings.Lines(patch) {
		var oldStart, newStart, length int
		if _, err := fmt.Sscanf(text, "@@ -%d,%d +%d,", &oldStart, &length, &newStart); err == nil {
			if line < newStart {
				break
			}
			old, now = oldStart-1, newStart-1
		} else if strings.HasPrefix(text, "--- \n") || strings.HasPrefix(text, "+++ \n") {
			continue
		}
		switch text[0] {
		case ' ':
			old, now, removed = old+1, now+1, 0
		case '-':
			old, removed = old+1, removed+1
		case '+':
			now++
			if now == line {
				return old - removed + 1
			}
			removed = max(0, removed-1)
		}
		if now == line {
			break
		}
	}
	return old + line - now
}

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
)

// patch returns a unified diff, and the folder in which it applies. That is the
// working folder if all the files lie below it, and else the nearest above root that has them.
func patch(before, after gotool.Edits, root string) (text, dir string) {
	paths := slices.Sorted(maps.Keys(after))
	// A module may be reached through a symbolic link, which git would not follow.
	name, dir := func(path string) string { return finding.DisplayPath(resolved(path)) }, "."
	if slices.ContainsFunc(paths, func(path string) bool { return filepath.IsAbs(name(path)) }) {
		isOutside := func(path string) bool { return !origin.IsBelow(resolved(path), dir) }
		for dir = resolved(root); slices.ContainsFunc(paths, isOutside) && dir != filepath.Dir(dir); {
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

// A lineMap leads from the lines of a text to those of an earlier version. It is the diff of the two.
type lineMap []byte

func newLineMap(earlier, text []byte) lineMap { return diff.Diff("", earlier, "", text) }

// source returns where a line was. One that is new goes to the place of the first that it replaces.
func (m lineMap) source(line int) (_ int, isNew bool) {
	old, now, removed := 0, 0, 0 // the last lines passed on each side
	for text := range strings.Lines(string(m)) {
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
				return old - removed + 1, true
			}
			removed = max(0, removed-1)
		}
		if now == line {
			break
		}
	}
	return old + line - now, false
}

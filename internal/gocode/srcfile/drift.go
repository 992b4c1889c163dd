package srcfile

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
)

// Drift says how the file no longer fits the profile, or "" if it fits or that
// cannot be told. The profile has function start at startLine, or at 0 if it
// does not say, and has samples on sampledLines.
//
// Without a start line, the lines may be those of calls that were inlined into
// the function, so that it says nothing if the function is elsewhere.
func (f *File) Drift(function string, startLine int, sampledLines []int) string {
	hint := Hint{function, startLine}
	switch extension := filepath.Ext(f.Path); {
	case f.changed:
		return "its checksum differs"
	case extension == ".go":
		if f.fitsPlainly(hint, sampledLines) || f.remapped() {
			return ""
		}
		drift := f.goDrift(hint, sampledLines)
		if drift != "" && f.fit(hint) == fitAbsent && f.impersonated() {
			return ""
		}
		return drift
	case extension == ".s":
		if at := f.place(hint); at.fit == fitNamed && at.first > 0 && startLine > 0 {
			return moved(hint, at)
		}
	case slices.Contains([]string{".c", ".h", ".cc", ".cpp", ".cxx", ".hpp", ".rs"}, extension):
		if len(sampledLines) > 0 && slices.Max(sampledLines) > len(f.Lines) && !strings.Contains(f.text, "#line") {
			return f.noCode(function, slices.Max(sampledLines))
		}
	}
	return ""
}

// Lacks reports whether a Go file does not declare a function at all. Drift lets that pass without a start line.
func (f *File) Lacks(hint Hint) bool { return f.fit(hint) == fitAbsent && !f.impersonated() }

func (f *File) goDrift(hint Hint, sampledLines []int) string {
	name := parseFunctionName(hint.Function)
	if name.pkg == "" || name.isSynthetic() {
		return ""
	}
	at := f.place(hint)
	switch {
	case hint.StartLine <= 0 || at.fit == fitUnknown || at.fit == fitExact:
	case at.fit == fitAbsent:
		return hint.Function + " is not in the file"
	case at.first > 0:
		return moved(hint, at)
	default:
		return fmt.Sprintf("%s does not start at line %d", hint.Function, hint.StartLine)
	}
	if at.fit == fitExact {
		return f.driftInside(hint.Function, at, sampledLines)
	}
	// With no bounds to tell stray lines by, it takes more of them.
	empty := filter(sampledLines, func(line int) bool { return line > 0 && !f.hasCode(line) })
	blank := filter(empty, func(line int) bool { return line <= len(f.Lines) })
	if len(blank) >= 3 && len(blank)*5 >= len(sampledLines) || len(empty)*2 > len(sampledLines) {
		return f.noCode(hint.Function, empty[0])
	}
	return ""
}

// strayShare allows for one sampled line in so many to be wrong in code that has
// not changed. The padding that the assembler puts after an inlined instruction
// has the caller's name but the callee's line, even if that is in another file.
const strayShare = 12

// driftInside looks for changes in a function that starts where it should.
func (f *File) driftInside(function string, at placement, sampledLines []int) string {
	empty := filter(sampledLines, func(line int) bool { return at.first <= line && line <= at.last && !f.hasCode(line) })
	if len(empty) > 0 && len(empty)*strayShare >= len(sampledLines) {
		return f.noCode(function, empty[0])
	}
	// Lines that were removed leave samples just past the end, where a stray
	// line would be one with code.
	const near = 20
	past := filter(sampledLines, func(line int) bool { return at.last < line && line <= at.last+near })
	inGap := slices.ContainsFunc(past, func(line int) bool { return !f.hasCode(line) })
	if inGap && len(past)*strayShare >= len(sampledLines) || len(past) >= 3 && len(past)*3 >= len(sampledLines) {
		return fmt.Sprintf("%s has samples on line %d, but ends at line %d", function, slices.Max(past), at.last)
	}
	return ""
}

func filter(lines []int, keep func(line int) bool) []int {
	return slices.DeleteFunc(slices.Clone(lines), func(line int) bool { return !keep(line) })
}

func moved(hint Hint, at placement) string {
	return fmt.Sprintf("%s starts at line %d, not %d", hint.Function, at.first, hint.StartLine)
}

func (f *File) noCode(function string, line int) string {
	if line > len(f.Lines) {
		return fmt.Sprintf("%s has samples on line %d, but the file ends at line %d", function, line, len(f.Lines))
	}
	return fmt.Sprintf("%s has samples on line %d, which has no code", function, line)
}

func (f *File) hasCode(line int) bool {
	if line > len(f.Lines) {
		return false
	}
	text := strings.TrimSpace(f.Lines[line-1])
	// What looks like a comment may be the end of a string or of another comment.
	return text != "" && (!strings.HasPrefix(text, "//") || strings.Contains(text, "`") || strings.Contains(text, "*/"))
}

// hasLineDirective reports whether Go source renumbers its lines, as those of a
// file whose name contains target.
func hasLineDirective(text, target string) bool {
	for _, opening := range []string{"//line ", "/*line "} {
		for rest, found := text, true; found; {
			var before string
			if before, rest, found = strings.Cut(rest, opening); !found {
				break
			}
			directive, _, _ := strings.Cut(rest, "\n")
			startsLine := before == "" || strings.HasSuffix(before, "\n")
			if (startsLine || opening == "/*line ") && strings.Contains(directive, target+":") {
				return true
			}
		}
	}
	return false
}

// isDirectiveTarget reports whether a file nearby passes its code off as f's.
func (f *File) isDirectiveTarget() bool {
	dir, base := filepath.Split(f.Path)
	entries, _ := os.ReadDir(dir)
	return slices.ContainsFunc(entries, func(entry os.DirEntry) bool {
		if !strings.HasSuffix(entry.Name(), ".go") {
			return false
		}
		text, _ := readSource(filepath.Join(dir, entry.Name()))
		return hasLineDirective(text, base)
	})
}

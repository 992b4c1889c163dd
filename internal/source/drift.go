package source

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
)

// A fit is how well a file agrees with a Hint. More is better.
type fit int

const (
	fitAbsent  fit = iota // the function is not in the file
	fitUnknown            // there is nothing to go by
	fitNamed              // the function is there, but not known to be on that line
	fitExact
)

// A placement is where a file has a function that a profile names.
type placement struct {
	fit
	first, last int // zero if unknown
}

func (f *File) fit(hint Hint) fit {
	if f.declaresPlainly(hint) {
		return fitExact
	}
	return f.place(hint).fit
}

// Drift says how the file no longer fits the profile, or "" if it fits or that
// cannot be told. The profile has function start at startLine, or at 0 if it
// does not say, and has samples on sampledLines.
//
// Without a start line, the lines may be those of calls that were inlined into
// the function, so that it says nothing if the function is elsewhere.
func (f *File) Drift(function string, startLine int, sampledLines []int) string {
	hint := Hint{function, startLine}
	switch extension := filepath.Ext(f.Path); {
	case extension == ".go":
		if f.remapped() || f.fitsPlainly(hint, sampledLines) {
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
			return f.pastEnd(function, slices.Max(sampledLines))
		}
	}
	return ""
}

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
	for _, line := range sampledLines {
		switch {
		case line <= 0:
		case line > len(f.Lines):
			return f.pastEnd(hint.Function, line)
		case at.fit == fitExact && !name.isNested() && line > at.last:
			return fmt.Sprintf("%s has samples on line %d, but ends at line %d", hint.Function, line, at.last)
		case !hasCode(f.Lines[line-1]):
			return fmt.Sprintf("%s has samples on line %d, which has no code", hint.Function, line)
		}
	}
	return ""
}

func moved(hint Hint, at placement) string {
	return fmt.Sprintf("%s starts at line %d, not %d", hint.Function, at.first, hint.StartLine)
}

func (f *File) pastEnd(function string, line int) string {
	return fmt.Sprintf("%s has samples on line %d, but the file ends at line %d", function, line, len(f.Lines))
}

func hasCode(line string) bool {
	line = strings.TrimSpace(line)
	return line != "" && (!strings.HasPrefix(line, "//") || strings.ContainsAny(line, "`") || strings.Contains(line, "*/"))
}

// declaresPlainly and fitsPlainly settle the usual case, a formatted file that
// has not changed, without the cost of parsing it.
func (f *File) declaresPlainly(hint Hint) bool {
	if !f.isGo() || hint.StartLine <= 0 || hint.StartLine > len(f.Lines) {
		return false
	}
	head, found := strings.CutPrefix(f.Lines[hint.StartLine-1], "func ")
	if !found {
		return false
	}
	parts := parseFunctionName(hint.Function).parts
	if len(parts) == 2 {
		var receiver string
		receiver, head, _ = strings.Cut(withoutTypeArguments(head), ") ")
		if receiver[strings.LastIndexAny(receiver, "( *")+1:] != parts[0] {
			return false
		}
		parts = parts[1:]
	}
	return len(parts) == 1 && (strings.HasPrefix(head, parts[0]+"(") || strings.HasPrefix(head, parts[0]+"["))
}

func (f *File) fitsPlainly(hint Hint, sampledLines []int) bool {
	if !f.declaresPlainly(hint) {
		return false
	}
	last := hint.StartLine
	if !strings.HasSuffix(f.Lines[last-1], "}") {
		last += 1 + slices.IndexFunc(f.Lines[last:], func(line string) bool { return strings.HasPrefix(line, "}") })
	}
	return !slices.ContainsFunc(sampledLines, func(line int) bool {
		return line < hint.StartLine || line > last || !hasCode(f.Lines[line-1])
	})
}

func (f *File) place(hint Hint) placement {
	switch {
	case hint.Function == "":
		return placement{fit: fitUnknown}
	case f.isGo():
		return f.placeInGo(hint)
	case strings.HasSuffix(f.Path, ".s"):
		return f.placeInAssembly(hint)
	}
	if name := plainName(hint.Function); name != "" && strings.Contains(f.text, name) {
		return placement{fit: fitNamed}
	}
	return placement{fit: fitUnknown}
}

func (f *File) placeInGo(hint Hint) placement {
	name := parseFunctionName(hint.Function)
	if name.pkg == "" || name.isSynthetic() || f.outline() == nil {
		return placement{fit: fitUnknown}
	}
	o := f.outline()
	extents := o.declarations(name)
	declared := len(extents) > 0
	if !declared && name.isNested() {
		extents = o.nested
	}
	for _, e := range extents {
		if e.startsAt(hint.StartLine) && (declared || o.mayEnclose(name)) {
			return placement{fitExact, e.first, e.last}
		}
		if e.startsAt(hint.StartLine) {
			return placement{fit: fitUnknown}
		}
	}
	switch {
	case len(extents) == 1 && declared:
		return placement{fitNamed, extents[0].first, extents[0].last}
	case declared:
		return placement{fit: fitNamed}
	case name.isNested() && o.usesCgo: // cgo wraps calls in function literals
		return placement{fit: fitUnknown}
	case name.isNested() && o.mayEnclose(name):
		return placement{fit: fitNamed}
	}
	if e, found := o.methodAt(name.parts[len(name.parts)-1], hint.StartLine); found && len(name.parts) == 2 {
		return placement{fitExact, e.first, e.last}
	}
	if f.remapped() {
		return placement{fit: fitUnknown}
	}
	return placement{fit: fitAbsent}
}

func (f *File) placeInAssembly(hint Hint) placement {
	name := plainName(strings.TrimSuffix(hint.Function, ".abi0"))
	at := placement{fit: fitUnknown} // a macro may define it
	for i, line := range f.Lines {
		rest, found := strings.CutPrefix(strings.TrimSpace(line), "TEXT")
		if !found {
			continue
		}
		symbol, _, _ := strings.Cut(strings.ReplaceAll(strings.TrimSpace(rest), "·", "."), "(")
		if plainName(symbol) != name {
			continue
		}
		if i+1 == hint.StartLine {
			return placement{fit: fitExact, first: i + 1}
		}
		at = placement{fit: fitNamed, first: i + 1}
	}
	return at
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

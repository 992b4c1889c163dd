package srcfile

import (
	"slices"
	"strings"
)

// Skimming settles the usual case, a formatted Go file that has not changed,
// without the cost of parsing it. When it fails, the parser has the last word.

// fitsPlainly reports whether a function starts as the hint says, and has code
// on all of those lines.
func (f *File) fitsPlainly(hint Hint, sampledLines []int) bool {
	last, found := f.skim(hint)
	if !found {
		return false
	}
	if !strings.HasSuffix(f.Lines[last-1], "}") {
		last += 1 + slices.IndexFunc(f.Lines[last:], func(line string) bool { return strings.HasPrefix(line, "}") })
	}
	return !slices.ContainsFunc(sampledLines, func(line int) bool {
		return line < hint.StartLine || line > last || !f.hasCode(line)
	})
}

// skim looks for a function on its start line. It returns the line on which it
// is declared, or for a nested function, the one around it.
func (f *File) skim(hint Hint) (declaration int, found bool) {
	name := parseFunctionName(hint.Function)
	if !f.isGo() || name.pkg == "" || hint.StartLine <= 0 || hint.StartLine > len(f.Lines) {
		return 0, false
	}
	line := f.Lines[hint.StartLine-1]
	if !name.isNested() {
		return hint.StartLine, slices.Equal(declaredOn(line), name.parts)
	}
	if !strings.Contains(line, keywordOf(name.stem())) || !f.hasCode(hint.StartLine) {
		return 0, false
	}
	for i, line := range slices.Backward(f.Lines[:hint.StartLine]) {
		if outer := declaredOn(line); outer != nil || strings.HasPrefix(line, "}") {
			return i + 1, outer != nil && slices.Contains(name.parts, outer[len(outer)-1])
		}
	}
	return 0, false
}

func keywordOf(stem string) string {
	switch stem {
	case "-range":
		return " range "
	case "gowrap":
		return "\tgo "
	case "deferwrap":
		return "\tdefer "
	}
	return "func("
}

// declaredOn returns F, or T and M, if a line starts such a declaration.
func declaredOn(line string) (parts []string) {
	head, found := strings.CutPrefix(line, "func ")
	if !found {
		return nil
	}
	if head = withoutTypeArguments(head); strings.HasPrefix(head, "(") {
		var receiver string
		receiver, head, _ = strings.Cut(head, ") ")
		parts = append(parts, receiver[strings.LastIndexAny(receiver, "( *")+1:])
	}
	name, _, _ := strings.Cut(head, "(")
	return append(parts, name)
}

package srcfile

import "strings"

// A functionName is the linker's name for a Go function, taken apart.
type functionName struct {
	pkg string // the import path; "" if this is not Go
	// parts are the words of the rest, without type arguments and punctuation:
	// T, M and func1 for (*T[int]).M.func1.
	parts []string
}

func parseFunctionName(name string) functionName {
	name = withoutTypeArguments(name)
	start := strings.LastIndexByte(name, '/') + 1
	last, rest, found := strings.Cut(name[start:], ".")
	if !found || last == "" || strings.ContainsAny(name, ": ") {
		return functionName{}
	}
	parts := strings.Split(strings.ReplaceAll(rest, "-", ".-"), ".")
	for i, part := range parts {
		parts[i] = strings.Trim(part, "(*)")
	}
	return functionName{name[:start] + strings.ReplaceAll(last, "%2e", "."), parts}
}

func withoutTypeArguments(name string) string {
	if !strings.Contains(name, "[") {
		return name
	}
	var kept []byte
	depth := 0
	for _, c := range []byte(name) {
		switch {
		case c == '[':
			depth++
		case c == ']':
			depth--
		case depth == 0:
			kept = append(kept, c)
		}
	}
	return string(kept)
}

// declared returns the name as a declaration has it: F or T.M.
func (n functionName) declared() string {
	if len(n.parts) == 2 && n.parts[0] == "init" && isNumber(n.parts[1]) {
		return "init"
	}
	return strings.Join(n.parts, ".")
}

// isNested reports whether the compiler made the function of a function
// literal, the body of a range loop, or a go or defer statement.
func (n functionName) isNested() bool {
	if len(n.parts) < 2 || n.declared() == "init" {
		return false
	}
	switch stem := n.stem(); stem {
	case "", "func", "-range", "gowrap", "deferwrap":
		return stem != n.last()
	}
	return false
}

func (n functionName) last() string { return n.parts[len(n.parts)-1] }

// stem returns the last part without its serial number.
func (n functionName) stem() string { return strings.TrimRight(n.last(), "0123456789#") }

// isSynthetic reports whether the function has no one place in the source, like
// the initialiser of a package's variables or the wrapper of a method value.
func (n functionName) isSynthetic() bool {
	last := n.last()
	return len(n.parts) == 1 && last == "init" || n.parts[0] == "map" || last == "-fm" ||
		strings.HasPrefix(n.parts[0], "_C") || strings.HasPrefix(n.parts[0], "_cgo") ||
		strings.Contains(last, "·") || n.parts[0] == "" && !n.isNested()
}

func isNumber(s string) bool {
	return s != "" && strings.Trim(s, "0123456789") == ""
}

// plainName returns the last identifier in the name of a function of any language.
func plainName(name string) string {
	name, _, _ = strings.Cut(name, "<")
	if i := strings.LastIndex(name, "::"); i >= 0 {
		name = name[i+len("::"):]
	} else {
		name = name[strings.LastIndexByte(name, '.')+1:]
	}
	name, _, _ = strings.Cut(name, "(")
	return name
}

package funcname

import "strings"

// Unqualified drops what pprof's graphs drop from a name: the folders of a Go
// package, the package of a Java class, or the namespaces of a C++ class.
func Unqualified(name string) string {
	name = withoutMajorVersion(strings.TrimPrefix(name, "(anonymous namespace)::"))
	for _, shorten := range []func(string) string{goFunction, javaMethod, cppMethod} {
		if short := shorten(name); short != "" {
			return short
		}
	}
	return name
}

func withoutMajorVersion(name string) string {
	for i := range len(name) {
		if name[i] != '/' {
			continue
		}
		if n := strings.IndexAny(name[i+1:], "./"); n > 0 && isMajorVersion(name[i+1:][:n]) {
			return name[:i] + name[i+1+n:]
		}
	}
	return name
}

// goFunction, javaMethod and cppMethod return "" for a name of another shape.
func goFunction(name string) (short string) {
	for {
		folder, rest := leadingWord(name, "-.")
		if name = strings.TrimPrefix(rest, "/"); folder == "" || name == rest {
			return short
		}
		if dot := strings.IndexByte(name, '.'); 0 < dot && dot < len(name)-1 {
			short = name
		}
	}
}

func javaMethod(name string) string {
	name, _, _ = strings.Cut(name, "(")
	for {
		pkg, rest := leadingWord(name, "")
		if !startsIn(pkg, 'a', 'z') || !strings.HasPrefix(rest, ".") {
			break
		}
		name = rest[1:]
	}
	class, rest := leadingWord(name, "$")
	method, hasDot := strings.CutPrefix(rest, ".")
	_, extra := leadingWord(method, "$")
	if hasDot && startsIn(class, 'A', 'Z') && (method == "<init>" || startsIn(method, 'a', 'z') && extra == "") {
		return name
	}
	return ""
}

func cppMethod(name string) (short string) {
	for {
		namespace, rest := leadingWord(name, "")
		if name = strings.TrimPrefix(rest, "::"); !isIdentifier(namespace) || name == rest {
			return short
		}
		class, rest := leadingWord(name, "")
		member, isMember := strings.CutPrefix(rest, "::")
		method, rest := leadingWord(strings.TrimPrefix(member, "~"), "")
		if isMember && startsIn(strings.TrimLeft(class, "_"), 'A', 'Z') && isIdentifier(method) {
			end := len(name) - len(rest)
			if strings.HasPrefix(rest, "<") {
				end += strings.LastIndexByte(rest, '>') + 1
			}
			short = name[:end]
		}
	}
}

// leadingWord splits s after its leading ASCII letters, digits, underscores and extras.
func leadingWord(s, extras string) (word, rest string) {
	rest = strings.TrimLeftFunc(s, func(r rune) bool {
		return 'a' <= r && r <= 'z' || 'A' <= r && r <= 'Z' || '0' <= r && r <= '9' ||
			r == '_' || strings.ContainsRune(extras, r)
	})
	return s[:len(s)-len(rest)], rest
}

func startsIn(word string, low, high byte) bool {
	return word != "" && low <= word[0] && word[0] <= high
}

func isIdentifier(word string) bool { return word != "" && !startsIn(word, '0', '9') }

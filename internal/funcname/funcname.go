// Package funcname takes apart and shortens the names of functions as they
// stand in profiles.
package funcname

import (
	"net/url"
	"path"
	"strings"
)

// Split divides a Go function's name into the import path of its package and
// the rest. The package is "" if the name has none.
func Split(name string) (pkg, rest string) {
	// Type arguments and receivers may hold slashes and dots of their own.
	head := name
	if i := strings.IndexAny(name, "[( "); i >= 0 {
		head = name[:i]
	}
	start := strings.LastIndexByte(head, '/') + 1
	dot := strings.IndexByte(head[start:], '.')
	if dot < 0 || strings.Contains(head, ":") { // type:.eq.T, go:struct…, C++
		return "", name
	}
	pkg, rest = name[:start+dot], name[start+dot+1:]
	if strings.Contains(pkg, "%") { // the linker escapes dots after the last slash
		if plain, err := url.PathUnescape(pkg); err == nil {
			pkg = plain
		}
	}
	return pkg, rest
}

// Package returns what groups a function with its neighbours: its Go package, or
// in other languages its namespace or class. It is "" if the name shows none.
func Package(name, file string) string {
	if extension := path.Ext(file); extension == ".go" || extension == ".s" || file == "" && !strings.Contains(name, "::") {
		pkg, _ := Split(name)
		return pkg
	}
	if i := strings.IndexAny(name, "(<["); i > 0 {
		name = name[:i]
	}
	if i := strings.LastIndex(name, "::"); i >= 0 {
		return name[:i]
	}
	return name[:max(0, strings.LastIndexByte(name, '.'))]
}

// Short returns a Go function's name as people say it: with the last element of
// its package's path, and without type arguments. Other names stay as they are.
func Short(name string) string {
	pkg, rest := Split(name)
	if pkg == "" {
		return name
	}
	dir, last := path.Split(pkg)
	if dir != "" && isMajorVersion(last) {
		last = path.Base(dir)
	}
	return last + "." + elideTypeArguments(rest)
}

func isMajorVersion(element string) bool {
	digits, ok := strings.CutPrefix(element, "v")
	return ok && digits != "" && digits != "1" && digits[0] != '0' && strings.Trim(digits, "0123456789") == ""
}

func elideTypeArguments(name string) string {
	open, end := strings.IndexByte(name, '['), strings.LastIndexByte(name, ']')
	if open < 0 || end < open {
		return name
	}
	return name[:open] + "[…]" + name[end+1:]
}

package once

import (
	"go/ast"
	"strings"

	"example.com/hotpath/internal/advice/edit"
	"example.com/hotpath/internal/gocode/facts"
)

// A cache is a function that stands in for one of the standard library, and
// keeps what that makes of each string. It keeps no error, so a failure is tried
// again. It is bounded in number and in the length of the strings, and copies them
// out of any larger text, so it is right whatever strings come.
type cache struct {
	name, of  string // of the new function, and of the one that it calls
	parameter string
	result    string // a pointer type
	fallible  bool
	// keeps spells the condition on which a result is kept. It may declare what that needs.
	keeps func() string
}

const cacheSize = "100"

// cached returns the name of the function, and declares it if the package lacks it.
func cached(d *edit.Draft, n ast.Node, c cache) string {
	doc := " is " + c.of + ", but keeps its first " + cacheSize + " results."
	for _, file := range d.Files {
		for _, decl := range file.Syntax.Decls {
			// One that an earlier rewrite made can serve again, if it is built wherever n is.
			if f, ok := decl.(*ast.FuncDecl); ok && f.Doc.Text() == f.Name.Name+doc+"\n" && file.Package == d.File(n).Package &&
				(file == d.File(n) || file.IsAlwaysBuilt()) && d.LookUp(n.Pos(), f.Name.Name) == d.Defs[f.Name] && strings.Contains(d.Text(f), "RUnlock") {
				d.Require(!facts.Within(n, f), "the call fills a cache")
				d.Shares = true
				return f.Name.Name
			}
		}
	}
	return d.Helper(n, c.of, func() string { return c.declare(d, n, doc) })
}

func (c cache) declare(d *edit.Draft, n ast.Node, doc string) string {
	name := d.GlobalName(n, nil, c.name)
	results, found, made, keeps := c.result, "kept", "made", ""
	if c.fallible {
		results, found, made, keeps = "("+c.result+", error)", "kept, nil", "made, err", "err == nil && "
	}
	d.Declare(n, d.Code(d.FileScope(n), `var %[1]s struct {
		sync.RWMutex
		results map[string]`+c.result+`
	}

	// %[2]s%[3]s
	func %[2]s(%[4]s string) `+results+` {
		%[1]s.RLock()
		kept := %[1]s.results[%[4]s]
		%[1]s.RUnlock()
		if kept != nil {
			return `+found+`
		}
		%[4]s = string([]byte(%[4]s)) // it may be part of a large text
		`+made+` := `+c.of+`(%[4]s)
		%[1]s.Lock()
		defer %[1]s.Unlock()
		if %[1]s.results == nil {
			%[1]s.results = make(map[string]`+c.result+`)
		}
		if `+keeps+`len(%[4]s) <= 1024 && len(%[1]s.results) < `+cacheSize+` && `+c.keeps()+` {
			%[1]s.results[%[4]s] = made
		}
		return `+made+`
	}`, d.GlobalName(n, nil, name+"Cache"), name, doc, c.parameter))
	return name
}

package srcfile

import (
	"strings"
	"testing"
)

// FuzzFit gives any names and any text to all that matches a profile with its source.
func FuzzFit(f *testing.F) {
	const text = "package p\n\nfunc (t *T[K]) M() {\n\tgo func() {\n\t\tt.M()\n\t}()\n}\n"
	f.Add("a.org/p.(*T[go.shape.int]).M.func1", "/go/pkg/mod/a.org/p@v1.2.3/p.go", text, 4, 5)
	f.Add("log.init.0", `C:\go\src\log\log.go`, "package log\nfunc init() {}\n//line x.y:3\n", 2, 2)
	f.Add("ns::f<int>(char)", "golang.org/toolchain@v0.0.1-go1.26.8.linux-amd64/src/a.c", "int f() {}", 1, 1)
	f.Fuzz(func(t *testing.T, function, name, text string, start, line int) {
		hint := Hint{Function: function, StartLine: start}
		if o := parseProvenance(name, hint); !strings.HasSuffix(o.name, o.standard) || !strings.HasSuffix(o.name, o.inModule) {
			t.Fatalf("%+v names another file", o)
		}
		file := newFile(slashed(name), text)
		file.Drift(function, start, []int{line})
		file.fit(hint)
		if first, last := file.Extent(hint); last != 0 && (first < 1 || last < first || last > len(file.Lines)) {
			t.Fatalf("the function has the lines %d to %d of %d", first, last, len(file.Lines))
		}
	})
}

package edit

import (
	"go/ast"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"example.com/hotpath/internal/gocode/facts"
	"example.com/hotpath/internal/gocode/gotool"
)

const header = "package p\n\nfunc f(n ...int) int { return n[0] }\n\nvar v = "

// load returns a draft for a variable with that value, and its calls from the outermost in.
func load(t *testing.T, value string) (*Draft, []*ast.CallExpr) {
	dir := t.TempDir()
	for name, text := range map[string]string{"go.mod": "module p\ngo 1.24\n", "p.go": header + value + "\n"} {
		if err := os.WriteFile(filepath.Join(dir, name), []byte(text), 0o666); err != nil {
			t.Fatal(err)
		}
	}
	program, err := facts.Load(t.Context(), gotool.Selection{WorkDir: dir, Patterns: []string{"."}}, facts.Options{})
	if err != nil {
		t.Fatal(err)
	}
	d := NewDraft(program, func(*facts.File) error { return nil })
	return d, slices.Collect(facts.All[*ast.CallExpr](d.Files[0].Syntax))
}

func TestEditsNest(t *testing.T) {
	for _, test := range []struct {
		value   string
		formats []string // for each call, of its arguments
		want    string   // "" if the last is refused
	}{
		{"f(f(f(1)))", []string{"max(%s)", "min(%s)", "int(%s)"}, "max(min(int(1)))"},
		{"f(f(1), f(2))", []string{"max(%[2]s, %[1]s)", "%s + 3", "int(%s)"}, "max(int(2), 1+3)"},
		{"f(f(1))", []string{"2 * %s", "%s + 3"}, "2 * (1 + 3)"},
		{"f(f(1))", []string{"0%.0s", "int(%s)"}, ""},
		{"f(f(1))", []string{`len("f(1)") + %s`, "int(%s)"}, ""},
	} {
		empty, calls := load(t, test.value)
		for _, order := range [][]int{{0, 1, 2}, {2, 1, 0}} {
			d, refused := empty.fork(), false
			for _, i := range slices.DeleteFunc(order, func(i int) bool { return i >= len(calls) }) {
				refused = d.Try(calls[i], func(d *Draft) {
					var args []any
					for _, arg := range calls[i].Args {
						args = append(args, arg)
					}
					d.Replace(calls[i], d.Code(calls[i].Pos(), test.formats[i], args...))
				}) != nil
			}
			change, err := d.Finish()
			if err != nil {
				t.Fatal(err)
			}
			got := strings.TrimSpace(strings.TrimPrefix(string(change.Edited[d.Files[0].Path]), header))
			if refused != (test.want == "") || !refused && got != test.want {
				t.Errorf("%q on %s in the order %v: got %s, refused %v; want %q", test.formats, test.value, order, got, refused, test.want)
			}
		}
	}
}

func TestAnAddedFileReplacesNone(t *testing.T) {
	d, calls := load(t, "f(1)")
	for _, step := range []struct {
		name    string
		refused bool
	}{{"p.go", true}, {"new.go", false}, {"new.go", true}} {
		err := d.Try(calls[0], func(d *Draft) { d.AddFile(calls[0], step.name, "package p\nvar w=1") })
		if (err != nil) != step.refused {
			t.Errorf("adding %s gives %v", step.name, err)
		}
	}
	change, err := d.Finish()
	path := filepath.Join(filepath.Dir(d.Files[0].Path), "new.go")
	if err != nil || len(change.Edited) != 1 || string(change.Edited[path]) != "package p\n\nvar w = 1\n" {
		t.Errorf("got %q, %v", change.Edited, err)
	}
}

func TestOnlySpaceBetweenTokensIsIgnored(t *testing.T) {
	if !SameTokens("f(a,b) // c\r\n", "f( a, b )\t// c\n") || SameTokens(`skip(" x")`, `skip("  x")`) {
		t.Fail()
	}
}

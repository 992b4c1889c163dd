package gotool

import (
	"fmt"
	"math/rand/v2"
	"reflect"
	"strings"
	"testing"
)

// randomNotes returns some notes, and the text in which the compiler gives them.
func randomNotes(r *rand.Rand) (notes []Note, text string) {
	pick := func(choices ...string) string { return choices[r.IntN(len(choices))] }
	place := func(p Place) string { return fmt.Sprintf("%s:%d:%d", p.File, p.Line, p.Column) }
	var lines []string
	for i := range 1 + r.IntN(8) {
		n := Note{Place: Place{pick("./a.go", "a b.go", `C:\x\é.go`), i + 1, 1 + r.IntN(80)}, Kind: NoteKind(r.IntN(int(Inlined) + 1))}
		n.Subject = pick("x", "&T{...}", "(*T).M", "make([]int, n)", "F[go.shape.int]")
		if n.Kind <= Moved {
			lines = append(lines, place(n.Place)+": "+n.Subject+" escapes to heap in F:", place(n.Place)+":   flow: {heap} ← &x:")
			for range r.IntN(3) {
				step := Step{Place{n.File, 1 + r.IntN(99), 2}, pick("f(&x)", "return (x)"), pick("call parameter", "assign")}
				n.Flow = append(n.Flow, step)
				lines = append(lines, fmt.Sprintf("%s:     from %s (%s) at %s", place(n.Place), step.Expr, step.How, place(step.Place)))
			}
		}
		if n.Kind == CannotInline {
			n.Reason = "too complex: cost 99"
		}
		verdict := [...]string{
			Escapes: "%s escapes to heap", Moved: "moved to heap: %s", Stays: "%s does not escape", Inlined: "inlining call to %s",
			CanInline: "can inline %s with cost 4 as: func() {}", CannotInline: "cannot inline %s: " + n.Reason,
		}[n.Kind]
		notes, lines = append(notes, n), append(lines, place(n.Place)+": "+fmt.Sprintf(verdict, n.Subject), pick("", "a remark"))
	}
	return notes, strings.Join(lines, pick("\n", "\r\n"))
}

func TestNotesSurviveBeingPrinted(t *testing.T) {
	r := rand.New(rand.NewPCG(1, 2))
	for range 300 {
		want, text := randomNotes(r)
		if got := parseNotes(splitByPackage("# a/b\n" + text + "\n# c\nc.go:1:1: x does not escape")["a/b"]); !reflect.DeepEqual(got, want) {
			t.Fatalf("%s\ngives %+v\nwant  %+v", text, got, want)
		}
	}
}

// FuzzNotes checks that a note holds nothing that the compiler did not print.
func FuzzNotes(f *testing.F) {
	r := rand.New(rand.NewPCG(3, 4))
	for range 5 {
		_, text := randomNotes(r)
		f.Add("# p\n" + text)
	}
	f.Fuzz(func(t *testing.T, printed string) {
		p := compiled{Dir: "/p", GoFiles: []string{"a.go"}}
		for _, section := range splitByPackage(printed) {
			notes := parseNotes(section)
			for _, n := range notes {
				if !strings.Contains(printed, n.Subject) || !strings.Contains(printed, n.File) || !strings.Contains(printed, n.Reason) {
					t.Fatalf("%+v is not in the text", n)
				}
			}
			p.locate(notes)
		}
	})
}

package finding

import (
	"strings"
	"testing"

	"example.com/hotpath/internal/gocode/srcfile"
)

func identified(text, function, rule string, line int) Finding {
	f := Finding{Function: function, Rule: rule, Line: line, Source: &srcfile.File{Lines: strings.Split(text, "\n")}}
	Identify(&f)
	return f
}

func TestAnIDSurvivesEditsElsewhere(t *testing.T) {
	const text = "func F() {\n\ts += x\n\ts += x\n}"
	first, second := identified(text, "p.F.func1", "concat", 2), identified(text, "p.F.func1", "concat", 3)
	if first.ID == second.ID || first.Column != 2 {
		t.Errorf("two like lines have the IDs %s and %s, and the column %d", first.ID, second.ID, first.Column)
	}
	const edited = "func G() {\n\ts += x\n}\n\nfunc F() {\n\tif ok {\n\t\ts+=x\r\n\t}\n}"
	if moved := identified(edited, "p.F.func2", "concat", 7); moved.ID != first.ID || moved.Column != 3 {
		t.Errorf("%s became %s, at the column %d", first.ID, moved.ID, moved.Column)
	}
	for _, other := range []Finding{identified(text, "p.G", "concat", 2), identified(text, "p.F", "growth", 2)} {
		if other.ID == first.ID {
			t.Errorf("%s by %s has the same ID", other.Function, other.Rule)
		}
	}
}

func TestIDsDifferWithoutSource(t *testing.T) {
	a, b := Finding{Function: "p.F", Line: 3}, Finding{Function: "p.F", Line: 9}
	if Identify(&a, &b); a.ID == "" || a.ID == b.ID || a.Column != 1 {
		t.Errorf("got %q and %q, and the column %d", a.ID, b.ID, a.Column)
	}
}

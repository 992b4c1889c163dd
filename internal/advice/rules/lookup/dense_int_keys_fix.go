package lookup

import (
	"go/ast"

	"example.com/hotpath/internal/advice/edit"
	"example.com/hotpath/internal/gocode/facts"
)

// mapToSlice turns a map with integer keys into a small type over a slice.
func mapToSlice(d *edit.Draft, made ast.Expr) {
	r := newRetyping(d, made)
	d.Summary = "index a slice in place of the map"
	d.Provided("no key of %s is negative, or above a few million", r.held)
	for _, loop := range r.loops {
		d.Require(d.Effects(loop.X).IsPure() && d.LeavesAlone(loop.Body, loop.X) &&
			d.MeansTheSameAt(loop.X, loop.Body.Lbrace+1),
			"a loop over the map may change it")
		d.RequireNoRedeclaration(loop)
		i, m := d.LocalName(loop, "i", "index"), d.Text(loop.X)
		d.Replace(facts.Stretch(loop.Pos(), loop.Body.Lbrace), "for "+i+" := range "+m+".slots() ")
		key := d.CopyTo(r.spelled.Key, loop.Body.Lbrace) + "(" + i + ")"
		d.InsertAtTop(loop.Body,
			"if !"+m+".entries["+i+"].present {\ncontinue\n}"+loopVariables(d, loop, key, m+".entries["+i+"].value"))
	}
	r.becomeTable(tableSource{
		declaration: `// %[1]s is a map[%[2]s]%[3]s whose keys are small and not negative.
		type %[1]s struct {
			entries []%[4]s
			count   int
		}

		type %[4]s struct {
			value   %[3]s
			present bool
		}

		func (t *%[1]s) set(key %[2]s, value %[3]s) {
			if missing := int(key) + 1 - len(t.entries); missing > 0 {
				t.entries = append(t.entries, make([]%[4]s, missing)...)
			}
			if !t.entries[key].present {
				t.count++
			}
			t.entries[key] = %[4]s{value, true}
		}`,
		lookup: `lookup(key %[2]s) (value %[3]s, present bool) {
			if t == nil || uint64(key) >= uint64(len(t.entries)) {
				return value, false
			}
			return t.entries[key].value, t.entries[key].present
		}`,
		delete: `delete(key %[2]s) {
			if _, present := t.lookup(key); present {
				t.entries[key] = %[4]s{}
				t.count--
			}
		}`,
		slots: `slots() []%[4]s {
			if t == nil {
				return nil
			}
			return t.entries
		}`,
	})
}

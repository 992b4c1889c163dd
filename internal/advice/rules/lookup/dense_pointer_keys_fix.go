package lookup

import (
	"go/ast"
	"go/types"

	"example.com/hotpath/internal/advice/edit"
)

// A numbered is a map whose keys point to structs with a number.
type numbered struct {
	made ast.Expr
	id   *types.Var
}

// indexByField turns the map into a slice that is indexed by the number. A key whose number is taken,
// negative or far beyond the count stays in a map, so a wrong guess at the field costs only time.
func indexByField(d *edit.Draft, m numbered) {
	r, id := newRetyping(d, m.made), m.id.Name()
	d.Require(len(r.loops)+len(r.deletes) == 0, "the map is ranged over, or deleted from")
	d.Require(m.id.Exported() || m.id.Pkg().Path() == d.File(m.made).Package.PkgPath, "%s belongs to another package", id)
	d.Summary = "index a slice by " + id + " in place of the map"
	d.Provided("the %s of a key does not change while %s is in use", id, r.held)
	r.becomeTable(tableSource{
		declaration: `// %[1]s is a map[%[2]s]%[3]s that finds a key by its ` + id + `, without hashing.
		type %[1]s struct {
			entries []%[4]s
			others  map[%[2]s]%[3]s // the keys whose ` + id + ` is taken or out of range
			count   int
		}

		type %[4]s struct {
			key   %[2]s
			value %[3]s
		}

		// entry returns the place that a key has or may take, or nil.
		func (t *%[1]s) entry(key %[2]s) *%[4]s {
			if key == nil || uint64(key.` + id + `) >= uint64(len(t.entries)) {
				return nil
			}
			if e := &t.entries[key.` + id + `]; e.key == key || e.key == nil {
				return e
			}
			return nil
		}

		func (t *%[1]s) grow() {
			entries := make([]%[4]s, 2*len(t.entries)+8)
			copy(entries, t.entries)
			t.entries = entries
			for key, value := range t.others {
				if e := t.entry(key); e != nil {
					*e = %[4]s{key, value}
					delete(t.others, key)
				}
			}
		}

		func (t *%[1]s) set(key %[2]s, value %[3]s) {
			for key != nil && uint64(key.` + id + `) >= uint64(len(t.entries)) && uint64(key.` + id + `) < uint64(8*t.count+64) {
				t.grow()
			}
			if _, present := t.lookup(key); !present {
				t.count++
			}
			if e := t.entry(key); e != nil {
				*e = %[4]s{key, value}
				return
			}
			if t.others == nil {
				t.others = map[%[2]s]%[3]s{}
			}
			t.others[key] = value
		}

		func (t *%[1]s) lookup(key %[2]s) (value %[3]s, present bool) {
			if t == nil {
				return value, false
			}
			if e := t.entry(key); e != nil {
				return e.value, e.key != nil
			}
			value, present = t.others[key]
			return value, present
		}`,
	})
}

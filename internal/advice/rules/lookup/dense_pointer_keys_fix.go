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
	d.Require(len(r.loops) == 0, "a loop ranges over the map")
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

		func (t *%[1]s) entry(key %[2]s) *%[4]s {
			if key == nil || uint64(key.` + id + `) >= uint64(len(t.entries)) {
				return nil
			}
			return &t.entries[key.` + id + `]
		}

		func (t *%[1]s) set(key %[2]s, value %[3]s) {
			for key != nil && t.entry(key) == nil && uint64(key.` + id + `) < uint64(8*t.count+64) {
				t.entries = append(t.entries, make([]%[4]s, len(t.entries)+8)...)
			}
			_, isOther := t.others[key]
			if e := t.entry(key); e != nil && !isOther && (e.key == key || e.key == nil) {
				if e.key == nil {
					t.count++
				}
				*e = %[4]s{key, value}
				return
			}
			if t.others == nil {
				t.others = map[%[2]s]%[3]s{}
			}
			t.others[key] = value
			if !isOther {
				t.count++
			}
		}`,
		lookup: `lookup(key %[2]s) (value %[3]s, present bool) {
			if t == nil {
				return value, false
			}
			if e := t.entry(key); e != nil && e.key == key {
				return e.value, true
			}
			value, present = t.others[key]
			return value, present
		}`,
		delete: `delete(key %[2]s) {
			if _, present := t.lookup(key); present {
				if e := t.entry(key); e != nil && e.key == key {
					*e = %[4]s{}
				}
				delete(t.others, key)
				t.count--
			}
		}`,
	})
}

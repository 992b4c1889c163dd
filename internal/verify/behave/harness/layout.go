package harness

import (
	"cmp"
	"reflect"
	"slices"
)

// A layout is what is asked of a struct type again and again. Package reflect is slow to answer.
type layout struct {
	all, visible []reflect.StructField // in the order of their names
	isStandard   bool
	isHandle     bool // it leads to something outside the process
}

func (w *world) layoutOf(t reflect.Type) *layout {
	if known, ok := w.layouts.Load(t); ok {
		return known.(*layout)
	}
	handles := []string{"os.File", "os.Root", "os.Process", "poll.FD", "net.netFD", "sql.DB", "http.Transport"}
	l := &layout{isStandard: w.isStandard(t.PkgPath()), isHandle: slices.Contains(handles, t.String())}
	for i := range t.NumField() {
		l.all = append(l.all, t.Field(i))
	}
	slices.SortStableFunc(l.all, func(a, b reflect.StructField) int { return cmp.Compare(a.Name, b.Name) })
	names, isListed := w.Visible[t.String()]
	for _, f := range l.all {
		if slices.Contains(names, f.Name) || !isListed && f.IsExported() {
			l.visible = append(l.visible, f)
		}
	}
	w.layouts.Store(t, l)
	return l
}

// fieldNamed returns a struct's own field, as field does. It panics if there is none.
func (w *world) fieldNamed(v reflect.Value, name string) reflect.Value {
	fields := w.layoutOf(v.Type()).all
	for i := range fields {
		if fields[i].Name == name {
			return field(v, fields[i].Index[0])
		}
	}
	panic("no field is called " + name)
}

package symbol

import (
	"cmp"
	"debug/dwarf"
	"slices"
	"sort"
)

// debugInfo is a binary's DWARF. Each compilation unit is indexed when an
// address first falls in it, so that a look-up is a few binary searches.
type debugInfo struct {
	data  *dwarf.Data
	units spans[*unit]
}

type unit struct {
	entry     *dwarf.Entry
	indexed   bool
	files     []*dwarf.LineFile
	lines     spans[position]
	functions spans[*scope]
}

type position struct {
	file string
	line int
}

// A scope is a function, or a call that was inlined into one.
type scope struct {
	entry   *dwarf.Entry
	inlined spans[*scope]
}

// spans maps ranges of addresses, which do not overlap, to values.
type spans[T any] []span[T]

type span[T any] struct {
	start, end uint64
	value      T
}

func (s *spans[T]) add(value T, ranges ...[2]uint64) {
	for _, r := range ranges {
		if r[0] != 0 && r[0] < r[1] { // the linker leaves code that it dropped at zero
			*s = append(*s, span[T]{r[0], r[1], value})
		}
	}
}

// sort keeps the first of several that start together: each unit that uses a C++
// inline function describes the one copy of it.
func (s *spans[T]) sort() {
	slices.SortStableFunc(*s, func(a, b span[T]) int { return cmp.Compare(a.start, b.start) })
	*s = slices.CompactFunc(*s, func(a, b span[T]) bool { return a.start == b.start })
}

func (s spans[T]) at(address uint64) (value T, found bool) {
	i := sort.Search(len(s), func(i int) bool { return s[i].start > address })
	if i == 0 || address >= s[i-1].end {
		return value, false
	}
	return s[i-1].value, true
}

func (b *Binary) readDebugInfo() *debugInfo {
	data, err := b.readDWARF()
	if err != nil {
		return nil
	}
	d := &debugInfo{data: data}
	for entries := data.Reader(); ; entries.SkipChildren() {
		entry, err := entries.Next()
		if entry == nil || err != nil || entry.Tag == 0 {
			break
		}
		ranges, _ := data.Ranges(entry)
		d.units.add(&unit{entry: entry}, ranges...)
	}
	d.units.sort()
	return d
}

func (d *debugInfo) unitAt(address uint64) *unit {
	if d == nil {
		return nil
	}
	u, found := d.units.at(address)
	if found && !u.indexed {
		u.indexed = true
		d.indexLines(u)
		d.indexFunctions(u)
	}
	return u
}

func (d *debugInfo) indexLines(u *unit) {
	rows, err := d.data.LineReader(u.entry)
	if rows == nil || err != nil {
		return
	}
	var row, next dwarf.LineEntry
	for ; rows.Next(&next) == nil; row = next {
		if row.File != nil && !row.EndSequence {
			u.lines.add(position{row.File.Name, row.Line}, [2]uint64{row.Address, next.Address})
		}
	}
	u.files = rows.Files()
	u.lines.sort()
}

func (d *debugInfo) indexFunctions(u *unit) {
	entries := d.data.Reader()
	entries.Seek(u.entry.Offset)
	var open, all []*scope // open has, for each level of the tree, the scope around it
	for {
		entry, err := entries.Next()
		if entry == nil || err != nil {
			break
		}
		var inner *scope
		if len(open) > 0 {
			inner = open[len(open)-1]
		}
		switch {
		case entry.Tag == 0 && len(open) > 0:
			open = open[:len(open)-1]
		case entry.Tag == dwarf.TagSubprogram, entry.Tag == dwarf.TagInlinedSubroutine && inner != nil:
			siblings := &u.functions
			if entry.Tag == dwarf.TagInlinedSubroutine {
				siblings = &inner.inlined
			}
			inner = &scope{entry: entry}
			ranges, _ := d.data.Ranges(entry)
			siblings.add(inner, ranges...)
			all = append(all, inner)
		}
		if entry.Children {
			open = append(open, inner)
		}
		if len(open) == 0 {
			break
		}
	}
	u.functions.sort()
	for _, s := range all {
		s.inlined.sort()
	}
}

// frameAt reports whether the function's own entry names it, which is the only
// name that pprof reads. Otherwise the name is one that the entry refers to.
func (d *debugInfo) frameAt(address uint64) (frame Frame, named bool) {
	u := d.unitAt(address)
	if u == nil {
		return Frame{}, false
	}
	at, hasLine := u.lines.at(address)
	frame.File, frame.Line = at.file, at.line
	if function, found := u.functions.at(address); found {
		if frame.Function, named = function.entry.Val(dwarf.AttrName).(string); !named {
			frame.Function = d.nameOf(function.entry)
		}
	}
	return frame, named && hasLine
}

// callsAt splits the frame at address into one for each inlined call.
func (d *debugInfo) callsAt(address uint64, whole Frame) []Frame {
	u := d.unitAt(address)
	if u == nil {
		return nil
	}
	s, found := u.functions.at(address)
	if !found {
		return nil
	}
	var frames []Frame
	function := whole.Function
	for {
		if s, found = s.inlined.at(address); !found {
			break
		}
		caller := Frame{Function: function}
		if file, ok := s.entry.Val(dwarf.AttrCallFile).(int64); ok && uint64(file) < uint64(len(u.files)) && u.files[file] != nil {
			caller.File = u.files[file].Name
		}
		line, _ := s.entry.Val(dwarf.AttrCallLine).(int64)
		caller.Line = int(line)
		frames, function = append(frames, caller), d.nameOf(s.entry)
	}
	frames = append(frames, Frame{function, whole.File, whole.Line})
	slices.Reverse(frames)
	return frames
}

// nameOf follows an entry to its declaration, and prefers the linker's name.
func (d *debugInfo) nameOf(entry *dwarf.Entry) string {
	const maxHops = 4 // a damaged file can have a cycle
	var name string
	for range maxHops {
		if linkage, ok := entry.Val(dwarf.AttrLinkageName).(string); ok {
			return linkage
		}
		if plain, ok := entry.Val(dwarf.AttrName).(string); ok {
			name = plain
		}
		offset, ok := entry.Val(dwarf.AttrAbstractOrigin).(dwarf.Offset)
		if !ok {
			if offset, ok = entry.Val(dwarf.AttrSpecification).(dwarf.Offset); !ok {
				break
			}
		}
		entries := d.data.Reader()
		entries.Seek(offset)
		if entry, _ = entries.Next(); entry == nil {
			break
		}
	}
	return name
}

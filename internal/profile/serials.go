package profile

import "fmt"

// numberByPosition deals with a profiler that writes no ids, and refers to a row by its place.
func (l *linker) numberByPosition() error {
	for _, table := range []struct {
		name  string
		rows  *records
		index *serialIndex
	}{{"mappings", &l.raw.mappings, &l.mappingIndex}, {"functions", &l.raw.functions, &l.functionIndex}, {"locations", &l.raw.locations, &l.locationIndex}} {
		if table.index.byPosition = table.rows.lackSerials(); table.index.byPosition {
			l.Defects = append(l.Defects,
				"its "+table.name+" have no ids, or the reserved id 0; they are numbered in their order")
		}
	}
	return nil
}

func (r *records) lackSerials() bool {
	const serial = 1 // the field, in every table
	for _, data := range r.all() {
		for m := (message{rest: data}); m.next(); {
			if m.field == serial && m.number != 0 {
				return false
			}
		}
	}
	return r.count > 0
}

// replaceZeroSerials deals with a profiler that counts from zero, which the format reserves.
func (l *linker) replaceZeroSerials() error {
	report := func(row string) {
		l.Defects = append(l.Defects, "a "+row+" has the id 0, which the format reserves; it is read like any other")
	}
	if i, found := l.functionIndex.sparse[0]; found {
		l.Functions[i].Serial = l.functionIndex.unused()
		report("function")
	}
	if i, found := l.locationIndex.sparse[0]; found {
		l.Locations[i].Serial = l.locationIndex.unused()
		report("location")
	}
	if i, found := l.mappingIndex.sparse[0]; found {
		m := &l.Mappings[i]
		m.Serial = l.mappingIndex.unused()
		for j, loc := range l.Locations { // a zero is not written, so only the address tells
			if loc.Mapping == NoMapping && m.Start <= loc.Address && loc.Address < m.Limit {
				l.Locations[j].Mapping = MappingID(i)
			}
		}
		report("mapping")
	}
	return nil
}

// A serialIndex finds a table's rows by their serials. These nearly always
// count up from one, and then it needs no memory.
type serialIndex struct {
	dense  uint64 // the first rows have the serials 1 to dense
	sparse map[uint64]uint32

	byPosition bool
}

// add records the serial of the next row, or gives it one.
func (x *serialIndex) add(given *uint64) error {
	if x.byPosition {
		*given = x.dense + 1
	}
	serial := *given
	if x.sparse == nil && serial == x.dense+1 {
		x.dense++
		return nil
	}
	if _, taken := x.find(serial); taken {
		return fmt.Errorf("its id %d is used twice", serial)
	}
	if x.sparse == nil {
		x.sparse = map[uint64]uint32{}
	}
	x.sparse[serial] = uint32(x.dense) + uint32(len(x.sparse))
	return nil
}

// unused returns a serial that no row has.
func (x *serialIndex) unused() uint64 {
	for serial := x.dense + 1; ; serial++ {
		if _, taken := x.sparse[serial]; !taken {
			return serial
		}
	}
}

func (x *serialIndex) find(serial uint64) (row uint32, ok bool) {
	if serial-1 < x.dense {
		return uint32(serial - 1), true
	}
	if x.byPosition && x.dense == 1 { // a lone row may as well be counted from zero
		return 0, serial == 0
	}
	row, ok = x.sparse[serial]
	return row, ok
}

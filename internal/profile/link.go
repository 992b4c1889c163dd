package profile

import (
	"fmt"
	"slices"

	"example.com/hotpath/internal/profile/limit"
)

// A linker turns a rawProfile into a Profile. It decodes the tables, and checks
// every reference as it replaces it with an index.
type linker struct {
	raw *rawProfile
	*Profile
	mappingIndex, functionIndex, locationIndex serialIndex

	room      int64 // in memory
	mostLines int   // of a location
	losses    losses
}

func (r *rawProfile) link() (*Profile, error) {
	l := linker{raw: r, Profile: new(Profile), room: r.room()}
	for _, step := range []func() error{
		l.header, l.numberByPosition, l.mappings, l.functions, l.locations, l.labelSets, l.samples,
		l.replaceZeroSerials, l.reportCut, l.checkDepth, l.fitSums,
	} {
		if err := step(); err != nil {
			return nil, err
		}
	}
	return l.Profile, nil
}

// string returns the string that the current field of m refers to.
func (l *linker) string(m *message) string { return l.stringAt(m, m.uint()) }

func (l *linker) stringAt(m *message, index uint64) string {
	if index >= uint64(l.raw.strings.size) {
		l.losses.strings++
		if !l.raw.cut {
			m.fail(fmt.Errorf("string %d is missing", int64(index)))
		}
		return ""
	}
	return *l.raw.strings.at(int(index))
}

func (l *linker) header() error {
	l.inferLostTypes()
	m := message{rest: l.raw.header}
	for m.next() {
		switch m.field {
		case profileSampleType:
			if l.SampleTypes = append(l.SampleTypes, l.valueType(&m)); len(l.SampleTypes) > limit.SampleTypes {
				return limit.Errorf("it has more than %d sample types, which is the limit; check that this is a profile",
					limit.SampleTypes)
			}
		case profileDropFrames:
			l.DropFrames = l.string(&m)
		case profileKeepFrames:
			l.KeepFrames = l.string(&m)
		case profileTime:
			l.TimeNanos = m.int()
		case profileDuration:
			l.DurationNanos = m.int()
		case profilePeriodType:
			l.PeriodType = l.valueType(&m)
		case profilePeriod:
			l.Period = m.int()
		case profileComment:
			for _, index := range m.appendInts(nil) {
				l.Comments = append(l.Comments, l.stringAt(&m, uint64(index)))
			}
		case profileDefaultType:
			l.DefaultSampleType = l.string(&m)
		case profileDocURL:
			l.DocURL = l.string(&m)
		}
	}
	if m.err == nil && len(l.SampleTypes) == 0 {
		return errNoSampleTypes
	}
	return m.err
}

func (l *linker) valueType(m *message) ValueType {
	var f [typeUnit + 1]uint64
	m.fail(readNumbers(m.bytes(), f[:]))
	return ValueType{l.stringAt(m, f[typeName]), l.stringAt(m, f[typeUnit])}
}

func (l *linker) mappings() error {
	l.Mappings = make([]Mapping, l.raw.mappings.count)
	for i, data := range l.raw.mappings.all() {
		var f [mappingHasInlineFrames + 1]uint64
		m := message{err: readNumbers(data, f[:])}
		l.Mappings[i] = Mapping{
			Serial: f[mappingSerial], Start: f[mappingStart], Limit: f[mappingLimit], Offset: f[mappingOffset],
			File: l.stringAt(&m, f[mappingFile]), BuildID: l.stringAt(&m, f[mappingBuildID]),
			HasFunctions: f[mappingHasFunctions] != 0, HasFiles: f[mappingHasFiles] != 0,
			HasLines: f[mappingHasLines] != 0, HasInlineFrames: f[mappingHasInlineFrames] != 0,
		}
		m.fail(l.mappingIndex.add(&l.Mappings[i].Serial))
		if m.err != nil {
			return fmt.Errorf("mapping %d: %w", i+1, m.err)
		}
	}
	return nil
}

func (l *linker) functions() error {
	l.Functions = make([]Function, l.raw.functions.count)
	for i, data := range l.raw.functions.all() {
		var f [functionStartLine + 1]uint64
		m := message{err: readNumbers(data, f[:])}
		l.Functions[i] = Function{
			Serial: f[functionSerial], Name: l.stringAt(&m, f[functionName]), SystemName: l.stringAt(&m, f[functionSystemName]),
			File: l.stringAt(&m, f[functionFile]), StartLine: int64(f[functionStartLine]),
		}
		m.fail(l.functionIndex.add(&l.Functions[i].Serial))
		if m.err != nil {
			return fmt.Errorf("function %d: %w", i+1, m.err)
		}
	}
	return nil
}

func (l *linker) locations() error {
	l.Locations = make([]Location, l.raw.locations.count)
	var storage slab[Line]
	var lines []Line
	unmapped := 0
	for i, data := range l.raw.locations.all() {
		location := &l.Locations[i]
		location.Mapping, lines = NoMapping, lines[:0]
		m := message{rest: data}
		for m.next() {
			switch m.field {
			case locationSerial:
				location.Serial = m.uint()
			case locationMapping:
				location.Mapping = NoMapping // of a field that repeats, the last counts
				if index, ok := l.mappingIndex.find(m.uint()); ok {
					location.Mapping = MappingID(index)
				} else if m.uint() != 0 && !l.raw.cut {
					unmapped++
				}
			case locationAddress:
				location.Address = m.uint()
			case locationLine:
				lines = append(lines, l.line(&m))
			case locationFolded:
				location.Folded = m.bool()
			}
		}
		if l.losses.line { // it is then as good as an address that was never named
			lines, l.losses.line, l.losses.names = lines[:0], false, true
		} else if len(lines) > 1 {
			m.fail(l.admitLines(len(lines)))
		}
		location.Lines = storage.clone(lines)
		m.fail(l.locationIndex.add(&location.Serial))
		if m.err != nil {
			return fmt.Errorf("location %d: %w", i+1, m.err)
		}
	}
	if unmapped > 0 {
		// pprof reads such files, and no number depends on the mapping.
		l.Defects = append(l.Defects, fmt.Sprintf("%d locations name a mapping that is not in the profile", unmapped))
	}
	return nil
}

func (l *linker) line(m *message) Line {
	var f [lineColumn + 1]uint64
	if err := readNumbers(m.bytes(), f[:]); err != nil {
		m.fail(err)
	}
	index, ok := l.functionIndex.find(f[lineFunction])
	if l.raw.cut && (!ok || l.Functions[index].Name == "") {
		l.losses.line = true
	} else if !ok {
		m.fail(fmt.Errorf("function %d is missing", f[lineFunction]))
	}
	return Line{FunctionID(index), int64(f[lineNumber]), int64(f[lineColumn])}
}

func (l *linker) labelSets() error {
	l.LabelSets = make([]LabelSet, 1+l.raw.labelSets.count)
	var storage slab[Label]
	var labels []Label
	for i, data := range l.raw.labelSets.all() {
		labels = labels[:0]
		m := message{rest: data}
		for m.next() {
			lost := l.losses.strings
			if label, ok := l.label(&m); l.losses.strings > lost {
				l.losses.labels = true
			} else if ok {
				labels = append(labels, label)
			}
		}
		m.fail(l.claim(int64(len(labels)) * labelSize))
		if m.err != nil {
			return fmt.Errorf("a label: %w", m.err)
		}
		slices.SortStableFunc(labels, compareLabels)
		l.LabelSets[1+i] = storage.clone(labels)
	}
	return nil
}

// label reports false for a label that has a key and nothing else. The format
// cannot tell whether that is the number zero or an empty text.
func (l *linker) label(m *message) (Label, bool) {
	var f [labelUnit + 1]uint64
	m.fail(readNumbers(m.bytes(), f[:]))
	label := Label{Key: l.stringAt(m, f[labelKey])}
	if f[labelText] != 0 {
		label.Text = l.stringAt(m, f[labelText])
		return label, true
	}
	label.Numeric, label.Number, label.Unit = true, int64(f[labelNumber]), l.stringAt(m, f[labelUnit])
	return label, f[labelNumber] != 0 || f[labelUnit] != 0
}

func (l *linker) samples() error {
	l.Samples = l.raw.samples
	if l.Samples.Len() == 0 {
		l.Samples.width = len(l.SampleTypes)
	}
	if l.Samples.width != len(l.SampleTypes) {
		return fmt.Errorf("its samples have %d values for %d sample types", l.Samples.width, len(l.SampleTypes))
	}
	if l.locationIndex.sparse == nil && int(l.raw.highest) < len(l.Locations) {
		return nil
	}

	aliased := make([]uint64, len(l.raw.aliases))
	for serial, id := range l.raw.aliases {
		aliased[id-firstAlias] = serial
	}
	var err error
	l.Samples = l.Samples.MapStacks(func(sample int, stack []LocationID) ([]LocationID, bool) {
		for i, id := range stack {
			serial := uint64(id + 1)
			if serial > firstAlias {
				serial = aliased[id-firstAlias]
			}
			index, ok := l.locationIndex.find(serial)
			if !ok && l.raw.cut {
				index = l.lostLocation()
			} else if !ok && err == nil {
				err = fmt.Errorf("sample %d: location %d is missing", sample+1, serial)
			}
			stack[i] = LocationID(index)
		}
		return stack, err == nil
	})
	return err
}

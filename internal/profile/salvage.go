package profile

import (
	"fmt"
	"slices"
)

// A profile that is cut short has lost its last records. Most writers put the
// strings last, so names go first. Go puts each location before the first sample
// that has it, so the samples that are left have their addresses, which a binary
// can name. Nothing is made up in place of what is lost.

// losses counts the references to what a cut profile lacks.
type losses struct {
	strings       int
	line          bool // of the location that is being read
	names, labels bool
	location      bool   // the last location stands for all that are lost
	layout        string // of Go's, if the names of the sample types come from it
}

// lostLocation returns a location of which nothing is known.
func (l *linker) lostLocation() uint32 {
	if !l.losses.location {
		l.losses.location = true
		serial := l.locationIndex.unused()
		l.Locations = append(l.Locations, Location{Serial: serial, Mapping: NoMapping})
		_ = l.locationIndex.add(&serial) // it is unused
	}
	return uint32(len(l.Locations) - 1)
}

// A goLayout is how Go's runtime begins a kind of profile. It numbers the strings
// as it writes the header, so the numbers there are always the same.
type goLayout struct {
	kind    string
	strings []string
	header  []uint64 // each type of a sample or of the period, in order: its field, name and unit
}

func goLayouts() []goLayout {
	const sample, period = profileSampleType, profilePeriodType
	return []goLayout{
		{"CPU", []string{"", "samples", "count", "cpu", "nanoseconds"}, []uint64{sample, 1, 2, sample, 3, 4, period, 3, 4}},
		{"block or mutex", []string{"", "contentions", "count", "delay", "nanoseconds"}, []uint64{period, 1, 2, sample, 1, 2, sample, 3, 4}},
		{
			"heap", []string{"", "space", "bytes", "alloc_objects", "count", "alloc_space", "inuse_objects", "inuse_space"},
			[]uint64{period, 1, 2, sample, 3, 4, sample, 5, 2, sample, 6, 4, sample, 7, 2},
		},
	}
}

// inferLostTypes restores the first strings of a cut profile that is laid out as one of Go's.
func (l *linker) inferLostTypes() {
	if !l.raw.cut || !l.raw.locationFirst {
		return
	}
	var header []uint64
	for m := (message{rest: l.raw.header}); m.next(); {
		if m.field == profileSampleType || m.field == profilePeriodType {
			var f [typeUnit + 1]uint64
			m.fail(readNumbers(m.bytes(), f[:]))
			header = append(header, m.field, f[typeName], f[typeUnit])
		}
	}
	for _, layout := range goLayouts() {
		known := l.raw.strings.size
		if known < len(layout.strings) && slices.Equal(header, layout.header) &&
			slices.Equal(l.raw.strings.slice(), layout.strings[:known]) {
			l.losses.layout = layout.kind
			for _, s := range layout.strings[known:] {
				l.raw.strings.add(s)
			}
		}
	}
}

// reportCut says what is lost, and fails if what is left says nothing.
func (l *linker) reportCut() error {
	if !l.raw.cut {
		return nil
	}
	unnamed := 0
	for _, loc := range l.Locations {
		if len(loc.Lines) == 0 {
			unnamed++
		}
	}
	hasAddresses := slices.ContainsFunc(l.Locations, func(loc Location) bool { return loc.Address != 0 })
	if l.Samples.Len() == 0 || unnamed == len(l.Locations) && !hasAddresses {
		return errCutShort
	}
	report := func(format string, args ...any) { l.Defects = append(l.Defects, fmt.Sprintf(format, args...)) }

	if l.raw.samplesBeforeStrings == l.Samples.Len() {
		report("the profile is cut short, in the part that follows its %d samples", l.Samples.Len())
	} else {
		report("the profile is cut short; %d samples are saved and any number may be lost, so totals and shares may be wrong",
			l.Samples.Len())
	}
	if l.losses.names || l.losses.location {
		report("%d of its %d locations have no names left; to name them, put the binary before the profile",
			unnamed, len(l.Locations))
		if len(l.Mappings) == 0 {
			report("its mappings are lost, so those names are right only for the very build that ran, and one that is not position-independent")
		}
		for i := range l.Mappings {
			m := &l.Mappings[i]
			m.HasFunctions, m.HasFiles, m.HasLines, m.HasInlineFrames = false, false, false, false
		}
	}
	if l.losses.labels {
		report("labels that have lost their text are left out")
	}
	if l.losses.layout != "" {
		report("the names of its sample types are lost; they are inferred from its layout, which is that of a %s profile from Go", l.losses.layout)
	}
	for t := range l.SampleTypes {
		if l.SampleTypes[t].Name == "" {
			l.SampleTypes[t].Name = fmt.Sprint("unknown", t)
		}
	}
	return nil
}

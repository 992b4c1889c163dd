package query

import (
	"slices"
	"strings"

	"example.com/hotpath/internal/profile"
	"example.com/hotpath/internal/sys/unit"
)

// addLabelFrames applies tagroot and tagleaf. The frame for a label is a made-up
// function that has the label's value as its name, and its key as its file.
func (v *View) addLabelFrames() {
	rootKeys, leafKeys := v.labelKeys("tagroot", v.Options.TagRoot), v.labelKeys("tagleaf", v.Options.TagLeaf)
	if len(rootKeys)+len(leafKeys) == 0 {
		return
	}
	v.edit()
	v.Functions, v.Locations = slices.Clip(v.Functions), slices.Clip(v.Locations)
	maker := labelFrameMaker{View: v, made: map[[2]string]profile.LocationID{}}
	for _, f := range v.Functions {
		maker.functionSerial = max(maker.functionSerial, f.Serial)
	}
	for _, loc := range v.Locations {
		maker.locationSerial = max(maker.locationSerial, loc.Serial)
	}

	type ends struct{ roots, leaves []profile.LocationID }
	frames := make([]*ends, len(v.LabelSets))
	var longer []profile.LocationID
	v.Samples = v.Samples.MapStacks(func(i int, stack []profile.LocationID) ([]profile.LocationID, bool) {
		set := v.Samples.Labels(i)
		if frames[set] == nil {
			frames[set] = &ends{maker.frames(v.LabelSets[set], rootKeys), maker.frames(v.LabelSets[set], leafKeys)}
		}
		longer = append(append(append(longer[:0], frames[set].leaves...), stack...), frames[set].roots...)
		return longer, true
	})
}

// labelKeys splits a list of keys, and warns if the profile has none of them.
func (v *View) labelKeys(option, list string) []string {
	keys := strings.FieldsFunc(list, func(r rune) bool { return r == ',' })
	hasKey := func(set profile.LabelSet) bool {
		return slices.ContainsFunc(set, func(l profile.Label) bool { return slices.Contains(keys, l.Key) })
	}
	if list != "" && !slices.ContainsFunc(v.LabelSets, hasKey) {
		v.warn("%s=%s names no label of the profile; %s", option, list, v.labelsAtHand())
	}
	return keys
}

type labelFrameMaker struct {
	*View
	made                           map[[2]string]profile.LocationID // by key and value
	functionSerial, locationSerial uint64                           // the highest so far
}

// frames returns a piece of stack in which the first key is nearest the root.
func (m *labelFrameMaker) frames(set profile.LabelSet, keys []string) []profile.LocationID {
	var stack []profile.LocationID
	for _, key := range slices.Backward(keys) {
		value := m.value(set, key)
		id, known := m.made[[2]string{key, value}]
		if !known {
			id = profile.LocationID(len(m.Locations))
			m.made[[2]string{key, value}] = id
			m.functionSerial++
			m.locationSerial++
			line := profile.Line{Function: profile.FunctionID(len(m.Functions))}
			m.Functions = append(m.Functions, profile.Function{Serial: m.functionSerial, Name: value, File: key})
			m.Locations = append(m.Locations, profile.Location{
				Serial: m.locationSerial, Lines: []profile.Line{line}, Mapping: profile.NoMapping,
			})
		}
		stack = append(stack, id)
	}
	return stack
}

func (m *labelFrameMaker) value(set profile.LabelSet, key string) string {
	var values []string
	for group := range set.Groups() {
		if group[0].Key != key {
			continue
		}
		target := ""
		if group.HasUnits() {
			target = m.Options.Unit
		}
		for _, label := range group {
			if label.Numeric {
				label.Text = unit.Format(label.Number, label.Unit, target)
			}
			values = append(values, label.Text)
		}
	}
	return strings.Join(values, ",")
}

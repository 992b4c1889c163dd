package profile

import (
	"fmt"
	"slices"
	"strings"
)

// WhyEmpty says why there is nothing to show of a sample type, and what to do.
// It returns "" if some sample has a value of that type.
func (p *Profile) WhyEmpty(sampleType int) string {
	if p.HasValues(sampleType) {
		return ""
	}
	var others []string
	for t, other := range p.SampleTypes {
		if p.HasValues(t) && !slices.Contains(others, other.Name) {
			others = append(others, other.Name)
		}
	}
	switch has := func(name string) bool { return p.TypeIndex(name) >= 0 }; {
	case len(others) > 0:
		return fmt.Sprintf("%s is zero in every sample; set sample_index to one of %s",
			p.SampleTypes[sampleType].Name, strings.Join(others, ", "))
	case p.cancelled:
		return "there are no samples: the profiles cancel each other out, so nothing has changed"
	case has("delay"):
		return "there are no samples: nothing waited, or sampling is off; the program turns it on with runtime.SetBlockProfileRate or SetMutexProfileFraction"
	case has("alloc_space") && p.Period == 0:
		return "there are no samples: sampling is off, as runtime.MemProfileRate is 0; set it, or GODEBUG=memprofilerate, to 524288"
	case has("alloc_space"):
		return "there are no samples: the program allocated little, or has not collected garbage since; fetch heap?gc=1, or call runtime.GC before writing the profile"
	}
	return "there are no samples: the program was idle or waiting, or sampling was off; profile for longer, while it is busy"
}

// HasValues reports whether a sample type is anything but zero in some sample.
func (p *Profile) HasValues(sampleType int) bool {
	for i := range p.Samples.Len() {
		if p.Samples.Value(i, sampleType) != 0 {
			return true
		}
	}
	return false
}

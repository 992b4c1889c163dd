package profile

import "slices"

// MapText returns p with each name, label and comment replaced by change's result.
func (p *Profile) MapText(change func(string) string) *Profile {
	mapped := p.MapLabels(func(set LabelSet) LabelSet {
		set = slices.Clone(set)
		for i, l := range set {
			set[i].Key, set[i].Text, set[i].Unit = change(l.Key), change(l.Text), change(l.Unit)
		}
		return set
	})
	mapped.Header = p.mapText(change)
	mapped.Mappings, mapped.Functions = slices.Clone(p.Mappings), slices.Clone(p.Functions)
	for i, m := range p.Mappings {
		mapped.Mappings[i].File, mapped.Mappings[i].BuildID = change(m.File), change(m.BuildID)
	}
	for i := range mapped.Functions {
		f := &mapped.Functions[i]
		f.Name, f.SystemName, f.File = change(f.Name), change(f.SystemName), change(f.File)
	}
	return mapped
}

func (h Header) mapText(change func(string) string) Header {
	h.SampleTypes, h.Comments = slices.Clone(h.SampleTypes), slices.Clone(h.Comments)
	texts := []*string{
		&h.DefaultSampleType, &h.PeriodType.Name, &h.PeriodType.Unit, &h.DocURL, &h.DropFrames, &h.KeepFrames,
	}
	for i := range h.SampleTypes {
		texts = append(texts, &h.SampleTypes[i].Name, &h.SampleTypes[i].Unit)
	}
	for i := range h.Comments {
		texts = append(texts, &h.Comments[i])
	}
	for _, text := range texts {
		*text = change(*text)
	}
	return h
}

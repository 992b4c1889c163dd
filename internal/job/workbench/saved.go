package workbench

import (
	"fmt"
	"math"
	"slices"
	"strconv"

	"example.com/hotpath/internal/pprof/report"
	"example.com/hotpath/internal/profile"
)

// A saved comparison has its scale in its values, so that any tool shows the same changes.
// As they are whole numbers, a comment says what is left to divide a sample type by. A label
// says what a sample was multiplied by, which its noise depends on.
const (
	scaleComment = "# hotpath: %q is scaled by %s when divided by %g"
	weightLabel  = "hotpath.weight."
)

type savedScale struct {
	scale   Scale
	divisor float64
}

// Save returns the profile as a query shows it, for a file.
func (w *Workbench) Save(q Query) (*profile.Profile, error) {
	v, err := w.Filtered(q)
	if err != nil {
		return nil, err
	}
	p := report.Export(v)
	s, _ := w.subject(q.Profile) // Filtered has found it
	if !s.compares || len(s.saved) > 0 {
		return p, nil
	}
	header := p.Header
	factors := make([]func(profile.LabelSet) float64, len(s.SampleTypes))
	for t, sampleType := range s.SampleTypes {
		scale, err := s.chooseScale(t, q.Scale)
		if err != nil {
			scale = s.scales(t)[0]
		}
		factorOf, _ := s.factors(t, scale)
		divisor := s.wholeDivisor(t, factorOf)
		factors[t] = func(set profile.LabelSet) float64 { return factorOf(set) * divisor }
		if scale != AsMeasured {
			header.Comments = append(slices.Clip(header.Comments), fmt.Sprintf(scaleComment, sampleType.Name, scale, divisor))
		}
	}
	return multiplied(p, header, factors), nil
}

// wholeDivisor makes the smallest factor 1, as far as the sum then still fits.
func (s *subject) wholeDivisor(sampleType int, factorOf func(profile.LabelSet) float64) float64 {
	smallest, size := math.Inf(1), 0.0
	for id, total := range s.totals[sampleType]() {
		if factor := factorOf(s.LabelSets[id]); factor > 0 && total.size > 0 {
			smallest, size = min(smallest, factor), size+factor*float64(total.size)
		}
	}
	if size == 0 {
		return 1
	}
	return min(1/smallest, (1<<60)/size)
}

func multiplied(p *profile.Profile, header profile.Header, factors []func(profile.LabelSet) float64) *profile.Profile {
	b := profile.NewBuilder(header)
	sets, weights := make([]profile.LabelSetID, len(p.LabelSets)), make([][]float64, len(p.LabelSets))
	for id, set := range p.LabelSets {
		labels := slices.Clone(set)
		for t, factorOf := range factors {
			weight := factorOf(set)
			weights[id] = append(weights[id], weight)
			if math.Abs(weight-1) > 1e-9 {
				labels = append(labels, profile.Label{
					Key: weightLabel + p.SampleTypes[t].Name, Text: strconv.FormatFloat(weight, 'g', 6, 64),
				})
			}
		}
		sets[id] = b.LabelSet(profile.NewLabelSet(labels...))
	}
	var stack []profile.LocationID
	// What rounding takes from one sample goes to the next, or counts of 1 would all err the same way.
	values, carries := make([]int64, len(factors)), make([]float64, len(p.LabelSets)*len(factors))
	for i := range p.Samples.Len() {
		id := p.Samples.Labels(i)
		for t := range values {
			carry := &carries[int(id)*len(factors)+t]
			if values[t] = p.Samples.Value(i, t); values[t] != 0 && weights[id][t] != 1 {
				exact := float64(values[t])*weights[id][t] + *carry
				values[t], *carry = int64(math.Round(exact)), exact-math.Round(exact)
			}
		}
		stack = p.Samples.Stack(i, stack)
		b.AppendSample(stack, values, sets[id])
	}
	scaled := b.Profile()
	scaled.Mappings, scaled.Functions, scaled.Locations = p.Mappings, p.Functions, p.Locations
	return scaled
}

// savedScales reads the comments that Save writes, by sample type.
func savedScales(p *profile.Profile) map[int]savedScale {
	scales := map[int]savedScale{}
	for _, comment := range p.Comments {
		var name string
		var s savedScale
		_, err := fmt.Sscanf(comment, scaleComment, &name, &s.scale, &s.divisor)
		isKnown := slices.Contains([]Scale{PerOperation, PerRequest, PerSecond, SameTotal, AsShares}, s.scale)
		if err == nil && isKnown && s.divisor > 1e-30 && s.divisor < 1e30 && p.TypeIndex(name) >= 0 {
			scales[p.TypeIndex(name)] = s
		}
	}
	return scales
}

// savedWeight returns what Save has multiplied the samples of a label set by.
func (s *subject) savedWeight(sampleType int, set profile.LabelSet) float64 {
	if len(s.saved) > 0 {
		if weight, err := strconv.ParseFloat(labelText(set, weightLabel+s.SampleTypes[sampleType].Name), 64); err == nil && weight > 0 && weight < 1e30 {
			return weight
		}
	}
	return 1
}

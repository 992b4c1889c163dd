package explain

import (
	"encoding/binary"
	"slices"

	"example.com/hotpath/internal/advice/rule"
)

// A claim is a rule's claim on some samples.
type claim struct {
	rule.Claim
	id    int
	match *match
}

// A match is a rule's match, with the sites that it has a claim on.
type match struct {
	rule.Match
	sites []*site
}

func (a *analysis) register(matches []rule.Match) {
	id := 0
	for _, found := range matches {
		m := &match{Match: found}
		a.matches = append(a.matches, m)
		for _, c := range m.Claims {
			id++
			a.claims[c.File] = append(a.claims[c.File], &claim{c, id, m})
		}
	}
}

func (a *analysis) claimsOn(s *site) (claims []*claim) {
	path := a.paths[s.File]
	for _, c := range a.claims[path] {
		if c.Has(path, int(s.Line)) {
			claims = append(claims, c)
		}
	}
	return claims
}

// A sorter divides the samples of each line by the claims that take them. Each
// set of claims gets a site of its own, so that the ledgers need know nothing of rules.
type sorter struct {
	measurement
	bytes, objects int // sample types, or -1

	calls []string
	taken []*claim
	key   []byte
}

func newSorter(m measurement) *sorter {
	s := &sorter{measurement: m, bytes: -1, objects: -1}
	for _, kind := range []string{"inuse_", "alloc_"} {
		if m.TypeIndex(kind+"space") >= 0 {
			s.bytes, s.objects = m.TypeIndex(kind+"space"), m.TypeIndex(kind+"objects")
		}
	}
	return s
}

// siteFor returns the site to charge a sample to, given its frame that is the user's and nearest to the leaf.
func (s *sorter) siteFor(sample int, stack []*frame, depth int, candidates []*rule.Allocator) *site {
	s.calls, s.taken = s.calls[:0], s.taken[:0]
	if claims := stack[depth].claims; len(claims) > 0 {
		s.take(claims, s.describe(sample, stack, depth, depth), candidates)
	}
	for i := depth + 1; i < len(stack); i++ {
		for _, c := range stack[i].claims {
			if c.Deep && !slices.Contains(s.taken, c) && c.Test(s.describe(sample, stack, i, depth)) {
				s.taken = append(s.taken, c)
			}
		}
	}
	line := stack[depth].site
	if len(s.taken) == 0 {
		return line
	}
	slices.SortFunc(s.taken, func(a, b *claim) int { return a.id - b.id })
	s.key = s.key[:0]
	for _, c := range s.taken {
		s.key = binary.AppendUvarint(s.key, uint64(c.id))
	}
	part := line.parts[string(s.key)]
	if part == nil {
		part = &site{Node: line.Node, inTest: line.inTest, whole: line, claims: slices.Clone(s.taken)}
		line.parts[string(s.key)] = part
		for _, c := range part.claims {
			if !slices.Contains(c.match.sites, part) {
				c.match.sites = append(c.match.sites, part)
			}
		}
	}
	return part
}

// take applies the claims on a sample's own line. If it can be from several parts
// of that line, a rule gets it only if it explains them all.
func (s *sorter) take(claims []*claim, sample rule.Sample, candidates []*rule.Allocator) {
	if len(candidates) == 0 {
		candidates = []*rule.Allocator{nil}
	}
	takes := func(c *claim, from *rule.Allocator) bool {
		sample.Allocator = from
		return c.Test(sample)
	}
	for _, c := range claims {
		isLeftOut := func(from *rule.Allocator) bool {
			return !slices.ContainsFunc(claims, func(kin *claim) bool { return kin.match.Rule.Name == c.match.Rule.Name && takes(kin, from) })
		}
		if slices.ContainsFunc(candidates, func(from *rule.Allocator) bool { return takes(c, from) }) && !slices.ContainsFunc(candidates, isLeftOut) {
			s.taken = append(s.taken, c)
		}
	}
}

// describe gives a sample as it looks from one of its frames.
func (s *sorter) describe(sample int, stack []*frame, from, depth int) rule.Sample {
	if len(s.calls) == 0 {
		for _, f := range slices.Backward(stack) {
			s.calls = append(s.calls, f.Name)
		}
	}
	described := rule.Sample{Calls: s.calls[len(stack)-from:], InOwnCode: depth == 0}
	switch s.resource {
	case wait:
		described.Kind = rule.Waiting
	case allocBytes, allocObjects:
		described.Kind = rule.OnHeap
		described.ObjectSize = float64(s.objectSize(sample))
		if described.ObjectSize == 0 && s.bytes >= 0 && s.objects >= 0 && s.Samples.Value(sample, s.objects) != 0 {
			described.ObjectSize = float64(s.Samples.Value(sample, s.bytes)) / float64(s.Samples.Value(sample, s.objects))
		}
	}
	return described
}

package attribute

import (
	"encoding/binary"
	"slices"

	"example.com/hotpath/internal/advice/rule"
	"example.com/hotpath/internal/finding"
)

// A Claim is a rule's claim on some samples.
type Claim struct {
	rule.Claim
	id    int
	Match *Match
}

// A Match is a rule's match, with the sites that it has a claim on.
type Match struct {
	rule.Match
	Sites []*Site
}

// Register makes the next charging divide lines by the claims of some matches.
func (a *Charger) Register(matches []rule.Match) {
	id := 0
	for _, found := range matches {
		m := &Match{Match: found}
		a.Matches = append(a.Matches, m)
		for _, c := range m.Claims {
			id++
			a.claims[c.File] = append(a.claims[c.File], &Claim{c, id, m})
		}
	}
}

func (a *Charger) claimsOn(s *Site) (claims []*Claim) {
	path := a.Paths[s.File]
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
	Measurement
	bytes, objects int // sample types, or -1

	calls []string
	taken []*Claim
	key   []byte
}

func newSorter(m Measurement) *sorter {
	s := &sorter{Measurement: m, bytes: -1, objects: -1}
	for _, kind := range []string{"inuse_", "alloc_"} {
		if m.TypeIndex(kind+"space") >= 0 {
			s.bytes, s.objects = m.TypeIndex(kind+"space"), m.TypeIndex(kind+"objects")
		}
	}
	return s
}

// siteFor returns the site to charge a sample to, given its frame that is the user's and nearest to the leaf.
func (s *sorter) siteFor(sample int, stack []*frame, depth int, candidates []*rule.Allocator) *Site {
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
	slices.SortFunc(s.taken, func(a, b *Claim) int { return a.id - b.id })
	s.key = s.key[:0]
	for _, c := range s.taken {
		s.key = binary.AppendUvarint(s.key, uint64(c.id))
	}
	part := line.parts[string(s.key)]
	if part == nil {
		part = &Site{Node: line.Node, InTest: line.InTest, Whole: line, Claims: slices.Clone(s.taken)}
		line.parts[string(s.key)] = part
		for _, c := range part.Claims {
			if !slices.Contains(c.Match.Sites, part) {
				c.Match.Sites = append(c.Match.Sites, part)
			}
		}
	}
	return part
}

// take applies the claims on a sample's own line. If it can be from several parts
// of that line, a rule gets it only if it explains them all.
func (s *sorter) take(claims []*Claim, sample rule.Sample, candidates []*rule.Allocator) {
	if len(candidates) == 0 {
		candidates = []*rule.Allocator{nil}
	}
	takes := func(c *Claim, from *rule.Allocator) bool {
		sample.Allocator = from
		return c.Test(sample)
	}
	for _, c := range claims {
		isLeftOut := func(from *rule.Allocator) bool {
			return !slices.ContainsFunc(claims,
				func(kin *Claim) bool { return kin.Match.Rule.Name == c.Match.Rule.Name && takes(kin, from) })
		}
		if slices.ContainsFunc(candidates, func(from *rule.Allocator) bool { return takes(c, from) }) &&
			!slices.ContainsFunc(candidates, isLeftOut) {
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
	switch s.Resource {
	case finding.Wait:
		described.Kind = rule.Waiting
	case finding.AllocBytes, finding.AllocObjects:
		described.Kind = rule.OnHeap
		described.ObjectSize = float64(s.objectSize(sample))
		if described.ObjectSize == 0 && s.bytes >= 0 && s.objects >= 0 && s.Samples.Value(sample, s.objects) != 0 {
			described.ObjectSize = float64(s.Samples.Value(sample, s.bytes)) / float64(s.Samples.Value(sample, s.objects))
		}
	}
	return described
}

// RuleCost gives a tally in one run, as a rule sees it.
func (t *Tally) RuleCost(r *Run) rule.Cost {
	shares := t.InRun(r)
	c := rule.Cost{
		CPU: shares[finding.CPU], Bytes: shares[finding.AllocBytes],
		Objects: shares[finding.AllocObjects], Wait: shares[finding.Wait],
	}
	if objects := t.Objects().raw; objects > 0 {
		c.ObjectSize = t.Bytes().raw / objects
		c.BulkSize = max(c.ObjectSize, t.Bytes().sized/max(t.Bytes().raw, 1))
	}
	return c
}

package calltree

import "slices"

// A ZoomStep leads from a frame to its child with that Key. If To is not zero, it
// leads instead to a bundle: the children whose middles lie between two shares of
// the frame's width. That opens children which are too narrow to pick one by one.
type ZoomStep struct {
	Key      uint32
	From, To float64
}

// zoom adds the frames above the zoomed one, and returns its candidate.
func (g *flameBuilder) zoom() *candidate {
	at := g.root()
	for _, step := range g.Zoom {
		next := g.follow(at, step)
		if next == nil {
			g.flame.Frames = g.flame.Frames[:g.flame.Zoomed]
			break
		}
		at = next
		g.flame.Zoomed++
	}
	return at
}

// follow adds b, and returns where the step leads. If that is nowhere, b can be added again.
func (g *flameBuilder) follow(b *candidate, step ZoomStep) *candidate {
	if step.To == 0 {
		if found := g.add(b, func(child *candidate) bool { return g.Key(child.Node) == step.Key }); len(found) > 0 {
			return found[0]
		}
		return nil
	}
	b.children = g.add(b, func(*candidate) bool { return true })
	b.Self = g.flame.Frames[g.flame.Zoomed].Self
	slices.SortFunc(b.children, byWidth)

	bundle := &candidate{FlameFrame: FlameFrame{Parent: g.flame.Zoomed}}
	var left int64
	for _, child := range b.children {
		middle := (float64(left) + float64(child.Cost.Size)/2) / float64(b.Cost.Size)
		left += child.Cost.Size
		if step.From <= middle && middle < step.To {
			bundle.children = append(bundle.children, child)
			bundle.Cost.Add(child.Cost)
			bundle.Matched += child.Matched
			bundle.Bundled++
		}
	}
	if bundle.Bundled == 0 {
		return nil
	}
	return bundle
}

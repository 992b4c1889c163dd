package layout

import "slices"

// flowOrder numbers the boxes so that only edges on a cycle, and preferably
// light ones, lead from a higher number to a lower one.
func flowOrder(g Graph) []int {
	out := make([][]Edge, len(g.Boxes))
	incoming := make([]int, len(g.Boxes)) // weight of all edges into a box
	for _, e := range g.Edges {
		if !e.isLoop() {
			out[e.From] = append(out[e.From], e)
			incoming[e.To] += e.weight()
		}
	}

	// Within a tangle of cycles, take next the box that has the greatest share
	// of its incoming weight behind it. A depth-first order would reverse fewer
	// edges, but it draws a big tangle as one very long chain.
	arrived := make([]int, len(g.Boxes))
	order := make([]int, len(g.Boxes))
	next := 0
	for _, waiting := range strongComponents(out) {
		slices.Sort(waiting)
		for len(waiting) > 0 {
			best := 0
			for i, box := range waiting {
				if rival := waiting[best]; arrived[box]*incoming[rival] > arrived[rival]*incoming[box] {
					best = i
				}
			}
			box := waiting[best]
			waiting = slices.Delete(waiting, best, best+1)
			order[box] = next
			next++
			for _, e := range out[box] {
				arrived[e.To] += e.weight()
			}
		}
	}
	return order
}

// strongComponents returns the sets of boxes that can all reach each other,
// each before those that it leads to. This is Tarjan's algorithm.
func strongComponents(out [][]Edge) [][]int {
	const unseen = 0
	finished := len(out) + 1
	var components [][]int
	var stack []int
	depth := make([]int, len(out)) // position on the stack, from 1

	// visit returns the least depth that box can reach.
	var visit func(box int) int
	visit = func(box int) int {
		if depth[box] != unseen {
			return depth[box]
		}
		stack = append(stack, box)
		depth[box] = len(stack)
		reach := depth[box]
		for _, e := range out[box] {
			reach = min(reach, visit(e.To))
		}
		if reach < depth[box] {
			return reach
		}
		members := slices.Clone(stack[reach-1:])
		stack = stack[:reach-1]
		for _, member := range members {
			depth[member] = finished
		}
		components = append(components, members)
		return finished
	}
	for box := range out {
		visit(box)
	}
	slices.Reverse(components)
	return components
}

package calltree

import (
	"bytes"
	"fmt"
	"maps"
	"math/rand/v2"
	"slices"
	"testing"

	"example.com/hotpath/internal/pprof/report"
	"example.com/hotpath/internal/profile"
	"example.com/hotpath/internal/profile/query"
	"example.com/hotpath/internal/testkit/proftest"
)

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

// A trial has the same samples twice: in a tree, and as query.New gives them, root first.
type trial struct {
	*rand.Rand
	stacks *Stacks
	paths  [][]report.NodeID
	costs  []Cost
}

func forRandomProfiles(t *testing.T, check func(*testing.T, trial)) {
	for seed := range uint64(400) {
		r := rand.New(rand.NewPCG(seed, 1))
		p := must(profile.Decode(bytes.NewReader(proftest.Encode(t, proftest.Random(seed, 0)))))
		options := query.Defaults()
		for _, filter := range []*string{&options.Focus, &options.Ignore, &options.Hide, &options.Show} {
			*filter = proftest.Pick(r, "", "", "", "", "main", "[13]$", "a.go", "lib0")
		}
		options.TagIgnore, options.NoInlines = proftest.Pick(r, "", "", "route=red"), r.IntN(5) == 0
		options.Granularity = proftest.Pick(r, query.Functions, query.Lines, query.Packages)

		sieve, v := must(query.NewSieve(p, options)), must(query.New(p, options))
		one := trial{Rand: r, stacks: New(p).Select(sieve, nil).Stacks(report.NewNodes(sieve.View, 0))}
		nodes := report.NewNodes(v, 0)
		for i := range v.Samples.Len() {
			var path []report.NodeID
			for _, frame := range slices.Backward(nodes.Frames(i)) {
				path = append(path, frame.Node())
			}
			if value := v.Weight(i).Sum; value != 0 {
				one.paths, one.costs = append(one.paths, path), append(one.costs, Cost{Value: value, Size: max(value, -value)})
			}
		}
		t.Run(fmt.Sprint(seed), func(t *testing.T) { check(t, one) })
	}
}

func (one trial) someNodes(odds int) []bool {
	chosen := make([]bool, one.stacks.nodes)
	for id := range chosen {
		chosen[id] = one.IntN(odds) == 0
	}
	return chosen
}

func addTo[K comparable](costs map[K]Cost, key K, cost Cost) {
	cost.Add(costs[key])
	costs[key] = cost
}

// expectSame leaves out Spread, which only a weighing gives.
func expectSame[K comparable](t *testing.T, got, want map[K]Cost) {
	t.Helper()
	for key, cost := range got {
		if cost.Spread = 0; cost == (Cost{}) {
			delete(got, key)
		} else {
			got[key] = cost
		}
	}
	if !maps.Equal(got, want) {
		t.Fatalf("got  %v\nwant %v", got, want)
	}
}

func TestSumsCountEachSampleOnce(t *testing.T) {
	forRandomProfiles(t, func(t *testing.T, one trial) {
		chosen := one.someNodes(4)
		got, want := map[string]Cost{"all": one.stacks.Total(), "through": one.stacks.Through(chosen)}, map[string]Cost{}
		for id, sum := range one.stacks.Sums() {
			got[fmt.Sprint("flat", id)], got[fmt.Sprint("cum", id)] = sum.Flat, sum.Cum
		}
		for i, path := range one.paths {
			addTo(want, "all", one.costs[i])
			if len(path) > 0 {
				addTo(want, fmt.Sprint("flat", path[len(path)-1]), one.costs[i])
			}
			if slices.ContainsFunc(path, func(id report.NodeID) bool { return chosen[id] }) {
				addTo(want, "through", one.costs[i])
			}
			for _, id := range slices.Compact(slices.Sorted(slices.Values(path))) {
				addTo(want, fmt.Sprint("cum", id), one.costs[i])
			}
		}
		expectSame(t, got, want)
	})
}

func TestCallsPassOverAbsentNodes(t *testing.T) {
	forRandomProfiles(t, func(t *testing.T, one trial) {
		present := one.someNodes(2)
		got, want := map[[2]report.NodeID]Cost{}, map[[2]report.NodeID]Cost{}
		for _, c := range one.stacks.Calls(present) {
			got[[2]report.NodeID{c.Caller, c.Callee}] = c.Cost
		}
		for i, path := range one.paths {
			path = slices.Compact(slices.DeleteFunc(path, func(id report.NodeID) bool { return !present[id] }))
			seen := map[[2]report.NodeID]bool{}
			for j := 1; j < len(path); j++ {
				if call := [2]report.NodeID(path[j-1:]); !seen[call] {
					seen[call] = true
					addTo(want, call, one.costs[i])
				}
			}
		}
		expectSame(t, got, want)
	})
}

// drawn returns a path as a flame graph has it below its root.
func drawn(path []report.NodeID, o FlameOptions) (frames []report.NodeID, isThere bool) {
	path = slices.Clone(path)
	if o.From != nil {
		i := slices.IndexFunc(path, func(id report.NodeID) bool { return o.From[id] })
		switch {
		case i < 0:
			return nil, false
		case o.Inverted:
			path = path[:i]
		default:
			path = path[i+1:]
		}
	}
	if o.Inverted {
		slices.Reverse(path)
	}
	for _, id := range path {
		isRoot := o.From != nil && o.From[id]
		recurs := isRoot || slices.Contains(frames, id)
		repeats := len(frames) == 0 && isRoot || len(frames) > 0 && frames[len(frames)-1] == id
		if isLeftOut := o.Collapsed && recurs || o.Merged && repeats; !isLeftOut {
			frames = append(frames, id)
		}
	}
	return frames, true
}

func TestFlameHasEveryFrameThatIsWideEnough(t *testing.T) {
	forRandomProfiles(t, func(t *testing.T, one trial) {
		o := FlameOptions{
			From: proftest.Pick(one.Rand, nil, one.someNodes(5)), Inverted: one.IntN(2) == 0, Collapsed: one.IntN(2) == 0,
			Merged: one.IntN(2) == 0, Narrowest: proftest.Pick(one.Rand, 0, 0.05), Key: func(id report.NodeID) uint32 { return uint32(id) },
			Admit: func(report.NodeID) bool { return true },
		}
		all, self, byKey := map[string]Cost{}, map[string]Cost{}, map[string][]report.NodeID{}
		var zoom []report.NodeID
		for i, path := range one.paths {
			if frames, isThere := drawn(path, o); isThere {
				for depth := range len(frames) + 1 {
					byKey[fmt.Sprint(frames[:depth])] = frames[:depth]
					addTo(all, fmt.Sprint(frames[:depth]), one.costs[i])
				}
				addTo(self, fmt.Sprint(frames), one.costs[i])
				zoom = frames[:min(len(frames), one.IntN(3))]
			}
		}
		for _, id := range zoom {
			o.Zoom = append(o.Zoom, ZoomStep{Key: uint32(id)})
		}
		o.Zoom = append(o.Zoom, proftest.Pick(one.Rand, nil, []ZoomStep{{Key: 1 << 30}, {}}, []ZoomStep{{From: 1, To: 2}})...) // a path that a filter has cut short
		least := int64(float64(all[fmt.Sprint(zoom)].Size) * o.Narrowest)
		for key, path := range byKey {
			if shared := min(len(path), len(zoom)); !slices.Equal(path[:shared], zoom[:shared]) || all[key].Size < least {
				delete(all, key)
				delete(self, key)
			}
		}

		flame := one.stacks.Flame(o)
		gotAll, gotSelf := map[string]Cost{}, map[string]Cost{}
		paths := make([][]report.NodeID, len(flame.Frames))
		for i, frame := range flame.Frames {
			if i > 0 {
				paths[i] = append(slices.Clone(paths[frame.Parent]), frame.Node)
			}
			if i > flame.Zoomed && frame.Cost.Size > flame.Frames[i-1].Cost.Size {
				t.Errorf("frame %d is wider than the one before it", i)
			}
			addTo(gotAll, fmt.Sprint(paths[i]), frame.Cost)
			addTo(gotSelf, fmt.Sprint(paths[i]), frame.Self)
		}
		if flame.Zoomed != len(zoom) {
			t.Errorf("it zoomed %d levels, want %d", flame.Zoomed, len(zoom))
		}
		expectSame(t, gotAll, all)
		expectSame(t, gotSelf, self)
	})
}

func TestBundlesDivideTheChildrenOfAFrame(t *testing.T) {
	forRandomProfiles(t, func(t *testing.T, one trial) {
		o := FlameOptions{Inverted: one.IntN(2) == 0, Collapsed: one.IntN(2) == 0, Admit: func(report.NodeID) bool { return true }}
		collect := func(costs map[string]Cost, flame Flame) {
			paths := make([][]report.NodeID, len(flame.Frames))
			for i, frame := range flame.Frames {
				if i > flame.Zoomed {
					paths[i] = append(slices.Clone(paths[frame.Parent]), frame.Node)
					addTo(costs, fmt.Sprint(paths[i]), Cost{Value: frame.Cost.Value, Size: frame.Cost.Size})
				}
			}
		}
		got, want := map[string]Cost{}, map[string]Cost{}
		collect(want, one.stacks.Flame(o))
		outer, inner := 0.1+0.8*one.Float64(), 0.1+0.8*one.Float64()
		for _, o.Zoom = range [][]ZoomStep{{{To: outer}}, {{From: outer, To: 1}, {To: inner}}, {{From: outer, To: 1}, {From: inner, To: 1}}} {
			if flame := one.stacks.Flame(o); flame.Zoomed == len(o.Zoom) {
				collect(got, flame)
			}
		}
		expectSame(t, got, want)
	})
}

func TestFlameLeadsToMatchesOfAnyWidth(t *testing.T) {
	forRandomProfiles(t, func(t *testing.T, one trial) {
		o := FlameOptions{
			Inverted: one.IntN(2) == 0, Collapsed: one.IntN(2) == 0, Matches: one.someNodes(8),
			Narrowest: proftest.Pick(one.Rand, 0.2, 2), Admit: func(report.NodeID) bool { return one.IntN(9) > 0 },
		}
		isMatch := func(id report.NodeID) bool { return o.Matches[id] }
		matched, firsts := map[string]int64{}, map[string]Cost{}
		for i, path := range one.paths {
			frames, _ := drawn(path, o)
			if first := slices.IndexFunc(frames, isMatch); first >= 0 {
				addTo(firsts, fmt.Sprint(frames[:first+1]), one.costs[i])
				for depth := range len(frames) + 1 {
					matched[fmt.Sprint(frames[:depth])] += one.costs[i].Size
				}
			}
		}
		flame, got := one.stacks.Flame(o), map[string]Cost{}
		paths := make([][]report.NodeID, len(flame.Frames))
		for i, frame := range flame.Frames {
			if i > 0 {
				paths[i] = append(slices.Clone(paths[frame.Parent]), frame.Node)
			}
			if want := matched[fmt.Sprint(paths[i])]; frame.Matched != want {
				t.Errorf("%v has %d in matches, want %d", paths[i], frame.Matched, want)
			}
			if i > 0 && slices.IndexFunc(paths[i], isMatch) == len(paths[i])-1 {
				addTo(got, fmt.Sprint(paths[i]), frame.Cost)
			}
		}
		if len(got) >= mostPaths {
			maps.DeleteFunc(firsts, func(path string, _ Cost) bool { return got[path] == Cost{} })
		}
		expectSame(t, got, firsts)
	})
}

func TestDeepStacksOfManyLocations(t *testing.T) {
	const depth = 70_000 // more than 16 bits can number
	b := profile.NewBuilder(profile.Header{SampleTypes: []profile.ValueType{{Name: "samples"}}})
	stack := make([]profile.LocationID, depth)
	for i := range stack {
		stack[i] = b.Location(profile.Location{Address: uint64(i + 1), Mapping: profile.NoMapping})
	}
	b.Sample(stack, []int64{1}, profile.NoLabels)
	b.Sample(stack[1:], []int64{2}, profile.NoLabels)
	b.Sample(stack[:10], []int64{4}, profile.NoLabels)
	p, options := b.Profile(), query.Defaults()
	options.Granularity = query.Addresses
	sieve := must(query.NewSieve(p, options))
	sums := New(p).Select(sieve, nil).Stacks(report.NewNodes(sieve.View, 0)).Sums()
	if got := []int64{sums[0].Flat.Value, sums[1].Flat.Value, sums[1].Cum.Value, sums[depth-1].Cum.Value}; !slices.Equal(got, []int64{5, 2, 7, 3}) {
		t.Errorf("got %v", got)
	}
}

package profile

import (
	"fmt"
	"math"
	"slices"
	"strings"
)

// Go's profilers keep so many frames from the leaf, and leave no mark on a stack
// that had more. It is known by being as deep as they go.

// A Truncation is the part of a profile whose stacks have lost their roots.
type Truncation struct {
	Depth   int     // at which they were cut
	Share   float64 // of the values, without their signs
	Samples []int   // in order
}

// Matters reports whether the share is worth a warning.
func (t Truncation) Matters() bool { return t.Share >= 0.01 }

// Warning says what the truncation means for a report on a sample type.
func (t Truncation) Warning(sampleType string) string {
	if sampleType == "cpu" {
		sampleType = "CPU"
	}
	return fmt.Sprintf("%.3g%% of %s is in stacks that the profiler cut at %d frames, so their roots are false, and callers such as main cost more than is shown",
		math.Round(1000*t.Share)/10, sampleType, t.Depth)
}

// Truncation finds the cut stacks among the samples that have a value of that type.
func (p *Profile) Truncation(sampleType int) Truncation {
	// Only the CPU profiler keeps all of the runtime's frames at the leaf.
	const cpuDepth, otherDepth, depthBeforeGo123, hiddenAtLeaf = 64, 128, 32, 8

	has := func(name string) bool { return p.TypeIndex(name) >= 0 }
	var t Truncation
	switch {
	case has("cpu"):
		t = Truncation{Depth: cpuDepth, Samples: p.stacksAsDeepAs(cpuDepth, 0)}
	case has("alloc_space"), has("inuse_space"), has("delay"), has("goroutine"):
		t = Truncation{Depth: otherDepth, Samples: p.withFalseRoots(p.stacksAsDeepAs(otherDepth, hiddenAtLeaf))}
		if len(t.Samples) == 0 { // whole stacks are often as deep as that, so it takes more evidence
			t = Truncation{
				Depth:   depthBeforeGo123,
				Samples: p.withCalledRoots(p.withFalseRoots(p.stacksAsDeepAs(depthBeforeGo123, hiddenAtLeaf))),
			}
		}
	}
	for _, i := range t.Samples {
		t.Share += math.Abs(float64(p.Samples.Value(i, sampleType)))
	}
	if t.Share > 0 {
		t.Share /= p.Samples.Magnitude(sampleType)
	}
	return t
}

// stacksAsDeepAs returns the samples of Go code that have depth frames, or a few
// less. It returns none if some stack shows that the profiler goes deeper.
func (p *Profile) stacksAsDeepAs(depth, slack int) (samples []int) {
	const inlinedAtRoot = 16 // the callers that the last frame was inlined into are added

	// What is known of a root saves counting the frames of most stacks. With
	// slack the depth is only a hint, and the root is checked afterwards.
	isTrueRoot, isSuspect := make([]bool, len(p.Locations)), make([]bool, len(p.Locations))
	for first, rows := range p.Samples.rowBlocks() {
		for i := range rows {
			ref := &rows[i].stack
			if int(ref.depth) < depth/2 { // inlining hardly makes up for more
				continue
			}
			root := p.Samples.stacks.root(ref)
			switch {
			case isTrueRoot[root] && int(ref.depth) < depth:
			case int(ref.depth) > depth+inlinedAtRoot:
				return nil
			case isSuspect[root], p.mayHaveCaller(root) && p.countFrames(p.Samples.stacks.get(*ref)) >= int64(depth-slack):
				samples, isSuspect[root] = append(samples, first+i), slack > 0
			default:
				isTrueRoot[root] = true
			}
		}
	}
	return samples
}

// mayHaveCaller reports whether a location is in Go code that does not begin a goroutine by its nature.
func (p *Profile) mayHaveCaller(id LocationID) bool {
	lines := p.Locations[id].Lines
	if len(lines) == 0 {
		return false
	}
	f := &p.Functions[lines[len(lines)-1].Function]
	return f.Name != "runtime.main" && f.Name != "runtime.goexit" && !strings.HasPrefix(f.Name, "testing.") &&
		(strings.HasSuffix(f.File, ".go") || strings.HasSuffix(f.File, ".s"))
}

// withFalseRoots keeps the samples whose root begins no stack but theirs.
func (p *Profile) withFalseRoots(samples []int) []int {
	if len(samples) == 0 {
		return nil
	}
	begun := make([]int32, len(p.Locations))
	for _, rows := range p.Samples.rowBlocks() {
		for i := range rows {
			if ref := &rows[i].stack; ref.depth > 0 {
				begun[p.Samples.stacks.root(ref)]++
			}
		}
	}
	for _, i := range samples {
		begun[p.Samples.root(i)]--
	}
	return slices.DeleteFunc(samples, func(i int) bool { return begun[p.Samples.root(i)] > 0 })
}

// withCalledRoots keeps the samples whose root has a caller in some stack.
func (p *Profile) withCalledRoots(samples []int) []int {
	if len(samples) == 0 {
		return nil
	}
	called := make([]bool, len(p.Locations))
	var stack []LocationID
	for i := range p.Samples.Len() {
		stack = p.Samples.Stack(i, stack)
		for _, id := range stack[:max(0, len(stack)-1)] {
			called[id] = true
		}
	}
	return slices.DeleteFunc(samples, func(i int) bool { return !called[p.Samples.root(i)] })
}

package profile

import (
	"fmt"
	"math"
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

	if p.TypeIndex("cpu") >= 0 {
		return p.truncation(sampleType, cpuDepth, p.stacksAsDeepAs(cpuDepth, 0))
	}
	if p.TypeIndex("alloc_space") < 0 && p.TypeIndex("inuse_space") < 0 && p.TypeIndex("delay") < 0 && p.TypeIndex("goroutine") < 0 {
		return Truncation{}
	}
	for _, depth := range []int{otherDepth, depthBeforeGo123} {
		// A whole stack may be nearly that deep too, so its root must be one that has callers.
		if t := p.truncation(sampleType, depth, p.stacksAsDeepAs(depth, hiddenAtLeaf)); t.Matters() {
			return p.truncation(sampleType, depth, p.withFalseRoots(t.Samples, depth == otherDepth))
		}
	}
	return Truncation{}
}

func (p *Profile) truncation(sampleType, depth int, samples []int) Truncation {
	t := Truncation{Depth: depth, Samples: samples}
	for _, i := range samples {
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

	for i := range p.Samples.Len() {
		ref := p.Samples.rows.at(p.Samples.row(i)).stack
		if int(ref.depth) < depth/2 { // inlining hardly makes up for more
			continue
		}
		if int(ref.depth) > depth+inlinedAtRoot {
			return nil
		}
		stack := p.Samples.stacks.get(ref)
		if root := p.rootOf(stack); root == nil || root.Name == "runtime.main" {
			continue
		} else if frames := int(countFrames(p, stack.Narrow) + countFrames(p, stack.Wide)); frames >= depth-slack && mayHaveCaller(root) {
			samples = append(samples, i)
		}
	}
	return samples
}

func mayHaveCaller(f *Function) bool {
	return (strings.HasSuffix(f.File, ".go") || strings.HasSuffix(f.File, ".s")) && f.Name != "runtime.goexit" && !strings.HasPrefix(f.Name, "testing.")
}

// rootOf returns the outermost function of a stack that is not empty, or nil if it has no name.
func (p *Profile) rootOf(stack Stack) *Function {
	lines := p.Locations[stack.root()].Lines
	if len(lines) == 0 {
		return nil
	}
	return &p.Functions[lines[len(lines)-1].Function]
}

func (s Stack) root() LocationID {
	if len(s.Wide) > 0 {
		return s.Wide[len(s.Wide)-1]
	}
	return LocationID(s.Narrow[len(s.Narrow)-1])
}

// withFalseRoots keeps the samples whose root begins no stack but theirs. Unless
// their depth is telling enough, some stack must also show a caller of it.
func (p *Profile) withFalseRoots(samples []int, depthTells bool) (kept []int) {
	begins, called := make([]bool, len(p.Locations)), make([]bool, len(p.Locations))
	var stack []LocationID
	for i, rest := 0, samples; i < p.Samples.Len(); i++ {
		if len(rest) > 0 && rest[0] == i {
			rest = rest[1:]
		} else if stored := p.Samples.Stored(i); len(stored.Narrow)+len(stored.Wide) > 0 {
			begins[stored.root()] = true
		}
		if !depthTells {
			stack = p.Samples.Stack(i, stack)
			for _, id := range stack[:max(0, len(stack)-1)] {
				called[id] = true
			}
		}
	}
	for _, i := range samples {
		if root := p.Samples.Stored(i).root(); !begins[root] && (depthTells || called[root]) {
			kept = append(kept, i)
		}
	}
	return kept
}

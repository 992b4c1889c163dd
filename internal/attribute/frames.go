package attribute

import (
	"slices"
	"strings"

	"example.com/hotpath/internal/finding"
	"example.com/hotpath/internal/gocode/funcname"
	"example.com/hotpath/internal/gocode/origin"
	"example.com/hotpath/internal/pprof/report"
)

// A frame is a line of a profile, with all that is decided about it once.
type frame struct {
	cause finding.Cause
	role  role
	// site is set for the user's code, which includes tests.
	site       *Site
	siteNumber int // that of site, which is then not read for each frame
	claims     []*Claim

	report.Node
	timing      timing
	timingKnown bool
}

// A role is what a function says about the whole stack that it is in.
type role int

const (
	ordinary    role = iota
	allocates        // the runtime's allocator
	appends          // strconv.AppendInt and its like
	collects         // the background collector
	observes         // the profiler itself
	initialises      // the main goroutine, on which a test binary runs no benchmark
	runsBench        // the root of a benchmark's own goroutine
	worksTimer       // StopTimer and its like, which are slow and not counted
)

func roleOf(function string) role {
	pkg, name := funcname.Split(function)
	switch {
	case pkg == "runtime" && isCollector(name):
		return collects
	case pkg == "runtime" && funcname.HasPrefix(name, "mallocgc", "growslice", "newobject", "makeslice"):
		return allocates
	case pkg == "runtime" && funcname.HasPrefix(name, "profilealloc", "mProf_"),
		pkg == "runtime/pprof" && name == "profileWriter":
		return observes
	case pkg == "runtime" && (name == "main" || strings.HasPrefix(name, "doInit")), function == "testing.(*M).Run":
		return initialises
	case function == "testing.(*B).runN":
		return runsBench
	case pkg == "testing" &&
		funcname.HasPrefix(name, "(*B).StopTimer", "(*B).StartTimer", "(*B).ResetTimer", "(*B).loopSlowPath"):
		return worksTimer
	case IsAppend(function):
		return appends
	}
	return ordinary
}

func (a *Charger) newFrames(nodes *report.Nodes) []frame {
	type verdict struct {
		cause finding.Cause
		role  role
		own   bool
	}
	verdicts := map[report.Symbol]verdict{}
	frames := make([]frame, nodes.Len())
	for id := range frames {
		node := nodes.Node(report.NodeID(id))
		node.File = strings.ReplaceAll(node.File, `\`, "/")
		v, known := verdicts[node.Symbol]
		if !known {
			v = verdict{causeOf(node.Name), roleOf(node.Name), isOwnFunction(a.Code, node.Name, node.File)}
			verdicts[node.Symbol] = v
		}
		if v.own {
			node.File = a.fileOf(node)
		}
		frames[id] = frame{Node: node, cause: v.cause, role: v.role}
		if v.own {
			site := a.siteAt(node)
			frames[id].site, frames[id].siteNumber, frames[id].claims = site, site.number, a.claimsOn(site)
		}
	}
	return frames
}

// ownDepth returns the index of the user's frame that is nearest to the leaf, or -1.
func ownDepth(stack []*frame) int {
	return slices.IndexFunc(stack, func(f *frame) bool { return f.site != nil })
}

// timingOf reads the frame's source, the first time that it is asked.
func (a *Charger) timingOf(f *frame) timing {
	if !f.timingKnown {
		f.timing, f.timingKnown = a.readTiming(f), true
	}
	return f.timing
}

func (a *Charger) readTiming(f *frame) timing {
	inTest := origin.IsTestFile(f.File)
	if f.site == nil && !inTest {
		return timing{}
	}
	function := a.benchFuncAt(f.Node)
	if function == nil || function.body == nil {
		return timing{}
	}
	if !inTest && len(function.handles) == 0 { // a StopTimer here is no benchmark's, as there is no B at hand
		return timing{}
	}
	return function.timing(int(f.Line))
}

// benchFuncAt returns nil if the source cannot be read.
func (a *Charger) benchFuncAt(n report.Node) *benchFunc {
	file, err := a.Open(n)
	if err != nil {
		return nil
	}
	files, syntax := file.Syntax()
	if syntax == nil {
		return nil
	}
	return newBenchFunc(files, syntax, int(n.StartLine), int(n.Line))
}

// A phase is the part of a benchmark's run that a sample is from.
type phase int

const (
	measured  phase = iota // surely in an iteration
	elsewhere              // on another goroutine, which is taken to work for the iterations
	unclear                // on the benchmark's goroutine, in code of no known shape
	setUp
)

// isSetUp reports whether a phase is left out. If no loop was recognised at all, the work must be in the unclear part.
func (p phase) isSetUp(loopSeen bool) bool { return p == setUp || p == unclear && loopSeen }

// phaseOf reads a stack of a test binary from the root down.
func (a *Charger) phaseOf(stack []*frame) phase {
	var onBench, inLoop, besideLoop, besideHelper, stopped bool
	for _, f := range slices.Backward(stack) {
		switch f.role {
		case initialises, worksTimer:
			return setUp
		case runsBench:
			onBench = true
		}
		// Once in the loop, only a test's own helpers are likely to touch the timer.
		if origin.IsTestFile(f.File) || onBench && !inLoop {
			t := a.timingOf(f)
			inLoop, besideLoop, besideHelper = inLoop || t.measured, besideLoop || t.besideLoop, besideHelper || t.besideHelper
			stopped = t.stopped || stopped && !t.started
		}
	}
	switch {
	case stopped:
		return setUp
	case inLoop:
		return measured
	case besideLoop:
		return setUp
	case !onBench:
		return elsewhere
	case besideHelper || !slices.ContainsFunc(stack, func(f *frame) bool { return f.site != nil }):
		return setUp
	}
	return unclear
}

// IsHarness reports whether a line of a test file is part of a benchmark itself.
// Where the tests call no other code of the user's, their other lines are the subject.
func (a *Charger) IsHarness(s *Site) bool {
	function := a.benchFuncAt(s.Node)
	return function == nil || len(function.handles) > 0
}

package attribute

import (
	"math"
	"slices"
	"strings"

	"example.com/hotpath/internal/finding"
	"example.com/hotpath/internal/gocode/funcname"
	"example.com/hotpath/internal/gocode/origin"
	"example.com/hotpath/internal/profile"
)

// withFrame returns the samples whose functions, leaf first, are accepted.
func withFrame(p *profile.Profile, accepted func(functions []string) bool) *profile.Profile {
	kept := *p
	var stack []profile.LocationID
	var functions []string
	kept.Samples = p.Samples.Filter(func(i int) bool {
		stack, functions = p.Samples.Stack(i, stack), functions[:0]
		for _, id := range stack {
			for _, line := range p.Locations[id].Lines {
				functions = append(functions, p.Functions[line.Function].Name)
			}
		}
		return accepted(functions)
	})
	return &kept
}

func namesOf(stack []*frame) []string {
	functions := make([]string, len(stack))
	for i, f := range stack {
		functions[i] = f.Name
	}
	return functions
}

func hasCall(functions []string, prefixes ...string) bool {
	return slices.ContainsFunc(functions, func(f string) bool { return funcname.HasPrefix(f, prefixes...) })
}

func isChannelOperation(functions []string) bool {
	return hasCall(functions, "runtime.chansend", "runtime.chanrecv", "runtime.selectgo")
}

// showsWork picks the waits in a service's block profile that hold up work: for a
// lock, for room in a channel, and any wait within a request. The others are
// workers, accept loops and tickers with nothing to do, and they dwarf all else.
func showsWork(functions []string) bool {
	return slices.ContainsFunc(functions, isMutexMethod) || hasCall(functions, "runtime.chansend") || inRequest(functions)
}

func isMutexMethod(function string) bool {
	return funcname.HasPrefix(function, "sync.(*Mutex).", "sync.(*RWMutex).", "internal/sync.(*Mutex).")
}

// inRequest avoids the names of inner functions, which change from release to release.
// A request is where a library's Server has called out to code that is not its own.
func inRequest(functions []string) bool {
	var server, caller string // packages
	for i, function := range slices.Backward(functions) {
		pkg, name := funcname.Split(function)
		callsOut := server != "" && caller == server && pkg != server &&
			!origin.IsStandard(pkg) && !origin.IsWithin(pkg, server+"/internal")
		switch {
		case callsOut, strings.HasSuffix(name, "ServeHTTP"):
			return !awaitsClient(functions[:i+1])
		case strings.HasPrefix(name, "(*Server).") && isServerLibrary(pkg):
			server = pkg
		}
		caller = pkg
	}
	return false
}

func isServerLibrary(pkg string) bool {
	return strings.HasSuffix(pkg, "google.golang.org/grpc") || strings.HasSuffix(pkg, "github.com/valyala/fasthttp")
}

// awaitsClient reports whether a server waits for a connection, or for the next message of a stream.
func awaitsClient(functions []string) bool {
	return slices.ContainsFunc(functions, func(f string) bool {
		readsStream := strings.HasSuffix(f, ".RecvMsg") && strings.Contains(strings.ToLower(f), "serverstream")
		return readsStream || strings.HasSuffix(f, ".Accept")
	})
}

// isParked reports whether a goroutine is off the processor, which no CPU profile sees.
func isParked(leaf string) bool {
	return funcname.HasPrefix(leaf, "runtime.gopark", "runtime.notetsleepg")
}

// hasIdleWaits reports whether a measurement mixes goroutines that have nothing to do with
// what the user is after. Someone who gives only a program's block profile is after all of it.
func (r *Run) hasIdleWaits(m Measurement) bool {
	switch {
	case m.Resource != finding.Wait:
		return false
	case m.isWall:
		return true
	case m.TypeIndex("delay") < 0 || BlamesUnlock(m.Profile):
		return false
	}
	hasCPU := slices.ContainsFunc(r.Measurements, func(m Measurement) bool { return m.Resource == finding.CPU })
	return hasCPU || withFrame(m.Profile, inRequest).Samples.Len() > 0
}

// isIdle reports whether a sample's goroutine waits for work or for its own end.
// A library's wait may be for an answer, as in a call over the network, so that counts.
func (m Measurement) isIdle(value float64, stack []*frame) bool {
	functions := namesOf(stack)
	// Profilers wait for the end of a profile, and the runtime for signals, without always being parked.
	if hasCall(functions, "net/http/pprof.", "runtime/pprof.profileWriter", "github.com/felixge/fgprof.", "os/signal.loop") {
		return true
	}
	if len(stack) == 0 || showsWork(functions) {
		return false
	}
	depth := ownDepth(stack)
	if m.isWall && !isParked(functions[0]) {
		// A goroutine that blocks in the kernel is not parked. V8 has a frame for having nothing to do.
		inKernel := slices.ContainsFunc(stack, func(f *frame) bool { return f.cause == finding.Syscall })
		isIdleFrame := len(stack) == 1 && strings.Contains(functions[0], "(idle)")
		return isIdleFrame || inKernel && depth < 0
	}
	neverWoke := m.SampleTypes[m.SampleType].Unit == "nanoseconds" && math.Abs(value/float64(m.DurationNanos)-1) < 0.02
	isStuck := neverWoke && isChannelOperation(functions)
	return depth <= 0 || awaitsClient(functions) || isStuck || funcname.HasPrefix(functions[depth-1],
		"runtime.chanrecv", "runtime.selectgo", "runtime.block", "sync.(*WaitGroup).Wait", "sync.(*Cond).Wait")
}

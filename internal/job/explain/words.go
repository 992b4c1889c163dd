package explain

import (
	"cmp"
	"fmt"
	"path"
	"slices"
	"strings"

	"example.com/hotpath/internal/gocode/funcname"
)

// activity names the work behind a cause.
func (c Cause) activity() string {
	return [causeCount]string{
		Compute:   "computing",
		Alloc:     "allocating",
		Copy:      "copying or clearing memory",
		Map:       "map operations",
		String:    "building or scanning strings",
		Format:    "formatting",
		Regexp:    "regular expressions",
		Reflect:   "reflection",
		Encoding:  "encoding or decoding",
		Scheduler: "scheduling",
		Syscall:   "system calls",
		Lock:      "locks",
		Channel:   "channel operations",
		GC:        "garbage collection",
		Sleep:     "sleeping",
	}[c]
}

func advice(s *subject, cause Cause) string {
	allocates := s.accounts[allocBytes].amount > 0 || s.accounts[cpu].allocating.sum() > 0
	calls := mainCallees(&s.accounts[s.evidence()], cause, isTelling)
	library := mainCallees(&s.accounts[s.evidence()], Compute, isLibrary)
	holdsUpRequest := s.evidence() == wait && s.accounts[wait].serving > s.accounts[wait].amount/2
	switch {
	case cause == Alloc && library != "":
		return "Call " + library + " less often, reuse what it returns, or look for a variant that fills your own buffer."
	case cause == Alloc && s.grows():
		return "Give the slice its capacity at the start, or keep it between calls and cut it back with s[:0]."
	case holdsUpRequest && cause == Sleep, holdsUpRequest && cause == Channel && !strings.Contains(calls, "chansend"):
		return "A request waits here. Make what it waits for faster, start that earlier, or do it after the reply."
	case cause == Compute && calls == "time.Sleep":
		return "If it polls, wait on a channel for the event instead. If it only marks time, this is idle time."
	case cause == Compute && calls == "" && s.waits():
		return "A dump, as from /debug/pprof/goroutine?debug=2, has each goroutine's state; hotpath view groups them by it."
	case cause == Compute && library != "":
		return "Call " + library + " less often or with less data, or keep its result. hotpath pprof -peek shows what it does."
	case cause == Compute && s.edge != inside:
		return "Call the function less often, or make it small enough to be inlined."
	case cause == String && allocates && strings.HasPrefix(mainCallees(&s.accounts[allocBytes], String, isLibrary), "strings.(*Builder).Write"):
		return "Call Grow on the Builder first, with the size that you expect."
	case cause == String && !allocates:
		return "Scan or compare the text once, and keep the result."
	case cause == Regexp && !strings.Contains(calls, "Compile") && !strings.Contains(calls, "regexp.Match"):
		return "Match less text or less often, or test with package strings first. For a simple pattern, a loop over the bytes is far faster."
	case cause == Lock && (strings.Contains(calls, "WaitGroup") || strings.Contains(calls, "Cond")):
		return "It waits for other goroutines. Look at what those do; the wait itself costs nothing."
	case cause == Channel && !strings.Contains(calls, "runtime."):
		return "The wait is inside " + cmp.Or(calls, "a library") + ". If that only waits for work or for its own end, this is idle time."
	case cause == Syscall && s.leading() == wait:
		return "It waits for the network or a file. Check what is on the other side, and set a deadline."
	}
	return [causeCount]string{
		Compute:  "Run it less often, or on less data: look at the loops around it and at its callers.",
		Alloc:    "Allocate less often: several values at once, or memory that is reused. Reuse is safe only when nothing still refers to the old contents.",
		Copy:     "Pass a pointer or a slice instead of the value, or move less data.",
		Map:      "Look each key up once, give the map its size up front, or use a slice if the keys are small integers.",
		String:   "Make the string once: append the parts to one buffer, and set up what is constant outside the hot path.",
		Format:   "Format less often, or append to a reused buffer with strconv's Append functions.",
		Regexp:   "Compile the pattern once, outside the hot path. For a fixed text, package strings is far faster.",
		Reflect:  "Work out what reflection tells you once for each type, or write the code for the concrete type.",
		Encoding: "Encode or decode less data or less often, and reuse encoders and their buffers.",
		Syscall:  "Make fewer calls: buffer reads and writes, and keep answers that do not change.",
		Lock:     "Hold the lock for less time, take it less often, or split what it guards.",
		Channel:  "Send work in batches, or give the channel a buffer. If it only waits for work, this is idle time.",
		GC:       "Do not force collections, and store fewer pointers while the collector runs.",
		Sleep:    "If it polls, wait on a channel for the event instead. If it only marks time, this is idle time.",
	}[cause]
}

func whereItGoes(s *subject, cause Cause) string {
	subject := [resourceCount]string{"The time goes to", "It allocates for", "It allocates for", "It waits in"}[s.evidence()]
	if s.isWall && s.evidence() == wait {
		subject = "The wall time goes to"
	}
	calls := mainCallees(&s.accounts[s.evidence()], cause, isTelling)
	if calls == "" && cause == Alloc {
		calls = mainCallees(&s.accounts[allocBytes], Compute, isLibrary)
	} else if calls == "" && cause != Compute {
		calls = mainCallees(&s.accounts[cpu], cause, isRuntime) // only that has the runtime's frames
	}
	switch {
	case cause == Alloc && calls == "" && s.grows():
		return "It allocates as a slice grows, which also copies the slice."
	case s.edge == deferred && calls != "":
		return subject + " a deferred call, of " + calls + "."
	case cause == Compute && calls != "":
		return subject + " " + calls + "."
	case cause == Compute && s.evidence() == wait && s.isWall:
		return subject + " this line, which may be running or waiting."
	case cause == Compute && s.evidence() == wait:
		return "It runs here, or waits in a call of the runtime that the profile does not show."
	case cause == Compute && s.edge != inside:
		return "The time goes to entering and leaving the function, which is called very often."
	case cause == Compute:
		return subject + " this line's own instructions, or to the memory that they read."
	}
	sentence := subject + " " + cause.activity()
	if cause == Alloc {
		sentence = "It allocates on the heap"
	}
	if calls != "" {
		sentence += ", in " + calls
	}
	return sentence + "."
}

// waits reports whether the evidence is of goroutines that may not be running.
func (s *subject) waits() bool { return s.evidence() == wait && !s.isWall }

// isTelling leaves out the allocator's entries, which say no more than "it allocates".
func isTelling(function string) bool {
	return !hasAnyPrefix(function, "runtime.newobject", "runtime.makeslice", "runtime.mallocgc", "runtime.growslice")
}

func isLibrary(function string) bool { return !isRuntime(function) }

// mainCallees names the one or two calls that make up a real part of a cause.
func mainCallees(account *account, cause Cause, named func(function string) bool) string {
	var names []string
	for _, c := range heaviest(account.callees, func(a, b callee) int { return strings.Compare(a.name, b.name) }) {
		name := funcname.Short(c.name)
		if c.cause != cause || account.callees[c] < account.byCause[cause]/4 || slices.Contains(names, name) {
			continue
		}
		if name == "" || len(names) == 2 {
			break
		}
		if named(c.name) {
			names = append(names, name)
		}
	}
	return strings.Join(names, " and ")
}

func (s *site) describe() string { return describe(s.Name, s.File, int(s.Line)) }

func describe(function, file string, line int) string {
	if line == 0 {
		return funcname.Short(function)
	}
	return fmt.Sprintf("%s (%s:%d)", funcname.Short(function), path.Base(file), line)
}

// percent prints a share with no more digits than a sampled figure deserves.
func percent(share float64) string {
	switch {
	case share < 0.0005:
		return "<0.1%"
	case share < 0.0995:
		return fmt.Sprintf("%.1f%%", share*100)
	}
	return fmt.Sprintf("%.0f%%", share*100)
}

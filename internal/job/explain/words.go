package explain

import (
	"cmp"
	"slices"
	"strings"

	"example.com/hotpath/internal/attribute"
	"example.com/hotpath/internal/finding"
	"example.com/hotpath/internal/gocode/funcname"
)

func advice(s *subject, cause finding.Cause) string {
	calls := mainCallees(&s.Accounts[s.Evidence()], cause, isTelling)
	library := mainCallees(&s.Accounts[s.Evidence()], finding.Compute, isLibrary)
	isAppending := mainCallees(&s.Accounts[s.Evidence()], cause, attribute.IsAppend) != ""
	holdsUpRequest := s.Evidence() == finding.Wait && s.Accounts[finding.Wait].Serving > s.Accounts[finding.Wait].Amount/2
	switch {
	case cause == finding.Alloc && library != "":
		return "Call " + library + " less often, reuse what it returns, or look for a variant that fills your own buffer."
	case cause == finding.Alloc && s.Grows(), isAppending && s.Grows():
		return "Give the slice its capacity at the start, or keep it between calls and cut it back with s[:0]."
	case isAppending && cause == finding.Format:
		return "Format less often, or keep the text of values that come up again."
	case holdsUpRequest && cause == finding.Sleep,
		holdsUpRequest && cause == finding.Channel && !strings.Contains(calls, "chansend"):
		return "A request waits here. Make what it waits for faster, start that earlier, or do it after the reply."
	case cause == finding.Compute && calls == "time.Sleep":
		return "If it polls, wait on a channel for the event instead. If it only marks time, this is idle time."
	case cause == finding.Compute && calls == "" && s.waits():
		return "A dump, as from /debug/pprof/goroutine?debug=2, has each goroutine's state; hotpath view groups them by it."
	case cause == finding.Compute && library != "":
		return "Call " + library +
			" less often or with less data, or keep its result. hotpath pprof -peek shows what it does."
	case cause == finding.Compute && s.Edge != attribute.Inside:
		return "Call the function less often, or make it small enough to be inlined."
	case cause == finding.String &&
		strings.HasPrefix(mainCallees(s.Bytes(), cause, isLibrary), "strings.(*Builder).Write"):
		return "Call Grow on the Builder first, with the size that you expect."
	case cause == finding.String && !s.Allocates():
		return "Scan or compare the text once, and keep the result."
	case cause == finding.Regexp && !strings.Contains(calls, "Compile") && !strings.Contains(calls, "regexp.Match"):
		return "Match less text or less often, or test with package strings first. For a simple pattern, a loop over the bytes is far faster."
	case cause == finding.Lock && (strings.Contains(calls, "WaitGroup") || strings.Contains(calls, "Cond")):
		return "It waits for other goroutines. Look at what those do; the wait itself costs nothing."
	case cause == finding.Channel && !strings.Contains(calls, "runtime."):
		return "The wait is inside " + cmp.Or(calls, "a library") +
			". If that only waits for work or for its own end, this is idle time."
	case cause == finding.Syscall && s.Leading() == finding.Wait:
		return "It waits for the network or a file. Check what is on the other side, and set a deadline."
	}
	return [finding.CauseCount]string{
		finding.Compute:  "Run it less often, or on less data: look at the loops around it and at its callers.",
		finding.Alloc:    "Allocate less often: several values at once, or memory that is reused. Reuse is safe only when nothing still refers to the old contents.",
		finding.Copy:     "Pass a pointer or a slice instead of the value, or move less data.",
		finding.Map:      "Look each key up once, give the map its size up front, or use a slice if the keys are small integers.",
		finding.String:   "Make the string once: append the parts to one buffer, and set up what is constant outside the hot path.",
		finding.Format:   "Format less often, or append to a reused buffer with strconv's Append functions.",
		finding.Regexp:   "Compile the pattern once, outside the hot path. For a fixed text, package strings is far faster.",
		finding.Reflect:  "Work out what reflection tells you once for each type, or write the code for the concrete type.",
		finding.Encoding: "Encode or decode less data or less often, and reuse encoders and their buffers.",
		finding.Syscall:  "Make fewer calls: buffer reads and writes, and keep answers that do not change.",
		finding.Lock:     "Hold the lock for less time, take it less often, or split what it guards.",
		finding.Channel:  "Send work in batches, or give the channel a buffer. If it only waits for work, this is idle time.",
		finding.GC:       "Do not force collections, and store fewer pointers while the collector runs.",
		finding.Sleep:    "If it polls, wait on a channel for the event instead. If it only marks time, this is idle time.",
	}[cause]
}

func whereItGoes(s *subject, cause finding.Cause) string {
	subject := "The time goes to"
	switch {
	case s.Evidence().IsMemory():
		subject = "It allocates for"
	case s.waits():
		subject = "It waits in"
	case s.Evidence() == finding.Wait:
		subject = "The wall time goes to"
	}
	calls := mainCallees(&s.Accounts[s.Evidence()], cause, isTelling)
	if calls == "" && cause == finding.Alloc {
		calls = mainCallees(s.Bytes(), finding.Compute, isLibrary)
	} else if calls == "" && cause != finding.Compute {
		calls = mainCallees(s.CPU(), cause, attribute.IsRuntime) // only that has the runtime's frames
	}
	switch {
	case cause == finding.Alloc && calls == "" && s.Grows():
		return "It allocates as a slice grows, which also copies the slice."
	case cause == finding.Alloc && s.Grows() && calls == mainCallees(&s.Accounts[s.Evidence()], cause, attribute.IsAppend):
		return "It allocates as " + calls + " grows the slice, which also copies the slice."
	case s.Edge == attribute.Deferred && calls != "":
		return subject + " a deferred call, of " + calls + "."
	case cause == finding.Compute && calls != "":
		return subject + " " + calls + "."
	case cause == finding.Compute && s.Evidence() == finding.Wait && s.isWall:
		return subject + " this line, which may be running or waiting."
	case cause == finding.Compute && s.Evidence() == finding.Wait:
		return "It runs here, or waits in a call of the runtime that the profile does not show."
	case cause == finding.Compute && s.Edge != attribute.Inside:
		return "The time goes to entering and leaving the function, which is called very often."
	case cause == finding.Compute:
		return subject + " this line's own instructions, or to the memory that they read."
	}
	sentence := subject + " " + cause.Activity()
	if cause == finding.Alloc {
		sentence = "It allocates on the heap"
	}
	if calls != "" {
		sentence += ", in " + calls
	}
	return sentence + "."
}

// waits reports whether the evidence is of goroutines that may not be running.
func (s *subject) waits() bool { return s.Evidence() == finding.Wait && !s.isWall }

// isTelling leaves out the allocator's entries, which say no more than "it allocates".
func isTelling(function string) bool {
	return !funcname.HasPrefix(function, "runtime.newobject", "runtime.makeslice", "runtime.mallocgc", "runtime.growslice")
}

func isLibrary(function string) bool { return !attribute.IsRuntime(function) }

// mainCallees names the one or two calls that make up a real part of a cause.
func mainCallees(account *attribute.Account, cause finding.Cause, named func(function string) bool) string {
	var names []string
	for _, c := range account.HeaviestCallees() {
		name := funcname.Short(c.Name)
		if c.Cause != cause || account.Callees[c] < account.ByCause[cause]/4 || slices.Contains(names, name) {
			continue
		}
		if name == "" || len(names) == 2 {
			break
		}
		if named(c.Name) {
			names = append(names, name)
		}
	}
	return strings.Join(names, " and ")
}

package explain

import (
	"cmp"
	"slices"
	"strings"

	"example.com/hotpath/internal/attribute"
	"example.com/hotpath/internal/finding"
	"example.com/hotpath/internal/gocode/funcname"
)

// howToRead says what a wait may mean, as it can be harmless. How to change the code is for a rule to say:
// advice that goes by the cause alone is often wrong.
func howToRead(s *subject, cause finding.Cause) string {
	calls := mainCallees(&s.Accounts[s.Evidence()], cause, isTelling)
	waiting := s.Accounts[finding.Wait]
	holdsUpRequest := s.Evidence() == finding.Wait && waiting.Serving > waiting.Amount/2
	switch {
	case s.Evidence() != finding.Wait:
		return ""
	case holdsUpRequest && cause == finding.Sleep,
		holdsUpRequest && cause == finding.Channel && !strings.Contains(calls, "chansend"):
		return "A request waits here. Make what it waits for faster, start that earlier, or do it after the reply."
	case cause == finding.Sleep, cause == finding.Compute && calls == "time.Sleep":
		return "If it polls, wait on a channel for the event instead. If it only marks time, this is idle time."
	case cause == finding.Compute && calls == "" && s.waits():
		return "A dump, as from /debug/pprof/goroutine?debug=2, has each goroutine's state; hotpath view groups them by it."
	case cause == finding.Lock && (strings.Contains(calls, "WaitGroup") || strings.Contains(calls, "Cond")):
		return "It waits for other goroutines. Look at what those do; the wait itself costs nothing."
	case cause == finding.Channel && !strings.Contains(calls, "runtime."):
		return "The wait is inside " + cmp.Or(calls, "a library") +
			". If that only waits for work or for its own end, this is idle time."
	case cause == finding.Channel:
		return "If it only waits for work, this is idle time."
	case cause == finding.Syscall:
		return "It waits for the network or a file. Check what is on the other side."
	}
	return ""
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
	case workOfRuntime(calls) != "" && !s.waits():
		return workOfRuntime(calls)
	case cause == finding.Alloc && calls == "runtime.newproc" && s.Bytes().Direct > s.Bytes().Amount/2:
		return "It allocates on the heap, and starts a goroutine."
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

// workOfRuntime says in the language's words what the compiler calls a function of the runtime for, or returns "".
func workOfRuntime(function string) string {
	switch name, _ := strings.CutPrefix(function, "runtime."); {
	case strings.Contains(name, " "): // there are two
	case strings.HasPrefix(name, "concatstring"):
		return "It joins strings, which copies them into a new one."
	case funcname.HasPrefix(name, "slicebytetostring", "slicerunetostring"):
		return "It converts a slice to a string, which copies the text."
	case strings.HasPrefix(name, "stringtoslice"):
		return "It converts a string to a slice, which copies the text."
	case strings.HasPrefix(name, "convT"):
		return "It copies a value to the heap, to hold it in an interface."
	}
	return ""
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

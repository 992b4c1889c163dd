// Package heap finds what holds the memory of a running Go process.
//
// A [Snapshot] copies what has pointers in it while the process is stopped. Its analysis takes three steps:
//
//   - The walk follows the collector's own pointer maps, so it finds exactly what is live. The types of
//     DWARF only give names to those pointers: a type that is missing costs a name, and never a byte.
//   - The dominators of that graph tell what is held in one way from what is shared.
//   - The objects are summed by their paths into a tree of [Holder].
//
// Nothing of the contents is in the result.
package heap

import (
	"fmt"
	"go/version"
	"path"
	"slices"
	"strings"

	"example.com/hotpath/internal/gocode/origin"
	"example.com/hotpath/internal/profile/memory"
	"example.com/hotpath/internal/profile/symbol"
)

// A Process is a Go process whose heap can be read. Close it.
type Process struct {
	pid     int
	process *memory.Process
	program *memory.Program
	info    *debugInfo
	modules []string // the user's own
}

// Open reads the binary of a process, and does not yet touch the process itself.
func Open(pid int) (*Process, error) {
	if errUnsupported() != nil {
		return nil, errUnsupported()
	}
	process, err := memory.OpenProcess(pid)
	if err != nil {
		return nil, err
	}
	program, err := process.Program()
	if err != nil {
		process.Close()
		return nil, err
	}
	p := &Process{pid: pid, process: process, program: program}
	build := program.Funcs.Build
	if err = checkRelease(build.GoVersion); err == nil {
		p.info, err = readDebugInfo(program.Path, program.Bias)
	}
	if err != nil {
		p.Close()
		return nil, p.failure(err)
	}
	if build.Main.Path != "" {
		p.modules = []string{build.Main.Path}
	}
	for _, m := range build.Deps {
		if m.Version == "(devel)" || m.Replace != nil && m.Replace.Sum == "" { // in a folder of the user's
			p.modules = append(p.modules, m.Path)
		}
	}
	return p, nil
}

// checkRelease refuses a runtime that has not been studied. DWARF has its layouts, but not what they mean.
func checkRelease(goVersion string) error {
	name, _, _ := strings.Cut(goVersion, " ")
	if release := version.Lang(name); release != "go1.26" && release != "go1.27" {
		return fmt.Errorf("hotpath knows the heap of Go 1.26 and 1.27, and not that of %s; build it with one of those", name)
	}
	return nil
}

// Close lets go of the process.
func (p *Process) Close() {
	p.program.Close()
	p.process.Close()
}

func (p *Process) name() string { return path.Base(p.program.Code.File) }

func (p *Process) failure(err error) error { return fmt.Errorf("%s, pid %d: %w", p.name(), p.pid, err) }

// isOwn reports whether a package is the user's.
func (p *Process) isOwn(pkg string) bool {
	if len(p.modules) == 0 {
		return pkg == "main" || !origin.IsStandard(pkg)
	}
	isIn := func(module string) bool { return origin.IsWithin(pkg, module) }
	return pkg == "main" || slices.ContainsFunc(p.modules, isIn)
}

// isRuntime reports whether a package only keeps the books of others.
func isRuntime(pkg string) bool {
	return pkg == "runtime" || pkg == "sync" || strings.HasPrefix(pkg, "internal/")
}

// blame picks the innermost of some calls that is the user's, or else the innermost outside the runtime.
func (p *Process) blame(calls []symbol.Call) (best symbol.Frame) {
	bestRank := 0
	for _, call := range calls {
		rank := 1
		switch pkg := origin.PackageOf(call.Function); {
		case call.IsWrapper:
			continue
		case p.isOwn(pkg):
			return call.Frame
		case !isRuntime(pkg):
			rank = 2
		}
		if rank > bestRank {
			best, bestRank = call.Frame, rank
		}
	}
	return best
}

// guard turns a panic into an error. The tables of a binary and the memory of a process may say anything.
func (p *Process) guard(err *error) {
	if cause := recover(); cause != nil {
		*err = fmt.Errorf("its memory is not as its binary describes it (%v); try again", cause)
	}
	if p.info.err != nil {
		*err = p.info.err
	}
	if *err != nil {
		*err = p.failure(*err)
	}
}

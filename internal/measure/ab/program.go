package ab

import (
	"bytes"
	"cmp"
	"context"
	"fmt"
	"path"
	"slices"
	"time"

	"example.com/hotpath/internal/gocode/gotool"
	"example.com/hotpath/internal/measure/capture"
)

// A program is the test binary of a package.
type program struct {
	build
	pathToday string // its import path in the working tree
	runsIn    string // if not its own folder
	patience  capture.Patience
	hasTwin   bool // as the first variant: the later one has the same binary

	names        []string // of its benchmarks that match pattern
	pattern      string
	longest      time.Duration   // that one of them took for an iteration and its set-up
	runsParallel bool            // some benchmark may call RunParallel
	unfitForDuet map[string]bool // by the name of a function; nil until it is needed
	paces        map[paceKey]pace
}

func newProgram(ctx context.Context, pkg gotool.Package, pathToday, scratch string) (_ *program, err error) {
	p := &program{pathToday: pathToday, paces: map[paceKey]pace{}}
	if p.build, err = newBuild(ctx, pkg, path.Base(pkg.ImportPath)+".test", scratch); err != nil {
		return nil, err
	}
	gate, err := capture.GateFiles(&p.Package, p.toolchain)
	if err != nil {
		return nil, err
	}
	p.compile = func(ctx context.Context, b gotool.Build) error {
		gated := b
		gated.Overlay = gate
		// The gate does not build in a package that gives a name such as error a meaning of its own.
		if gate != nil && p.BuildTest(ctx, p.toolchain, gated) == nil {
			return nil
		} else if err := p.BuildTest(ctx, p.toolchain, b); err != nil {
			return fmt.Errorf("%s does not build with its tests; mend this first:\n%w", p.ImportPath, err)
		}
		return nil
	}
	for _, name := range slices.Concat(p.TestGoFiles, p.XTestGoFiles) {
		text, _ := p.ReadFile(name)
		p.runsParallel = p.runsParallel || bytes.Contains(text, []byte(".RunParallel("))
	}
	return p, nil
}

func (p *program) binary(layout int) capture.TestBinary {
	b := capture.TestBinary{
		Package: p.Package, Toolchain: p.toolchain, Path: p.path(layout),
		Patience: p.patience.Expecting("", p.longest),
	}
	b.Dir = cmp.Or(p.runsIn, b.Dir)
	return b
}

// discover returns the names of the benchmarks, which takes running each once.
func (p *program) discover(ctx context.Context, pattern string) ([]string, error) {
	if p.names != nil && p.pattern == pattern {
		return p.names, nil
	}
	names, longest, err := p.binary(0).Discover(ctx, pattern)
	if err == nil {
		p.names, p.pattern, p.longest = append([]string{}, names...), pattern, max(p.longest, longest)
	}
	return names, err
}

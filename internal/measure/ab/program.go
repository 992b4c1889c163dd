package ab

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strconv"
	"strings"
	"time"

	"example.com/hotpath/internal/gocode/gotool"
	"example.com/hotpath/internal/measure/capture"
	"example.com/hotpath/internal/sys/notice"
)

// build links the first layout of each package that may have benchmarks.
func (v *Variant) build(ctx context.Context, packages []gotool.Package, reporter notice.Reporter) error {
	if v.programs != nil {
		return nil
	}
	programs := []*program{}
	for i, today := range packages {
		if len(today.TestGoFiles)+len(today.XTestGoFiles) == 0 && len(packages) > 1 {
			continue
		}
		pkg, exists, err := v.locate(ctx, today)
		if err != nil {
			return v.blame(err)
		} else if !exists || !capture.MayHaveBenchmarks(pkg) {
			continue
		}
		reporter.Doing("building " + pkg.ImportPath)
		p := &program{Package: pkg, pathToday: today.ImportPath, folder: filepath.Join(v.scratch, strconv.Itoa(i)), paces: map[string]pace{}}
		if err := p.build(ctx); err != nil {
			return v.blame(err)
		}
		programs = append(programs, p)
	}
	v.programs = programs
	return nil
}

// A program is the test binary of a package, in as many layouts as are asked for.
type program struct {
	gotool.Package
	pathToday string // its import path in the working tree
	patience  capture.Patience
	toolchain gotool.Toolchain
	folder    string
	gate      gotool.Overlay
	sources   gotool.Sources
	checksum  uint64

	names        []string      // of its benchmarks
	longest      time.Duration // that one of them took for an iteration and its set-up
	runsParallel bool          // some benchmark may call RunParallel
	paces        map[string]pace
}

func (p *program) build(ctx context.Context) (err error) {
	if err := os.Mkdir(p.folder, 0o700); err != nil {
		return err
	}
	if p.toolchain, err = p.Toolchain(ctx); err != nil {
		return err
	}
	if p.gate, err = capture.GateFiles(&p.Package, p.toolchain); err != nil {
		return err
	}
	if p.sources, err = p.TestSources(ctx, p.toolchain); err != nil {
		return err
	}
	p.checksum = p.sources.Checksum()
	p.runsParallel = slices.ContainsFunc(slices.Concat(p.TestGoFiles, p.XTestGoFiles), func(name string) bool {
		text, _ := p.ReadFile(name)
		return strings.Contains(string(text), ".RunParallel(")
	})
	return p.link(ctx, 0)
}

func (p *program) binary(layout int) capture.TestBinary {
	name := strconv.Itoa(layout) + ".test"
	if runtime.GOOS == "windows" {
		name += ".exe"
	}
	return capture.TestBinary{
		Package: p.Package, Toolchain: p.toolchain, Path: filepath.Join(p.folder, name),
		Patience: p.patience.Expecting("", p.longest),
	}
}

// keptLayouts bounds the binaries on the disk.
const keptLayouts = 12

// errEdited is the error for a layout that would be of other code than the first.
var errEdited = errors.New("its source was edited meanwhile")

// link builds a layout, unless it is there.
//
// Where a loop falls on the cache lines can change its speed by a third. A shuffle
// gives it one of just two places, so that a few layouts could all favour one side.
// In every other layout all functions are aligned, and equal code is then equally fast.
func (p *program) link(ctx context.Context, layout int) error {
	path := p.binary(layout).Path
	if _, err := os.Stat(path); err == nil {
		return nil
	}
	if layout > keptLayouts {
		os.Remove(p.binary(layout - 1).Path)
	}
	// Both sides get the same seed, so that they differ no more than their code does.
	seed := os.Getpid()%1e6*1000 + layout + 1
	flags := append(p.toolchain.ShuffleFlags(seed, layout%2 == 1), "-s", "-w") // without symbols, linking takes half the time
	err := p.BuildTest(ctx, p.toolchain, gotool.Build{Output: path, Overlay: p.gate, LinkFlags: flags})
	switch {
	case ctx.Err() != nil:
		err = ctx.Err()
	case p.sources.Checksum() != p.checksum:
		err = fmt.Errorf("%s cannot be measured further, as %w", p.ImportPath, errEdited)
	case err != nil:
		err = fmt.Errorf("%s does not build with its tests; mend this first:\n%w", p.ImportPath, err)
	}
	if err != nil {
		os.Remove(path)
	}
	return err
}

// discover finds the names of the benchmarks, which takes running each once.
func (p *program) discover(ctx context.Context, pattern string) error {
	if p.names != nil {
		return nil
	}
	names, longest, err := p.binary(0).Discover(ctx, pattern)
	if err == nil {
		p.names, p.longest = append([]string{}, names...), longest
	}
	return err
}

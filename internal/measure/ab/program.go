package ab

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strconv"
	"time"

	"example.com/hotpath/internal/gocode/gotool"
	"example.com/hotpath/internal/measure/capture"
)

// A program is the test binary of a package, in as many layouts as are asked for.
type program struct {
	gotool.Package
	pathToday string // its import path in the working tree
	runsIn    string // if not its own folder
	patience  capture.Patience
	toolchain gotool.Toolchain
	folder    string
	gate      gotool.Overlay
	sources   gotool.Sources
	checksum  gotool.Checksum
	hasTwin   bool // as the first variant: the later one has the same binary

	names        []string      // of its benchmarks
	longest      time.Duration // that one of them took for an iteration and its set-up
	runsParallel bool          // some benchmark may call RunParallel
	timesItself  bool          // some benchmark may report a time of its own making
	paces        map[paceKey]pace
}

func newProgram(ctx context.Context, pkg gotool.Package, pathToday, scratch string) (_ *program, err error) {
	p := &program{Package: pkg, pathToday: pathToday, paces: map[paceKey]pace{}}
	if p.folder, err = os.MkdirTemp(scratch, ""); err != nil {
		return nil, err
	}
	if p.toolchain, err = p.Toolchain(ctx); err != nil {
		return nil, err
	}
	if p.gate, err = capture.GateFiles(&p.Package, p.toolchain); err != nil {
		return nil, err
	}
	if p.sources, err = p.TestSources(ctx, p.toolchain); err != nil {
		return nil, err
	}
	p.checksum = p.sources.Checksum()
	for _, name := range slices.Concat(p.TestGoFiles, p.XTestGoFiles) {
		text, _ := p.ReadFile(name)
		p.runsParallel = p.runsParallel || bytes.Contains(text, []byte(".RunParallel("))
		p.timesItself = p.timesItself || bytes.Contains(text, []byte(`"ns/op"`))
	}
	return p, nil
}

func (p *program) layoutFolder(layout int) string {
	return filepath.Join(p.folder, strconv.Itoa(layout))
}

func (p *program) binary(layout int) capture.TestBinary {
	name := p.Name + ".test"
	if runtime.GOOS == "windows" {
		name += ".exe"
	}
	b := capture.TestBinary{
		Package: p.Package, Toolchain: p.toolchain, Path: filepath.Join(p.layoutFolder(layout), name),
		Patience: p.patience.Expecting("", p.longest),
	}
	b.Dir = cmp.Or(p.runsIn, b.Dir)
	return b
}

func (p *program) hasLayout(layout int) bool {
	_, err := os.Stat(p.layoutFolder(layout))
	return err == nil
}

// keptLayouts bounds the binaries on the disk, besides the latest few.
const keptLayouts = 12

// errEdited is the error for a layout that would be of other code than the first.
var errEdited = errors.New("its source was edited meanwhile")

// link builds a layout, unless it is there. Several may be linked at once.
//
// Where a loop falls on the cache lines can change its speed by a third. A shuffle
// gives it one of just two places, so that a few layouts could all favour one side.
// In every other layout all functions are aligned, and equal code is then equally fast.
func (p *program) link(ctx context.Context, layout int) error {
	if p.hasLayout(layout) {
		return nil
	}
	scratch, err := os.MkdirTemp(p.folder, "linking")
	if err != nil {
		return err
	}
	defer os.RemoveAll(scratch)
	// Both sides get the same seed, so that they differ no more than their code does.
	seed := os.Getpid()%1e6*1000 + layout + 1
	flags := append(p.toolchain.ShuffleFlags(seed, layout%2 == 1), "-s", "-w") // without symbols, linking takes half the time
	output := filepath.Join(scratch, filepath.Base(p.binary(layout).Path))
	err = p.BuildTest(ctx, p.toolchain, gotool.Build{Output: output, Overlay: p.gate, LinkFlags: flags})
	switch {
	case ctx.Err() != nil:
		return ctx.Err()
	case layout > 0 && p.sources.Checksum() != p.checksum:
		return fmt.Errorf("%s cannot be measured further, as %w", p.ImportPath, errEdited)
	case err != nil:
		return fmt.Errorf("%s does not build with its tests; mend this first:\n%w", p.ImportPath, err)
	}
	return os.Rename(scratch, p.layoutFolder(layout))
}

// discover returns the names of the benchmarks, which takes running each once.
func (p *program) discover(ctx context.Context, pattern string) ([]string, error) {
	if p.names != nil {
		return p.names, nil
	}
	names, longest, err := p.binary(0).Discover(ctx, pattern)
	if err == nil {
		p.names, p.longest = append([]string{}, names...), longest
	}
	return names, err
}

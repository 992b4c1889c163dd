package ab

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"strconv"

	"example.com/hotpath/internal/gocode/gotool"
)

// A build is a variant's binary of one package, in as many link layouts as are asked for.
type build struct {
	gotool.Package
	toolchain gotool.Toolchain
	sources   gotool.Sources
	checksum  gotool.Checksum
	folder    string
	name      string                                    // of the binary, which a program may look at
	compile   func(context.Context, gotool.Build) error // runs go
}

func newBuild(ctx context.Context, pkg gotool.Package, name, scratch string) (b build, err error) {
	b.Package, b.name = pkg, name
	if runtime.GOOS == "windows" {
		b.name += ".exe"
	}
	if b.toolchain, err = pkg.Toolchain(ctx); err != nil {
		return b, err
	}
	if b.sources, err = pkg.TestSources(ctx, b.toolchain); err != nil {
		return b, err
	}
	b.checksum = b.sources.Checksum()
	b.folder, err = os.MkdirTemp(scratch, "")
	return b, err
}

// path returns where a layout's binary is once it is whole. Each has a folder of its own.
func (b *build) path(layout int) string {
	return filepath.Join(b.folder, strconv.Itoa(layout), "bin", b.name)
}

func (b *build) hasLayout(layout int) bool {
	_, err := os.Stat(b.path(layout))
	return err == nil
}

// dropLayout keeps the first few, to come back to. All others are made from the very first.
func (b *build) dropLayout(layout int) {
	const kept = 12
	if layout >= kept {
		os.RemoveAll(filepath.Join(b.folder, strconv.Itoa(layout)))
	}
}

// errEdited is the error for a layout that would be of other code than the working tree's.
var errEdited = errors.New("its source was edited meanwhile")

// link builds a layout, unless it is there. After the first, several may be linked at once.
//
// Where a loop falls on the cache lines can change its speed by a third. A shuffle
// gives it one of just two places, so that a few layouts could all favour one side.
// In every other layout all functions are aligned, and equal code is then equally fast.
func (b *build) link(ctx context.Context, layout int) error {
	if b.hasLayout(layout) {
		return nil
	}
	if err := os.MkdirAll(filepath.Dir(b.path(layout)), 0o700); err != nil {
		return err
	}
	output := func(layout int) string { return filepath.Join(b.folder, strconv.Itoa(layout), "output.exe") }
	// Both sides get the same seed, so that they differ no more than their code does.
	seed := os.Getpid()%1e6*1000 + layout + 1
	// Without symbols, linking takes half the time.
	flags := append(b.toolchain.ShuffleFlags(seed, layout%2 == 1), "-s", "-w")
	var err error
	if layout == 0 || b.Relink(ctx, output(0), output(layout), flags) != nil {
		err = b.compile(ctx, gotool.Build{Output: output(layout), LinkFlags: flags, Relinkable: layout == 0})
	}
	switch {
	case ctx.Err() != nil:
		return ctx.Err()
	case layout > 0 && b.sources.Checksum() != b.checksum:
		return fmt.Errorf("%s cannot be measured further, as %w", b.ImportPath, errEdited)
	case err != nil:
		return err
	}
	return os.Rename(output(layout), b.path(layout))
}

package behave

import (
	"context"
	"embed"
	"errors"
	"fmt"
	"hash/crc32"
	"maps"
	"os"
	"path/filepath"
	"slices"

	"example.com/hotpath/internal/gocode/gotool"
	"example.com/hotpath/internal/sys/proc"
	"example.com/hotpath/internal/verify/behave/input"
	"example.com/hotpath/internal/verify/behave/instrument"
	"example.com/hotpath/internal/verify/behave/wire"
)

// harnessSource has the packages that are added to the user's module.
//
//go:embed tap/*.go wire/*.go harness/*.go web/*.go
var harnessSource embed.FS

// A side is one version of the package, built with the harness.
type side struct {
	*instrument.Package
	listed    gotool.Package
	toolchain gotool.Toolchain
	dir       string // for its binary, and for that to run in
	binary    string
	setup     wire.Setup
	model     *input.Model // once the sides have described themselves
	// isChildless says that the package starts no process as it is initialised. A worker then needs no
	// proc.Family, which is slow to end: what it calls is harmless, and it ends when its pipe does.
	isChildless bool
}

func buildSide(ctx context.Context, p gotool.Package, plan instrument.Plan, dir string) (_ *side, err error) {
	s := &side{dir: dir}
	if s.listed, err = p.Relisted(ctx, p.Edits()); err != nil {
		return nil, err
	}
	if s.toolchain, err = p.Toolchain(ctx); err != nil {
		return nil, err
	}
	if s.Package, err = instrument.Prepare(ctx, s.listed, s.toolchain, plan, harnessSource); err != nil {
		return nil, err
	}
	s.setup = wire.Setup{Package: p.ImportPath, Counters: s.Counters}
	s.setup.Pinned = map[string]*wire.Step{}
	if p.Module != nil {
		s.setup.Module = p.Module.Path
	}
	return s, s.build(ctx, s.Edits)
}

// build does without the package's tests if it must: they may be written for the other side.
func (s *side) build(ctx context.Context, edits gotool.Edits, flags ...string) error {
	if err := os.MkdirAll(s.dir, 0o777); err != nil {
		return err
	}
	s.binary = filepath.Join(s.dir, "harness.exe")
	build := gotool.Build{Output: s.binary, Flags: flags, LinkFlags: []string{"-s", "-w"}}
	edited := s.listed.Edited(edits)
	err := edited.BuildTest(ctx, s.toolchain, build)
	if tests := slices.Concat(s.listed.TestGoFiles, s.listed.XTestGoFiles); err != nil && len(tests) > 0 {
		edited = s.listed.Edited(maps.Clone(edits))
		for _, name := range tests {
			edited.Edits()[filepath.Join(s.listed.Dir, name)] = nil
		}
		err = edited.BuildTest(ctx, s.toolchain, build)
	}
	return err
}

// buildImporter builds the tests of another package with this one's instruments, once.
func (s *side) buildImporter(ctx context.Context, p gotool.Package) (binary string, err error) {
	binary = filepath.Join(s.dir, fmt.Sprintf("importer-%x.exe", crc32.ChecksumIEEE([]byte(p.Dir))))
	if _, err := os.Stat(binary); err == nil {
		return binary, nil
	}
	p = p.Edited(maps.Clone(s.Edits))
	p.Edits()[filepath.Join(p.Dir, instrument.StarterFile)] = s.Starter(p.Name + "_test")
	return binary, p.BuildTest(ctx, s.toolchain, gotool.Build{Output: binary, LinkFlags: []string{"-s", "-w"}})
}

// instruct hands a command its Setup.
func (s *side) instruct(cmd *proc.Cmd, setup wire.Setup) error {
	file, err := os.CreateTemp(s.dir, "setup")
	if err != nil {
		return err
	}
	cmd.Env = append(cmd.Env, wire.SetupVariable+"="+file.Name())
	_, err = file.Write(wire.Encode(&setup))
	return errors.Join(err, file.Close())
}

func (s *side) describe(ctx context.Context) (schema wire.Schema, err error) {
	setup := s.setup
	setup.Describe = true
	w, err := s.start(ctx, setup, &schema)
	if err == nil {
		_ = w.cmd.Cmd.Wait() // it ends by itself
		s.isChildless = !w.cmd.End()
		w.stop()
	}
	return schema, err
}

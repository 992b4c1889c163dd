package verify

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"strings"
	"time"

	"example.com/hotpath/internal/gocode/git"
	"example.com/hotpath/internal/gocode/gotool"
	"example.com/hotpath/internal/gocode/origin"
	"example.com/hotpath/internal/sys/notice"
	"example.com/hotpath/internal/target"
)

// Options say which change of a target to verify.
type Options struct {
	Base        string // the old side's revision; HEAD if there is neither that nor a patch
	Patch       []byte // on top of the working tree, if it has a name
	PatchName   string
	Budget      time.Duration // 0 for the default
	BlamesGains bool          // as in Request
}

// Target verifies a change as far as the target's packages go. Without names, that is the whole module.
func Target(ctx context.Context, t target.Target, o Options, reporter notice.Reporter) (*Report, error) {
	defer target.LendBuildCache(ctx, reporter)()
	defer reporter.Progress("loading")()
	r := Request{OldName: "the working tree", NewName: "the working tree", Bench: t.Bench.Pattern}
	r.Budget, r.BlamesGains = cmp.Or(o.Budget, time.Minute), o.BlamesGains
	err := r.setPackages(ctx, t)
	if err == nil && (o.PatchName == "" || o.Base != "") {
		err = r.setBase(ctx, cmp.Or(o.Base, "HEAD"))
	}
	if err == nil && o.PatchName != "" {
		err = r.setPatch(ctx, o.PatchName, o.Patch)
	}
	if err != nil {
		return nil, err
	}
	return Run(ctx, r, reporter)
}

func (r *Request) setPackages(ctx context.Context, t target.Target) (err error) {
	if r.IsWhole = len(t.Names) == 0 && !t.AsksForProgram(); r.IsWhole {
		here, _ := filepath.Abs(".")
		t.Names = []string{cmp.Or(gotool.ModuleRoot(here), ".") + "/..."}
	} else if len(t.Names) == 0 {
		t.Names = []string{"."}
	}
	if r.Packages, err = t.Packages(ctx); err != nil || !t.AsksForProgram() {
		return err
	}
	if r.Program, err = t.Executable(r.Packages); err == nil && r.Bench != "" {
		return errors.New("-bench is for benchmarks; leave it out to run the program")
	}
	return err
}

// setBase makes a revision the old side.
func (r *Request) setBase(ctx context.Context, revision string) error {
	checkout, commit, err := git.Resolve(ctx, r.Packages[0].Dir, revision)
	if err != nil {
		return err
	}
	changes, err := git.ChangesSince(ctx, checkout, commit)
	if err != nil {
		return err
	}
	r.OldName, r.Unreadable = git.Label(revision, commit), changes.Others
	r.Old, err = r.asEdits(ctx, changes.Before)
	return err
}

// setPatch makes the working tree with a patch the new side. The names in the patch
// may start in the working folder, in the module's, or at the root of the checkout.
func (r *Request) setPatch(ctx context.Context, name string, patch []byte) error {
	here, err := filepath.Abs(".")
	if err != nil {
		return err
	}
	dir := r.Packages[0].Dir
	checkout, _, _ := git.Resolve(ctx, dir, "HEAD") // there need be none
	files, err := git.Apply(ctx, patch, here, cmp.Or(gotool.ModuleRoot(dir), dir), cmp.Or(checkout, dir))
	if err != nil {
		return fmt.Errorf("%s cannot be applied to the working tree: %w", name, err)
	}
	r.NewName = name
	r.New, err = r.asEdits(ctx, files)
	return err
}

// asEdits names files as go does, which leaves a symbolic link on the way to the packages as it is.
func (r *Request) asEdits(ctx context.Context, files map[string][]byte) (gotool.Edits, error) {
	first := r.Packages[0]
	toolchain, err := first.Toolchain(ctx)
	if err != nil {
		return nil, err
	} else if !toolchain.CanOverlay(&first) {
		return nil, errors.New("go cannot build two versions in the module cache, or if GOFLAGS has an -overlay")
	}
	edits := gotool.Edits{}
	for path, text := range files {
		// A workspace that is not committed serves both sides.
		isLocalSetting := text == nil && strings.HasPrefix(filepath.Base(path), "go.work")
		if path = seenFrom(first.Dir, path); !isLocalSetting && !origin.IsBelow(path, toolchain.GOMODCACHE) {
			edits[path] = text
		}
	}
	return edits, nil
}

// seenFrom spells a path through the nearest folder, from dir up, that leads to it.
func seenFrom(dir, path string) string {
	for ; dir != filepath.Dir(dir); dir = filepath.Dir(dir) {
		resolved, _ := filepath.EvalSymlinks(dir)
		for _, root := range []string{dir, resolved} {
			if relative, err := filepath.Rel(root, path); err == nil && filepath.IsLocal(relative) {
				return filepath.Join(dir, relative)
			}
		}
	}
	return path
}

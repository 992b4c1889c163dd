package ab

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"

	"example.com/hotpath/internal/gocode/git"
	"example.com/hotpath/internal/gocode/gotool"
	"example.com/hotpath/internal/sys/notice"
)

// A Variant is a side of a comparison. It is built on first use, and keeps its
// binaries for further comparisons on the same Workload, one at a time. Close it.
type Variant struct {
	Name     string       // for the report, and for errors
	Revision string       // of git, in place of the working tree; it gives the Name
	Edits    gotool.Edits // to the working tree
	Line     string       // what a Command runs, in the language of the shell
	Flags    []string     // of go build, for an Executable
	Env      []string     // as NAME=VALUE, for an Executable. If it is all that the variant has, it runs the first one's binary

	scratch  string
	tree     *git.Tree
	programs []*program // nil until it is built
}

// Close removes the binaries, and the copy of a revision.
func (v *Variant) Close() { os.RemoveAll(v.scratch) }

func (v *Variant) label() string { return cmp.Or(v.Name, v.Line) }

func (v *Variant) isOnlyEnv() bool {
	return len(v.Env) > 0 && v.Revision == "" && len(v.Edits)+len(v.Flags) == 0
}

// blame says which side an error is of.
func (v *Variant) blame(err error) error {
	if err == nil || v.Name == "" || errors.Is(err, context.Canceled) {
		return err
	}
	return fmt.Errorf("in %s: %w", v.Name, err)
}

// export copies the variant's revision, if it has one, out of the repository that holds dir.
func (v *Variant) export(ctx context.Context, dir string, reporter notice.Reporter) (err error) {
	if v.Revision == "" || v.programs != nil {
		return nil
	}
	reporter.Doing("copying " + v.Revision)
	if v.tree, err = git.Export(ctx, dir, v.Revision, v.scratch); err != nil {
		return err
	}
	v.Name = git.Label(v.Revision, v.tree.Commit)
	for _, submodule := range v.tree.Lacking {
		reporter.Warn(notice.Warningf("no-submodule", "%s lacks its submodule %s; if the benchmarks need that, fetch it with git submodule update --init", v.Revision, submodule))
	}
	return nil
}

// root returns the folder outside which a program of the variant finds what it would in the working tree.
func (v *Variant) root(p *program) string {
	switch {
	case v.tree != nil:
		return v.tree.Dir
	case p.Module != nil:
		return p.Module.Dir
	}
	return p.Dir
}

// locate returns a package of the working tree as the variant has it, if it does.
func (v *Variant) locate(ctx context.Context, p gotool.Package) (_ gotool.Package, exists bool, err error) {
	if v.tree == nil {
		p, err = p.Relisted(ctx, v.Edits)
		return p, p.Name != "", err
	}
	return p.In(ctx, gotool.Copy{Original: v.tree.Checkout, Dir: v.tree.Dir})
}

// gone returns the packages that the patterns match in the variant, and not in the working tree.
func (v *Variant) gone(ctx context.Context, patterns []string, today []gotool.Package) ([]gotool.Package, error) {
	if v.tree == nil || len(patterns) == 0 {
		return nil, nil
	}
	return gotool.Copy{Original: v.tree.Checkout, Dir: v.tree.Dir}.Gone(ctx, patterns, today)
}

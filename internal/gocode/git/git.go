// Package git copies a commit out of a git repository, and changes nothing in that.
package git

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"

	"example.com/hotpath/internal/sys/proc"
)

// A Tree is the files of a commit.
type Tree struct {
	Commit   string
	Checkout string // the root of the user's working tree
	Dir      string // the root of the copy
	// Lacking lists the submodules whose commits are not on this machine.
	Lacking []string

	copied int64 // bytes of ignored files
}

// Export copies a revision of the repository that holds dir into the folder scratch. What git
// ignores in the working tree, such as generated code and downloaded data, is added to the copy.
func Export(ctx context.Context, dir, revision, scratch string) (*Tree, error) {
	checkout, commit, err := Resolve(ctx, dir, revision)
	if err != nil {
		return nil, err
	}
	t := &Tree{Checkout: checkout, Commit: commit}
	if t.Dir, err = filepath.EvalSymlinks(scratch); err != nil {
		return nil, err
	}
	t.Dir = filepath.Join(t.Dir, "tree", filepath.Base(t.Checkout))
	if err := t.export(ctx, ".", t.Commit); err != nil {
		return nil, fmt.Errorf("copying %s: %w", revision, err)
	}
	return t, nil
}

// Resolve returns the root of the checkout that holds dir, and the commit that a revision names there.
// As in git diff, "A...B" is the merge base of A and B, either of which is HEAD if it is left out.
func Resolve(ctx context.Context, dir, revision string) (checkout, commit string, err error) {
	root, err := git(ctx, dir, "", "rev-parse", "--show-toplevel")
	if errors.Is(err, exec.ErrNotFound) {
		return "", "", errors.New("there is no git command on PATH; install it, " +
			"or save each side with -o and use hotpath compare")
	} else if err != nil {
		return "", "", fmt.Errorf("%s is not in a git checkout, so it has no revisions: %w", dir, err)
	}
	if checkout, err = filepath.EvalSymlinks(strings.TrimSuffix(root, "\n")); err != nil {
		return "", "", err
	}
	if here, err := filepath.EvalSymlinks(dir); err == nil && filepath.IsAbs(here) {
		checkout = spelledAs(checkout, here)
	}
	commit, err = resolve(ctx, checkout, revision)
	return checkout, commit, cmp.Or(ctx.Err(), err)
}

// Head returns the commit that is checked out in dir, or "" if git knows none,
// and whether a tracked file differs from it.
func Head(ctx context.Context, dir string) (commit string, modified bool) {
	status, _ := git(ctx, dir, "", "status", "--porcelain=v2", "--branch", "--untracked-files=no")
	for line := range strings.Lines(status) {
		if id, ok := strings.CutPrefix(line, "# branch.oid "); ok && !strings.HasPrefix(id, "(") {
			commit = strings.TrimSpace(id)
		}
		modified = modified || !strings.HasPrefix(line, "#")
	}
	return commit, modified && commit != ""
}

// Label names a revision for people, with the start of its commit unless it is that already.
func Label(revision, commit string) string {
	if short := commit[:7]; !strings.HasPrefix(revision, short) {
		return revision + " (" + short + ")"
	}
	return revision
}

// spelledAs returns a folder as a path below it spells it. Where names ignore case, as on
// macOS, go keeps what the user typed and git does not, and their paths would not match.
func spelledAs(folder, below string) string {
	want, _ := os.Stat(folder)
	for dir := below; want != nil && dir != filepath.Dir(dir); dir = filepath.Dir(dir) {
		if info, err := os.Stat(dir); err == nil && os.SameFile(info, want) {
			return dir
		}
	}
	return folder
}

func resolve(ctx context.Context, checkout, revision string) (string, error) {
	left, right, isMergeBase := strings.Cut(revision, "...")
	if !isMergeBase {
		return commitOf(ctx, checkout, revision)
	}
	left, right = cmp.Or(left, "HEAD"), cmp.Or(right, "HEAD")
	first, err := commitOf(ctx, checkout, left)
	if err != nil {
		return "", err
	}
	second, err := commitOf(ctx, checkout, right)
	if err != nil {
		return "", err
	}
	base, err := git(ctx, checkout, "", "merge-base", first, second)
	if err != nil {
		return "", fmt.Errorf("%s and %s have no commit in common; in a shallow clone, run git fetch --unshallow first",
			left, right)
	}
	return strings.TrimSpace(base), nil
}

func commitOf(ctx context.Context, checkout, name string) (string, error) {
	commit, err := git(ctx, checkout, "", "rev-parse", "--verify", "--quiet", "--end-of-options", name+"^{commit}")
	if err != nil {
		return "", fmt.Errorf("%s has no commit %q; give a branch, a tag or a hash, "+
			"and in a shallow clone fetch it first", checkout, name)
	}
	return strings.TrimSpace(commit), nil
}

// export copies a commit of the repository, or of the submodule in a folder of it. It
// goes through an index of its own, as git archive leaves out what export-ignore names.
func (t *Tree) export(ctx context.Context, folder, commit string) error {
	from, to := filepath.Join(t.Checkout, folder), filepath.Join(t.Dir, folder)
	index := filepath.Join(t.Dir, "..", "..", "index")
	if err := os.MkdirAll(to, 0o777); err != nil {
		return err
	}
	if _, err := git(ctx, from, index, "read-tree", commit); err != nil {
		return err
	}
	if _, err := git(ctx, from, index, "checkout-index", "--all", "--prefix="+filepath.ToSlash(to)+"/"); err != nil {
		return err
	}
	entries, err := git(ctx, from, index, "ls-files", "--stage", "-z")
	if err != nil {
		return err
	}
	for entry := range strings.SplitSeq(entries, "\x00") {
		const submoduleMode = "160000 "
		if rest, ok := strings.CutPrefix(entry, submoduleMode); ok {
			commit, _, _ := strings.Cut(rest, " ")
			_, path, _ := strings.Cut(rest, "\t")
			if _, err := os.Stat(filepath.Join(from, path, ".git")); err != nil || t.export(ctx, filepath.Join(folder, path), commit) != nil {
				t.Lacking = append(t.Lacking, filepath.Join(folder, path))
			}
		}
	}
	return t.addIgnored(ctx, from, to)
}

// git runs a command with the user's index, or with another if that is not "".
func git(ctx context.Context, dir, index string, args ...string) (string, error) {
	// With these on, git would write into the repository, or run the user's code.
	options := []string{"--no-optional-locks", "-c", "core.fsmonitor=false", "-c", "core.hooksPath=" + os.DevNull}
	if index != "" {
		options = append(options, "-c", "core.splitIndex=false", "-c", "core.sparseCheckout=false")
	}
	cmd := proc.Command(ctx, "git", append(options, args...)...)
	cmd.Dir = dir
	// In a hook, these are set for another folder than dir.
	cmd.Env = slices.DeleteFunc(cmd.Environ(), func(variable string) bool {
		name, _, _ := strings.Cut(variable, "=")
		return name == "GIT_DIR" || name == "GIT_WORK_TREE" || name == "GIT_INDEX_FILE"
	})
	if index != "" {
		cmd.Env = append(cmd.Env, "GIT_INDEX_FILE="+index)
	}
	out, err := cmd.Output()
	if ctx.Err() != nil {
		return "", ctx.Err()
	} else if exit, ok := errors.AsType[*exec.ExitError](err); ok && len(exit.Stderr) > 0 {
		return "", errors.New(strings.TrimSpace(string(exit.Stderr)))
	}
	return string(out), err
}

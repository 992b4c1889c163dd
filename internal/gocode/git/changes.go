package git

import (
	"bytes"
	"context"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"example.com/hotpath/internal/sys/proc"
)

// Changes is how a working tree differs from a commit. Paths are absolute.
type Changes struct {
	// Before has the commit's text of each file that differs, and nil for one that it lacks.
	Before map[string][]byte
	// Others are the changed links and submodules whose old content cannot be had.
	Others []string
}

// ChangesSince compares a checkout with one of its commits. An untracked file counts, unless it is ignored.
func ChangesSince(ctx context.Context, checkout, commit string) (*Changes, error) {
	c := &Changes{Before: map[string][]byte{}}
	if err := c.add(ctx, checkout, commit); err != nil {
		return nil, fmt.Errorf("comparing with %s: %w", commit, err)
	}
	return c, nil
}

func (c *Changes) add(ctx context.Context, checkout, commit string) error {
	// Unlike git diff, this never writes the index. It also lists the files that were only touched.
	raw, err := git(ctx, checkout, "", "diff-index", "-z", "--no-renames", "--ignore-submodules=none", commit, "--")
	if err != nil {
		return err
	}
	untracked, err := git(ctx, checkout, "", "ls-files", "--others", "--exclude-standard", "-z")
	if err != nil {
		return err
	}
	for name := range strings.SplitSeq(untracked, "\x00") {
		if name != "" && !strings.HasSuffix(name, "/") { // a folder is another repository
			c.Before[filepath.Join(checkout, name)] = nil
		}
	}
	var names []string
	for fields := strings.Split(raw, "\x00"); len(fields) > 2; fields = fields[2:] {
		const absent, submodule = "000000", "160000"
		entry, path := strings.Fields(fields[0][1:]), filepath.Join(checkout, fields[1])
		switch oldMode, newMode := entry[0], entry[1]; {
		case oldMode == submodule || newMode == submodule:
			if oldMode != newMode || !exists(filepath.Join(path, ".git")) || c.add(ctx, path, entry[2]) != nil {
				c.Others = append(c.Others, path)
			}
		case oldMode == absent:
			c.Before[path] = nil
		default:
			names = append(names, fields[1])
		}
	}
	return c.read(ctx, checkout, commit, names)
}

// read takes files out of a commit as a checkout would write them, and keeps those that differ from the disk.
func (c *Changes) read(ctx context.Context, checkout, commit string, names []string) error {
	scratch, err := proc.Scratch(ctx)
	if err != nil {
		return err
	}
	defer os.RemoveAll(scratch)
	index, tree := filepath.Join(scratch, "index"), filepath.Join(scratch, "tree")
	if _, err := git(ctx, checkout, index, "read-tree", commit); err != nil {
		return err
	}
	for some := range slices.Chunk(names, 100) { // a command line has its limit
		args := append([]string{"checkout-index", "--prefix=" + filepath.ToSlash(tree) + "/", "--"}, some...)
		if _, err := git(ctx, checkout, index, args...); err != nil {
			return err
		}
	}
	for _, name := range names {
		path, old := filepath.Join(checkout, name), filepath.Join(tree, name)
		delete(c.Before, path) // it may have left the index alone
		if target, err := os.Readlink(old); err == nil {
			if today, _ := os.Readlink(path); today != target {
				c.Others = append(c.Others, path)
			}
			continue
		}
		before, err := os.ReadFile(old)
		if err != nil {
			return err
		}
		if today, err := os.ReadFile(path); err != nil || !bytes.Equal(before, today) {
			c.Before[path] = before
		}
	}
	return nil
}

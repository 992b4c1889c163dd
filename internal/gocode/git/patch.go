package git

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"example.com/hotpath/internal/sys/proc"
)

// Apply returns the files as a unified diff would leave them, by absolute path, with nil for one that
// it deletes. It writes none of them. The patch's names start in the first of dirs where it fits.
func Apply(ctx context.Context, patch []byte, dirs ...string) (map[string][]byte, error) {
	patch, _, err := transform.Bytes(unicode.BOMOverride(transform.Nop), patch)
	if err != nil {
		return nil, err
	}
	if header, _, _ := bytes.Cut(patch, []byte("\n@@")); bytes.HasSuffix(header, []byte("\r")) { // git's own never are
		patch = bytes.ReplaceAll(patch, []byte("\r\n"), []byte("\n"))
	}
	scratch, err := proc.Scratch(ctx)
	if err != nil {
		return nil, err
	}
	defer os.RemoveAll(scratch)
	file := filepath.Join(scratch, "patch")
	if err := os.WriteFile(file, append(bytes.TrimSuffix(patch, []byte("\n")), '\n'), 0o600); err != nil {
		return nil, err
	}
	var first error
	for _, strip := range []string{"-p1", "-p0"} {
		for _, dir := range dirs {
			files, err := apply(ctx, file, strip, dir)
			if err == nil {
				return files, nil
			} else if first == nil || errors.Is(first, errNoFile) && !errors.Is(err, errNoFile) {
				first = err
			}
		}
	}
	if errors.Is(first, exec.ErrNotFound) {
		return nil, errors.New("there is no git command on PATH, and it takes one to apply a patch")
	}
	return nil, cmp.Or(ctx.Err(), first)
}

var errNoFile = errors.New("the patch is for a file that is not there")

// reworded leaves a complaint of git's as it is, unless it is a common one.
func reworded(complaint string) error {
	if name, _, ok := strings.Cut(complaint, ": No such file"); ok {
		return fmt.Errorf("%w: %q", errNoFile, name)
	} else if place, ok := strings.CutPrefix(complaint, "patch failed: "); ok {
		return fmt.Errorf("the old lines of its hunk at %s are not those of the file", place)
	} else if strings.HasPrefix(complaint, "No valid patches") {
		return errors.New("it holds no unified diff, such as git diff --no-color writes")
	}
	return errors.New(complaint)
}

// apply works on copies of the files that the patch names.
func apply(ctx context.Context, patch, strip, dir string) (map[string][]byte, error) {
	copies, err := os.MkdirTemp(filepath.Dir(patch), "")
	if err != nil {
		return nil, err
	}
	run := func(options ...string) (string, error) {
		// In a repository, git would skip without a word what lies outside the working folder.
		args := []string{"--git-dir=" + os.DevNull, "apply", strip, "--ignore-whitespace", "--whitespace=nowarn"}
		out, err := git(ctx, copies, "", slices.Concat(args, options, []string{patch})...)
		if err != nil && strings.HasPrefix(err.Error(), "error: ") {
			complaint, _, _ := strings.Cut(strings.TrimPrefix(err.Error(), "error: "), "\n")
			return "", reworded(complaint)
		}
		return out, err
	}
	files := map[string][]byte{}
	for _, direction := range []string{"--no-reverse", "--reverse"} { // each gives one name of a file that is moved
		stats, err := run("--numstat", "-z", direction)
		if err != nil {
			return nil, err
		}
		for entry := range strings.SplitSeq(strings.TrimSuffix(stats, "\x00"), "\x00") {
			name := entry[strings.LastIndex(entry, "\t")+1:]
			if !filepath.IsLocal(name) {
				return nil, fmt.Errorf("the patch names %s, which is outside the tree", name)
			}
			files[name], _ = os.ReadFile(filepath.Join(dir, name))
		}
	}
	for name, text := range files {
		if path := filepath.Join(copies, name); text != nil {
			if err := cmp.Or(os.MkdirAll(filepath.Dir(path), 0o777), os.WriteFile(path, text, 0o666)); err != nil {
				return nil, err
			}
		}
	}
	if _, err := run(); err != nil {
		if _, reverseErr := run("--reverse", "--check"); reverseErr == nil {
			return nil, errors.New("it is applied already; leave out -patch to verify the working tree")
		}
		return nil, err
	}
	after := map[string][]byte{}
	for name := range files {
		after[filepath.Join(dir, name)], _ = os.ReadFile(filepath.Join(copies, name))
	}
	return after, nil
}

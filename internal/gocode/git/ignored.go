package git

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"strings"
)

// addIgnored gives the copy what git ignores in the working tree. It is copied, as no
// link can be embedded, and linked where that would take long. If neither
// works, it is left out: most of it is not needed, and go names what is.
func (t *Tree) addIgnored(ctx context.Context, from, to string) error {
	ignored, err := git(ctx, from, "", "ls-files", "--others", "--ignored", "--exclude-standard", "--directory", "-z")
	for path := range strings.SplitSeq(ignored, "\x00") {
		source, target := filepath.Join(from, path), filepath.Join(to, path)
		// A vendor folder is for today's go.mod, and the temporary folder may be an ignored one.
		if exists(target) || !exists(filepath.Dir(target)) || filepath.Base(path) == "vendor" || strings.HasPrefix(t.Dir, source+string(filepath.Separator)) {
			continue
		}
		if t.copySmall(source, target) != nil {
			_ = os.Symlink(source, target)
		}
	}
	return err
}

func exists(path string) bool {
	_, err := os.Lstat(path)
	return err == nil
}

// copySmall copies a plain file, or a folder of them.
func (t *Tree) copySmall(source, target string) error {
	const mostEach, mostInAll, bytesOfEntry = 16 << 20, 128 << 20, 16 << 10
	var size int64
	var root os.FileInfo
	err := filepath.Walk(source, func(path string, info os.FileInfo, err error) error {
		if err != nil {
			return err
		}
		size += info.Size() + bytesOfEntry
		if size > min(mostEach, mostInAll-t.copied) || !info.IsDir() && !info.Mode().IsRegular() {
			return errors.ErrUnsupported
		}
		if path == source {
			root = info
		}
		return nil
	})
	if err != nil {
		return err
	}
	t.copied += size
	if root.IsDir() {
		return os.CopyFS(target, os.DirFS(source))
	}
	text, err := os.ReadFile(source)
	if err != nil {
		return err
	}
	return os.WriteFile(target, text, root.Mode())
}

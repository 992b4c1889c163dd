package proc

import (
	"context"
	"crypto/rand"
	"os"
	"path/filepath"
	"time"
)

// Scratch makes a private temporary folder, and returns its absolute path. Remove
// it with os.RemoveAll. If that does not happen, the keeper of ctx removes it.
func Scratch(ctx context.Context) (string, error) {
	folder, err := filepath.Abs(filepath.Join(os.TempDir(), "hotpath-"+rand.Text()[:12]))
	if err != nil {
		return "", err
	}
	RemoveAtEnd(ctx, folder) // first, so that it never exists unknown to the keeper
	return folder, os.Mkdir(folder, 0o700)
}

// RemoveAtEnd gives the keeper of ctx a temporary folder that was made in another
// way. Its path must be absolute, and never be used again.
func RemoveAtEnd(ctx context.Context, folder string) { RemoveAtEndUnless(ctx, folder, "") }

// RemoveAtEndUnless is RemoveAtEnd, but spares a folder in which a pattern of [io/fs.Glob] then matches.
func RemoveAtEndUnless(ctx context.Context, folder, pattern string) {
	keeperOf(ctx).tell(notice{Folder: []byte(folder), Unless: pattern})
}

// removeSoon tries for a while, as a dying process may still add or hold a file.
func removeSoon(folder string) {
	for tries := 0; os.RemoveAll(folder) != nil && tries < 20; tries++ {
		time.Sleep(100 * time.Millisecond)
	}
}

package recording

import (
	"os"
	"path/filepath"
	"testing"
)

// FuzzManifest checks that no manifest leads out of its folder.
func FuzzManifest(f *testing.F) {
	const sample = "testdata/version1"
	f.Add(must(os.ReadFile(filepath.Join(sample, manifestFile))))
	f.Add([]byte(`{"version": 1, "files": ["cpu.pb.gz"], "binaries": ["bench.txt", "../x"]}`))
	dir := f.TempDir()
	if err := os.CopyFS(dir, os.DirFS(sample)); err != nil {
		f.Fatal(err)
	}
	f.Fuzz(func(t *testing.T, manifest []byte) {
		writeFile(t, filepath.Join(dir, manifestFile), string(manifest))
		r, _, err := OpenType(dir, "")
		if err != nil {
			return
		}
		for _, path := range r.Binaries {
			if filepath.Dir(path) != dir {
				t.Fatalf("%s is not in %s", path, dir)
			}
		}
		if r.scratch != "" { // Close would remove it
			t.Fatalf("the manifest chose the scratch folder %s", r.scratch)
		}
	})
}

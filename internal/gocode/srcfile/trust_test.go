package srcfile

import (
	"os"
	"path/filepath"
	"testing"
)

func TestAProfileReachesOnlySoFar(t *testing.T) {
	root := machine(t)
	at := func(name string) string { return filepath.Join(root, name) }
	write(t, at(".git/HEAD"), "") // a home directory under version control
	write(t, at("other/go.mod"), "module other\n")
	write(t, at("other/keys.go"), goFile("main", "Keys()"))
	write(t, at("other/settings.py"), "Keys = 1\n")
	write(t, at("downloads/readme"), "")
	if os.Symlink(at("other/keys.go"), at("repo/http/link.go")) != nil || os.Symlink(at("other"), at("repo/http/linked")) != nil {
		t.Skip("there are no links here")
	}
	checksums := map[string]string{at("other/keys.go"): newFile("", goFile("main", "Keys()")).Checksum()}
	for _, c := range []struct {
		dir, name, function string
		widest              Reach // the last that finds it
	}{
		{"repo/http", at("repo/tool/tool.go"), "tool.Work", Project},
		{"repo/http", at("near/near.go"), "example.org/near.Near", Project},
		{"repo/http", "runtime/proc.go", "runtime.main", Project},
		{"repo/http", "example.org/lib@v1.0.0/lib.go", "example.org/lib.Run", Project},
		{"repo/http", "github.com/Big/toml@v1.2.0/decode.go", "github.com/Big/toml.Decode", Nearby},
		{"repo/http", at("other/keys.go"), "main.Keys", Anywhere},
		{"repo/http", "../../other/keys.go", "main.Keys", Anywhere},
		{"repo/http", "other/keys.go", "main.Keys", Anywhere},
		{"repo/http", "/build/keys.go", "main.Keys", Anywhere},
		{"repo/http", at("repo/http/link.go"), "main.Keys", Anywhere},
		{"repo/http", at("repo/http/linked/keys.go"), "main.Keys", Anywhere},
		{"repo/http", "example.com/app/../../other/keys.go", "main.Keys", Anywhere},
		{"downloads", at("other/keys.go"), "main.Keys", Nearby},
		{"downloads", at("other/keys.go"), "main.Other", Anywhere},
		{"downloads", at("other/settings.py"), "Keys", Anywhere},
		{".", at("other/keys.go"), "main.Keys", Nearby},
	} {
		for _, reach := range []Reach{Anywhere, Nearby, Project} {
			// The recording claims the other module as its own.
			f := NewFinder(Options{Dir: at(c.dir), Reach: reach, BuildDir: at("other"), Checksums: checksums})
			if _, err := f.Open(c.name, Hint{c.function, 3}); (err == nil) != (reach <= c.widest) {
				t.Errorf("in %s, with reach %d, %s in %s: %v", c.dir, reach, c.function, c.name, err)
			}
		}
	}
}

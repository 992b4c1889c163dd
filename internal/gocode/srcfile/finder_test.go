package srcfile

import (
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"
)

func goFile(pkg, declaration string) string {
	return "package " + pkg + "\n\nfunc " + declaration + " {\n}\n"
}

// machine lays out a project, a GOROOT and a module cache, and returns their parent.
func machine(t *testing.T) string {
	t.Helper()
	root := t.TempDir()
	const toolchain = "gopath/pkg/mod/golang.org/toolchain@v0.0.1-go1.99.1.linux-amd64/"
	for name, text := range map[string]string{
		"goroot/src/runtime/proc.go":         goFile("runtime", "main()"),
		"goroot/src/net/http/server.go":      goFile("http", "(s *Server) Serve()"),
		"goroot/src/log/log.go":              goFile("log", "Print()"),
		toolchain + "VERSION":                "go1.99.1\ntime\n",
		toolchain + "src/runtime/proc.go":    goFile("runtime", "main()"),
		toolchain + "src/net/http/server.go": "\n" + goFile("http", "(s *Server) Serve()"),

		"gopath/pkg/mod/github.com/!big/toml@v1.2.0/decode.go": goFile("toml", "Decode()"),
		"gopath/pkg/mod/example.org/fork@v1.1.0/lib.go":        goFile("lib", "Run()"),

		"repo/go.work": "go 1.26\nuse ./http\nuse ./tool\n",
		"repo/http/go.mod": "module example.com/app\ngo 1.26\nrequire example.org/near v1.0.0\n" +
			"replace example.org/near => ../../near\nreplace example.org/lib => example.org/fork v1.1.0\n",
		"repo/http/main.go":                         goFile("main", "main()"),
		"repo/http/server.go":                       "\n\n" + goFile("main", "(s *Server) Serve()"),
		"repo/http/decode.go":                       goFile("main", "Decode()"),
		"repo/http/cmd/x/main.go":                   "\n" + goFile("main", "main()"),
		"repo/http/log/log.go":                      goFile("log", "Print()"),
		"repo/http/native/sum.c":                    "int sum(void) { return 0; }\n",
		"repo/http/vendor/modules.txt":              "# example.org/kept v1.4.0\n## explicit\n",
		"repo/http/vendor/example.org/kept/kept.go": goFile("kept", "Keep()"),
		"repo/tool/go.mod":                          "module tool\n",
		"repo/tool/tool.go":                         goFile("tool", "Work()"),
		"near/near.go":                              goFile("near", "Near()"),
		"mono/a/go.mod":                             "module a\n",
		"mono/a/main.go":                            goFile("main", "main()") + "func OnlyA() {}\n",
		"mono/b/go.mod":                             "module b\n",
		"mono/b/main.go":                            goFile("main", "main()"),
		"secret/id_ed25519":                         "key",
		"secret/service.pem":                        "key",
	} {
		write(t, filepath.Join(root, name), text)
	}
	for key, value := range map[string]string{
		"GOROOT": filepath.Join(root, "goroot"), "GOPATH": filepath.Join(root, "gopath"),
		"GOMODCACHE": "", "GOENV": "off", "GOWORK": "", "PATH": "", "HOME": root,
	} {
		t.Setenv(key, value)
	}
	return root
}

func write(t *testing.T, path, text string) {
	t.Helper()
	if err := os.MkdirAll(filepath.Dir(path), 0o755); err != nil {
		t.Fatal(err)
	}
	if err := os.WriteFile(path, []byte(text), 0o644); err != nil {
		t.Fatal(err)
	}
}

func TestOpen(t *testing.T) {
	root := machine(t)
	const (
		serve     = "net/http.(*Server).Serve"
		decode    = "github.com/Big/toml.Decode"
		toolchain = "gopath/pkg/mod/golang.org/toolchain@v0.0.1-go1.99.1.linux-amd64/"
		toml      = "gopath/pkg/mod/github.com/!big/toml@v1.2.0/decode.go"
	)
	for _, c := range []struct {
		why, dir, name string
		hint           Hint
		want           string // "" for none
	}{
		{"trimpath", "repo/http/log", "example.com/app/main.go", Hint{"main.main", 3}, "repo/http/main.go"},
		{"trimpath, no hint", "repo/http", "example.com/app/cmd/x/main.go", Hint{}, "repo/http/cmd/x/main.go"},
		{"workspace", "repo/http", "tool/tool.go", Hint{"tool.Work", 3}, "repo/tool/tool.go"},
		{"local replacement", "repo/http", "example.org/near@v1.0.0/near.go", Hint{}, "near/near.go"},
		{"replacement by a fork", "repo/http", "example.org/lib@v1.0.0/lib.go", Hint{}, "gopath/pkg/mod/example.org/fork@v1.1.0/lib.go"},
		{"cache by trimpath", "repo/http", "github.com/Big/toml@v1.2.0/decode.go", Hint{decode, 3}, toml},
		{"foreign cache", "repo/http", "/ci/go/pkg/mod/github.com/!big/toml@v1.2.0/decode.go", Hint{decode, 3}, toml},
		{"custom cache on Windows", "repo/http", `D:\cache\github.com\!big\toml@v1.2.0\decode.go`, Hint{}, toml},
		{"another version", "repo/http", "/go/pkg/mod/github.com/!big/toml@v1.3.0/decode.go", Hint{decode, 3}, ""},
		{"vendor by trimpath", "repo/http", "example.org/kept@v1.4.0/kept.go", Hint{}, "repo/http/vendor/example.org/kept/kept.go"},
		{"vendor in Docker", "repo/http", "/app/vendor/example.org/kept/kept.go", Hint{"example.org/kept.Keep", 3}, "repo/http/vendor/example.org/kept/kept.go"},
		{"vendor has another version", "repo/http", "example.org/kept@v1.4.0-rc1/kept.go", Hint{}, ""},

		{"standard by trimpath", "repo/http", "net/http/server.go", Hint{serve, 3}, "goroot/src/net/http/server.go"},
		{"GOROOT variable", "repo/http", "$GOROOT/src/runtime/proc.go", Hint{}, "goroot/src/runtime/proc.go"},
		{"pprof takes ./server.go", "repo/http", "/opt/go/src/net/http/server.go", Hint{serve, 3}, "goroot/src/net/http/server.go"},
		{"likewise with no hint", "repo/http", "/opt/go/src/net/http/server.go", Hint{}, "goroot/src/net/http/server.go"},
		{"the release that fits", "repo/tool", "C:/Program Files/Go/src/net/http/server.go", Hint{serve, 4}, toolchain + "src/net/http/server.go"},
		{"the release that is named", "repo/tool", "/m/golang.org/toolchain@v0.0.1-go1.99.1.darwin-arm64/src/runtime/proc.go", Hint{"runtime.main", 3}, toolchain + "src/runtime/proc.go"},
		{"not the standard log", "repo/http", "/src/log/log.go", Hint{"example.com/app/log.Print", 3}, "repo/http/log/log.go"},
		{"the standard log", "repo/http", "/opt/go/src/log/log.go", Hint{"log.Print", 3}, "goroot/src/log/log.go"},

		{"Docker", "repo/http", "/app/main.go", Hint{"main.main", 3}, "repo/http/main.go"},
		{"the longest suffix", "repo/http", "/ci/work/cmd/x/main.go", Hint{"main.main", 3}, "repo/http/cmd/x/main.go"},
		{"Windows", "repo/http/log", `C:\Users\me\app\cmd\x\main.go`, Hint{"main.main", 4}, "repo/http/cmd/x/main.go"},
		{"C", "repo/http", "/build/native/sum.c", Hint{"sum", 0}, "repo/http/native/sum.c"},
		{"a stranger's file", "repo/http", "/other/lib/decode.go", Hint{"example.net/lib.Decode", 9}, ""},
		{"a bare name", "repo/http", "/other/lib/decode.go", Hint{}, ""},
		{"a module below", "mono", "/app/main.go", Hint{"main.OnlyA", 5}, "mono/a/main.go"},
		{"two modules below", "mono", "/app/main.go", Hint{"main.main", 3}, ""},
	} {
		file, err := NewFinder(Options{Dir: filepath.Join(root, c.dir)}).Open(c.name, c.hint)
		switch {
		case err != nil && c.want != "":
			t.Errorf("%s: %v", c.why, err)
		case err == nil && file.Path != filepath.Join(root, c.want):
			t.Errorf("%s: got %s, want %q", c.why, file.Path, c.want)
		}
	}
}

func TestModuleCacheFromEnvFile(t *testing.T) {
	root := machine(t)
	write(t, filepath.Join(root, "env"), "GOFLAGS=-x\r\nGOMODCACHE="+filepath.Join(root, "gopath", "pkg", "mod")+"\r\n")
	t.Setenv("GOENV", filepath.Join(root, "env"))
	t.Setenv("GOPATH", "")
	if _, err := NewFinder(Options{Dir: root}).Open("github.com/Big/toml@v1.2.0/decode.go", Hint{}); err != nil {
		t.Error(err)
	}
}

func TestOnlySourceIsRead(t *testing.T) {
	root := machine(t)
	names := []string{"secret/id_ed25519", "secret/service.pem", "folder.go", "huge.go"}
	write(t, filepath.Join(root, "folder.go", "inside"), "")
	write(t, filepath.Join(root, "huge.go"), "")
	if err := os.Truncate(filepath.Join(root, "huge.go"), maxFileSize+1); err != nil {
		t.Fatal(err)
	}
	if os.Symlink(filepath.Join(root, "secret", "service.pem"), filepath.Join(root, "link.go")) == nil {
		names = append(names, "link.go")
	}
	finder := NewFinder(Options{Dir: filepath.Join(root, "near")})
	for _, name := range names {
		for _, spelling := range []string{name, "../" + name, filepath.Join(root, name)} {
			if _, err := finder.Open(spelling, Hint{}); err == nil || !strings.Contains(err.Error(), "not read") {
				t.Errorf("%s: got %v", spelling, err)
			}
		}
	}
}

func TestConcurrentOpensShareOneFile(t *testing.T) {
	finder := NewFinder(Options{Dir: filepath.Join(machine(t), "repo", "http")})
	files := make([]*File, 8)
	var group sync.WaitGroup
	for i := range files {
		group.Go(func() { files[i], _ = finder.Open("/app/main.go", Hint{"main.main", i}) })
	}
	group.Wait()
	for _, file := range files {
		if file == nil || file != files[0] {
			t.Fatalf("got %v", files)
		}
	}
}

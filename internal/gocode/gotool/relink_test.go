package gotool

import (
	"os"
	"os/exec"
	"path/filepath"
	"testing"
)

func TestRelinkKeepsTheFlagsAndTheCode(t *testing.T) {
	t.Parallel()
	dir, scratch := t.TempDir(), filepath.Join(t.TempDir(), "with space")
	write := func(name, text string) {
		if err := os.WriteFile(filepath.Join(dir, name), []byte(text), 0o666); err != nil {
			t.Fatal(err)
		}
	}
	write("go.mod", "module p\ngo 1.24\n")
	write("main.go", "package main\nvar a, b string\nfunc main() { print(a, b) }\n")
	packages, err := List(t.Context(), []string{dir}, `-ldflags=-X 'main.a=say "hi" '`)
	if err != nil || os.Mkdir(scratch, 0o777) != nil {
		t.Fatal(err)
	}
	p, first, second := packages[0], filepath.Join(scratch, "first.exe"), filepath.Join(scratch, "second.exe")
	toolchain, _ := p.Toolchain(t.Context())
	if _, err := p.BuildProgram(t.Context(), toolchain, Build{Output: first, Relinkable: true}); err != nil {
		t.Fatal(err)
	}
	write("main.go", "broken")
	if err := p.Relink(t.Context(), first, second, []string{"-X=main.b=twice"}); err != nil {
		t.Fatal(err)
	}
	if out, err := exec.Command(second).CombinedOutput(); string(out) != `say "hi" twice` {
		t.Errorf("it printed %q (%v)", out, err)
	}
}

package gotool

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
)

func TestAnEditIsCheckedForOtherTargets(t *testing.T) {
	dir, err := filepath.EvalSymlinks(t.TempDir())
	if err != nil {
		t.Fatal(err)
	}
	for name, text := range map[string]string{
		"go.mod":       "module example.com/m\n\ngo 1.26\n",
		"p.go":         "package p\n",
		"p_freebsd.go": "package p\n\nvar a int\n",
		"fast.go":      "//go:build fast && (wide || go1.99) && !plan9\n\npackage p\n\nvar b int\n",
		"gen.go":       "//go:build ignore\n\npackage main\n",
	} {
		if err := os.WriteFile(filepath.Join(dir, name), []byte(text), 0o666); err != nil {
			t.Fatal(err)
		}
	}
	targets, err := Selection{WorkDir: dir, Patterns: []string{dir}}.OtherTargets(t.Context())
	if err != nil {
		t.Fatal(err)
	}
	edited := "package p\n\nimport \"math/bits\"\n\nvar a, b, c int = bits.UintSize, 0, 1 << 40\n"
	s := Selection{WorkDir: dir, Patterns: []string{dir}, Edits: Edits{filepath.Join(dir, "p.go"): []byte(edited)}}
	var broken []string
	for _, target := range targets {
		if outcome, err := s.TypeCheck(t.Context(), target); err != nil {
			t.Fatal(err)
		} else if !outcome.Passed {
			system, _, _ := strings.Cut(target.String(), "/")
			broken = append(broken, system)
		}
	}
	// The first architecture of plan9 has 32 bits, as linux/386 has.
	if want := []string{"linux", "plan9", "-tags fast,wide", "freebsd"}; !slices.Equal(broken, want) {
		t.Errorf("of %v, it breaks %q, want %q", targets, broken, want)
	}

	t.Setenv("GOFLAGS", "-tags=fast")
	if outcome, err := s.TypeCheck(t.Context(), Target{Tags: "wide"}); err != nil || outcome.Passed {
		t.Errorf("the tag of GOFLAGS was dropped: %+v, %v", outcome, err)
	}
}

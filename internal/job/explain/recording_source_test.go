package explain

import (
	"os"
	"path/filepath"
	"testing"

	"example.com/hotpath/internal/data/recording"
	"example.com/hotpath/internal/profile"
)

// hotpath fix ../other must read that module, and a recording that names it must not.
func TestAnotherProjectIsReadOnlyIfItWasJustBuilt(t *testing.T) {
	dir := t.TempDir()
	path := filepath.Join(dir, "main.go")
	if err := os.WriteFile(path, []byte("package main\n\nfunc main() { println() }\n"), 0o666); err != nil {
		t.Fatal(err)
	}
	b := profile.NewBuilder(profile.Header{SampleTypes: []profile.ValueType{{Name: "cpu", Unit: "nanoseconds"}}})
	line := profile.Line{Function: b.Function(profile.Function{Name: "main.main", File: filepath.ToSlash(path), StartLine: 3}), Line: 3}
	b.Sample([]profile.LocationID{b.Location(profile.Location{Mapping: profile.NoMapping, Lines: []profile.Line{line}})}, []int64{1e9}, profile.NoLabels)
	r := &recording.Recording{
		Kind: recording.Program, Packages: []recording.Package{{ImportPath: "m", Dir: dir}}, Profiles: map[recording.Type]*profile.Profile{recording.CPU: b.Profile()},
	}
	for _, isFresh := range []bool{false, true} {
		report, err := Recording(t.Context(), r, Options{NoRules: true, JustBuilt: isFresh})
		if err != nil || (report.Findings[0].Source != nil) != isFresh {
			t.Errorf("just built, %v: %+v, %v", isFresh, report, err)
		}
	}
}

package recording

import (
	"bytes"
	"fmt"
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"testing"
	"time"

	"example.com/hotpath/internal/profile"
	"example.com/hotpath/internal/testkit/proftest"
)

// sample was written as format version 1, and must never be changed or fail to open.
const sample = "testdata/version1"

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func writeFile(t *testing.T, path, text string) {
	t.Helper()
	if err := os.WriteFile(path, []byte(text), 0o600); err != nil {
		t.Fatal(err)
	}
}

func namesIn(dir string) (names []string) {
	entries, _ := os.ReadDir(dir)
	for _, entry := range entries {
		names = append(names, entry.Name())
	}
	return names
}

func copyOfSample(t *testing.T) string {
	t.Helper()
	dir := filepath.Join(t.TempDir(), "copy")
	if err := os.CopyFS(dir, os.DirFS(sample)); err != nil {
		t.Fatal(err)
	}
	return dir
}

func TestVersion1OpensForEver(t *testing.T) {
	r := must(Open(sample))
	if r.Kind != Benchmarks || len(r.Profiles) != len(Types()) || len(r.Benchmarks) != 2 || len(r.Binaries) != 0 ||
		r.Packages[0].Module != "example.com/words" || !strings.HasPrefix(r.Sources["example.com/words/words.go"], "sha256:") ||
		!bytes.Contains(r.BenchText, []byte("BenchmarkJoin")) {
		t.Fatalf("%+v", r)
	}
	cpu, sum := r.Profiles[CPU], int64(0)
	for _, b := range r.Benchmarks {
		part := b.Part(cpu).Samples
		if sum += part.Sum(1); part.Len() == 0 || b.NsPerOp == 0 {
			t.Errorf("%s has no samples, or no result", b.Name)
		}
	}
	if sum != cpu.Samples.Sum(1) {
		t.Errorf("the benchmarks have %d ns of %d", sum, cpu.Samples.Sum(1))
	}
}

func TestBenchmarksStayApart(t *testing.T) {
	benchmarks := []Benchmark{{Package: "a", Name: "BenchmarkX"}, {Package: "b", Name: "BenchmarkX"}, {Package: "a", Name: "BenchmarkX/y"}}
	for seed := range uint64(30) {
		var runs, marked []*profile.Profile
		for i, b := range benchmarks {
			runs = append(runs, must(profile.Decode(bytes.NewReader(proftest.Encode(t, proftest.Random(seed, uint64(i)))))))
			marked = append(marked, b.Mark(runs[i]))
		}
		dir := filepath.Join(t.TempDir(), "r")
		if err := (&Recording{Profiles: map[Type]*profile.Profile{CPU: must(profile.Merge(marked...))}}).Save(dir); err != nil {
			t.Fatal(err)
		}
		for i, b := range benchmarks {
			if got, want := b.Part(must(Open(dir)).Profiles[CPU]).Samples.Sum(0), runs[i].Samples.Sum(0); got != want {
				t.Errorf("seed %d: %v has %d, want %d", seed, b, got, want)
			}
		}
	}
}

func TestSaveAndOpen(t *testing.T) {
	r := must(Open(sample))
	defer r.Close()
	if err := r.SetTrace(strings.NewReader("a trace")); err != nil {
		t.Fatal(err)
	}
	r.Binaries = []string{filepath.Join(t.TempDir(), "words.test")}
	writeFile(t, r.Binaries[0], "a binary")
	r.Warn("odd", "it is %d", 1)

	dir := filepath.Join(t.TempDir(), "new", "folder")
	if err := CheckDestination(dir); err != nil || namesIn(filepath.Dir(filepath.Dir(dir))) != nil {
		t.Fatalf("checking gives %v, or leaves something behind", err)
	}
	if err := r.Save(dir); err != nil {
		t.Fatal(err)
	}
	again, cpu, err := OpenType(dir, "")
	if err != nil || !reflect.DeepEqual(again.Warnings, r.Warnings) || !reflect.DeepEqual(again.Benchmarks, r.Benchmarks) ||
		string(must(os.ReadFile(again.Trace))) != "a trace" || string(must(os.ReadFile(cpu.Mappings[0].File))) != "a binary" {
		t.Fatalf("%v: %+v", err, again)
	}

	if err := (&Recording{Profiles: map[Type]*profile.Profile{Heap: r.Profiles[Heap]}}).Save(dir + string(filepath.Separator)); err != nil {
		t.Fatal(err)
	}
	if got := fmt.Sprint(namesIn(filepath.Dir(dir)), namesIn(dir)); got != "[folder] [heap.pb.gz hotpath.json]" {
		t.Errorf("replacing leaves %s", got)
	}
	if _, _, err := OpenType(dir, CPU); err == nil || !strings.Contains(err.Error(), "no cpu profile; it has heap") {
		t.Errorf("a missing type gives %v", err)
	}
}

func TestSaveLosesNothing(t *testing.T) {
	for name, c := range map[string]struct{ file, text, trace, want string }{
		"a file of the user's": {"notes.txt", "mine", "", "holds notes.txt"},
		"a later format":       {manifestFile, `{"version": 2}`, "", "format version 2"},
		"a failure to write":   {benchFile, "earlier", "no-such-trace", "cannot write"},
	} {
		dir := copyOfSample(t)
		writeFile(t, filepath.Join(dir, c.file), c.text)
		before := namesIn(dir)
		err := (&Recording{Trace: c.trace}).Save(dir)
		if err == nil || !strings.Contains(err.Error(), c.want) || !slices.Equal(namesIn(dir), before) || len(namesIn(filepath.Dir(dir))) != 1 {
			t.Errorf("%s: error %v, and %v are left", name, err, namesIn(dir))
		}
	}
	t.Chdir(t.TempDir())
	writeFile(t, "file", "mine")
	for _, dir := range []string{".", "file", "file/below"} {
		if CheckDestination(dir) == nil || new(Recording).Save(dir) == nil || string(must(os.ReadFile("file"))) != "mine" {
			t.Errorf("%s was taken as a destination", dir)
		}
	}
}

func TestOpenTrustsNothing(t *testing.T) {
	for text, want := range map[string]string{
		`{"version": 2, "kind": {}}`: "install a newer hotpath",
		`{}`:                         "no format version",
		`{"version": 1`:              "damaged",
		`{"version": 1, "files": ["../cpu.pb.gz"]}`:  "not a file in the folder",
		`{"version": 1, "binaries": ["/bin/sh"]}`:    "not a file in the folder",
		`{"version": 1, "binaries": ["link/inner"]}`: "not a file in the folder",
	} {
		dir := t.TempDir()
		writeFile(t, filepath.Join(dir, manifestFile), text)
		if _, err := Open(dir); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s gives %v", text, err)
		}
	}

	dir, outside := copyOfSample(t), must(filepath.Abs(filepath.Join(sample, CPU.File())))
	for _, name := range []string{"words.test", traceFile, benchFile, CPU.File()} {
		os.Remove(filepath.Join(dir, name))
		if err := os.Symlink(outside, filepath.Join(dir, name)); err != nil {
			t.Skip("links cannot be made:", err)
		}
	}
	if _, err := Open(dir); err == nil || !strings.Contains(err.Error(), "link") {
		t.Errorf("a linked profile gives %v", err)
	}
	if r, _, err := OpenType(dir, Heap); err != nil || r.Binaries != nil || r.Trace != "" || r.BenchText != nil {
		t.Errorf("links were followed: %v, %+v", err, r)
	}
}

func TestCacheIsBounded(t *testing.T) {
	r := must(Open(sample))
	defer r.Close()
	if err := r.SetTrace(bytes.NewReader(make([]byte, 1<<20))); err != nil {
		t.Fatal(err)
	}
	cache := t.TempDir()
	t.Setenv(CacheVariable, cache)
	latest, abandoned := must(Latest()), filepath.Join(cache, draftPrefix+"old")
	writeFile(t, abandoned, "")
	if err := os.Chtimes(abandoned, time.Time{}, time.Now().Add(-2*time.Hour)); err != nil {
		t.Fatal(err)
	}

	r.KeepAsLatest()
	if must(Open(latest)).Trace == "" || len(namesIn(cache)) != 1 {
		t.Errorf("the cache has %v and %v", namesIn(cache), namesIn(latest))
	}
	writeFile(t, filepath.Join(latest, manifestFile), "damaged")
	if r.keepIn(latest, 1<<20); must(Open(latest)).Trace != "" {
		t.Error("a trace that is too large was kept")
	}
	if r.keepIn(latest, 100); namesIn(cache) != nil {
		t.Errorf("%v are kept, though too large", namesIn(cache))
	}

	writeFile(t, abandoned, "a file, so no cache can be made in it")
	t.Setenv(CacheVariable, abandoned)
	if r.KeepAsLatest(); len(namesIn(cache)) != 1 {
		t.Errorf("the cache has %v", namesIn(cache))
	}
}

package havlak_test

import (
	"compress/gzip"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"example.com/hotpath/examples/internal/servicetest"
)

// Each version also meets the same brute-force finder in its own package.
func TestSlowAndFastBehaveTheSame(t *testing.T) {
	for version, runs := range map[string][][]string{
		"slow": {{"-passes=1"}},
		"fast": {{"-passes=3"}, {"-passes=3", "-reuse=false"}},
	} {
		t.Run(version, func(t *testing.T) {
			program := servicetest.Build(t, "./"+version)
			for _, args := range runs {
				cpu, heap := filepath.Join(t.TempDir(), "cpu"), filepath.Join(t.TempDir(), "heap")
				output, err := exec.Command(program, append(args, "-cpuprofile", cpu, "-memprofile", heap)...).CombinedOutput()
				if err != nil || string(output) != "76000 loops, nested 3 deep\n" {
					t.Fatalf("%v: got %q, %v", args, output, err)
				}
				checkProfile(t, cpu, "nanoseconds")
				checkProfile(t, heap, "inuse_space")
			}

			output, err := exec.Command(program, "-passes=0").CombinedOutput()
			if err == nil || !strings.Contains(string(output), "must be at least 1") {
				t.Errorf("-passes=0: got %q, %v", output, err)
			}
		})
	}
}

// checkProfile requires a complete profile that holds word among its strings.
func checkProfile(t *testing.T, path, word string) {
	file, err := os.Open(path)
	if err != nil {
		t.Fatal(err)
	}
	defer file.Close()
	reader, err := gzip.NewReader(file)
	if err != nil {
		t.Fatal(err)
	}
	if data, err := io.ReadAll(reader); err != nil || !strings.Contains(string(data), word) {
		t.Errorf("%s is not a profile with %q in it (%v)", path, word, err)
	}
}

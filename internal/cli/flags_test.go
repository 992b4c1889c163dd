package cli

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
)

func TestAnOutputThatCannotBeWrittenIsRefusedBeforeAnyWork(t *testing.T) {
	dir := t.TempDir()
	if err := os.WriteFile(filepath.Join(dir, "file"), nil, 0o666); err != nil {
		t.Fatal(err)
	}
	for _, command := range []string{"bench", "fix", "verify", "holders", "view"} {
		for _, parent := range []string{"missing", "file"} {
			output := filepath.Join(dir, parent, "out_test.go")
			if _, stderr, _ := hotpath("", command, "-o", output, "./missing"); !strings.Contains(stderr, output+" cannot be written") {
				t.Errorf("%s -o %s gives %s", command, output, stderr)
			}
		}
	}
}

package input

import (
	"path/filepath"
	"testing"
)

func shared(t *testing.T, pattern string) []string {
	paths := must(filepath.Glob(filepath.Join("..", "..", "..", "shared", "data", pattern)))
	if len(paths) == 0 {
		t.Skip("../shared/data, with its public test files, is not beside the checkout")
	}
	return paths
}

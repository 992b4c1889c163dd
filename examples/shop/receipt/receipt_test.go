package receipt

import (
	"slices"
	"testing"
)

func TestJoin(t *testing.T) {
	if got := Join([]string{"tea", "milk"}); got != "tea;milk;" {
		t.Errorf("got %q", got)
	}
}

func BenchmarkJoin(b *testing.B) {
	items := slices.Repeat([]string{"green tea"}, 200)
	for b.Loop() {
		Join(items)
	}
}

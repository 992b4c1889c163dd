package lines

import (
	"io"
	"strings"
	"testing"
)

var sink any

func BenchmarkLine(b *testing.B) {
	var texts []string
	for i := range 100 {
		texts = append(texts, strings.Repeat("x", 3000+50*i))
	}
	for name, f := range map[string]func(int, []string) any{
		"Make": Make, "Convert": Convert, "Concatenate": Concatenate, "Clone": Clone, "Literal": Literal, "Store": Store, "Spread": Spread, "Grow": Grow, "Both": Both,
	} {
		b.Run(name, func(b *testing.B) {
			for b.Loop() {
				sink = f(len(texts), texts)
			}
		})
	}
}

func BenchmarkTiny(b *testing.B) {
	text := []byte("abcdefgh")
	for b.Loop() {
		Block()
		Words(text)
	}
}

func BenchmarkPieces(b *testing.B) {
	text := strings.Repeat("x", 2000)
	for b.Loop() {
		Pieces(io.Discard, text, text)
	}
}

package ab

import (
	"strings"
	"testing"
	"time"

	"example.com/hotpath/internal/measure/capture"
	"example.com/hotpath/internal/sys/notice"
)

const hangingTest = `package p

import (
	"os"
	"testing"
	"time"
)

var hangsAtEnd bool

func TestMain(m *testing.M) {
	if m.Run(); hangsAtEnd {
		time.Sleep(time.Hour)
	}
}

func BenchmarkFine(b *testing.B) {}

func BenchmarkFirst(b *testing.B) {
	b.Run("fine", func(b *testing.B) {})
	b.Run("chatters", func(b *testing.B) {
		for b.Loop() {
			for {
				os.Stdout.WriteString("still here\n")
				time.Sleep(10 * time.Millisecond)
			}
		}
	})
}

func BenchmarkLater(b *testing.B) {
	if b.N > 1 {
		time.Sleep(time.Hour)
	}
}

func BenchmarkAtEnd(b *testing.B) { hangsAtEnd = b.N > 1 }

// Each run takes far longer than the budget, and all together longer than the patience.
func BenchmarkSlow(b *testing.B) {
	for b.Loop() {
		time.Sleep(1200 * time.Millisecond)
	}
}
`

func TestOnlyWhatDoesNotFinishIsEnded(t *testing.T) {
	t.Parallel()
	packages := writePackage(t, map[string]string{"p_test.go": hangingTest})
	for pattern, want := range map[string]string{
		"Fine|First": "BenchmarkFirst/chatters of p did not finish",
		"Later":      "BenchmarkLater of p did not finish",
		"AtEnd":      "BenchmarkAtEnd of p did not finish",
		"Slow":       "",
	} {
		t.Run(pattern, func(t *testing.T) {
			t.Parallel()
			v := new(Variant)
			defer v.Close()
			workload := Benchmarks{Packages: packages, Pattern: pattern, Patience: capture.Patience{Limit: 3 * time.Second}}
			_, err := Compare(t.Context(), workload, []*Variant{v}, Options{Budget: time.Millisecond}, notice.Quiet())
			if (err == nil) != (want == "") || err != nil && !strings.HasPrefix(err.Error(), want) {
				t.Errorf("the error is %v, want %q", err, want)
			}
		})
	}
}

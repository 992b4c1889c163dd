package fix

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/diff"

	"example.com/hotpath/internal/measure/compare"
)

func TestAnUnchangedLineMapsBackToItself(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for range 300 {
		var before, after []string
		for i := range 1 + random.IntN(60) {
			before = append(before, fmt.Sprintf("old %d\n", i))
			for random.IntN(8) == 0 {
				after = append(after, fmt.Sprintf("new %d\n", len(after)))
			}
			if random.IntN(8) > 0 {
				after = append(after, before[i])
			}
		}
		patch := string(diff.Diff("", []byte(strings.Join(before, "")), "", []byte(strings.Join(after, ""))))
		for i, line := range after {
			got, want := lineBefore(patch, i+1), slices.Index(before, line)+1
			if want > 0 && got != want || got < 1 || got > len(before)+1 {
				t.Fatalf("line %d maps to %d, want %d, in\n%s", i+1, got, want, patch)
			}
		}
	}
}

func TestASureGainComesBeforeALuckyOne(t *testing.T) {
	row := func(name, unit string, before, after float64, verdict compare.Verdict) compare.Row {
		r := compare.NewRow(compare.Unit{Name: unit}, []float64{before}, []float64{after})
		r.Name, r.Ratio, r.Verdict = name, after/before, verdict
		return r
	}
	rows := []compare.Row{
		row("Lucky", compare.Time, 100, 50, compare.Unsure),
		row("Lean", compare.Time, 100, 99, compare.Same), row("Lean", compare.Allocs, 3, 1, compare.Better),
		row("Fast", compare.Time, 100, 80, compare.Better),
	}
	for count, want := range map[int]string{4: "Fast is 1.25x faster", 3: "Lean goes from 3 to 1 allocs/op"} {
		if got := gainsOf(rows[:count]).sentence(); got != want {
			t.Errorf("got %q, want %q", got, want)
		}
	}
	if gainsOf(rows[:1])[0].isSure() {
		t.Error("an unsure time counts as a gain")
	}
}

package capture

import (
	"context"
	"strings"
	"testing"
	"testing/synctest"
	"time"
)

func TestASilentBenchmarkGetsOneWarningBeforeItIsEnded(t *testing.T) {
	const second = time.Second
	for name, c := range map[string]struct {
		patience          Patience
		runs, warns, ends time.Duration // 0 is never
	}{
		"in time":         {Patience{Limit: 600 * second}, 29 * second, 0, 0},
		"slow":            {Patience{Limit: 600 * second}, 599 * second, 30 * second, 0},
		"hanging":         {Patience{Limit: 600 * second}, time.Hour, 30 * second, 600 * second},
		"short budget":    {WithinBudget(second), time.Hour, 10 * second, 20 * second},
		"long -benchtime": {Patience{Limit: 600 * second}.Expecting("10s", 0), time.Hour, 130 * second, 700 * second},
	} {
		t.Run(name, func(t *testing.T) {
			synctest.Test(t, func(t *testing.T) {
				var warns, ends time.Duration
				start, b := time.Now(), TestBinary{Patience: c.patience}
				b.ImportPath = "p"
				b.Patience.Warn = func(message string) {
					if warns != 0 || !strings.HasPrefix(message, "BenchmarkQuiet of p has given no result for "+c.warns.String()) {
						t.Errorf("it warns %q", message)
					}
					warns = time.Since(start).Truncate(second)
				}
				running, cancel := context.WithTimeout(t.Context(), c.runs)
				defer cancel()
				if b.awaitPatience(running, transcriptOf("BenchmarkQuiet", "1s")) {
					ends = time.Since(start).Truncate(second)
				}
				if warns != c.warns || ends != c.ends {
					t.Errorf("it warns after %v and ends after %v, want %v and %v", warns, ends, c.warns, c.ends)
				}
			})
		})
	}
}

package watch

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"example.com/hotpath/internal/profile/textprofile"
)

// Line 99 is not followed until it passes the smallest of 60 others.
func TestLineThatComesToBeFollowedKeepsItsLevel(t *testing.T) {
	for name, c := range map[string]struct{ before, after int }{
		"a small step": {995, 1005}, "a large step": {500, 2000}, "a new line": {0, 2000},
	} {
		l := newLife([]string{"main"})
		for reading := range 20 {
			counts := map[int]int{99: c.before}
			if reading >= 10 {
				counts[99] = c.after
			}
			for line := range 60 {
				counts[line+1] = 1000
			}
			var text strings.Builder
			for line, n := range counts {
				fmt.Fprintf(&text, "%d @ 0x1\n#\t%#x\tmain.f+0x1\t/s/a.go:%d\n", n, line<<8, line)
			}
			p, err := textprofile.ParseText("goroutine profile: total 1\n" + text.String())
			if err != nil {
				t.Fatal(err)
			}
			began := time.Unix(0, 0)
			l.add(scrape{time: began.Add(time.Duration(reading) * time.Second), goroutines: p}, began)
			if _, isFollowed := l.goroutines.lines[place{"/s/a.go", 99}]; isFollowed != (reading >= 10) {
				t.Fatalf("%s, reading %d: followed is %v", name, reading, isFollowed)
			}
		}
		if got := l.gains(false); len(got) != 1 || got[0].From != float64(c.before) || got[0].To != float64(c.after) {
			t.Errorf("%s: got %+v, want one gain from %d to %d", name, got, c.before, c.after)
		}
	}
}

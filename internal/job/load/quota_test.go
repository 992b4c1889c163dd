package load

import (
	"math"
	"testing"
	"time"
)

func TestAQuotaThatIsUsedUpIsOurLimit(t *testing.T) {
	for quota, want := range map[float64]bool{0.5: true, 0.8: false, math.Inf(1): false} {
		g, r := generator{cpu: 490 * time.Millisecond, elapsed: time.Second}, Report{Replies: 1, Connections: 10}
		if g.checkOwnLimit(&r, quota); warns(&r, "generator-limit") != want {
			t.Errorf("with a quota of %v, the warnings are %v", quota, r.Warnings)
		}
	}
}

package workbench

import (
	"testing"

	"example.com/hotpath/internal/profile"
)

func TestAProfileOpensOnATypeThatHasValues(t *testing.T) {
	t.Parallel()
	for values, want := range map[[3]int64]string{{1, 1, 1}: "lock_time", {1, 1, 0}: "cpu", {0, 1, 0}: "alloc_size", {}: "lock_time"} {
		b := profile.NewBuilder(profile.Header{SampleTypes: []profile.ValueType{{Name: "cpu"}, {Name: "alloc_size"}, {Name: "lock_time"}}})
		b.AppendSample(nil, values[:], profile.NoLabels)
		if got := must(benchOf(t, inputOf(b.Profile()), nil).Resolve(plainQuery())).SampleIndex; got != want {
			t.Errorf("with %v it opens on %s, want %s", values, got, want)
		}
	}
}

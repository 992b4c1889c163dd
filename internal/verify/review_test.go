package verify

import (
	"testing"

	"example.com/hotpath/internal/measure/compare"
)

func TestOnlyWhatKeepsAChangeFromPassingIsADiagnostic(t *testing.T) {
	for _, stream := range []compare.Stream{compare.Stdout, compare.Stderr} {
		for _, verdict := range []compare.Verdict{compare.Same, compare.Varies, compare.Differs} {
			r := &Report{Speed: compare.Same, Outputs: []compare.Output{{Name: "m", Stream: stream, Verdict: verdict}}}
			if list := r.Diagnostics(); (len(list) == 0) != (r.Outcome() == compare.Passed) {
				t.Errorf("%s %s: the outcome is %v, with %+v", stream, verdict, r.Outcome(), list)
			}
		}
	}
}

package fix

import (
	"reflect"
	"slices"
	"strings"

	"example.com/hotpath/internal/job/explain"
	"example.com/hotpath/internal/sys/unit"
)

// A change must pay for the lines that it adds: a reviewer has to read them, and a maintainer to keep them.
const (
	leastGain     = 0.03
	timePerLine   = 0.003
	memoryPerLine = 0.015
)

func (st *step) neededTime() float64   { return min(leastGain+timePerLine*st.addedLines(), 0.2) }
func (st *step) neededMemory() float64 { return min(leastGain+memoryPerLine*st.addedLines(), 0.5) }

func (st *step) addedLines() (added float64) {
	for line := range strings.Lines(st.Patch) {
		if isChangedLine(line) && line[0] == '+' {
			added++
		} else if isChangedLine(line) {
			added--
		}
	}
	return max(added, 0)
}

// tooLittle is the objection to a step that does not pay.
func (st *step) tooLittle(evidence string) string {
	if added := int(st.addedLines()); added > 0 {
		return "it gains too little for " + unit.Count(added, "more line") + " (" + evidence + ")"
	}
	return "it gains too little (" + evidence + ")"
}

// isHopeless reports whether a step need not be run, as the profile of the code just before it rules out that it pays.
func (s *session) isHopeless(st *step) bool {
	isFresh := s.Profile == "" && reflect.DeepEqual(st.candidate.survey.edits, st.before)
	return isFresh && s.Only == (Place{}) && st.candidate.PerOp != nil && !st.mayPayBeside("")
}

// mayPayBeside reports whether a step would pay in another benchmark if it removed all the cost of its finding.
func (st *step) mayPayBeside(benchmark string) bool {
	return slices.ContainsFunc(st.candidate.Stakes, func(stake explain.Stake) bool {
		return stake.Benchmark != benchmark && (st.mayPayInTime(stake.Time) || stake.Memory >= st.neededMemory())
	})
}

func (st *step) mayPayInTime(share float64) bool {
	const doubt = 1.5 // a small share rests on few samples
	return doubt*share >= st.neededTime()
}

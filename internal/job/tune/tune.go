// Package tune finds the gains that need no edit: the collector's settings, and a profile-guided build.
//
// A model of the collector's pacing chooses a few settings. For a program or benchmarks these are
// measured. For a service the model is all there is, and the result is a prediction.
package tune

import (
	"cmp"
	"context"
	"errors"
	"io"
	"slices"
	"time"

	"example.com/hotpath/internal/measure/compare"
	"example.com/hotpath/internal/profile"
	"example.com/hotpath/internal/sys/notice"
	"example.com/hotpath/internal/sys/term"
	"example.com/hotpath/internal/sys/unit"
	"example.com/hotpath/internal/target"
)

// Options say what to tune for.
type Options struct {
	Memory int64         // bounds the peak of resident memory; 0 chooses a bound
	Budget time.Duration // for each of the two comparisons
	PGO    bool          // also try a build with a profile of the workload
}

// A Report is the settings that were tried, and the one to use.
type Report struct {
	IsPrediction bool   `json:"predicted"`
	Bound        int64  `json:"bound_bytes"`
	BoundFrom    string `json:"bound_from"`            // flag, cgroup or peak
	Live         int64  `json:"live_bytes"`            // 0 if the collector never ran
	ExitStatus   int    `json:"exit_status,omitempty"` // of a program
	// ThrashesAt is the live heap at which Best would thrash, if it has a limit.
	ThrashesAt int64           `json:"thrashes_at_live_bytes,omitempty"`
	Best       *Trial          `json:"best"`    // the first trial if there is nothing to gain
	Trials     []*Trial        `json:"trials"`  // today's, the settings by their memory, and the build with a profile
	Written    string          `json:"written"` // the path of default.pgo, or ""
	Warnings   notice.Warnings `json:"warnings"`

	guided      *Trial           // the build with a profile, or nil
	guidedGain  compare.Row      // against Best
	profile     *profile.Profile // for that build
	profilePath string           // where it belongs
}

// A Trial is one way to run the workload.
type Trial struct {
	Env        map[string]string `json:"env"`
	BuildFlags []string          `json:"build_flags"`
	Speedup    float64           `json:"speedup"` // today's CPU time over its own
	Peak       int64             `json:"peak_bytes"`
	// IsPeakBound says that the peak may be lower: a child cannot show less than hotpath's own.
	IsPeakBound bool            `json:"peak_at_most,omitempty"`
	CPU         float64         `json:"cpu_seconds,omitempty"` // of one run
	Verdict     compare.Verdict `json:"verdict,omitempty"`     // on the CPU time
	Objection   string          `json:"objection,omitempty"`   // why it cannot be advised

	setting setting
}

func newTrial(s setting) *Trial {
	t := &Trial{Env: map[string]string{}, BuildFlags: []string{}, Speedup: 1, setting: s}
	if s != (setting{}) {
		t.Env = s.env()
	}
	return t
}

// mostSettings is how many are tried beside today's.
const mostSettings = 6

// Run tunes a program or a package's benchmarks, or predicts for a service, a recording of one or a store.
func Run(ctx context.Context, t target.Target, o Options, reporter notice.Reporter) (r *Report, err error) {
	r = new(Report)
	switch kind := t.Kind(); {
	case kind == target.Profile, len(t.Names) == 0:
		return nil, errors.New("tune needs to know the heap; give a package, the URL of a service, or a store")
	case kind == target.Package:
		err = r.measure(ctx, t, o, reporter)
	default:
		err = r.predict(ctx, t, o, reporter)
	}
	return r, err
}

// setBound takes the user's bound, or else a cgroup's, or else twice today's peak.
func (r *Report) setBound(given, cgroup int64, peak float64) {
	switch {
	case given > 0:
		r.Bound, r.BoundFrom = given, "flag"
	case cgroup > 0:
		r.Bound, r.BoundFrom = cgroup, "cgroup"
	default:
		r.Bound, r.BoundFrom = int64(2*peak), "peak"
	}
}

// leastGain is the part of the CPU time that is worth a setting.
const leastGain = 0.03

const takesLonger = "it takes longer"

func (t *Trial) gain() float64 { return 1 - 1/t.Speedup }

// pick returns the trial with the least memory that gets nearly all of the gain, or nil.
// If today's takes too much, one that fits is picked even at a loss.
func (r *Report) pick(isSure func(*Trial) bool) *Trial {
	const nearlyAll = 0.85
	if today := r.Trials[0]; r.BoundFrom == "peak" && !today.IsPeakBound { // the model may have missed some memory
		r.Bound = max(r.Bound, 2*today.Peak)
	}
	isOver := func(t *Trial) bool { return t.Peak > r.Bound && !t.IsPeakBound }
	mustChange := isOver(r.Trials[0])
	for _, t := range r.Trials {
		if mustChange && t.Objection == takesLonger {
			t.Objection = ""
		}
		if isOver(t) {
			t.Objection = cmp.Or(t.Objection, "over the bound")
		}
	}
	eligible := slices.DeleteFunc(slices.Clone(r.Trials[1:]), func(t *Trial) bool {
		gains := isSure(t) && t.gain() >= leastGain
		return t.Objection != "" || !gains && !mustChange
	})
	if len(eligible) == 0 {
		return nil
	}
	most := slices.MaxFunc(eligible, func(a, b *Trial) int { return cmp.Compare(a.Speedup, b.Speedup) }).gain()
	enough := min(most, nearlyAll*most)
	return eligible[slices.IndexFunc(eligible, func(t *Trial) bool { return t.gain() >= enough })]
}

// choose settles what to advise.
func (r *Report) choose(h heap) {
	isSure := func(t *Trial) bool { return r.IsPrediction || t.Verdict == compare.Better }
	r.Best, r.Live = cmp.Or(r.pick(isSure), r.Trials[0]), int64(h.live)
	if r.Best.Objection != "" {
		r.Warnings.Add("over-bound", "no setting keeps a live heap of %s within %s without thrashing; "+
			"raise -memory, or see what holds it with hotpath holders", unit.Size(h.live), unit.Size(float64(r.Bound)))
	}
	if r.Best.setting.limit > 0 {
		r.ThrashesAt = int64(h.thrashesAt(r.Best.setting))
	}
}

// WriteJSON prints the report as one JSON document.
func (r *Report) WriteJSON(w io.Writer) error {
	return term.WriteJSON(w, struct {
		Version int `json:"version"`
		*Report
	}{1, r})
}

package tune

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"time"

	"example.com/hotpath/internal/finding"
	"example.com/hotpath/internal/measure/compare"
	"example.com/hotpath/internal/profile"
	"example.com/hotpath/internal/sys/atomicfile"
)

// tryProfile measures a build with the workload's profile, on top of the best setting.
func (s *session) tryProfile(ctx context.Context) error {
	const least = 200 * time.Millisecond
	s.profilePath = filepath.Join(s.workload.Package.Dir, "default.pgo")
	shown := finding.DisplayPath(s.profilePath)
	if _, err := os.Lstat(s.profilePath); err == nil { // it may be from production, which no run here can stand for
		s.Warnings.Add("has-profile", "%s is there already, so no other profile was tried", shown)
		return nil
	} else if s.profile == nil || time.Duration(s.profile.Total("cpu")) < least {
		s.Warnings.Add("no-profile", "the workload is too short for a profile to guide the compiler; give it more to do")
		return nil
	}
	s.profile = s.profile.MapLabels(func(profile.LabelSet) profile.LabelSet { return nil })
	path := filepath.Join(s.scratch, "default.pgo")
	if err := atomicfile.Write(path, s.profile.Encode); err != nil {
		return err
	}
	s.guided = newTrial(s.Best.setting)
	s.guided.Env, s.guided.BuildFlags = s.Best.Env, []string{"-pgo=" + path}
	s.workload.Quick, s.workload.Precision = false, 0.01 // the gain is a few percent
	changes, err := s.compare(ctx, []*Trial{s.Best, s.guided}, s.Budget)
	if err != nil {
		return err
	}
	s.guidedGain, s.guided.BuildFlags = changes[0], []string{"-pgo=" + shown}
	s.Trials = append(s.Trials, s.guided)
	if narrowness := s.narrowness(); narrowness != "" && s.profileGains() {
		s.Warnings.Add("narrow-workload", "the profile %s, so it may not stand for production; "+
			"for that, merge the service's own with hotpath pprof -proto", narrowness)
	}
	return nil
}

// narrowness says why the profile may favour code that production seldom runs, or returns "".
func (s *session) narrowness() string {
	const fewFunctions, brief = 200, 5 * time.Second
	switch {
	case s.workload.Tests != nil:
		return "is of benchmarks"
	case time.Duration(s.profile.Total("cpu")) < brief:
		return fmt.Sprint("covers under ", brief, " of CPU time")
	case len(s.profile.Functions) < fewFunctions:
		return fmt.Sprintf("has only %d functions", len(s.profile.Functions))
	}
	return ""
}

func (r *Report) profileGains() bool {
	return r.guided != nil && r.guided.Objection == "" && r.guidedGain.Verdict == compare.Better &&
		(r.guided.Peak <= r.Bound || r.guided.IsPeakBound)
}

// Write saves default.pgo if its gain is sure, and makes that build the best.
func (r *Report) Write() error {
	if !r.profileGains() {
		return nil
	}
	if err := atomicfile.Write(r.profilePath, r.profile.Encode); err != nil {
		return err
	}
	r.Best, r.Written = r.guided, finding.DisplayPath(r.profilePath)
	return nil
}

package verify

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"example.com/hotpath/internal/attribute/blame"
	"example.com/hotpath/internal/gocode/gotool"
	"example.com/hotpath/internal/measure/ab"
	"example.com/hotpath/internal/measure/compare"
	"example.com/hotpath/internal/sys/unit"
	"example.com/hotpath/internal/verify/behave"
)

// A replay is the calls that were captured in one package.
type replay struct {
	*behave.Replay
	pkg gotool.Package
}

func (s *session) addReplay(p gotool.Package, r *behave.Replay) {
	s.replays = append(s.replays, replay{r, p})
	if s.Benchmark == nil && r.Source != nil {
		s.Benchmark, s.BenchmarkPackage = r.Source, p.ImportPath
	}
}

// measure times the program, or else the benchmarks that reach the change, or else the captured calls.
// Code that does something else is not timed: to skip work is always faster.
func (s *session) measure(ctx context.Context) error {
	const differs = "it was not measured, as the behaviour differs"
	switch {
	case s.Behaviour() == behave.Differs:
		s.SpeedReason = differs
		return nil
	case s.Program != nil:
		measured, err := s.compare(ctx, *s.Program, s.Old, s.New)
		if err != nil {
			return err
		}
		s.Outputs = measured.Outputs
		if measured.Failure != "" {
			s.Warnings.Add("program-failed", "%s", measured.Failure)
		}
		s.SpeedReason = differs
		if s.Behaviour() != behave.Differs {
			s.judge(measured, "the program")
		}
		return nil
	case !s.analysis.TouchesCode() && s.Bench == "":
		s.Speed, s.SpeedReason = compare.Same, "no code that can run has changed"
		return nil
	}
	why := "no benchmark reaches the change"
	if workload := s.benchmarks(); len(workload.Packages) > 0 {
		measured, err := s.compare(ctx, workload, s.base, s.New)
		if err == nil && measured.HasPairs() {
			s.judge(measured, "the benchmarks")
			if s.Speed == compare.Better && len(s.caches) > 0 {
				s.Speed = compare.Unsure
				s.SpeedReason = "the new " + s.caches[0] + " remembers its input, and a benchmark repeats that; " +
					"whether real input repeats too is not known"
			}
			return nil
		} else if err != nil {
			s.Warnings.Add("benchmarks-failed", "%v", err)
		}
		why = "no benchmark ran on both sides"
	}
	if len(s.replays) > 0 && s.Bench == "" && ctx.Err() == nil {
		workload, old, now := s.replayed()
		measured, err := s.compare(ctx, workload, old, now)
		if err == nil {
			s.judge(measured, "replayed calls")
			return nil
		}
		s.noReplay = "the captured calls could not be replayed"
		s.Warnings.Add("replay-failed", "%v", err)
	}
	if s.noReplay != "" && s.Bench == "" {
		why += ", and " + s.noReplay
	}
	s.SpeedReason = why
	return ctx.Err()
}

// benchmarks prefers those of the packages where functions have changed, which show the change at its largest.
func (s *session) benchmarks() (w ab.Benchmarks) {
	if s.Bench != "" {
		return ab.Benchmarks{Packages: s.Packages, Pattern: s.Bench}
	}
	var names []string
	for _, isNear := range []bool{true, false} {
		for _, p := range s.analysis.Packages {
			known := len(names)
			for name, isUnchanged := range p.Benchmarks {
				if isNear == (len(p.Subjects) > 0) && (isUnchanged || !s.keepsOwn[p.ImportPath]) {
					names = append(names, name)
				}
			}
			if len(names) > known {
				w.Packages = append(w.Packages, p.Package)
			}
		}
		if len(names) > 0 {
			break
		}
	}
	w.Pattern = anyOf(names)
	return w
}

func (s *session) replayed() (_ ab.Workload, old, now gotool.Edits) {
	var w ab.Benchmarks
	var patterns []string
	old, now = gotool.Edits{}, gotool.Edits{}
	for _, r := range s.replays {
		w.Packages, patterns = append(w.Packages, r.pkg), append(patterns, r.Pattern)
		maps.Copy(old, r.Old)
		maps.Copy(now, r.New)
	}
	w.Pattern = strings.Join(patterns, "|")
	return w, old, now
}

func (s *session) compare(ctx context.Context, w ab.Workload, old, now gotool.Edits) (*compare.Report, error) {
	variants := []*ab.Variant{{Name: s.OldName, Edits: old}, {Name: s.NewName, Edits: now}}
	for _, v := range variants {
		defer v.Close()
	}
	options := ab.Options{Budget: s.Budget - s.searching.Truncate(time.Second), Threshold: compare.Tolerance}
	result, err := ab.Compare(ctx, w, variants, options, s.reporter)
	if err != nil {
		return nil, err
	}
	if s.BlamesGains || slices.ContainsFunc(result.Trials, (*ab.Trial).HasLoss) {
		blame.FindLines(ctx, result, s.reporter)
	}
	return &result.Report, ctx.Err()
}

// judge goes by the time. Memory counts only as a gain, where the time is no worse.
func (s *session) judge(measured *compare.Report, workload string) {
	s.Rows, s.Warnings = measured.Rows, append(s.Warnings, measured.Warnings...)
	s.Lines = measured.Lines
	s.measured = &compare.Report{
		Old: s.OldName, New: s.NewName, OfCommands: measured.OfCommands, Rows: measured.Rows, Lines: measured.Lines,
	}
	var timed, worse, better, undecided, leaning int
	var savesMemory, costsMemory bool
	for _, row := range measured.Rows {
		if slices.Contains([]string{compare.Allocs, compare.Bytes, compare.PeakBytes}, row.Unit.Name) {
			savesMemory = savesMemory || row.Verdict == compare.Better
			costsMemory = costsMemory || row.Verdict == compare.Worse
		}
		if row.Unit.Name != compare.Time && row.Unit.Name != compare.WallTime || row.Verdict == compare.Missing {
			continue
		}
		timed++
		switch {
		case row.Verdict == compare.Worse:
			worse++
		case row.Verdict == compare.Better:
			better++
		case compare.Gate{Threshold: compare.Tolerance}.Outcome(row, measured.Rows) != compare.Passed:
			undecided++
			if !(row.Ratio < 1+compare.Tolerance) {
				leaning++
			}
		}
	}
	of := func(n int, state string) string {
		return fmt.Sprintf("%d of %s %s", n, unit.Count(timed, "timing"), state)
	}
	switch {
	case worse > 0:
		s.Speed, s.SpeedReason = compare.Worse, of(worse, "slower")
	case better > 0 && leaning == 0:
		s.Speed, s.SpeedReason = compare.Better, of(better, "faster")
		if undecided > 0 {
			s.SpeedReason += fmt.Sprintf(", and %d undecided with no sign of a loss", undecided)
		}
	case undecided > 0 || timed == 0:
		s.SpeedReason = of(undecided, "may be slower; raise -budget")
	case savesMemory && !costsMemory:
		s.Speed, s.SpeedReason = compare.Better, "less memory, and no loss of time"
	default:
		s.Speed, s.SpeedReason = compare.Same, fmt.Sprintf("no loss of %.0f%% or more", 100*compare.Tolerance)
	}
	s.Workload = workload
	if costsMemory {
		s.Warnings.Add("more-memory", "the new code takes more memory; the verdict on speed goes by time alone")
	}
}

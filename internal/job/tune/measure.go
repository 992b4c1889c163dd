package tune

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"maps"
	"os"
	"slices"
	"strings"
	"time"

	"example.com/hotpath/internal/data/recording"
	"example.com/hotpath/internal/gocode/gotool"
	"example.com/hotpath/internal/measure/ab"
	"example.com/hotpath/internal/measure/capture"
	"example.com/hotpath/internal/measure/compare"
	"example.com/hotpath/internal/sys/cgroup"
	"example.com/hotpath/internal/sys/notice"
	"example.com/hotpath/internal/sys/proc"
	"example.com/hotpath/internal/target"
)

// A session is the state of tuning something that can be run.
type session struct {
	*Report
	Options
	reporter notice.Reporter
	workload ab.Executable
	input    *os.File // the program's, or nil
	scratch  string
}

func (r *Report) measure(ctx context.Context, t target.Target, o Options, reporter notice.Reporter) (err error) {
	defer target.LendBuildCache(ctx, reporter)()
	defer reporter.Progress("loading")()
	s := &session{Report: r, Options: o, reporter: reporter}
	if s.scratch, err = proc.Scratch(ctx); err != nil {
		return err
	}
	defer os.RemoveAll(s.scratch)
	if err := s.record(ctx, t); err != nil {
		return err
	}
	h, length, err := s.probe(ctx)
	if err != nil {
		return err
	}

	// Each gets a few runs whatever the budget, so long ones leave time for fewer settings.
	const fewestRuns, fewestSettings = 4, 3
	most := min(max(int(o.Budget/(fewestRuns*length)), fewestSettings), mostSettings)
	s.workload.Quick, s.workload.Precision = true, 0.05
	r.plan(h, o.Memory, cgroup.MemoryLimit(os.DirFS("/")), most)
	if _, err := s.compare(ctx, r.Trials, o.Budget/3); err != nil {
		return err
	}
	// The best of several is partly luck, so it is measured afresh, and with most of the time.
	if likely := r.pick(func(*Trial) bool { return true }); likely != nil {
		s.workload.Precision = 0.03
		if _, err := s.compare(ctx, []*Trial{r.Trials[0], likely}, o.Budget*2/3); err != nil {
			return err
		}
	}
	r.choose(h)
	if o.PGO {
		return s.tryProfile(ctx)
	}
	return nil
}

// plan sets the bound and the trials. Today's setting is what the workload inherits from hotpath.
func (r *Report) plan(h heap, memory, cgroup int64, most int) {
	today := parseSetting(os.Getenv("GOGC"), os.Getenv("GOMEMLIMIT"))
	if today != (setting{percent: 100}) {
		r.Warnings.Add("inherited-setting", "today's setting is taken from the environment: GOGC=%s GOMEMLIMIT=%s",
			cmp.Or(os.Getenv("GOGC"), "100"), cmp.Or(os.Getenv("GOMEMLIMIT"), "off"))
	}
	r.setBound(memory, cgroup, h.peak(today))
	r.Trials = []*Trial{newTrial(setting{})}
	if h.live == 0 { // it never collects, so there is nothing to save, and no telling which limit is safe
		return
	}
	for _, s := range h.settings(float64(r.Bound), today, h.peak(today) <= float64(r.Bound), most) {
		t := newTrial(s)
		if s.limit == 0 && today.limit > 0 { // or it would be measured with a limit that the advice lacks
			t.Env["GOMEMLIMIT"] = "off"
		}
		r.Trials = append(r.Trials, t)
	}
}

// record settles the workload, and takes its CPU profile.
func (s *session) record(ctx context.Context, t target.Target) error {
	packages, err := t.Packages(ctx)
	if err != nil {
		return err
	} else if len(packages) > 1 {
		return fmt.Errorf("%s is %d packages, and settings are for one process; name one", strings.Join(t.Names, " "), len(packages))
	}
	s.workload.Package = packages[0]
	isProgram, err := t.IsProgram(packages)
	if err != nil {
		return err
	}
	var recorded *recording.Recording
	if isProgram {
		recorded, err = s.recordProgram(ctx, t)
	} else {
		recorded, err = s.recordBenchmarks(ctx, t, packages)
	}
	if err != nil {
		return err
	}
	defer recorded.Close()
	s.profile, s.ExitStatus = recorded.Profiles[recording.CPU], recorded.ExitStatus
	return nil
}

func (s *session) recordProgram(ctx context.Context, t target.Target) (r *recording.Recording, err error) {
	s.workload.Args = t.Args
	options := capture.ProgramOptions{Args: t.Args, Stdout: io.Discard, Stderr: io.Discard, Limit: s.Budget}
	if s.input, err = ab.KeepInput(ctx, t.Stdin, s.scratch, s.reporter, &s.Warnings); err != nil {
		return nil, err
	} else if s.input != nil {
		s.workload.Stdin, options.Stdin = s.input, s.input
	}
	r, err = capture.FiniteProgram(ctx, s.workload.Package, options, s.reporter)
	if errors.Is(err, capture.ErrEndless) {
		return nil, fmt.Errorf("%w; give it less work or raise -budget, or for a service give its URL", err)
	}
	return r, err
}

// recordBenchmarks fixes the iterations of each, so that every run does the same work.
func (s *session) recordBenchmarks(ctx context.Context, t target.Target, packages []gotool.Package) (*recording.Recording, error) {
	const inAll, shortest = 1500 * time.Millisecond, 200 * time.Millisecond
	t.Bench.MayTrace, t.Bench.Budget = false, s.Budget
	r, err := capture.RecordBenchmarks(ctx, packages, t.Bench, s.reporter)
	if err != nil {
		return nil, t.WithExample(err, packages)
	}
	each := max(inAll/time.Duration(len(r.Benchmarks)), shortest)
	for _, b := range r.Benchmarks {
		iterations := float64(b.Iterations)
		if b.NsPerOp > 0 && t.Bench.Time == "" {
			iterations = min(max(float64(each)/b.NsPerOp, 1), 1e9)
		}
		name := "Benchmark" + strings.TrimPrefix(b.Name, "Benchmark")
		s.workload.Tests = append(s.workload.Tests, []string{
			"-test.run=^$", "-test.bench=" + capture.Exactly(name), fmt.Sprintf("-test.benchtime=%.0fx", iterations),
		})
	}
	return r, nil
}

// compare measures some trials against the first, whose speedup is known. It returns their changes in CPU time.
func (s *session) compare(ctx context.Context, trials []*Trial, budget time.Duration) (changes []compare.Row, err error) {
	var variants []*ab.Variant
	for _, t := range trials {
		v := &ab.Variant{Name: t.label(), Env: t.assignments(), Flags: t.BuildFlags}
		defer v.Close()
		variants = append(variants, v)
	}
	result, err := ab.Compare(ctx, s.workload, variants, ab.Options{Budget: budget}, s.reporter)
	if err != nil {
		return nil, err
	}
	for _, w := range result.Warnings {
		s.Warnings.Add(w.Code, "%s", w.Message)
	}
	// Each unit has a row for each later trial, or one for the only one.
	first, later, rows := trials[0], trials[1:], map[string][]compare.Row{}
	for _, row := range result.Rows {
		rows[row.Unit.Name] = append(rows[row.Unit.Name], row)
	}
	changes = rows[compare.CPUTime]
	if len(changes) == 0 { // the runs have ended at an exit status that differs
		return nil, fmt.Errorf("the program ends otherwise under some settings, so none was measured: %v",
			slices.DeleteFunc(result.Outputs, func(o compare.Output) bool { return o.Verdict == compare.Same }))
	}
	if first.CPU == 0 {
		cpu, peak := changes[0].Old, rows[compare.PeakBytes][0].Old
		if len(later) == 0 {
			cpu, peak = changes[0].New, rows[compare.PeakBytes][0].New
		}
		first.CPU, first.Peak, first.IsPeakBound = cpu.Median, int64(peak.Median), peak.AtMost
	}
	for i, t := range later {
		peak := rows[compare.PeakBytes][i].New
		t.Speedup, t.CPU, t.Verdict = first.Speedup/changes[i].Ratio, first.CPU*changes[i].Ratio, changes[i].Verdict
		t.Peak, t.IsPeakBound = int64(peak.Median), peak.AtMost
		if t.Verdict != compare.Worse && rows[compare.WallTime][i].Verdict == compare.Worse {
			t.Objection = takesLonger
		}
		streams := len(result.Outputs) / len(later)
		t.Objection = cmp.Or(s.weigh(result.Outputs[i*streams:][:streams]), t.Objection)
	}
	return changes, nil
}

// weigh returns what a trial's output has against it, or "".
func (s *session) weigh(outputs []compare.Output) string {
	for _, o := range outputs {
		if o.Verdict == compare.Differs {
			return "its " + string(o.Stream) + " differs"
		} else if o.Verdict == compare.Varies && o.Stream != compare.Stderr {
			s.Warnings.Add("output-varies", "the program's %s varies from run to run, so only the rest of it was compared", o.Stream)
		}
	}
	return ""
}

// assignments returns the environment as NAME=VALUE, in order.
func (t *Trial) assignments() (list []string) {
	for _, name := range slices.Sorted(maps.Keys(t.Env)) {
		list = append(list, name+"="+t.Env[name])
	}
	return list
}

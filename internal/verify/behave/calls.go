package behave

import (
	"bufio"
	"cmp"
	"context"
	"io"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"example.com/hotpath/internal/gocode/gotool"
	"example.com/hotpath/internal/sys/proc"
	"example.com/hotpath/internal/verify/behave/input"
	"example.com/hotpath/internal/verify/behave/wire"
)

// realCalls is what is known from the calls that the tests and the program make by themselves.
type realCalls struct {
	tested  []gotool.Package
	records []wire.Record // of their tests, on the new side
	elapsed time.Duration // that all the recorded runs have taken
	seeds   []wire.Case

	agreed      map[string]int    // by subject
	doubts      map[string]string // by subject: a difference that could not be confirmed
	inProgram   map[string]bool
	initialised []wire.Hit
	// The counters that the tests and the program moved.
	byTests, byProgram map[int]bool
}

// cover reports whether a real call moved a counter, in a run that was compared for a subject.
// The caller of Compare compares what the program prints.
func (r *realCalls) cover(subject string, counter int) bool {
	return r.byProgram[counter] || r.byTests[counter] && r.agreed[subject] > 0 ||
		slices.ContainsFunc(r.initialised, func(hit wire.Hit) bool { return hit.Counter() == counter })
}

func moved(records []wire.Record) map[int]bool {
	counters := map[int]bool{}
	for _, record := range records {
		for _, hit := range record.Hits {
			counters[hit.Counter()] = true
		}
	}
	return counters
}

// record runs a command of a side with its calls recorded. It may fail, or be cut short: the calls until then serve.
func (c *comparison) record(
	ctx context.Context, s *side, isProgram bool, command func(context.Context) *proc.Cmd,
) ([]wire.Record, error) {
	setup := s.setup
	if isProgram && c.New.Name == "main" { // which has its import path only in a test
		setup.Package = "main"
	}
	setup.Log, setup.Watches = filepath.Join(s.dir, "calls"), map[int]wire.Watch{}
	for name, decl := range s.Decls {
		if isSubject := c.subjects[name] != nil; isSubject || c.model.Func(decl.Func) != nil || c.mayPin(name) {
			setup.Watches[decl.Entry] = wire.Watch{Name: name, Func: decl.Func, Inner: isSubject}
		}
	}
	if err := os.WriteFile(setup.Log, nil, 0o666); err != nil {
		return nil, err
	}
	limited, cancel := context.WithTimeout(ctx, max(c.Budget/5, 2*time.Second))
	defer cancel()
	cmd := command(limited)
	if err := s.instruct(cmd, setup); err != nil {
		return nil, err
	}
	start := time.Now()
	_ = cmd.Run()
	c.calls.elapsed += time.Since(start)
	log, err := os.Open(setup.Log)
	if err != nil {
		return nil, err
	}
	defer log.Close()
	return readRecords(log), ctx.Err()
}

// recordTests runs the tests that have been chosen.
func (c *comparison) recordTests(ctx context.Context, s *side) (all []wire.Record, err error) {
	for _, p := range c.calls.tested {
		records, err := c.recordTestsOf(ctx, s, p)
		if err != nil {
			return nil, err
		}
		all = append(all, records...)
	}
	return all, nil
}

// recordTestsOf runs either side in the folder of the new one, so that both find the same files at the same paths.
func (c *comparison) recordTestsOf(ctx context.Context, s *side, p gotool.Package) ([]wire.Record, error) {
	binary := s.binary
	if p.Dir != c.New.Dir {
		var err error
		if binary, err = s.buildImporter(ctx, p); err != nil {
			return nil, ctx.Err() // its calls were only a help
		}
	}
	return c.record(ctx, s, false, func(ctx context.Context) *proc.Cmd {
		return p.TestCommand(ctx, s.toolchain, binary, "-test.parallel=1", "-test.bench=.", "-test.benchtime=1x")
	})
}

// captureTests runs the package's tests, and then those of importers for as long as some subject has not been called.
func (c *comparison) captureTests(ctx context.Context) error {
	const mostImporters = 2
	tests := func(p gotool.Package) int { return len(p.TestGoFiles) + len(p.XTestGoFiles) }
	importers := slices.Clone(c.Importers)
	slices.SortStableFunc(importers, func(a, b gotool.Package) int { return tests(b) - tests(a) })
	importers = importers[:min(len(importers), mostImporters)]
	isUncalled := func(subject Subject) bool {
		isCall := func(record wire.Record) bool { return record.Name == subject.Name }
		return len(subject.Lines) > 0 && !slices.ContainsFunc(c.calls.records, isCall)
	}
	for _, p := range slices.Insert(importers, 0, c.sides[after].listed) {
		if tests(p) == 0 || !slices.ContainsFunc(c.Subjects, isUncalled) {
			continue
		}
		records, err := c.recordTestsOf(ctx, c.sides[after], p)
		if err != nil {
			return err
		}
		c.calls.tested, c.calls.records = append(c.calls.tested, p), append(c.calls.records, records...)
		c.addSeeds(ctx, records)
	}
	c.calls.byTests = moved(c.calls.records)
	return nil
}

func (c *comparison) addSeeds(ctx context.Context, records []wire.Record) {
	for _, record := range records {
		if record.Type != nil {
			c.model.AddType(record.Type)
		}
		input.Learn(&c.sides[after].TestLiterals, record.Steps)
	}
	c.pin(ctx, records)
	c.calls.seeds = append(c.calls.seeds, c.model.Seeds(records)...)
}

func (c *comparison) captureProgram(ctx context.Context) error {
	if c.Program == nil {
		return nil
	}
	c.reporter.Doing("capturing the calls that " + c.Program.ImportPath + " makes")
	s, edits := c.sides[after], maps.Clone(c.sides[after].Edits)
	edits[filepath.Join(c.Program.Dir, "zz_hotpath_verify.go")] = s.Starter("main")
	program, binary := c.Program.Edited(edits), filepath.Join(s.dir, "program.exe")
	build := gotool.Build{Output: binary, LinkFlags: []string{"-s", "-w"}}
	if _, err := program.BuildProgram(ctx, s.toolchain, build); err != nil {
		return err
	}
	records, err := c.record(ctx, s, true, func(ctx context.Context) *proc.Cmd {
		cmd := proc.Command(ctx, binary, c.Args...)
		cmd.Env = cmd.Environ()
		return cmd
	})
	c.addSeeds(ctx, records)
	c.calls.byProgram, c.calls.inProgram = moved(records), map[string]bool{}
	for _, subject := range c.Subjects {
		c.calls.inProgram[subject.Name] = slices.ContainsFunc(subject.Lines, func(line Line) bool {
			return slices.ContainsFunc(s.Lines[line], func(counter int) bool { return c.calls.byProgram[counter] })
		})
	}
	return err
}

// A realCall is a function and its arguments, as far as a caller can see them.
type realCall struct {
	name string
	args uint64
}

// A transcript has the records of each call in one run of the tests, in an order that goroutines do not change.
type transcript map[realCall][]wire.Record

func newTranscript(records []wire.Record) transcript {
	t := transcript{}
	for _, record := range records {
		if call := (realCall{record.Name, record.Before}); record.Before != 0 {
			t[call] = append(t[call], record)
		}
	}
	for _, records := range t {
		slices.SortFunc(records, compareRecords)
	}
	return t
}

// compareRecords is blind to order within a value: a few runs cannot tell whether a map has decided that.
func compareRecords(a, b wire.Record) int {
	return slices.CompareFunc(a.Facets, b.Facets, func(a, b wire.Facet) int { return cmp.Compare(a.Bag, b.Bag) })
}

func (t transcript) agrees(other transcript, call realCall) bool {
	return slices.CompareFunc(t[call], other[call], compareRecords) == 0
}

// compareRealCalls runs the tests on the old side too, if that can tell more about some subject than made-up input has.
func (c *comparison) compareRealCalls(ctx context.Context) error {
	const rounds = 5
	now := newTranscript(c.calls.records)
	open := map[string]bool{}
	for _, f := range c.verdicts() {
		open[f.Name] = f.Verdict == Unchecked || f.Verdict == Same && c.obstacle(f.Name) != ""
	}
	calls := slices.DeleteFunc(slices.Collect(maps.Keys(now)), func(call realCall) bool {
		return !slices.ContainsFunc(c.below(call.name), func(name string) bool { return open[name] })
	})
	if len(calls) == 0 {
		return nil
	}
	slices.SortFunc(calls, func(a, b realCall) int {
		return cmp.Or(len(now[a][0].Call)-len(now[b][0].Call), strings.Compare(now[a][0].Call, now[b][0].Call))
	})
	c.reporter.Doing("comparing the calls that the tests make")
	records, err := c.recordTests(ctx, c.sides[before])
	old := newTranscript(records)
	c.calls.agreed = map[string]int{}
	calls = slices.DeleteFunc(calls, func(call realCall) bool {
		if c.isExplained(call.name, old[call], now[call]) {
			return true
		}
		c.calls.doubts[call.name] = "its results in the tests differ, but so may those of two runs of the old code"
		return false
	})
	deadline, sides := time.Now().Add(c.Budget/2), [2]transcript{old, now}
	for round := 0; round < 2*rounds && len(calls) > 0 && err == nil; round++ {
		if time.Now().After(deadline) {
			return nil
		}
		side := 1 - round%2
		records, err = c.recordTests(ctx, c.sides[side])
		again, unsteady := newTranscript(records), map[string]bool{}
		for call := range sides[side] {
			unsteady[call.name] = unsteady[call.name] || len(again[call]) > 0 && !again.agrees(sides[side], call)
		}
		calls = slices.DeleteFunc(calls, func(call realCall) bool { return unsteady[call.name] || len(again[call]) == 0 })
	}
	for _, call := range calls {
		delete(c.calls.doubts, call.name)
		c.calls.agreed[call.name] = 0
		c.addFinding(call.name, c.realFinding(old[call], now[call]))
	}
	return err
}

// isExplained counts the calls on which the sides agree, and reports whether nothing remains to be looked into.
func (c *comparison) isExplained(name string, old, now []wire.Record) bool {
	isIn := func(records []wire.Record) func(wire.Record) bool {
		return func(record wire.Record) bool {
			_, found := slices.BinarySearchFunc(records, record, compareRecords)
			return found
		}
	}
	// With more or fewer calls, as with a cache or with other tests, the state behind the arguments need not be the same.
	if len(old) != len(now) && (len(old) == 0 || slices.ContainsFunc(now, isIn(old))) {
		c.calls.agreed[name] += min(len(old), 1)
		return true
	} else if slices.CompareFunc(old, now, compareRecords) != 0 {
		return false
	}
	c.calls.agreed[name] += len(now)
	if len(now) == 1 && !slices.EqualFunc(old[0].Facets, now[0].Facets, isSameFacet) {
		c.calls.doubts[name] = "its results in the tests come in another order, which may be that of a map"
	}
	return true
}

func (c *comparison) realFinding(old, now []wire.Record) *finding {
	i := 0
	for compareRecords(old[i], now[i]) == 0 {
		i++
	}
	f := &finding{isReal: true, example: &Example{Call: now[i].Name + "(" + now[i].Call + ")"}}
	for j, facet := range old[i].Facets {
		if other := now[i].Facets[j]; facet.Bag != other.Bag && f.reason == "" {
			f.reason = "in a call that the tests make, " + whatDiffers(facet.Key, [2]*wire.Facet{})
			f.isPlain = isPlain(facet.Part, [2]*wire.Facet{&facet, &other})
			f.example.Old, f.example.New = clip(facet.Text, other.Text)
		}
	}
	f.ran = c.below(now[i].Name)
	return f
}

// readRecords returns the whole records of a log, whose writer may have been killed.
func readRecords(log io.Reader) (records []wire.Record) {
	for buffered := bufio.NewReader(log); ; {
		var record wire.Record
		if wire.Read(buffered, &record) != nil {
			return records
		}
		records = append(records, record)
	}
}

package explain

import (
	"context"
	"errors"
	"maps"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"example.com/hotpath/internal/advice/allocator"
	"example.com/hotpath/internal/advice/rule"
	"example.com/hotpath/internal/advice/rules"
	"example.com/hotpath/internal/attribute"
	"example.com/hotpath/internal/finding"
	"example.com/hotpath/internal/gocode/facts"
	"example.com/hotpath/internal/gocode/gotool"
	"example.com/hotpath/internal/gocode/origin"
	"example.com/hotpath/internal/gocode/srcfile"
)

// compileTimeout bounds the wait for go, which may have to compile all of a program's
// dependencies before their types are known. What it finishes stays in its cache.
const compileTimeout = 15 * time.Second

// advise reads the source of the costly lines, and applies the rules to it.
// It reports whether there is more to charge the samples by.
func (a *analysis) advise(ctx context.Context, tallies map[*attribute.Site]*attribute.Tally) (bool, error) {
	heat := a.heatOf(tallies)
	files := heat.worthReading()
	isDump := a.summaryResource() == finding.Wait && a.countsGoroutines()
	if a.options.NoRules || len(files) == 0 || isDump {
		return false, nil
	}
	selection := gotool.SelectFiles(files)
	selection.Flags, selection.Edits = a.options.BuildFlags, a.options.Edits
	tests := slices.ContainsFunc(a.Runs, func(r *attribute.Run) bool { return r.IsBenchmark })
	// A rewrite must know of the tests that use what it changes.
	options := facts.Options{Tests: tests || a.options.JustBuilt, Notes: true, TestNotes: tests && heat.needsTestBuild}

	timeout := compileTimeout
	if len(a.options.Edits) > 0 { // source as it was before an edit may have to be checked along with all that it imports
		timeout *= 8
	}
	limited, cancel := context.WithTimeout(ctx, timeout)
	defer cancel()
	if a.options.JustBuilt {
		limited = ctx
	}
	program, err := facts.Load(limited, selection, options)
	const instead = "so the findings come from the profile alone"
	switch {
	case ctx.Err() != nil:
		return false, ctx.Err()
	case errors.Is(err, context.DeadlineExceeded):
		a.Warnings.Add("no-types", `go did not compile the source within %v, %s; run "go build ./..." in %s and try again`,
			timeout, instead, finding.DisplayPath(selection.WorkDir))
	case errors.Is(err, gotool.ErrNoGo):
		a.Warnings.Add("no-types",
			"there is no go command on PATH to read the source with, %s; install Go from go.dev/dl", instead)
	case errors.As(err, new(*gotool.TooNewError)), errors.Is(err, gotool.ErrNoBuildCache):
		a.Warnings.Add("no-types", "the findings come from the profile alone, as %v", err)
	case err != nil:
		a.Warnings.Add("no-types", "the source does not type-check, %s: %s", instead, firstLine(err))
	case len(program.Broken) > 0 && errors.As(program.Broken[0], new(*gotool.TooNewError)):
		a.Warnings.Add("no-types", "a package's findings come from the profile alone, as %v", program.Broken[0])
	case len(program.Broken) > 0:
		a.Warnings.Add("no-types", "a package does not type-check, so its findings come from the profile alone: %s",
			firstLine(program.Broken[0]))
	}
	if err != nil {
		return false, nil
	}
	a.Program, a.reading = program, reading{selection, options, heat}
	matches, err := rules.Find(program, heat.covers)
	allocators, allocatorsErr := allocator.Find(program, heat.covers)
	if err := errors.Join(err, allocatorsErr); err != nil {
		a.Warnings.Add("rule-failed", "%s", firstLine(err))
	}
	a.Identify(allocators)
	a.Register(matches)
	return len(a.Matches)+len(a.Allocators) > 0, nil
}

func firstLine(err error) string {
	line, _, _ := strings.Cut(err.Error(), "\n")
	return line
}

// A heat says which lines of the files on this machine are on a measured stack.
// A file that has changed since it was profiled has none.
type heat struct {
	lines  map[string][]int
	shares map[string]float64 // of the costliest line
	// Generic code and test code are compiled only with the tests.
	needsTestBuild bool
}

func (a *analysis) heatOf(tallies map[*attribute.Site]*attribute.Tally) heat {
	h := heat{lines: map[string][]int{}, shares: map[string]float64{}}
	stale := map[string]bool{}
	for s, t := range tallies {
		if s == nil || s.Line <= 0 {
			continue
		}
		file, err := a.Open(s.Node)
		if origin.IsRenamed(s.File) || err != nil {
			h.addRenamed(a, s, t)
			continue
		}
		if !strings.HasSuffix(s.File, ".go") {
			continue
		}
		path := file.Path
		// The toolchain's own commands take minutes to compile, and are not the user's to change.
		if strings.HasPrefix(s.Name, "cmd/") && !a.options.JustBuilt && filepath.IsAbs(finding.DisplayPath(path)) {
			return heat{}
		}
		a.Paths[s.File], h.lines[path] = path, append(h.lines[path], int(s.Line))
		if share := t.LargestShare(); share >= worthReading {
			h.shares[path] = max(h.shares[path], share)
			isGeneric, isCostlyTest := strings.Contains(s.Name, "["), s.InTest && t.Score() > 0.5
			h.needsTestBuild = h.needsTestBuild || isGeneric || isCostlyTest
			stale[path] = stale[path] || file.Drift(s.Name, int(s.StartLine), []int{int(s.Line)}) != ""
		}
	}
	for name, path := range a.Paths {
		slices.Sort(h.lines[path])
		if stale[path] {
			delete(a.Paths, name)
			delete(h.lines, path)
			delete(h.shares, path)
		}
	}
	return h
}

// addRenamed adds a line that has its name from a //line directive, which is in some file of the package.
func (h heat) addRenamed(a *analysis, s *attribute.Site, t *attribute.Tally) {
	path, sources := filepath.FromSlash(s.File), a.GoFilesOf(origin.PackageOf(s.Name))
	if a.FilesOf(s.Node) == nil {
		return
	}
	// The compiler's messages quote source, so a profile must not pick the folder.
	if file, err := a.Finder.Open(sources[0], srcfile.Hint{}); err != nil || file.Path != sources[0] {
		return
	}
	a.Paths[s.File], h.lines[path] = path, append(h.lines[path], int(s.Line))
	h.shares[sources[0]] = max(h.shares[sources[0]], t.LargestShare())
}

func (h heat) covers(span rule.Span) bool {
	lines := h.lines[span.File]
	i, _ := slices.BinarySearch(lines, span.First)
	return i < len(lines) && lines[i] <= span.Last
}

// worthReading returns the files of the costliest packages, from the costliest down.
func (h heat) worthReading() []string {
	const mostPackages = 16
	dirs := map[string]bool{}
	shares := maps.Clone(h.shares)
	maps.DeleteFunc(shares, func(_ string, share float64) bool { return share < attribute.WorthShowing/2 })
	return slices.DeleteFunc(attribute.Heaviest(shares, strings.Compare), func(file string) bool {
		if len(dirs) < mostPackages {
			dirs[filepath.Dir(file)] = true
		}
		return !dirs[filepath.Dir(file)]
	})
}

// Package explain names the lines of the user's own code that cost the most, and says why.
//
// The runs are charged to lines, the rules read the source of the costly ones, and the runs are
// charged again, divided by the rules that claim their samples. The costliest tallies become findings.
package explain

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"example.com/hotpath/internal/attribute"
	"example.com/hotpath/internal/data/recording"
	"example.com/hotpath/internal/finding"
	"example.com/hotpath/internal/gocode/gotool"
	"example.com/hotpath/internal/gocode/origin"
	"example.com/hotpath/internal/gocode/srcfile"
	"example.com/hotpath/internal/measure/trace"
	"example.com/hotpath/internal/profile"
)

// Options says how to explain.
type Options struct {
	// Own has import paths of the user's code. Without any, that is inferred.
	Own []string
	// NoRules leaves the source unread, beyond the lines that are shown.
	NoRules bool
	// NoRewrites saves the time of finding out which findings are fixable.
	NoRewrites bool
	// FixableFirst gives a sample that several rules explain to one whose rewrite accepts the code.
	FixableFirst bool
	// BuildFlags and Edits are those with which the program was built.
	BuildFlags []string
	Edits      gotool.Edits
	// Search says where to look for source. Its Reach is at most Nearby.
	Search srcfile.Options
	// JustBuilt is for packages that were just built. It reads their source wherever that is, and
	// waits for go however long it takes to compile, even the toolchain's own commands.
	JustBuilt bool
	// Trace is an execution trace of the program. A recording's own is read if there is none.
	Trace *trace.Trace
}

// An analysis is the state of making one report.
type analysis struct {
	Report
	*attribute.Charger
	options     Options
	isService   bool
	goroutines  *profile.Profile                     // or nil
	unexplained map[*attribute.Site]*attribute.Tally // what no rule took of the lines that one explains
}

// countsGoroutines reports whether a share of waiting is one of goroutines, and not of time.
func (a *analysis) countsGoroutines() bool { return a.Nouns[finding.Wait] == "goroutines" }

// ErrNoOwnCode is the error for an Options.Own that is not in the profiles.
var ErrNoOwnCode = errors.New("matches no function with samples")

// Profiles explains profiles of one program.
func Profiles(ctx context.Context, profiles []*profile.Profile, options Options) (*Report, error) {
	usable := attribute.OneKindOfWaiting(profiles)
	r, err := attribute.NewRun(usable)
	if err != nil {
		return nil, err
	}
	a := newAnalysis(nil, options, r)
	if i := slices.IndexFunc(profiles, attribute.IsOfGoroutines); i >= 0 {
		a.goroutines = profiles[i]
	}
	if slices.ContainsFunc(profiles, func(p *profile.Profile) bool { return !slices.Contains(usable, p) && p != a.goroutines }) {
		a.Warnings.Add("unused-profile",
			"wall-clock, block and mutex profiles show the same waiting, so only the first of these kinds counts; explain the other by itself")
	}
	if err := errors.Join(a.findChanges(r), a.chooseOwnCode(options.Own)); err != nil {
		return nil, err
	}
	return a.report(ctx)
}

// newAnalysis looks for source in the recording, around the working folder, and then where
// it was built. The rules see it as it was. r may be nil.
func newAnalysis(r *recording.Recording, options Options, runs ...*attribute.Run) *analysis {
	search := r.Search(options.Search)
	search.Reach = cmp.Or(search.Reach, srcfile.Nearby)
	if options.JustBuilt { // the folder is then the user's choice, and not a recording's claim
		search.Dir = search.BuildDir
	}
	if len(options.Edits) > 0 {
		search.Checksums, search.Archive, search.Edits = nil, nil, options.Edits
	}
	finder := srcfile.NewFinder(search)
	if search.Archive != nil && !options.NoRules {
		options.Edits = finder.Edits()
	}
	return &analysis{Charger: attribute.New(attribute.OwnCode(r, nil, nil), finder, runs...), options: options}
}

// chooseOwnCode infers the user's code, and says where the profiles do not allow that.
func (a *analysis) chooseOwnCode(prefixes []string) error {
	var functions []profile.Function
	samples, isDamaged := 0, false
	for _, r := range a.Runs {
		for _, p := range r.Profiles() {
			functions, samples = append(functions, p.Functions...), samples+p.Samples.Len()
			isDamaged = isDamaged || len(p.Defects) > 0
		}
	}
	if t := a.options.Trace; t != nil {
		functions, samples = append(functions, t.Functions()...), samples+len(t.Stacks)
	}
	a.Code = origin.OfPrefixes(prefixes, "")
	if samples == 0 {
		return nil
	}
	if !slices.ContainsFunc(functions, func(f profile.Function) bool { return f.Name != "" }) {
		const noNames = "the profile has addresses and no names; put its binary before it: hotpath explain BINARY PROFILE"
		if !isDamaged {
			return errors.New(noNames)
		}
		a.Warnings.Add("no-names", noNames)
		return nil
	}
	a.Code = origin.Infer(functions, prefixes)
	switch {
	case len(prefixes) == 0 && !origin.IsGo(functions):
		a.Warnings.Add("not-go",
			"this is not a Go program, so all code counts as your own and causes are not known; -own PREFIX narrows it")
	case len(prefixes) > 0 &&
		!slices.ContainsFunc(functions, func(f profile.Function) bool { return a.Code.Contains(f.Name, f.File) }):
		return fmt.Errorf("-own %s %w; give an import path, such as %s",
			strings.Join(prefixes, ","), ErrNoOwnCode, append(origin.Projects(functions), "net/http")[0])
	}
	return nil
}

func (a *analysis) report(ctx context.Context) (*Report, error) {
	a.Own = a.Code.Names
	if a.hasProfiles() || a.options.Trace == nil {
		if err := a.explainProfiles(ctx); err != nil {
			return nil, err
		}
	}
	if a.options.Trace != nil {
		a.explainTrace(a.options.Trace)
	}
	finding.Identify(a.plainFindings()...)
	if !a.options.NoRewrites {
		a.findRewrites()
	}
	a.Warnings = append(a.Warnings, a.SourceWarnings(withoutMatches(a.Findings))...)
	return &a.Report, nil
}

func (a *analysis) explainProfiles(ctx context.Context) error {
	lines := a.Charge()
	a.waitNoun = a.Nouns[finding.Wait]
	a.summarise(lines)
	a.remarkOnCollector(lines)

	tallies := lines
	if claimed, err := a.advise(ctx, lines); err != nil {
		return err
	} else if claimed {
		tallies = a.Charge()
	}
	if a.options.NoRules {
		a.Allocations = slices.DeleteFunc(a.Costs(lines), func(c attribute.Cost) bool {
			return c.Direct.AllocBytes <= 0 || c.Path == ""
		})
	}
	a.find(tallies)
	if a.goroutines != nil {
		a.findPiles(a.goroutines)
	}
	a.findLive()
	a.checkTrust(lines)
	return nil
}

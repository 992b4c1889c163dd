// Package explain names the lines of the user's own code that cost the most,
// and says why.
//
// Each sample is charged to the user's line nearest to its leaf, and the frames
// below that line give its cause. A ledger holds those charges for one resource
// of one run; a tally adds up a line's shares over all runs; the costliest
// tallies become findings. In between, the rules read the source of the costly
// lines, and the samples are charged again, divided by the rules that claim them.
package explain

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"example.com/hotpath/internal/gocode/gotool"
	"example.com/hotpath/internal/gocode/srcfile"
	"example.com/hotpath/internal/profile"
)

// Options says how to explain.
type Options struct {
	// Own has import paths of the user's code. Without any, that is inferred.
	Own []string
	// NoRules leaves the source unread, beyond the lines that are shown.
	NoRules bool
	// BuildFlags and Edits are those with which the program was built.
	BuildFlags []string
	Edits      gotool.Edits
	// Search says where to look for source. Its Reach is at most Nearby.
	Search srcfile.Options
	// Patient is for packages that were just built. It reads their source wherever that is, and
	// waits for go however long it takes to compile, even the toolchain's own commands.
	Patient bool
}

// An analysis is the state of making one report.
type analysis struct {
	Report
	options    Options
	runs       []*run
	goroutines *profile.Profile // or nil
	own        ownCode
	sites      map[siteKey]*site
	finder     *srcfile.Finder
	// drifted says, for each file that has changed since it was profiled, how that shows.
	drifted map[string]string

	directives
	allocators  map[instruction]origin
	paths       map[string]string // on this machine, by name in the profiles
	matches     []*match
	unexplained map[*site]*tally    // what no rule took of the lines that one explains
	claims      map[string][]*claim // by path
}

// ErrNoOwnCode is the error for an Options.Own that is not in the profiles.
var ErrNoOwnCode = errors.New("matches no function with samples")

// Profiles explains profiles of one program.
func Profiles(ctx context.Context, profiles []*profile.Profile, options Options) (*Report, error) {
	usable := oneKindOfWaiting(profiles)
	r, err := newRun(usable)
	if err != nil {
		return nil, err
	}
	a := &analysis{options: options, runs: []*run{r}}
	a.useSource(nil)
	if i := slices.IndexFunc(profiles, isOfGoroutines); i >= 0 {
		a.goroutines = profiles[i]
	}
	if slices.ContainsFunc(profiles, func(p *profile.Profile) bool { return !slices.Contains(usable, p) && p != a.goroutines }) {
		a.warn("unused-profile", "wall-clock, block and mutex profiles show the same waiting, so only the first of these kinds counts; explain the other by itself")
	}
	if err := errors.Join(a.findChanges(r), a.chooseOwnCode(options.Own)); err != nil {
		return nil, err
	}
	return a.report(ctx)
}

func (a *analysis) chooseOwnCode(prefixes []string) error {
	var functions []profile.Function
	samples, isDamaged := 0, false
	for _, r := range a.runs {
		for i, m := range r.measurements {
			if i == 0 || m.Profile != r.measurements[i-1].Profile {
				functions, samples = append(functions, m.Functions...), samples+m.Samples.Len()
				isDamaged = isDamaged || len(m.Defects) > 0
			}
		}
	}
	goroot := findGoroot(functions)
	inferred := inferProjects(functions, goroot)
	switch {
	case samples == 0:
		a.own = ownPrefixes(prefixes, goroot)
	case !slices.ContainsFunc(functions, func(f profile.Function) bool { return f.Name != "" }):
		const noNames = "the profile has addresses and no names; put its binary before it: hotpath explain BINARY PROFILE"
		if !isDamaged {
			return errors.New(noNames)
		}
		a.own = ownPrefixes(prefixes, goroot)
		a.warn("no-names", noNames)
	case len(prefixes) > 0:
		a.own = ownPrefixes(prefixes, goroot)
		if !slices.ContainsFunc(functions, func(f profile.Function) bool { return a.own.contains(f.Name, f.File) }) {
			return fmt.Errorf("-own %s %w; give an import path, such as %s",
				strings.Join(prefixes, ","), ErrNoOwnCode, append(inferred, "net/http")[0])
		}
	case !isGo(functions):
		a.own = ownCode{contains: func(string, string) bool { return true }}
		a.warn("not-go", "this is not a Go program, so all code counts as your own and causes are not known; -own PREFIX narrows it")
	default:
		a.own = ownPrefixes(inferred, goroot)
	}
	return nil
}

func (a *analysis) report(ctx context.Context) (*Report, error) {
	a.Own, a.sites, a.drifted = a.own.names, map[siteKey]*site{}, map[string]string{}
	a.paths, a.claims = map[string]string{}, map[string][]*claim{}
	lines := a.tallies()
	a.summarise(lines)
	a.remarkOnCollector(lines)

	tallies := lines
	if claimed, err := a.advise(ctx, lines); err != nil {
		return nil, err
	} else if claimed {
		tallies = a.tallies()
	}
	if a.options.NoRules {
		a.Allocations = a.allocations(lines)
	}
	a.find(tallies)
	if a.goroutines != nil {
		a.findPiles(a.goroutines)
	}
	a.findLive()
	a.checkTrust(lines)
	return &a.Report, nil
}

func (a *analysis) warn(code, format string, args ...any) {
	a.Warnings.Add(code, format, args...)
}

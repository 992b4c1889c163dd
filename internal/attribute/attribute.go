// Package attribute charges the costs in profiles to the lines of the user's own code.
//
// Each sample is charged to the user's line nearest to its leaf, and the frames below that line
// give its cause. A Ledger holds those charges for one resource of one Run, and a Tally adds up a
// line's shares over all runs. Once rules have matched, charging again divides each line by their claims.
package attribute

import (
	"slices"

	"example.com/hotpath/internal/data/recording"
	"example.com/hotpath/internal/finding"
	"example.com/hotpath/internal/gocode/origin"
	"example.com/hotpath/internal/gocode/srcfile"
	"example.com/hotpath/internal/profile"
)

// A Charger charges the runs of one program.
type Charger struct {
	*Sources
	Code  origin.Code
	Runs  []*Run
	Nouns [finding.ResourceCount]string // what each share is a share of, once that is charged
	// Paths has the files on this machine that rules may claim lines of, by their names in the profiles.
	Paths   map[string]string
	Matches []*Match

	directives
	sites      map[siteKey]*Site
	Allocators map[instruction]makers
	claims     map[string][]*Claim // by path
}

// New returns a Charger that reads source through finder.
func New(own origin.Code, finder *srcfile.Finder, runs ...*Run) *Charger {
	return &Charger{Sources: NewSources(finder), Code: own, Runs: runs, Paths: map[string]string{}, sites: map[siteKey]*Site{}, claims: map[string][]*Claim{}}
}

// OwnCode returns the user's code: what is below the prefixes, or else what a recording
// says was built, or else what the profiles show. r may be nil.
func OwnCode(r *recording.Recording, profiles []*profile.Profile, prefixes []string) origin.Code {
	if r != nil && len(r.Packages) > 0 && len(prefixes) == 0 {
		var packages []origin.Package
		for _, p := range slices.Concat(r.Packages, r.Workspace) {
			packages = append(packages, origin.Package(p))
		}
		return origin.OfPackages(packages, r.Kind == recording.Program)
	}
	var functions [][]profile.Function
	for _, p := range profiles {
		functions = append(functions, p.Functions)
	}
	return origin.Infer(slices.Concat(functions...), prefixes)
}

package watch

import (
	"slices"

	"example.com/hotpath/internal/attribute"
	"example.com/hotpath/internal/gocode/origin"
	"example.com/hotpath/internal/profile"
)

// An owner tells the user's code from everyone else's, as explain does.
type owner struct {
	prefixes  []string
	code      origin.Code
	functions int  // the most that it has been inferred from
	found     bool // some code was the user's
}

// learn infers the user's code anew when the profiles have more to go by.
func (o *owner) learn(profiles ...*profile.Profile) {
	profiles = slices.DeleteFunc(profiles, func(p *profile.Profile) bool { return p == nil })
	functions := 0
	for _, p := range profiles {
		functions += len(p.Functions)
	}
	if o.code.Contains == nil || functions > o.functions {
		o.code, o.functions = attribute.OwnCode(nil, profiles, o.prefixes), functions
	}
}

// reader returns the lines of a profile's samples. byRoot is as for attribute.NewLineReader.
func (o *owner) reader(p *profile.Profile, byRoot bool) *attribute.LineReader {
	r := attribute.NewLineReader(p, o.code, byRoot)
	o.found = o.found || r.HasOwnCode()
	return r
}

package workbench

import (
	"cmp"
	"context"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"example.com/hotpath/internal/attribute"
	"example.com/hotpath/internal/data/input"
	"example.com/hotpath/internal/data/recording"
	"example.com/hotpath/internal/measure/trace"
	"example.com/hotpath/internal/profile"
	"example.com/hotpath/internal/sys/notice"
	"example.com/hotpath/internal/sys/remote"
	"example.com/hotpath/internal/target"
)

// An Input is what was measured of one run: a recording, or some profiles.
type Input struct {
	Name      string               // fit to show
	Recording *recording.Recording // nil for plain profiles
	Profiles  []Profile
	Warnings  []string

	trace   *trace.Trace // if that is all there is; the only profile is then made of it
	history *history     // nil unless it is read from a store
	shown   Range

	isSetUpMarked bool // see markSetUp
}

// A Profile is one of an input's. No two have the same kind.
type Profile struct {
	Kind string // cpu, heap and so on
	*profile.Profile
}

// Open makes the workbench of a target. If there are names of a base, it compares the two.
func Open(ctx context.Context, t target.Target, base []string, o Options, reporter notice.Reporter) (*Workbench, error) {
	defer reporter.Progress("reading the profiles")()
	if err := t.CheckServers(slices.Concat(t.Names, base)); err != nil {
		return nil, err
	}
	var before *Input
	in, err := Load(ctx, t, reporter)
	if err == nil && len(base) > 0 {
		t.Names, t.Comment = base, ""
		before, err = Load(ctx, t, reporter)
	}
	if err != nil {
		return nil, err
	}
	return New(ctx, in, before, o)
}

// Load reads a recording, a store, or profiles. Those of one kind are added up. If there
// is a base, it is subtracted as in pprof, and all must be of one kind.
func Load(ctx context.Context, t target.Target, reporter notice.Reporter) (*Input, error) {
	log := &notice.Log{Reporter: reporter}
	data, err := t.Read(ctx, log, kindOf)
	if err != nil {
		return nil, err
	}
	in := &Input{Name: nameOf(t.Names)}
	if len(t.Base) > 0 {
		in.Name += " less " + nameOf(t.Base)
	}
	switch {
	case data.Store != nil:
		h := &history{cmp.Or(t.Filter.Service, in.Name), data.Store, t.Filter}
		if in, err = h.read(ctx, Range{}, h.name); err != nil {
			return nil, err
		}
	case data.Trace != nil:
		in.trace, data.Profiles = data.Trace, []*profile.Profile{data.Trace.Profile()}
	case data.Recording != nil:
		in.setRecording(data.Recording)
		if len(in.Profiles) == 0 {
			return nil, fmt.Errorf("the recording %s has no profiles; record it again", t.Names[0])
		}
	}
	// The warnings of a recording have yet to be reported, and those of plain profiles to be kept.
	for _, warning := range in.Warnings {
		reporter.Warn(notice.Warning{Code: "input", Message: warning})
	}
	for _, warning := range log.Warnings() {
		in.Warnings = append(in.Warnings, warning.Message)
	}
	for _, p := range data.Profiles {
		in.Profiles = append(in.Profiles, Profile{kindOf(p), p})
	}
	return in, nil
}

func (in *Input) setRecording(r *recording.Recording) {
	in.Recording = r
	for _, t := range recording.Types() {
		if p := r.Profiles[t]; p != nil {
			in.Profiles, in.Warnings = append(in.Profiles, Profile{string(t), p}), append(in.Warnings, p.Defects...)
		}
	}
	for _, warning := range r.Warnings {
		in.Warnings = append(in.Warnings, warning.Message)
	}
}

// nameOf leaves out folders and queries, which a page that is passed on should not give away.
func nameOf(sources []string) string {
	name := sources[0]
	if u, err := remote.ParseURL(name); err == nil && input.IsURL(name) {
		name = u.Host + u.Path
	} else if name == "-" {
		name = "standard input"
	} else if path, err := filepath.Abs(name); err == nil {
		name = filepath.Base(path)
	}
	if len(sources) > 1 {
		return fmt.Sprintf("%s and %d more", name, len(sources)-1)
	}
	return name
}

// kindOf names a profile as a recording would, or else by what it measures.
func kindOf(p *profile.Profile) string {
	has := func(names ...string) bool {
		return slices.ContainsFunc(names, func(name string) bool { return p.TypeIndex(name) >= 0 })
	}
	switch {
	case has("cpu") && attribute.WallType(p) >= 0: // it must not be added to CPU time, nor compared with it
		return "wall"
	case has("cpu"):
		return string(recording.CPU)
	case has("alloc_space", "inuse_space"):
		return string(recording.Heap)
	case has("delay") && attribute.BlamesUnlock(p):
		return string(recording.Mutex)
	case has("delay"):
		return string(recording.Block)
	case len(p.SampleTypes) == 0:
		return "empty"
	}
	return cmp.Or(clip(p.SampleTypes[len(p.SampleTypes)-1].Name, 160), "unnamed")
}

func (in *Input) profiles() (profiles []*profile.Profile) {
	for _, p := range in.Profiles {
		profiles = append(profiles, p.Profile)
	}
	return profiles
}

// counterpart returns the profile to compare with p, or nil.
func (in *Input) counterpart(p Profile) *profile.Profile {
	for _, own := range in.Profiles {
		// Without samples, a mutex profile passes for a block profile.
		mayBeSame := len(in.Profiles) == 1 && min(own.Samples.Len(), p.Samples.Len()) == 0 &&
			slices.Equal(own.SampleTypes, p.SampleTypes)
		if own.Kind == p.Kind || mayBeSame {
			return own.Profile
		}
	}
	return nil
}

func (in *Input) kinds() string {
	var kinds []string
	for _, p := range in.Profiles {
		kinds = append(kinds, p.Kind)
	}
	return strings.Join(kinds, ", ")
}

// checksums is nil unless in is a recording.
func (in *Input) checksums() map[string]string {
	if in.Recording == nil {
		return nil
	}
	return in.Recording.Sources
}

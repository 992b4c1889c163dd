package workbench

import (
	"cmp"
	"context"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"example.com/hotpath/internal/data/input"
	"example.com/hotpath/internal/data/recording"
	"example.com/hotpath/internal/data/store"
	"example.com/hotpath/internal/job/explain"
	"example.com/hotpath/internal/job/pprof"
	"example.com/hotpath/internal/profile"
	"example.com/hotpath/internal/sys/notice"
	"example.com/hotpath/internal/sys/remote"
)

// An Input is what was measured of one run: a recording, or some profiles.
type Input struct {
	Name      string               // fit to show
	Recording *recording.Recording // nil for plain profiles
	Profiles  []Profile
	Warnings  []string

	history *history // nil unless it is read from a store
	shown   Range
}

// A Profile is one of an input's. No two have the same kind.
type Profile struct {
	Kind string // cpu, heap and so on
	*profile.Profile
}

// Load reads a recording, a store, or profiles. Those of one kind are added up. If there
// is a base, it is subtracted as in pprof, and all must be of one kind.
func Load(ctx context.Context, sources pprof.Sources, reporter notice.Reporter) (*Input, error) {
	in := &Input{Name: nameOf(sources.Profiles)}
	log := &notice.Log{Reporter: reporter}
	var profiles []*profile.Profile
	var err error
	switch {
	case len(sources.Base) > 0:
		in.Name += " less " + nameOf(sources.Base)
		profiles = make([]*profile.Profile, 1)
		profiles[0], err = pprof.Load(ctx, sources, log)
	case len(sources.Profiles) == 1 && recording.Is(sources.Profiles[0]):
		return in.openRecording(sources.Profiles[0], reporter)
	case len(sources.Profiles) == 1 && store.Is(sources.Profiles[0]):
		return openStore(ctx, sources, reporter)
	default:
		if sources.Input.Type == "" && (slices.ContainsFunc(sources.Profiles, recording.Is) || slices.ContainsFunc(sources.Profiles, store.Is)) {
			log.Warn(notice.Warningf("input", "among several sources, a recording or a store gives only its first profile; open it alone for the others"))
		}
		profiles, err = pprof.LoadKinds(ctx, sources, log, kindOf)
	}
	if err != nil {
		return nil, err
	}
	for _, warning := range log.Warnings() {
		in.Warnings = append(in.Warnings, warning.Message)
	}
	for _, p := range profiles {
		in.Profiles = append(in.Profiles, Profile{kindOf(p), p})
	}
	return in, nil
}

func (in *Input) openRecording(dir string, reporter notice.Reporter) (*Input, error) {
	r, err := recording.Open(dir)
	if err != nil {
		return nil, err
	}
	if in.setRecording(r); len(in.Profiles) == 0 {
		return nil, fmt.Errorf("the recording %s has no profiles; record it again", dir)
	}
	in.warn(reporter)
	return in, nil
}

func openStore(ctx context.Context, sources pprof.Sources, reporter notice.Reporter) (*Input, error) {
	s, err := store.Open(ctx, sources.Profiles[0], sources.Input.Remote)
	if err != nil {
		return nil, err
	}
	h := &history{cmp.Or(sources.Input.Filter.Service, nameOf(sources.Profiles)), s, sources.Input.Filter}
	in, err := h.read(ctx, Range{}, h.name)
	if err == nil {
		in.warn(reporter)
	}
	return in, err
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

func (in *Input) warn(reporter notice.Reporter) {
	for _, warning := range in.Warnings {
		reporter.Warn(notice.Warning{Code: "input", Message: warning})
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
	case has("cpu"):
		return string(recording.CPU)
	case has("alloc_space", "inuse_space"):
		return string(recording.Heap)
	case has("delay") && explain.BlamesUnlock(p):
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
		mayBeSame := len(in.Profiles) == 1 && min(own.Samples.Len(), p.Samples.Len()) == 0 && slices.Equal(own.SampleTypes, p.SampleTypes)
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

package target

import (
	"context"
	"errors"
	"fmt"
	"runtime"
	"slices"

	"example.com/hotpath/internal/data/input"
	"example.com/hotpath/internal/data/recording"
	"example.com/hotpath/internal/data/store"
	"example.com/hotpath/internal/profile"
	"example.com/hotpath/internal/profile/symbol"
	"example.com/hotpath/internal/sys/notice"
)

// Load reads the names as one profile, less the base. As long as one can be read, the others
// only cause a warning: one server that is down should not cost the profile of a fleet.
func (t Target) Load(ctx context.Context, reporter notice.Reporter) (*profile.Profile, error) {
	profiles, err := t.load(ctx, reporter, anyType)
	if err != nil {
		return nil, err
	}
	return profiles[0], nil
}

func anyType(*profile.Profile) string { return "" }

// load adds up the profiles of each type, in the order in which the types first occur.
func (t Target) load(ctx context.Context, reporter notice.Reporter, typeOf func(*profile.Profile) string) ([]*profile.Profile, error) {
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	names := slices.Concat(t.Names, t.Base)
	if err := t.CheckServers(names); err != nil {
		return nil, err
	}
	t.Note = reporter.Note
	l := &loader{Target: t, reporter: reporter}
	l.start(ctx, names)
	profiles, err := l.sum(ctx, len(t.Names), typeOf)
	if err == nil && len(t.Base) > 0 {
		profiles[0], err = l.subtractBase(ctx, profiles[0])
	}
	for i := 0; err == nil && i < len(profiles); i++ {
		profiles[i], err = l.finish(ctx, profiles[i])
	}
	return profiles, err
}

func (l *loader) finish(ctx context.Context, p *profile.Profile) (*profile.Profile, error) {
	p, err := symbol.Symbolize(ctx, p, l.Symbolize, l.origins, l.warn)
	if err != nil {
		return nil, err
	}
	changed := *p
	p = &changed
	if l.AllFrames {
		p.DropFrames, p.KeepFrames = "", ""
	}
	if l.Comment != "" {
		p.Comments = append(slices.Clip(p.Comments), l.Comment)
	}
	if pruned, err := p.WithFramesDropped(); err != nil {
		l.warn(err.Error() + "; no frames are dropped")
	} else {
		p = pruned
	}
	if len(l.origins) > 0 {
		if path, err := input.SaveCopy(p); err != nil {
			l.warn("the fetched profile was not saved: " + err.Error())
		} else {
			l.reporter.Note("Saved profile in " + path)
		}
	}
	return p, nil
}

// RecordedSource returns what the first recording among the names knows of its source code, or nil.
func (t Target) RecordedSource() *recording.Recording {
	if i := slices.IndexFunc(t.Names, recording.Is); i >= 0 {
		return recording.OpenSource(t.Names[i])
	}
	return nil
}

// A loader reads sources side by side and hands them on in order.
type loader struct {
	Target
	reporter  notice.Reporter
	queue     chan chan opened
	openers   chan *input.Opener // taken to read a source, and put back once it is handed on
	origins   []symbol.Origin
	saidStale bool
}

type opened struct {
	*input.Source
	err    error
	opener *input.Opener
}

// maxFetches bounds the requests in flight. Servers are asked all at once, so
// that their CPU profiles cover the same seconds.
const maxFetches = 128

func (l *loader) start(ctx context.Context, names []string) {
	ahead := runtime.GOMAXPROCS(0)
	if slices.ContainsFunc(names, input.IsURL) {
		ahead = maxFetches
	}
	l.queue, l.openers = make(chan chan opened, len(names)), make(chan *input.Opener, ahead)
	for range min(ahead, len(names)) {
		l.openers <- &input.Opener{Options: l.Options}
	}
	go func() {
		for _, name := range names {
			opener, err := receive(ctx, l.openers)
			if err != nil {
				return
			}
			result := make(chan opened, 1)
			l.queue <- result
			go func() {
				source, err := l.open(ctx, opener, name)
				result <- opened{source, err, opener}
			}()
		}
	}()
}

// open reads one profile. Of a recording or a store it takes that of Type, or else the first.
func (l *loader) open(ctx context.Context, opener *input.Opener, name string) (*input.Source, error) {
	switch {
	case name == "-": // even if a folder has that name
	case recording.Is(name):
		r, p, err := recording.OpenType(name, l.Type)
		if err != nil {
			return nil, err
		}
		return withDefects(name, p, r.Warnings), nil
	case store.Is(name):
		s, err := store.Open(ctx, name, l.Remote)
		if err != nil {
			return nil, err
		}
		p, warnings, err := s.ReadFirst(ctx, l.Filter, l.Type)
		return withDefects(store.Name(name), p, warnings), err
	}
	return opener.Open(ctx, name)
}

func withDefects(name string, p *profile.Profile, warnings []notice.Warning) *input.Source {
	for _, warning := range warnings {
		p.Defects = append(p.Defects, warning.Message)
	}
	return &input.Source{Name: name, Profile: p}
}

func (l *loader) warn(message string) {
	l.reporter.Warn(notice.Warning{Code: "input", Message: message})
}

func (l *loader) next(ctx context.Context) (*input.Source, error) {
	result, err := receive(ctx, l.queue)
	if err != nil {
		return nil, err
	}
	source, err := receive(ctx, result)
	if err != nil {
		return nil, err
	}
	l.openers <- source.opener
	if source.err != nil {
		return nil, source.err
	}

	for _, defect := range source.Profile.Defects {
		l.warn(source.Name + ": " + defect)
	}
	l.checkAge(source.Source)
	source.Profile = symbol.Locate(source.Profile, l.Binaries, l.warn)
	if source.Server != nil {
		l.origins = append(l.origins, symbol.Origin{Server: source.Server, Mappings: source.Profile.Mappings})
	}
	return source.Source, nil
}

func receive[T any](ctx context.Context, c <-chan T) (value T, err error) {
	select {
	case value = <-c:
		return value, nil
	case <-ctx.Done():
		return value, ctx.Err()
	}
}

// A runningSum leaves a lone profile exactly as it was read.
type runningSum struct {
	kind   string
	lone   *profile.Profile
	merger profile.Merger
}

func (s *runningSum) add(p *profile.Profile) (err error) {
	if s.lone != nil {
		err, s.lone = s.merger.Absorb(s.lone), nil
	}
	return errors.Join(err, s.merger.Absorb(p))
}

// sum adds up the next count sources by type.
func (l *loader) sum(ctx context.Context, count int, typeOf func(*profile.Profile) string) ([]*profile.Profile, error) {
	var sums []*runningSum
	var failures []error
	for range count {
		source, err := l.next(ctx)
		if ctx.Err() != nil {
			return nil, ctx.Err()
		} else if err != nil {
			failures = append(failures, err)
			continue
		}
		kind := typeOf(source.Profile)
		if i := slices.IndexFunc(sums, func(s *runningSum) bool { return s.kind == kind }); i < 0 {
			sums = append(sums, &runningSum{kind: kind, lone: source.Profile})
		} else if err := sums[i].add(source.Profile); err != nil {
			return nil, fmt.Errorf("%s: %w", source.Name, err)
		}
	}

	if len(failures) == count {
		return nil, errors.Join(failures...)
	}
	for _, err := range failures {
		l.warn(err.Error())
	}
	if len(failures) > 0 {
		l.warn(fmt.Sprintf("only %d of %d profiles could be read and are counted", count-len(failures), count))
	}
	profiles := make([]*profile.Profile, len(sums))
	for i, s := range sums {
		var err error
		profiles[i] = s.lone
		if s.lone == nil {
			if profiles[i], err = s.merger.Profile(); err != nil {
				return nil, err
			}
		}
	}
	return profiles, nil
}

func (l *loader) subtractBase(ctx context.Context, p *profile.Profile) (*profile.Profile, error) {
	bases, err := l.sum(ctx, len(l.Base), anyType)
	if err != nil {
		return nil, err
	}
	base := bases[0]
	l.checkBase(p, base)
	if l.MarkBase {
		base = base.AsBase()
	}
	if l.Normalize {
		if p, err = p.NormalizedTo(base); err != nil {
			return nil, err
		}
	}
	var merger profile.Merger
	if err := errors.Join(merger.Absorb(p), merger.AbsorbNegated(base)); err != nil {
		return nil, fmt.Errorf("the base does not fit: %w", err)
	}
	return merger.Profile()
}

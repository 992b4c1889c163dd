// Package pprof does pprof's job: it loads profiles as one, and makes any of
// pprof's reports from them. The command line and the shell both call it.
package pprof

import (
	"context"
	"errors"
	"fmt"
	"runtime"
	"slices"

	"example.com/hotpath/internal/data/input"
	"example.com/hotpath/internal/data/recording"
	"example.com/hotpath/internal/profile"
	"example.com/hotpath/internal/profile/symbol"
	"example.com/hotpath/internal/sys/notice"
)

// Sources says which profiles to read, and how to make one of them.
type Sources struct {
	Profiles []string // are added up
	Base     []string // are subtracted
	// MarkBase keeps the samples of the base apart, so that percentages are of its total.
	MarkBase    bool
	Normalize   bool   // scale the profiles to the base first
	SampleIndex string // what will be compared

	Input     input.Options
	Binaries  symbol.Search
	Symbolize symbol.Mode
	Comment   string
	AllFrames bool // ignore the profile's own list of frames to drop
}

// Load reads the sources. As long as one can be read, the others only cause a
// warning: one server that is down should not cost the profile of a fleet.
func Load(ctx context.Context, sources Sources, reporter notice.Reporter) (*profile.Profile, error) {
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	if err := sources.Input.CheckServers(slices.Concat(sources.Profiles, sources.Base)); err != nil {
		return nil, err
	}
	l := startLoader(ctx, sources, reporter)
	p, err := l.sum(ctx, len(sources.Profiles))
	if err == nil && len(sources.Base) > 0 {
		p, err = l.subtractBase(ctx, p)
	}
	if err != nil {
		return nil, err
	}
	return l.finish(ctx, p)
}

// LoadKinds is Load for profiles of several kinds, and no base. It adds up those
// of each kind, in the order in which the kinds first occur.
func LoadKinds(ctx context.Context, sources Sources, reporter notice.Reporter, kindOf func(*profile.Profile) string) ([]*profile.Profile, error) {
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	sources.Base = nil
	if err := sources.Input.CheckServers(sources.Profiles); err != nil {
		return nil, err
	}
	l := startLoader(ctx, sources, reporter)
	profiles, err := l.sumKinds(ctx, len(sources.Profiles), kindOf)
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
	if l.AllFrames {
		whole := *p
		whole.DropFrames, whole.KeepFrames = "", ""
		p = &whole
	}
	if pruned, err := p.WithFramesDropped(); err != nil {
		l.warn(err.Error() + "; no frames are dropped")
	} else {
		p = pruned
	}
	if l.Comment != "" {
		commented := *p
		commented.Comments = append(slices.Clip(p.Comments), l.Comment)
		p = &commented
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

// recording returns what the first recording among the profiles knows of its source, or nil.
func (s Sources) recording() *recording.Recording {
	if i := slices.IndexFunc(s.Profiles, recording.Is); i >= 0 {
		return recording.OpenSource(s.Profiles[i])
	}
	return nil
}

// A loader reads sources side by side and hands them on in order.
type loader struct {
	Sources
	reporter notice.Reporter
	queue    chan chan opened
	openers  chan *input.Opener // taken to read a source, and put back once it is handed on
	origins  []symbol.Origin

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

func startLoader(ctx context.Context, sources Sources, reporter notice.Reporter) *loader {
	sources.Input.Note = reporter.Note
	l := &loader{Sources: sources, reporter: reporter}
	names := slices.Concat(l.Profiles, l.Base)
	ahead := runtime.GOMAXPROCS(0)
	if slices.ContainsFunc(names, input.IsURL) {
		ahead = maxFetches
	}
	l.queue, l.openers = make(chan chan opened, len(names)), make(chan *input.Opener, ahead)
	for range min(ahead, len(names)) {
		l.openers <- &input.Opener{Options: l.Input}
	}
	go func() {
		for _, name := range names {
			select {
			case <-ctx.Done():
				return
			case opener := <-l.openers:
				result := make(chan opened, 1)
				l.queue <- result
				go func() {
					source, err := opener.Open(ctx, name)
					result <- opened{source, err, opener}
				}()
			}
		}
	}()
	return l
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

// sum adds up the next count sources.
func (l *loader) sum(ctx context.Context, count int) (*profile.Profile, error) {
	sums, err := l.sumKinds(ctx, count, func(*profile.Profile) string { return "" })
	if err != nil {
		return nil, err
	}
	return sums[0], nil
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

func (l *loader) sumKinds(ctx context.Context, count int, kindOf func(*profile.Profile) string) ([]*profile.Profile, error) {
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
		kind := kindOf(source.Profile)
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
		if profiles[i] = s.lone; s.lone == nil {
			if profiles[i], err = s.merger.Profile(); err != nil {
				return nil, err
			}
		}
	}
	return profiles, nil
}

func (l *loader) subtractBase(ctx context.Context, p *profile.Profile) (*profile.Profile, error) {
	base, err := l.sum(ctx, len(l.Base))
	if err != nil {
		return nil, err
	}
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

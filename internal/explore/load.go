// Package explore does pprof's job: it loads profiles as one, and makes any of
// pprof's reports from them. The command line and the shell both call it.
package explore

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"runtime"
	"slices"

	"example.com/hotpath/internal/input"
	"example.com/hotpath/internal/profile"
	"example.com/hotpath/internal/recording"
	"example.com/hotpath/internal/symbol"
	"example.com/hotpath/internal/term"
)

// Sources says which profiles to read, and how to make one of them.
type Sources struct {
	Profiles []string // are added up
	Base     []string // are subtracted
	// MarkBase keeps the samples of the base apart, so that percentages are of its total.
	MarkBase  bool
	Normalize bool // scale the profiles to the base first

	Input     input.Options
	Binaries  symbol.Search
	Symbolize symbol.Mode
	Comment   string
}

// Load reads the sources. As long as one can be read, the others only cause a
// warning: one server that is down should not cost the profile of a fleet.
func Load(ctx context.Context, sources Sources, console *term.Console) (*profile.Profile, error) {
	sources.Input.Note = console.Note
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	l := loader{Sources: sources, console: console}
	l.start(ctx)

	p, err := l.sum(ctx, len(sources.Profiles))
	if err == nil && len(sources.Base) > 0 {
		p, err = l.subtractBase(ctx, p)
	}
	if err != nil {
		return nil, err
	}
	if p, err = symbol.Symbolize(ctx, p, sources.Symbolize, l.origins, console.Warn); err != nil {
		return nil, err
	}
	if pruned, err := p.WithFramesDropped(); err != nil {
		console.Warn(err.Error() + "; no frames are dropped")
	} else {
		p = pruned
	}
	if sources.Comment != "" {
		commented := *p
		commented.Comments = append(slices.Clip(p.Comments), sources.Comment)
		p = &commented
	}
	if len(l.origins) > 0 {
		if path, err := input.SaveCopy(p); err != nil {
			console.Warn("the fetched profile was not saved: " + err.Error())
		} else {
			console.Note("Saved profile in " + path)
		}
	}
	return p, nil
}

// Checksums returns those of the source files in the recordings among the
// profiles. Where two disagree, the first counts.
func (s Sources) Checksums() map[string]string {
	checksums := map[string]string{}
	for _, name := range slices.Backward(s.Profiles) {
		maps.Copy(checksums, recording.Checksums(name))
	}
	return checksums
}

// A loader reads sources side by side and hands them on in order.
type loader struct {
	Sources
	console *term.Console
	queue   chan chan opened
	openers chan *input.Opener // taken to read a source, and put back once it is handed on
	origins []symbol.Origin
}

type opened struct {
	*input.Source
	err    error
	opener *input.Opener
}

// maxFetches bounds the requests in flight. Servers are asked all at once, so
// that their CPU profiles cover the same seconds.
const maxFetches = 128

func (l *loader) start(ctx context.Context) {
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
		l.console.Warn(source.Name + ": " + defect)
	}
	source.Profile = symbol.Locate(source.Profile, l.Binaries, l.console.Warn)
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

// sum adds up the next count sources. A lone profile stays exactly as it was read.
func (l *loader) sum(ctx context.Context, count int) (*profile.Profile, error) {
	var merger profile.Merger
	var lone *profile.Profile
	var failures []error
	for i := range count {
		source, err := l.next(ctx)
		switch {
		case ctx.Err() != nil:
			return nil, ctx.Err()
		case err != nil:
			failures = append(failures, err)
			continue
		case i == len(failures):
			lone = source.Profile
			continue
		case lone != nil:
			err, lone = merger.Absorb(lone), nil
		}
		if err := errors.Join(err, merger.Absorb(source.Profile)); err != nil {
			return nil, fmt.Errorf("%s: %w", source.Name, err)
		}
	}

	if len(failures) == count {
		return nil, errors.Join(failures...)
	}
	for _, err := range failures {
		l.console.Warn(err.Error())
	}
	if len(failures) > 0 {
		l.console.Warn(fmt.Sprintf("only %d of %d profiles could be read and are counted", count-len(failures), count))
	}
	if lone != nil {
		return lone, nil
	}
	return merger.Profile()
}

func (l *loader) subtractBase(ctx context.Context, p *profile.Profile) (*profile.Profile, error) {
	base, err := l.sum(ctx, len(l.Base))
	if err != nil {
		return nil, err
	}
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

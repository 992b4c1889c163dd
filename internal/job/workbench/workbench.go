// Package workbench answers the questions of the browser's views. Each answer is
// a struct that holds only what can be seen, however large the profile is.
//
// A Workbench has a subject for each kind of profile. A Query turns one into a
// scene: its call tree, filtered, weighed and named. The views draw on that.
package workbench

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"sync"

	"example.com/hotpath/internal/attribute"
	"example.com/hotpath/internal/gocode/gotool"
	"example.com/hotpath/internal/gocode/srcfile"
	"example.com/hotpath/internal/profile"
	"example.com/hotpath/internal/profile/query"
)

// Options are the choices that hold for all queries.
type Options struct {
	Own                  []string // import path prefixes, as in explain
	SourcePath, TrimPath string
}

// A Workbench is an input, or the comparison of two. It is safe for concurrent use.
type Workbench struct {
	options       Options
	after, before *sourceSet // before is nil unless they are compared
	alignment     *alignment // likewise
	subjects      []*subject
	warnings      []string
	isOwn         func(function, file string) bool // as the findings have it

	lifetime     context.Context // of the work that several queries may wait for
	explanations func() (explanations, error)
	requests     func() (*Requests, error)
	// unfolded has the later build's lines even where the base has none to compare them with.
	unfolded   func() (*Workbench, error)
	forReport  func() *Workbench
	selections cache[selectionKey, *selection]
	scenes     cache[sceneKey, *scene]
	notes      cache[notesKey, []gotool.Note]
	ranges     cache[[2]Range, *Workbench]
}

// New opens in, or compares it with a base that is not nil. Slow work is done
// when it is first asked for, and given up when ctx ends.
func New(ctx context.Context, in, base *Input, options Options) (*Workbench, error) {
	marked := markSetUp(options, in, base)
	in, base = marked[0], marked[1]
	w := newWorkbench(ctx, in, base, options, srcfile.Nearby)
	w.warnings = slices.Clone(in.Warnings)
	w.isOwn = attribute.OwnCode(in.Recording, in.profiles(), options.Own).Contains
	if base != nil {
		isOwnNow, wasOwn := w.isOwn, attribute.OwnCode(base.Recording, base.profiles(), options.Own).Contains
		w.isOwn = func(function, file string) bool { return isOwnNow(function, file) || wasOwn(function, file) }
		for _, warning := range base.Warnings {
			w.warnings = append(w.warnings, "in the base: "+warning)
		}
		w.alignment = align(w.after, w.before)
		return w, w.compare(true)
	}
	for _, p := range in.Profiles {
		if _, err := p.SelectType(""); err != nil {
			return nil, fmt.Errorf("%s: %w", in.Name, err)
		}
		w.subjects = append(w.subjects, newSubject(p.Kind, p.Profile, side{in, p.Profile}, side{}))
	}
	return w, nil
}

// newWorkbench makes one without subjects.
func newWorkbench(ctx context.Context, in, base *Input, options Options, reach srcfile.Reach) *Workbench {
	w := &Workbench{
		options: options, after: newSourceSet(in, options, reach), before: newSourceSet(base, options, reach), lifetime: ctx,
	}
	w.selections.size, w.scenes.size, w.notes.size, w.ranges.size = 3, 4, 64, 4
	w.explanations, w.requests = sync.OnceValues(w.explain), sync.OnceValues(w.findRequests)
	sibling := func(reach srcfile.Reach) *Workbench {
		other := newWorkbench(ctx, in, base, options, reach)
		other.isOwn, other.alignment, other.warnings = w.isOwn, w.alignment, w.warnings
		return other
	}
	w.unfolded = sync.OnceValues(func() (*Workbench, error) {
		if !slices.ContainsFunc(w.subjects, func(s *subject) bool { return s.isFolded }) {
			return w, nil
		}
		other := sibling(reach)
		other.warnings = nil
		return other, other.compare(false)
	})
	w.forReport = sync.OnceValue(func() *Workbench {
		other := sibling(srcfile.Project)
		other.subjects = w.subjects
		return other
	})
	return w
}

// ForReport returns the workbench with no source in its answers but the project's and what the inputs hold.
func (w *Workbench) ForReport() *Workbench { return w.forReport() }

// compare makes one profile of each pair, in the form of pprof's -diff_base.
func (w *Workbench) compare(fold bool) error {
	for _, p := range w.after.Profiles {
		base := w.before.counterpart(p)
		if base == nil {
			w.warnings = append(w.warnings,
				fmt.Sprintf("the base has no %s profile, so that of %s is left out", p.Kind, w.after.Name))
			continue
		}
		negated := w.alignment.ofBase(base).AsBase()
		negated.Samples = negated.Samples.MapValues(func(_ int, value int64) int64 { return -value })
		now, isFolded := p.Profile, fold && w.alignment.folds(p.Profile)
		if isFolded {
			now = w.alignment.fold(now)
		}
		both, err := profile.Merge(now, negated)
		if err != nil {
			return fmt.Errorf("the base does not fit: %w", err)
		}
		s := newSubject(p.Kind, both, side{w.after.Input, p.Profile}, side{w.before.Input, base})
		s.isFolded, w.subjects = isFolded, append(w.subjects, s)
	}
	if len(w.subjects) == 0 {
		return fmt.Errorf("%s has %s and its base has %s; compare profiles of one kind",
			w.after.Name, w.after.kinds(), w.before.kinds())
	}
	return nil
}

// Input returns what the workbench shows, without its base.
func (w *Workbench) Input() *Input { return w.after.Input }

// A Query says what all views show. Start from query.Defaults for its Options.
type Query struct {
	Profile string // its kind; "" is the first
	query.Options
	Rows  []RowFilter // in the order in which they were set
	Scale Scale       // "" is the one that suits the profile

	Search   string
	Selected string // the ID of a Name
	Line     int64  // of the selected function, or 0
	Key      string // of the selected Name, if that is of the query's granularity
}

func (w *Workbench) subject(kind string) (*subject, error) {
	for _, s := range w.subjects {
		if s.kind == kind || kind == "" {
			return s, nil
		}
	}
	return nil, fmt.Errorf("there is no %s profile; choose one of %s", kind, w.after.kinds())
}

// Resolve spells out a query's profile and sample type as the Overview does, or
// says what is wrong with it. It looks at no sample.
func (w *Workbench) Resolve(q Query) (Query, error) {
	s, err := w.subject(q.Profile)
	if err != nil {
		return q, err
	}
	if q.Profile == "" && q.SampleIndex != "" {
		if i := slices.IndexFunc(w.subjects, func(s *subject) bool { return s.TypeIndex(q.SampleIndex) >= 0 }); i >= 0 {
			s = w.subjects[i]
		}
	}
	q.Profile, q.SampleIndex = s.kind, cmp.Or(q.SampleIndex, s.sampleIndex(w.defaultType(s)))
	empty := *s.Profile
	empty.Samples = profile.Samples{}
	v, err := query.New(&empty, q.Options)
	if err != nil {
		return q, err
	}
	q.SampleIndex = s.sampleIndex(v.SampleType)
	_, err = s.chooseScale(v.SampleType, q.Scale)
	return q, err
}

// Prepare builds the call tree that a query will need.
func (w *Workbench) Prepare(q Query) {
	if s, err := w.subject(q.Profile); err == nil {
		s.tree()
	}
}

// Filtered returns the profile as the query's filters leave it, unscaled.
func (w *Workbench) Filtered(q Query) (*query.View, error) {
	s, err := w.subject(q.Profile)
	if err != nil {
		return nil, err
	}
	if len(q.Rows) == 0 {
		return query.New(s.Profile, q.Options)
	}
	q.SourcePath, q.TrimPath = w.options.SourcePath, w.options.TrimPath
	sifted, err := sift(s.Profile, q.Options, q.Rows)
	if err != nil {
		return nil, err
	}
	rest := namingOnly(q.Options)
	rest.DivideBy = q.DivideBy
	return query.New(sifted.apply(), rest)
}

package workbench

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"sync"

	"example.com/hotpath/internal/pprof/calltree"
	"example.com/hotpath/internal/pprof/report"
	"example.com/hotpath/internal/profile"
	"example.com/hotpath/internal/profile/query"
)

// A selection is a subject after the filters and the scale of a query.
type selection struct {
	*calltree.Selection
	subject  *subject
	weighing *weighing
	grain    float64
	view     *query.View // has no samples
}

type selectionKey struct {
	subject *subject
	filters query.Options
	rows    string
	scale   Scale
	width   Width
}

// A scene is a selection at one granularity.
type scene struct {
	*calltree.Stacks
	*selection
	nodes nodes
	names *namer
	sums  func() []calltree.Sum
}

type sceneKey struct {
	selectionKey
	granularity query.Granularity
}

// An evaluation is a scene with the query that asked for it.
type evaluation struct {
	*scene
	Query
	total Amount // what percentages are taken of
}

func (w *Workbench) evaluate(q Query, width Width) (evaluation, error) {
	if !(q.DivideBy > 0) || math.IsInf(q.DivideBy, 0) {
		return evaluation{}, errors.New("divide_by must be above 0")
	}
	s, err := w.subject(q.Profile)
	if err != nil {
		return evaluation{}, err
	}
	sampleType, err := s.SelectType(q.SampleIndex)
	if err != nil {
		return evaluation{}, err
	}
	if q.Scale, err = s.chooseScale(sampleType, q.Scale); err != nil {
		return evaluation{}, err
	}
	filters := q.WithoutPresentation()
	filters.Granularity, filters.DivideBy, filters.SourcePath, filters.TrimPath = "", 1, w.options.SourcePath, w.options.TrimPath
	key := sceneKey{
		selectionKey{s, filters, fmt.Sprintf("%#v", q.Rows), q.Scale, width}, cmp.Or(q.Granularity, query.Functions),
	}
	selectSamples := func(key selectionKey) (*selection, error) {
		return w.selections.get(key, func() (*selection, error) { return newSelection(key, q.Rows, sampleType) })
	}
	scene, err := w.scenes.get(key, func() (*scene, error) {
		selected, err := selectSamples(key.selectionKey)
		if err != nil {
			return nil, err
		}
		return w.newScene(selected, key.granularity), nil
	})
	if err != nil {
		return evaluation{}, err
	}

	taken := evaluation{scene: scene, Query: q}
	after, before := scene.weighing.after.Size, scene.weighing.before.Size
	if kept := scene.Stacks.Total(); q.RelativePercentages && !scene.weighing.hasNegatives {
		after, before = kept.Value, kept.Before
	} else if q.RelativePercentages { // the sides are needed without their signs, which only their sizes are
		for width, size := range map[Width]*int64{WidthAfter: &after, WidthBefore: &before} {
			key.width = width
			if s.compares || width == WidthAfter {
				one, _ := selectSamples(key.selectionKey) // the same filters have just worked
				*size = one.Total().Size
			}
		}
	}
	taken.total = Amount{Value: taken.value(after), Before: taken.value(before)}
	return taken, nil
}

func newSelection(key selectionKey, rows []RowFilter, sampleType int) (*selection, error) {
	s, err := sift(key.subject.Profile, key.filters, rows)
	if err != nil {
		return nil, err
	}
	tree := key.subject.tree
	if key.filters.CutsStacks() {
		tree = func() *calltree.Tree { return calltree.New(s.source) }
	}
	weighing := key.subject.weigh(sampleType, key.scale, key.width)
	selected := tree().Select(s.Sieve, weighing.Weighing, s.conditions...)
	return &selection{selected, key.subject, weighing, key.subject.grain(sampleType), s.View}, nil
}

func (w *Workbench) newScene(s *selection, granularity query.Granularity) *scene {
	nodes := newNodes(s.view, granularity)
	stacks := s.Stacks(nodes)
	return &scene{stacks, s, nodes, w.newNamer(s.view, granularity, nodes), sync.OnceValue(stacks.Sums)}
}

// function returns one of the functions that a node stands for, or nil.
func (s *scene) function(id report.NodeID) *profile.Function { return s.names.functions[id] }

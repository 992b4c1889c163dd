package workbench

import (
	"cmp"
	"errors"
	"fmt"
	"regexp"
	"slices"

	"example.com/hotpath/internal/gocode/funcname"
	"example.com/hotpath/internal/pprof/calltree"
	"example.com/hotpath/internal/pprof/report"
	"example.com/hotpath/internal/profile"
	"example.com/hotpath/internal/profile/query"
)

// A routine is the function that a query asks to see, in one file.
type routine struct {
	evaluation
	name     string
	function *profile.Function // nil for addresses without a name
	chosen   []bool            // its lines, by node
}

// findRoutine takes the selected function, or the costliest one in the selected
// file or package, or else the costliest that is in focus or the user's own.
func (w *Workbench) findRoutine(q Query) (routine, error) {
	q.Granularity, q.ShowColumns, q.Line, q.Key = query.Lines, false, 0, ""
	if q.Selected == "" && q.Focus == "" {
		q.Selected = w.fastestGrowing(q)
	}
	w, err := w.unfolded()
	if err != nil {
		return routine{}, err
	}
	s, err := w.evaluate(q, "")
	if err != nil {
		return routine{}, err
	}
	r := routine{s, s.Selected, nil, s.selected()}
	if s.Selected == "" || !s.hasCost(r.chosen) {
		best, err := s.costliest()
		if err != nil {
			return routine{}, err
		}
		s.Selected = s.names.id(best)
		r = routine{s, s.Selected, nil, s.selected()}
	}
	// Several files may have a function of that name, and in a comparison each build has its own.
	var most calltree.Cost
	for id, isChosen := range r.chosen {
		if cum := s.sums()[id].Cum; isChosen && cmp.Or(cmp.Compare(abs(cum.Value), abs(most.Value)), cmp.Compare(cum.Size, most.Size)) > 0 {
			most, r.function = cum, s.function(report.NodeID(id))
		}
	}
	return r, nil
}

func (s evaluation) hasCost(chosen []bool) bool {
	for id, isChosen := range chosen {
		if isChosen && s.sums()[id].Cum.Size != 0 {
			return true
		}
	}
	return false
}

// costliest returns a line of the function to show, if none is selected.
func (s evaluation) costliest() (best report.NodeID, err error) {
	focus, _ := regexp.Compile(s.Focus) // the scene has checked it
	rank := func(id report.NodeID) int {
		f := cmp.Or(s.function(id), &profile.Function{})
		switch {
		case s.Selected != "" && (s.nodes.Node(id).File == s.Selected || funcname.Package(f.Name, f.File) == s.Selected):
			return 3
		case s.Selected != "":
			return 0
		case s.Focus != "" && focus.MatchString(f.Name):
			return 3
		case s.names.isOwn(f.Name, f.File):
			return 2
		}
		return 1
	}
	var bestScore [4]int64
	var charges map[string]int64
	if s.Selected == "" {
		charges = s.charges()
	}
	for id, sum := range s.sums() {
		if sum.Cum.Size == 0 {
			continue
		}
		charge := abs(charges[s.names.id(report.NodeID(id))])
		if score := [4]int64{int64(rank(report.NodeID(id))), charge, sum.Flat.Size, sum.Cum.Size}; slices.Compare(score[:], bestScore[:]) > 0 {
			best, bestScore = report.NodeID(id), score
		}
	}
	switch {
	case bestScore[0] > 0:
		return best, nil
	case s.Selected != "":
		return 0, fmt.Errorf("%s has no %s here; select another function, or change the filters or the profile",
			funcname.Short(s.Selected), s.view.Type().Name)
	}
	return 0, errors.New("no function has a cost here; change the filters or the profile")
}

// instantiations lists the full names of the routine: one, unless it was selected as generic code.
func (r routine) instantiations() (names []string) {
	for id, isChosen := range r.chosen {
		if f := r.scene.function(report.NodeID(id)); isChosen && f != nil && !slices.Contains(names, f.Name) {
			names = append(names, f.Name)
		}
	}
	return names
}

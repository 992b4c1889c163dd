package workbench

import (
	"cmp"
	"errors"
	"fmt"
	"regexp"
	"slices"

	"example.com/hotpath/internal/calltree"
	"example.com/hotpath/internal/funcname"
	"example.com/hotpath/internal/profile"
	"example.com/hotpath/internal/query"
	"example.com/hotpath/internal/report"
	"example.com/hotpath/internal/source"
)

// A routine is the function that a query asks to see, in one file.
type routine struct {
	shot
	name     string
	function *profile.Function // nil for addresses without a name
	chosen   []bool            // its lines, by node
}

// findRoutine takes the selected function, or the costliest one in the selected
// file or package, or else the costliest that is in focus or the user's own.
func (w *Workbench) findRoutine(q Query) (routine, error) {
	q.Granularity, q.ShowColumns, q.Line, q.Key = query.Lines, false, 0, ""
	s, err := w.shoot(q, "")
	if err != nil {
		return routine{}, err
	}
	best, err := s.costliest()
	if err != nil {
		return routine{}, err
	}
	s.Selected = s.names.id(best)
	r := routine{s, s.Selected, nil, s.selected()}
	// Several files may have a function of that name, and in a comparison each build has its own.
	var most calltree.Cost
	for id, isChosen := range r.chosen {
		if cum := s.sums()[id].Cum; isChosen && cmp.Or(cmp.Compare(abs(cum.Value), abs(most.Value)), cmp.Compare(cum.Size, most.Size)) > 0 {
			most, r.function = cum, s.function(report.NodeID(id))
		}
	}
	return r, nil
}

// costliest returns a line of the function to show.
func (s shot) costliest() (best report.NodeID, err error) {
	focus, _ := regexp.Compile(s.Focus) // the scene has checked it
	rank := func(id report.NodeID) int {
		f := cmp.Or(s.function(id), &profile.Function{})
		switch {
		case s.Selected != "" && s.names.id(id) == s.Selected:
			return 4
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
	var bestScore [3]int64
	for id, sum := range s.sums() {
		if sum.Cum.Size == 0 {
			continue
		}
		if score := [3]int64{int64(rank(report.NodeID(id))), sum.Flat.Size, sum.Cum.Size}; slices.Compare(score[:], bestScore[:]) > 0 {
			best, bestScore = report.NodeID(id), score
		}
	}
	switch {
	case bestScore[0] > 0:
		return best, nil
	case s.Selected != "":
		return 0, fmt.Errorf("%s has no %s here; select another function, or change the filters or the profile", funcname.Short(s.Selected), s.view.Type().Name)
	}
	return 0, errors.New("no function has a cost here; change the filters or the profile")
}

// open reads the file of a function, if there is reason to trust the profile in that.
func (w *Workbench) open(f *profile.Function) (*source.File, error) {
	if f == nil || f.File == "" {
		return nil, errors.New("the profile does not say which file has this function")
	}
	file, err := w.finder.Open(f.File, hintOf(f))
	if err == nil && !w.finder.Vouches(file, hintOf(f)) {
		return nil, fmt.Errorf("%s is outside this project, and is not Go source that has the function", f.File)
	}
	return file, err
}

func hintOf(f *profile.Function) source.Hint {
	return source.Hint{Function: f.Name, StartLine: int(f.StartLine)}
}

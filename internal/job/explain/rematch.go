package explain

import (
	"context"
	"slices"

	"example.com/hotpath/internal/advice/rule"
	"example.com/hotpath/internal/advice/rules"
	"example.com/hotpath/internal/gocode/facts"
	"example.com/hotpath/internal/gocode/gotool"
)

// A reading is how a report's Program was loaded, and where the rules looked in it.
type reading struct {
	selection gotool.Selection
	options   facts.Options
	heat      heat
}

// Rematch applies the rules to the source with other edits, without measuring again.
// moved gives the line on which one of the Program's now is.
func (r *Report) Rematch(
	ctx context.Context, edits gotool.Edits, moved func(path string, line int) int,
) (*facts.Program, []rule.Match, error) {
	selection, now := r.reading.selection, heat{lines: map[string][]int{}}
	selection.Edits = edits
	for path, lines := range r.reading.heat.lines {
		for _, line := range lines {
			now.lines[path] = append(now.lines[path], moved(path, line))
		}
		slices.Sort(now.lines[path])
	}
	program, err := facts.Load(ctx, selection, r.reading.options)
	if err != nil {
		return nil, nil, err
	}
	matches, _ := rules.Find(program, now.covers) // the report has warned of a rule that fails
	return program, matches, nil
}

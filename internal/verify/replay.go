package verify

import (
	"cmp"
	"context"
	"errors"
	"maps"

	"example.com/hotpath/internal/gocode/gotool"
	"example.com/hotpath/internal/sys/notice"
	"example.com/hotpath/internal/verify/behave"
	"example.com/hotpath/internal/verify/change"
)

// Replays returns edits that add benchmarks to some packages, made of the calls that their tests make.
// focus, if it is not nil, has the functions that those must reach, as "F" or "T.M" by import path.
func Replays(
	ctx context.Context, packages []gotool.Package, focus map[string][]string, reporter notice.Reporter,
) (gotool.Edits, error) {
	reporter.Doing("finding what is harmless to call")
	analysis, err := change.Survey(ctx, packages)
	if err != nil {
		return nil, err
	}
	edits, failure := gotool.Edits{}, error(nil)
	for _, p := range packages {
		if len(p.TestGoFiles)+len(p.XTestGoFiles) == 0 || focus != nil && focus[p.ImportPath] == nil {
			continue
		}
		hazard := func(function string) string { return analysis.Hazard(p.ImportPath, function) }
		if replay, err := behave.Capture(ctx, p, hazard, focus[p.ImportPath], reporter); err == nil {
			maps.Copy(edits, replay.New)
		} else {
			failure = cmp.Or(failure, err)
		}
	}
	if len(edits) == 0 {
		return nil, cmp.Or(ctx.Err(), failure, errors.New("it has no tests"))
	}
	return edits, ctx.Err()
}

// ReplayWarning is for results that come from Replays.
func ReplayWarning() notice.Warning {
	return notice.Warningf("replayed-tests",
		"this measures the calls that the tests make, and tests are not production; a benchmark would tell more")
}

package escape

import (
	"context"
	"errors"
	"fmt"
	"strings"

	"example.com/hotpath/internal/gocode/gotool"
	"example.com/hotpath/internal/job/explain"
	"example.com/hotpath/internal/measure/capture"
	"example.com/hotpath/internal/sys/notice"
	"example.com/hotpath/internal/target"
)

// measure returns the allocations to rank by, or nil if there is nothing to measure.
func (r *Report) measure(
	ctx context.Context, t target.Target, packages []gotool.Package, reporter notice.Reporter,
) (*explain.Report, error) {
	recorded, err := capture.RecordBenchmarks(ctx, packages, t.Bench, reporter)
	switch {
	case errors.Is(err, capture.ErrNoBenchmarks):
		return nil, nil
	case err != nil && ctx.Err() == nil && t.Bench.Pattern == target.EveryBenchmark: // the user asked for none of them
		reason, _, _ := strings.Cut(err.Error(), ";")
		r.Warnings.Add("not-measured", "%s, so the values are in the order of the source", reason)
		return nil, nil
	case err != nil:
		return nil, err
	}
	defer recorded.Close()
	return explain.Recording(ctx, recorded, explain.Options{NoRules: true, JustBuilt: true})
}

// readProfile charges a heap profile or a recording to the lines of some packages.
func readProfile(
	ctx context.Context, t target.Target, name string, packages []gotool.Package, reporter notice.Reporter,
) (*explain.Report, error) {
	source := target.Target{Names: []string{name}, Options: t.Options, IsData: true}
	options := explain.Options{NoRules: true}
	for _, p := range packages {
		options.Own = append(options.Own, p.ImportPath, p.Dir)
		if p.Name == "main" {
			options.Own = append(options.Own, p.Name)
		}
	}
	measured, err := explain.Target(ctx, source, options, reporter)
	if errors.Is(err, explain.ErrNoOwnCode) {
		return nil, fmt.Errorf("-profile: %s has no sample in %s; give a heap profile of a program that uses it",
			name, strings.Join(t.Names, " "))
	} else if err != nil {
		return nil, fmt.Errorf("-profile: %w", err)
	}
	return measured, nil
}

package explain

import (
	"context"

	"example.com/hotpath/internal/data/recording"
	"example.com/hotpath/internal/sys/notice"
	"example.com/hotpath/internal/target"
)

// Target explains whatever the user named, and measures it first if need be. canFix says
// that benchmarks of the user's own module have just run, which fix could run again.
func Target(ctx context.Context, t target.Target, options Options, reporter notice.Reporter) (report *Report, canFix bool, err error) {
	options.BuildFlags = t.BuildFlags
	err = t.Open(ctx, reporter, func(data target.Data) (err error) {
		r := data.Recording
		if r == nil {
			options.Trace = data.Trace
			report, err = Profiles(ctx, data.Profiles, options)
			return err
		}
		if data.IsFresh {
			canFix = r.Kind == recording.Benchmarks && r.Packages[0].Module != ""
			options.JustBuilt = r.Kind != recording.Service // what was just built compiles again in no longer
		}
		report, err = Recording(ctx, r, options)
		return err
	})
	return report, canFix, err
}

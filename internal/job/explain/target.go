package explain

import (
	"context"
	"slices"

	"example.com/hotpath/internal/data/recording"
	"example.com/hotpath/internal/finding"
	"example.com/hotpath/internal/gocode/gotool"
	"example.com/hotpath/internal/job/holders"
	"example.com/hotpath/internal/sys/notice"
	"example.com/hotpath/internal/sys/term"
	"example.com/hotpath/internal/target"
	"example.com/hotpath/internal/verify"
)

// Target explains whatever the user named, and measures it first if need be.
func Target(ctx context.Context, t target.Target, options Options, reporter notice.Reporter) (report *Report, err error) {
	canFix := false // code of the user's own module has just run, which fix could run again
	options.BuildFlags = t.BuildFlags
	t.AddBenchmarks = func(packages []gotool.Package) (_ gotool.Edits, err error) {
		if options.Edits, err = verify.Replays(ctx, packages, nil, reporter); err == nil {
			reporter.Warn(verify.ReplayWarning())
		}
		return options.Edits, err
	}
	err = t.Open(ctx, reporter, func(data target.Data) (err error) {
		r := data.Recording
		if r == nil {
			options.Trace = data.Trace
			report, err = Profiles(ctx, data.Profiles, options)
			return err
		}
		if data.IsFresh {
			canFix = r.Kind != recording.Service && len(r.Packages) > 0 && r.Packages[0].Module != ""
			options.JustBuilt = r.Kind != recording.Service // what was just built compiles again in no longer
		}
		report, err = Recording(ctx, r, options)
		return err
	})
	if err != nil {
		return nil, err
	}
	if canFix {
		report.FixCommand = fixCommand(t)
	}
	if !options.NoRules {
		holders.Suggest(ctx, slices.DeleteFunc(report.plainFindings(), func(f *finding.Finding) bool { return f.LiveBytes <= 0 }))
	}
	return report, nil
}

func fixCommand(t target.Target) string {
	words := t.Names
	if len(t.Args) > 0 {
		words = slices.Concat(words, []string{"--"}, t.Args)
	} else if t.Main {
		words = slices.Concat([]string{"-main"}, words)
	}
	return "hotpath fix " + term.ShellWords(words...)
}

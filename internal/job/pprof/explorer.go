// Package pprof makes any of pprof's reports from a profile. The command line and the shell both call it.
package pprof

import (
	"context"
	"fmt"
	"io"
	"os"
	"regexp"
	"slices"

	"example.com/hotpath/internal/gocode/srcfile"
	"example.com/hotpath/internal/pprof/report"
	"example.com/hotpath/internal/profile"
	"example.com/hotpath/internal/profile/query"
	"example.com/hotpath/internal/sys/atomicfile"
	"example.com/hotpath/internal/sys/notice"
	"example.com/hotpath/internal/sys/term"
	"example.com/hotpath/internal/target"
)

// An Explorer makes reports of one profile and sends each where it belongs.
type Explorer struct {
	Profile  *profile.Profile
	Target   target.Target // where the profile is from
	Stdout   io.Writer
	Reporter *notice.Log // JSON repeats its warnings
	// Interactive says that more reports may follow: a viewer is then not waited
	// for, and standard output takes only text.
	Interactive bool

	escaped           *profile.Profile // Profile for a terminal
	memo, escapedMemo report.Memo
	checked           []int // the sample types whose truncation has been looked at
}

// Report makes one report. It returns as soon as ctx is cancelled.
func (e *Explorer) Report(ctx context.Context, format Format, pattern string, options query.Options) error {
	if format.adjust != nil {
		format.adjust(&options)
	}
	const boxesThatFitAPage = 80
	if !options.Trim {
		options.NodeCount, options.NodeFraction, options.EdgeFraction = 0, 0, 0
	} else if options.NodeCount == query.DefaultNodeCount {
		options.NodeCount = boxesThatFitAPage
	}

	p, memo := e.Profile, &e.memo
	if options.Output == "" && format.IsText() && format.Name != "json" && term.IsTerminal(e.Stdout) {
		if e.escaped == nil {
			e.escaped = p.MapText(term.Escape)
		}
		p, memo = e.escaped, &e.escapedMemo
	}

	// Nothing that a report reads ever changes, so one that is no longer wanted
	// can be left to run out, and its loops need not watch for that.
	done := make(chan computed, 1)
	go func() { done <- e.compute(ctx, p, memo, format, pattern, options) }()
	stop := e.Reporter.Progress("computing the report")
	var result computed
	select {
	case result = <-done:
	case <-ctx.Done():
		result.err = ctx.Err()
	}
	stop()
	for _, warning := range result.warnings {
		e.Reporter.Warn(notice.Warning{Code: "query", Message: warning})
	}
	if result.err != nil {
		return result.err
	}
	e.warnOfTruncation(options)
	return e.deliver(ctx, format, options.Output, func(w io.Writer) error { return result.draw(cancellable{ctx, w}) })
}

// warnOfTruncation does so once for each sample type, and not for each report in the shell.
func (e *Explorer) warnOfTruncation(options query.Options) {
	sampleType, err := e.Profile.SelectType(options.SampleIndex)
	if err != nil || slices.Contains(e.checked, sampleType) {
		return
	}
	e.checked = append(e.checked, sampleType)
	if t := e.Profile.Truncation(sampleType); t.Matters() {
		e.Reporter.Warn(notice.Warning{Code: "truncated-stacks", Message: t.Warning(e.Profile.SampleTypes[sampleType].Name)})
	}
}

type computed struct {
	draw     drawing
	warnings []string
	err      error
}

func (e *Explorer) compute(ctx context.Context, p *profile.Profile, memo *report.Memo, format Format, pattern string, options query.Options) (result computed) {
	r := request{ctx: ctx, memo: memo, log: e.Reporter}
	r.finder = func(reach srcfile.Reach) *srcfile.Finder {
		search := srcfile.Options{SearchPath: options.SourcePath, TrimPath: options.TrimPath, Reach: reach}
		return srcfile.NewFinder(e.Target.RecordedSource().Search(search))
	}
	if format.TakesPattern {
		if r.pattern, result.err = regexp.Compile(pattern); result.err != nil {
			return computed{err: fmt.Errorf("%s: %w; %s", format.Name, result.err, query.RegexpHint)}
		}
	}
	if r.View, result.err = query.New(p, options); result.err == nil {
		result.draw, result.err = format.compute(&r)
		result.warnings = r.Warnings
	}
	return result
}

func (e *Explorer) deliver(ctx context.Context, format Format, path string, draw drawing) error {
	switch {
	case path != "":
	case format.viewers != nil:
		return e.show(ctx, format, draw)
	case !format.IsText() && (e.Interactive || term.IsTerminal(e.Stdout)):
		path = unusedName(format.extension)
	default:
		return draw(term.Guard(e.Stdout))
	}
	if err := atomicfile.Write(path, draw); err != nil {
		return err
	}
	e.Reporter.Note("Generating report in " + path) // pprof's words, which scripts look for
	return nil
}

// unusedName returns the name that pprof gives a report in the working folder.
func unusedName(extension string) string {
	for n := 1; ; n++ {
		name := fmt.Sprintf("profile%03d.%s", n, extension)
		if _, err := os.Lstat(name); err != nil {
			return name
		}
	}
}

// A cancellable stops a long report in the middle of its output.
type cancellable struct {
	ctx context.Context
	w   io.Writer
}

func (c cancellable) Write(p []byte) (int, error) {
	if err := c.ctx.Err(); err != nil {
		return 0, err
	}
	return c.w.Write(p)
}

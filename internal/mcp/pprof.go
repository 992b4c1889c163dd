package mcp

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"example.com/hotpath/internal/data/input"
	"example.com/hotpath/internal/data/recording"
	"example.com/hotpath/internal/job/pprof"
	"example.com/hotpath/internal/profile/query"
	"example.com/hotpath/internal/sys/term"
	"example.com/hotpath/internal/target"
)

func pprofTool() *mcp.Tool {
	return &mcp.Tool{
		Name: "pprof", Title: "Read a profile",
		Annotations: &mcp.ToolAnnotations{ReadOnlyHint: true, IdempotentHint: true, OpenWorldHint: new(false)},
		Description: "Makes one of go tool pprof's text reports. target is profile files or a recording; without one, it is " +
			"what explain or load measured last. It only reads: it runs no code, writes nothing and contacts nobody.",
	}
}

type pprofRequest struct {
	common
	Report      string `json:"report,omitempty" jsonschema:"top (the default), list, peek, tree, traces or tags"`
	Pattern     string `json:"pattern,omitempty" jsonschema:"for list and peek, a regexp of the functions to show"`
	Type        string `json:"type,omitempty" jsonschema:"the profile of a recording: cpu (the default), heap, block, mutex or goroutine"`
	SampleIndex string `json:"sample_index,omitempty" jsonschema:"such as alloc_objects or alloc_space"`
	Focus       string `json:"focus,omitempty" jsonschema:"keep only the samples with a function that matches this regexp"`
	Ignore      string `json:"ignore,omitempty" jsonschema:"drop those"`
	Cum         bool   `json:"cum,omitempty" jsonschema:"sort by the cost with callees"`
	DiffBase    string `json:"diff_base,omitempty" jsonschema:"a profile to compare with"`
}

type listing struct {
	Lines []string `json:"lines" jsonschema:"of the report"`
	footer
}

func (l listing) page(skip int) listing {
	l.Lines = fit(l.Lines, skip, &l.footer)
	return l
}

func reportProfile(ctx context.Context, c call, r pprofRequest) (l listing, err error) {
	const mostLines, width = 2000, 240
	format, _ := pprof.FormatNamed(cmp.Or(r.Report, "top"))
	if !slices.Contains([]string{"top", "list", "peek", "tree", "traces", "tags"}, format.Name) {
		return l, fmt.Errorf("there is no report %q; ask for top, list, peek, tree, traces or tags", r.Report)
	} else if format.TakesPattern && r.Pattern == "" {
		return l, fmt.Errorf("%s needs a pattern, which is a regexp of functions", format.Name)
	}
	t, err := c.profiles(r)
	if err != nil {
		return l, err
	}
	p, err := t.Load(ctx, c)
	if err != nil {
		return l, err
	}
	o := query.Defaults()
	o.SampleIndex, o.Focus, o.Ignore = r.SampleIndex, r.Focus, r.Ignore
	if r.Cum {
		o.Sort = query.ByCum
	}
	var text strings.Builder
	explorer := &pprof.Explorer{Profile: p, Target: t, Stdout: &text, Reporter: c.Log}
	if err := explorer.Report(ctx, format, r.Pattern, o); err != nil {
		return l, err
	}
	next := "Narrow it with focus, or call explain for the reasons."
	for line := range strings.Lines(text.String()) {
		if len(l.Lines) == mostLines {
			next = fmt.Sprintf("Only the first %d lines are kept. %s", mostLines, next)
			break
		}
		l.Lines = append(l.Lines, term.Clip(strings.Join(strings.Fields(line), " "), width))
	}
	l.footer = c.footer(nil, next)
	return l, nil
}

func (c call) profiles(r pprofRequest) (t target.Target, err error) {
	t = target.Target{SampleIndex: r.SampleIndex, MarkBase: r.DiffBase != ""}
	names, err := c.names(r.Target)
	if err == nil && len(names) == 0 {
		names, err = target.Latest()
	}
	if err == nil {
		t.Base, err = c.names(r.DiffBase)
	}
	if err == nil && r.Type != "" {
		t.Type, err = recording.ParseType(r.Type)
	}
	isRemote := func(name string) bool { return input.IsURL(name) || strings.Contains(name, "://") }
	if err == nil && slices.ContainsFunc(slices.Concat(names, t.Base), isRemote) {
		err = errors.New("this tool contacts no server; call explain on the URL, and then this tool without a target")
	}
	t.SetProfiles(names)
	return t, err
}

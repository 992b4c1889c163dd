package mcp

import (
	"context"
	"fmt"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"example.com/hotpath/internal/job/fix"
	"example.com/hotpath/internal/sys/term"
)

func fixTool() *mcp.Tool {
	return &mcp.Tool{
		Name: "fix", Title: "Rewrite what is safe to rewrite",
		Annotations: &mcp.ToolAnnotations{DestructiveHint: new(true), OpenWorldHint: new(false)},
		Description: "Rewrites the fixable findings of a package, and keeps each change that is measurably faster, passes the " +
			"tests and behaves as before. Returns a patch. It RUNS CODE, for up to a few minutes. " +
			"It WRITES source files only if write is true.",
	}
}

type fixRequest struct {
	workload
	Write  bool     `json:"write,omitempty" jsonschema:"apply the patch to the user's files"`
	Only   string   `json:"only,omitempty" jsonschema:"take just the finding at this FILE:LINE"`
	Accept []string `json:"accept,omitempty" jsonschema:"rules whose offers to apply, once you have checked what they assume"`
	Budget float64  `json:"budget_seconds,omitempty" jsonschema:"begin no step after this long (default 180)"`
}

type fixes struct {
	Speedup  float64  `json:"speedup" jsonschema:"of all that is applied, over all benchmarks"`
	Patch    string   `json:"patch" jsonschema:"for git apply; if it is too long, the applied changes each have their part"`
	PatchDir string   `json:"patch_dir" jsonschema:"where patches apply"`
	Written  bool     `json:"written"`
	Changes  []change `json:"changes"`
	footer
}

func (f fixes) page(skip int) fixes {
	if skip > 0 {
		f.Patch = ""
	}
	f.Changes = fit(f.Changes, skip, &f.footer)
	return f
}

type change struct {
	ID      string `json:"id"`
	File    string `json:"file"`
	Line    int    `json:"line"`
	Rule    string `json:"rule"`
	Verdict string `json:"verdict" jsonschema:"kept, offered or rejected"`
	Applied bool   `json:"applied"`
	Summary string `json:"summary"`
	Reason  string `json:"reason"`
	Assumes string `json:"assumes,omitempty"`
	Patch   string `json:"patch,omitempty" jsonschema:"on top of the applied changes before it"`
}

func fixTarget(ctx context.Context, c call, r fixRequest) (f fixes, err error) {
	t, err := c.target(r.workload)
	o := fix.Options{Budget: seconds(r.Budget), Accept: r.Accept}
	if err == nil && r.Only != "" {
		o.Only, err = fix.ParsePlace(r.Only)
	}
	if err != nil {
		return f, err
	}
	report, err := fix.Run(ctx, t, o, c)
	if err != nil {
		return f, err
	}
	if r.Write {
		if err := report.Write(); err != nil { // the patch is still worth having
			report.Warnings.Add("not-written", "%v", err)
		}
	}
	f = fixes{Speedup: report.Speedup, PatchDir: report.PatchDir, Written: report.Written}
	if len(report.Patch) <= pageBytes {
		f.Patch = report.Patch
	}
	for _, tried := range report.Changes {
		d := change{
			ID: tried.ID, File: tried.File, Line: tried.Line, Rule: tried.Rule, Verdict: string(tried.Verdict),
			Applied: tried.Applied, Summary: tried.Summary, Reason: term.Clip(tried.Reason, shortText), Assumes: tried.Assumes,
		}
		isShown := tried.Applied && (f.Patch != "" || f.Written)
		if tried.Verdict != fix.Rejected && !isShown { // a patch is of no use cut short
			d.Patch = tried.Patch
		}
		f.Changes = append(f.Changes, d)
	}
	f.footer = c.footer(report.Warnings, afterFix(report))
	return f, nil
}

func afterFix(r *fix.Report) string {
	next := "Nothing was changed. Call explain, edit the code yourself, and then call verify."
	if r.Written {
		next = "The files are changed. Call explain for what is left."
	} else if r.Patch != "" {
		next = "No file was changed. Apply the patch, which has passed verify, and call explain for what is left."
	}
	for _, c := range r.Changes {
		if c.Verdict == fix.Offered && !c.Applied {
			return fmt.Sprintf("%s An offer is right only if what it assumes is true; accept=[%q] applies it.", next, c.Rule)
		}
	}
	return next
}

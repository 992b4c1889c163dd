package mcp

import (
	"context"
	"fmt"
	"strings"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"example.com/hotpath/internal/job/explain"
	"example.com/hotpath/internal/sys/term"
)

func explainTool() *mcp.Tool {
	return &mcp.Tool{
		Name: "explain", Title: "Explain why it is slow", Annotations: runsCode(true),
		Description: "Start here. Names the costliest lines of the user's own Go code, with their source, the reason and advice. " +
			"target is a package such as ./parser, a profile or trace file, a recording, or a service's URL. " +
			"For a package it RUNS CODE: its benchmarks, or else its program or tests. A service is profiled, and gets no load. " +
			"It writes nothing into the project.",
	}
}

type explainRequest struct {
	workload
	Seconds float64  `json:"seconds,omitempty" jsonschema:"profile a service for this long (default 10), or end a program after it"`
	Own     []string `json:"own,omitempty" jsonschema:"import paths of the user's code, if the inferred ones are wrong"`
}

type explanation struct {
	Summary  string    `json:"summary,omitempty" jsonschema:"the benchmarks or requests, and where their time goes"`
	Findings []finding `json:"findings" jsonschema:"the costliest first"`
	footer
}

func (e explanation) page(skip int) explanation {
	if skip > 0 {
		e.Summary = ""
	}
	e.Findings = fit(e.Findings, skip, &e.footer)
	return e
}

type finding struct {
	ID       string `json:"id" jsonschema:"stays the same through edits elsewhere"`
	File     string `json:"file"`
	Line     int    `json:"line"`
	Column   int    `json:"column"`
	Function string `json:"function"`
	Cause    string `json:"cause"`
	Rule     string `json:"rule,omitempty"`
	Cost     string `json:"cost"`
	Source   string `json:"source,omitempty" jsonschema:"numbered lines around it"`
	Why      string `json:"why"`
	Advice   string `json:"advice" jsonschema:"empty if no rule knows a remedy"`
	Fixable  bool   `json:"fixable" jsonschema:"the fix tool has a rewrite for it"`
}

func explainTarget(ctx context.Context, c call, r explainRequest) (e explanation, err error) {
	t, err := c.target(r.workload)
	if err != nil {
		return e, err
	}
	t.Seconds, t.Bench.MayTrace = seconds(r.Seconds), true
	report, err := explain.Target(ctx, t, explain.Options{Own: r.Own}, c)
	if err != nil {
		return e, err
	}
	e = explanation{Summary: digest(report.WriteSummary), Findings: findings(report.Findings)}
	e.footer = c.footer(report.Warnings, afterFindings(report.Findings, report.FixCommand != ""))
	return e, nil
}

func afterFindings(list []explain.Finding, canFix bool) string {
	if len(list) == 0 {
		return "No line of the user's code has a measurable cost; try a workload that does more."
	}
	for _, f := range list {
		if f.Fixable && canFix {
			return "Call fix with the same target for the fixable findings. Edit the others yourself, and then call verify."
		}
	}
	return "Edit the code of the first finding, and then call verify with the same target and bench."
}

func findings(list []explain.Finding) (digests []finding) {
	const name = 200
	for _, f := range list {
		digests = append(digests, finding{
			ID: f.ID, File: term.Clip(f.File, shortText), Line: f.Line, Column: f.Column, Function: term.Clip(f.Function, name),
			Cause: f.Cause.String(), Rule: f.Rule, Cost: term.Clip(strings.Join(f.Costs, ", "), name), Source: excerpt(f),
			Why: term.Clip(f.Why, 2*shortText), Advice: term.Clip(f.Advice, shortText), Fixable: f.Fixable,
		})
	}
	return digests
}

func excerpt(f explain.Finding) string {
	const mostLines, width = 10, 140
	if f.Source == nil {
		return ""
	}
	var text strings.Builder
	first := max(1, f.Line-1)
	for n := first; n <= min(len(f.Source.Lines), f.EndLine+1, first+mostLines-1); n++ {
		fmt.Fprintf(&text, "%d %s\n", n, term.Clip(f.Source.Lines[n-1], width))
	}
	return text.String()
}

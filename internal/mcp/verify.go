package mcp

import (
	"context"
	"fmt"
	"strings"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"example.com/hotpath/internal/measure/compare"
	"example.com/hotpath/internal/sys/term"
	"example.com/hotpath/internal/verify"
	"example.com/hotpath/internal/verify/behave"
)

func verifyTool() *mcp.Tool {
	return &mcp.Tool{
		Name: "verify", Title: "Verify an edit", Annotations: runsCode(false),
		Description: "Call this after each edit. Judges the working tree against git's HEAD: does it behave the same, " +
			"and is it faster? It RUNS CODE, for about a minute: the tests, the benchmarks, and each changed function, " +
			"old and new, on the same inputs. target is the packages to look at (default the whole module). " +
			"It writes nothing into the project.",
	}
}

type verifyRequest struct {
	workload
	Base   string  `json:"base,omitempty" jsonschema:"the git revision to compare with; main... is the merge base with main"`
	Patch  string  `json:"patch,omitempty" jsonschema:"the text of a unified diff, to judge on top of the working tree without applying it"`
	Budget float64 `json:"budget_seconds,omitempty" jsonschema:"for comparing and measuring (default 60)"`
}

type verification struct {
	Accepted  bool       `json:"accepted" jsonschema:"it behaves the same, and is not slower"`
	Behaviour string     `json:"behaviour" jsonschema:"same, differs or unchecked"`
	Speed     string     `json:"speed" jsonschema:"better, worse, same or unsure"`
	Summary   string     `json:"summary"`
	Failures  []string   `json:"failures,omitempty" jsonschema:"tests that newly fail, and output of the program that differs"`
	Rows      []row      `json:"rows,omitempty" jsonschema:"the first measures, losses and gains first; bench lists all"`
	Lines     []string   `json:"lines,omitempty" jsonschema:"those responsible for a loss"`
	Functions []function `json:"functions" jsonschema:"those that differ, then the unchecked, then the rest"`
	footer
}

func (v verification) page(skip int) verification {
	if skip > 0 {
		v.Failures, v.Rows, v.Lines = nil, nil, nil
	}
	v.Functions = fit(v.Functions, skip, &v.footer)
	return v
}

type function struct {
	Function  string          `json:"function"`
	File      string          `json:"file"`
	Line      int             `json:"line"`
	Behaviour string          `json:"behaviour"`
	Reason    string          `json:"reason"`
	Example   *behave.Example `json:"example,omitempty" jsonschema:"a call, what old and new did, and a test to paste"`
}

func verifyChange(ctx context.Context, c call, r verifyRequest) (v verification, err error) {
	t, err := c.target(r.workload)
	if err != nil {
		return v, err
	}
	t.Bench.Pattern = r.Bench
	if strings.TrimSpace(r.Target) == "" {
		t.Names = nil
	}
	o := verify.Options{Base: r.Base, Patch: []byte(r.Patch), Budget: seconds(r.Budget)}
	if r.Patch != "" {
		o.PatchName = "the patch"
	}
	report, err := verify.Target(ctx, t, o, c)
	if err != nil {
		return v, err
	}

	const mostRows = 6
	v = verification{Behaviour: string(report.Behaviour()), Speed: string(report.Speed), Failures: failures(report)}
	v.Accepted, v.Lines = report.Outcome() == compare.Passed, lines(report.Lines)
	v.Rows = rows(report.Rows)[:min(len(report.Rows), mostRows)]
	for _, verdict := range report.Summary() {
		v.Summary += fmt.Sprintf("%s: %s. ", verdict[0], term.Clip(withArguments(verdict[1]), shortText))
	}
	for _, f := range report.Functions {
		reason := term.Clip(strings.Join(f.Evidence(), " "), shortText)
		v.Functions = append(v.Functions, function{f.Name, f.File, f.Line, string(f.Verdict), reason, shortened(f.Example)})
	}
	v.footer = c.footer(report.Warnings, afterVerify(report))
	return v, nil
}

func shortened(x *behave.Example) *behave.Example {
	if x == nil {
		return nil
	}
	short := behave.Example{Call: term.Clip(x.Call, shortText), Old: term.Clip(x.Old, shortText), New: term.Clip(x.New, shortText)}
	if len(x.Test) <= longText {
		short.Test = x.Test
	}
	return &short
}

func failures(r *verify.Report) (list []string) {
	const most = 3
	for _, o := range r.Outputs {
		if o.Verdict == compare.Differs {
			list = append(list, term.Clip(o.String(), shortText))
		}
	}
	for _, t := range r.Tests.Failed {
		list = append(list, term.Clip(t.String()+"\n"+t.Output, shortText))
	}
	return list[:min(len(list), most)]
}

func afterVerify(r *verify.Report) string {
	switch behaviour := r.Behaviour(); {
	case behaviour == behave.Differs:
		return "Refused: the behaviour differs. Mend or undo the edit, and call verify again."
	case r.Speed == compare.Worse:
		return "Refused: it is slower. Undo the edit."
	case behaviour == behave.Unchecked:
		return "Not proven: read the reason of each unchecked function. Add a test that runs it, or tell the user what is unchecked."
	case r.Speed == compare.Unsure:
		return "Not proven: the summary says why the speed is unsure. Do not claim a gain."
	case r.Speed == compare.Same:
		return "It behaves the same, and is no faster. Undo it, unless it has another purpose."
	}
	return "Proven. Commit it, so that the next verify judges only the next edit, and call explain for what is left."
}

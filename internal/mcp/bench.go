package mcp

import (
	"cmp"
	"context"
	"fmt"
	"math"
	"strconv"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"example.com/hotpath/internal/job/bench"
	"example.com/hotpath/internal/measure/compare"
	"example.com/hotpath/internal/sys/term"
	"example.com/hotpath/internal/sys/unit"
)

func benchTool() *mcp.Tool {
	return &mcp.Tool{
		Name: "bench", Title: "Measure benchmarks", Annotations: runsCode(false),
		Description: "Measures a package's benchmarks or program, alone or against a git revision, and names the lines " +
			"responsible for a change. It does not check behaviour: to judge an edit, use verify. " +
			"It RUNS CODE, for up to a minute or so, and writes nothing into the project.",
	}
}

type benchRequest struct {
	workload
	Base   string  `json:"base,omitempty" jsonschema:"the git revision to compare with, such as HEAD"`
	Budget float64 `json:"budget_seconds,omitempty" jsonschema:"stop measuring after this long"`
}

type measures struct {
	Rows  []row    `json:"rows" jsonschema:"losses and gains first"`
	Lines []string `json:"lines,omitempty" jsonschema:"those responsible for a change"`
	footer
}

func (m measures) page(skip int) measures {
	if skip > 0 {
		m.Lines = nil
	}
	m.Rows = fit(m.Rows, skip, &m.footer)
	return m
}

type row struct {
	Name    string   `json:"name"`
	Package string   `json:"package,omitempty"`
	Unit    string   `json:"unit"`
	Old     *float64 `json:"old,omitempty"`
	New     *float64 `json:"new,omitempty"`
	Ratio   *float64 `json:"ratio,omitempty" jsonschema:"new over old"`
	Verdict string   `json:"verdict,omitempty"`
}

func benchTarget(ctx context.Context, c call, r benchRequest) (m measures, err error) {
	t, err := c.target(r.workload)
	if err != nil {
		return m, err
	}
	o := bench.Options{Base: r.Base, Lines: true}
	o.Budget = seconds(r.Budget)
	result, err := bench.Run(ctx, t, o, c)
	if err != nil {
		return m, err
	}
	m = measures{Rows: rows(result.Rows), Lines: lines(result.Lines)}
	for _, note := range result.OutputNotes() {
		result.Warn("output", "%s", note)
	}
	next := "Call verify before you claim a gain: this has not compared behaviour."
	if r.Base == "" {
		next = "Call explain for where the time goes."
		for i := range m.Rows { // each was compared with itself
			m.Rows[i].Old, m.Rows[i].Ratio, m.Rows[i].Verdict = nil, nil, ""
		}
	}
	m.footer = c.footer(result.Warnings, cmp.Or(term.Clip(result.Failure, shortText), next))
	return m, nil
}

func rows(list []compare.Row) (digests []row) {
	for _, r := range compare.ChangesFirst(list) {
		digests = append(digests, row{
			term.Clip(r.Name, shortText), r.Package, r.Unit.Name,
			rounded(r.Old.Median), rounded(r.New.Median), rounded(r.Ratio), string(r.Verdict),
		})
	}
	return digests
}

// rounded returns four digits, or nil for what JSON has no number for.
func rounded(x float64) *float64 {
	if math.IsNaN(x) || math.IsInf(x, 0) {
		return nil
	}
	return new(fourDigits(x))
}

func fourDigits(x float64) float64 {
	x, _ = strconv.ParseFloat(strconv.FormatFloat(x, 'g', 4, 64), 64)
	return x
}

func lines(list []compare.Line) (texts []string) {
	const most = 6
	number := func(estimate float64) string { return unit.Number(fourDigits(estimate)) }
	for _, l := range list[:min(len(list), most)] {
		side := ""
		if l.InOld {
			side = " of the old code"
		}
		texts = append(texts, term.Clip(fmt.Sprintf("%s:%d%s: from %s to %s %s in %s: %s",
			l.File, l.Line, side, number(l.Old), number(l.New), l.Unit, l.Benchmark, l.Text), shortText/2))
	}
	return texts
}

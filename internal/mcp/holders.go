package mcp

import (
	"context"
	"errors"
	"io"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"example.com/hotpath/internal/job/holders"
	"example.com/hotpath/internal/sys/term"
)

func holdersTool() *mcp.Tool {
	return &mcp.Tool{
		Name: "holders", Title: "Name what holds memory", Annotations: runsCode(false),
		Description: "Names the variables and fields that keep a Go program's heap alive, with the lines that allocate and " +
			"store it. Linux on amd64. With a main package as target it RUNS CODE: the program, once. With pid it PAUSES that " +
			"running process briefly, and never writes to it. It shows no contents of memory, and writes nothing into the project.",
	}
}

type holdersRequest struct {
	common
	Args    []string `json:"args,omitempty" jsonschema:"the program's arguments"`
	Seconds float64  `json:"seconds,omitempty" jsonschema:"end the program after this long"`
	PID     int      `json:"pid,omitempty" jsonschema:"a running process, in place of a target"`
}

type heap struct {
	Live    int64             `json:"live_bytes"`
	Summary string            `json:"summary,omitempty" jsonschema:"the largest holders as a tree, with what looks like a leak"`
	Holders []*holders.Holder `json:"holders" jsonschema:"the largest first; they add up to live_bytes"`
	footer
}

func (h heap) page(skip int) heap {
	if skip > 0 {
		h.Summary = ""
	}
	h.Holders = fit(h.Holders, skip, &h.footer)
	return h
}

func findHolders(ctx context.Context, c call, r holdersRequest) (h heap, err error) {
	const leastShare, mostLines = 0.05, 2
	if (r.PID == 0) == (r.Target == "") {
		return h, errors.New("give either a target, which is a main package or a saved result, or a pid")
	}
	t, err := c.target(workload{common: r.common, Args: r.Args})
	if err != nil {
		return h, err
	}
	t.PID, t.Seconds = r.PID, seconds(r.Seconds)
	report, err := holders.Target(ctx, t, c)
	if err != nil {
		return h, err
	}
	h = heap{Live: report.Top.Retained, Holders: report.Holders()}
	h.Summary = digest(func(w io.Writer) error { return report.WriteText(w, leastShare) })
	for _, holder := range h.Holders {
		holder.Path, holder.Type, holder.Also = term.Clip(holder.Path, shortText), term.Clip(holder.Type, shortText), nil
		holder.Allocated = holder.Allocated[:min(len(holder.Allocated), mostLines)]
		holder.Stored = holder.Stored[:min(len(holder.Stored), mostLines)]
	}
	h.footer = c.footer(report.Warnings, "Read the lines that store into the largest holder. After an edit, call verify and then holders again.")
	return h, nil
}

package workbench

import (
	"slices"
	"strings"
	"testing"

	"example.com/hotpath/internal/profile/query"
)

func TestSearchFindsTheNamesOnTheScreen(t *testing.T) {
	t.Parallel()
	w := benchOf(t, inputOf(compilerProfile(t)), nil)
	const compile = "cmd/compile/internal/ssa.Compile"
	for _, c := range []struct {
		by     query.Granularity
		search string
		want   func(Name) bool
	}{
		{"", `^ssa\.compile$`, func(n Name) bool { return n.ID == compile }},
		{"", " \t" + compile + " ", func(n Name) bool { return strings.HasPrefix(strings.ToLower(n.ID), strings.ToLower(compile)) }},
		{"", "compile", func(n Name) bool { return strings.Contains(strings.ToLower(n.Short), "compile") }},
		{"", "internal/ssagen|^runtime.gcDrain$", func(n Name) bool { return strings.Contains(n.ID, "internal/ssagen") || n.ID == "runtime.gcDrain" }},
		{"", "go.shape", func(n Name) bool { return strings.Contains(n.ID, "go.shape") }},
		{"", "  ", func(Name) bool { return true }},
		{query.Lines, "ssa.Compile compile.go:", func(n Name) bool { return n.ID == compile }},
		{query.Files, `^ssa/compile\.go$`, func(n Name) bool { return strings.HasSuffix(n.ID, "/ssa/compile.go") }},
	} {
		q := plainQuery()
		q.Granularity = c.by
		want := slices.DeleteFunc(must(w.Top(q, 1<<20)).Rows, func(r Row) bool { return !c.want(r.Name) })
		q.Search = c.search
		if got := must(w.Top(q, 1<<20)).Rows; len(want) == 0 || !slices.Equal(got, want) {
			t.Errorf("%q finds %d rows, want %d", c.search, len(got), len(want))
		}
	}
}

func TestALabelLosesItsMiddle(t *testing.T) {
	t.Parallel()
	for text, want := range map[string]string{"short": "short", "größenwahn": "größenwahn", "rewriteValueAMD64_OpADDQ": "rew…OpADDQ", "a\xff": "a\ufffd"} {
		if got := abridge(text, 10); got != want {
			t.Errorf("%q is cut to %q, want %q", text, got, want)
		}
	}
}

func TestTheCallGraphMakesRoomForAMatch(t *testing.T) {
	t.Parallel()
	w, q := benchOf(t, inputOf(compilerProfile(t)), nil), plainQuery()
	q.NodeCount, q.Search = 5, `^runtime\.memclrHasPointers$`
	graph := must(w.Graph(q))
	i := slices.IndexFunc(graph.Boxes, func(b Box) bool { return b.Name.Match })
	if i < 0 || graph.Boxes[i].Cum != *graph.Matched || !slices.ContainsFunc(graph.Arrows, func(a Arrow) bool { return a.To == i }) {
		t.Errorf("the match is box %d of %+v", i, graph)
	}
}

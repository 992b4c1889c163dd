package workbench

import (
	"bytes"
	"fmt"
	"maps"
	"math/rand/v2"
	"os"
	"regexp"
	"testing"

	"example.com/hotpath/internal/gocode/srcfile"
	"example.com/hotpath/internal/pprof/listing"
	"example.com/hotpath/internal/pprof/report"
	"example.com/hotpath/internal/profile"
	"example.com/hotpath/internal/profile/query"
	"example.com/hotpath/internal/testkit/proftest"
)

// These tests hold the views to the reports of hotpath pprof, which others hold to pprof's.

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func inputOf(profiles ...*profile.Profile) *Input {
	in := &Input{Name: "test"}
	for _, p := range profiles {
		in.Profiles = append(in.Profiles, Profile{kindOf(p), p})
	}
	return in
}

func benchOf(t *testing.T, in, base *Input) *Workbench {
	return must(New(t.Context(), in, base, Options{}))
}

func plainQuery() Query { return Query{Options: query.Defaults()} }

func randomProfile(t *testing.T, program, run uint64) *profile.Profile {
	return must(profile.Decode(bytes.NewReader(proftest.Encode(t, proftest.Random(program, run)))))
}

func compilerProfile(t *testing.T) *profile.Profile {
	return must(profile.Decode(bytes.NewReader(must(os.ReadFile(proftest.CompilerProfile(t))))))
}

func randomQuery(r *rand.Rand) Query {
	q := plainQuery()
	sometimes := func(field *string, choices ...string) {
		if r.IntN(6) == 0 {
			*field = proftest.Pick(r, choices...)
		}
	}
	for _, field := range []*string{&q.Focus, &q.Ignore, &q.Hide, &q.Show, &q.ShowFrom, &q.PruneFrom} {
		sometimes(field, "main", "runtime", "[13]$", "Class", `a\.go`, "lib0", "nothing")
	}
	sometimes(&q.TagFocus, "route=red", "green", "bytes=1kb:")
	sometimes(&q.TagIgnore, "user=blue", "wait=:1s")
	sometimes(&q.TagRoot, "route", "user,bytes")
	sometimes(&q.TagLeaf, "user")
	q.SampleIndex = proftest.Pick(r, "", "0", "space")
	q.Granularity = proftest.Pick(r, "", "", query.Lines, query.Files, query.Packages, query.Addresses)
	q.NoInlines, q.RelativePercentages = r.IntN(5) == 0, r.IntN(5) == 0
	return q
}

// expectTop compares flat, cum and the total with those of -top on p.
func expectTop(t *testing.T, w *Workbench, q Query, p *profile.Profile) {
	t.Helper()
	top, got, want := must(w.Top(q, 1<<20)), map[string]float64{}, map[string]float64{}
	add := func(costs map[string]float64, key string, value float64) {
		if costs[key] += value; costs[key] == 0 {
			delete(costs, key)
		}
	}
	for _, row := range top.Rows {
		add(got, "flat "+row.Name.Key, row.Flat.Value-row.Flat.Before)
		add(got, "cum "+row.Name.Key, row.Cum.Value-row.Cum.Before)
	}
	q.NodeCount, q.NodeFraction = 0, 0
	v := must(query.New(p, q.Options))
	nodes, rows := report.NewNodes(v, 0), map[uint32]int{}
	for id := range report.NodeID(nodes.Len()) {
		rows[keyOf(nodes.Node(id))]++
	}
	for _, vertex := range report.NewTop(v, new(report.Memo)).Vertices {
		key := keyOf(vertex.Node)
		add(want, "flat "+spellKey(key), float64(vertex.Flat.Sum))
		if rows[key] == 1 {
			add(want, "cum "+spellKey(key), float64(vertex.Cum.Sum))
		}
	}
	// Where pprof has several rows that read the same, the workbench has one, for which a sample counts once.
	for i := range v.Samples.Len() {
		seen := map[uint32]bool{}
		for _, frame := range nodes.Frames(i) {
			if key := keyOf(nodes.Node(frame.Node())); rows[key] > 1 && !seen[key] {
				seen[key] = true
				add(want, "cum "+spellKey(key), float64(v.Weight(i).Sum))
			}
		}
	}
	if !maps.Equal(got, want) {
		t.Fatalf("%+v\ngot  %v\nwant %v", q, got, want)
	}
	total := top.Measure.Total.Value
	if top.Measure.Total.Before != 0 {
		total = top.Measure.Total.Before
	}
	if total != float64(v.Total) {
		t.Fatalf("%+v\nthe total is %v, want %d", q, top.Measure.Total, v.Total)
	}
}

func TestTopAgreesWithPprof(t *testing.T) {
	t.Parallel()
	for seed := range uint64(150) {
		r, p := rand.New(rand.NewPCG(seed, 2)), randomProfile(t, seed, 0)
		w := benchOf(t, inputOf(p), nil)
		for range 8 { // on one workbench, so that its caches are tested too
			expectTop(t, w, randomQuery(r), p)
		}
	}
	p, q := compilerProfile(t), plainQuery()
	q.Focus, q.Ignore, q.Hide = "ssa", "regalloc", `runtime\.`
	expectTop(t, benchOf(t, inputOf(p), nil), q, p)
}

func TestComparisonAgreesWithDiffBase(t *testing.T) {
	t.Parallel()
	for seed := range uint64(100) {
		var merger profile.Merger
		must(0, merger.Absorb(randomProfile(t, seed, 0)))
		must(0, merger.AbsorbNegated(randomProfile(t, seed, 1).AsBase()))
		difference := must(merger.Profile())
		q := randomQuery(rand.New(rand.NewPCG(seed, 3)))
		q.Scale = AsMeasured
		expectTop(t, benchOf(t, inputOf(randomProfile(t, seed, 0)), inputOf(randomProfile(t, seed, 1))), q, difference)
		expectTop(t, benchOf(t, inputOf(difference), nil), q, difference) // as saved by -proto
	}
}

func TestGraphAgreesWithPprof(t *testing.T) {
	t.Parallel()
	p, q := compilerProfile(t), plainQuery()
	q.NodeCount, q.Hide = 30, "systemstack"
	graph, got, want := must(benchOf(t, inputOf(p), nil).Graph(q)), map[string]float64{}, map[string]float64{}
	for _, box := range graph.Boxes {
		got[box.Name.ID] = box.Cum.Value
	}
	for _, a := range graph.Arrows {
		got[fmt.Sprint(graph.Boxes[a.From].Name.ID, graph.Boxes[a.To].Name.ID, a.Indirect, a.Inlined)] = a.Cost.Value
	}
	for _, v := range report.NewDiagram(must(query.New(p, q.Options))).Vertices {
		want[v.Name] = float64(v.Cum.Sum)
		for _, e := range v.Out {
			want[fmt.Sprint(v.Name, e.Callee.Name, e.Indirect, e.Inlined)] = float64(e.Weight.Sum)
		}
	}
	if len(graph.Boxes) != 30 || !maps.Equal(got, want) {
		t.Errorf("got  %v\nwant %v", got, want)
	}
}

func TestSourceAgreesWithList(t *testing.T) {
	t.Parallel()
	p, q := compilerProfile(t), plainQuery()
	w := benchOf(t, inputOf(p), nil)
	for _, q.Selected = range []string{"runtime.gcDrain", "cmd/compile/internal/ssagen.(*state).stmt"} { // the latter recurs
		options := q.Options
		options.Granularity = query.Lines
		re := regexp.MustCompile("^" + regexp.QuoteMeta(q.Selected) + "$")
		routine := must(listing.Web(must(query.New(p, options)), re, srcfile.NewFinder(srcfile.Options{}))).Sections[0]
		l := must(w.Source(q))
		got, want := map[int][2]float64{-1: {l.Flat.Value, l.Cum.Value}}, map[int][2]float64{-1: {float64(routine.Flat.Sum), float64(routine.Cum.Sum)}}
		for _, line := range l.Lines {
			if line.Cum.Value != 0 {
				got[line.Number] = [2]float64{line.Flat.Value, line.Cum.Value}
			}
		}
		for _, line := range routine.Lines {
			if line.Cum.Sum != 0 {
				want[line.Number] = [2]float64{float64(line.Flat.Sum), float64(line.Cum.Sum)}
			}
		}
		if len(want) < 5 || !maps.Equal(got, want) {
			t.Errorf("%s:\ngot  %v\nwant %v", q.Selected, got, want)
		}
	}
}

func TestEachLabelsFilterKeepsItsCost(t *testing.T) {
	t.Parallel()
	awkward := map[string]string{"red": "a,b=c (d)", "green": "10:20", "a_very_long_key": "k=v"}
	for seed := range uint64(20) {
		p := randomProfile(t, seed, 0).MapText(func(text string) string {
			if other, found := awkward[text]; found {
				return other
			}
			return text
		})
		w := benchOf(t, inputOf(p), nil)
		q := plainQuery()
		q.Focus = []string{"", "main"}[seed%2]
		for _, key := range must(w.Labels(q)).Keys {
			for _, value := range key.Values {
				q.TagFocus = value.Filter
				if kept := must(w.Top(q, 1)).Measure.Kept; kept.Value != value.Cost.Value {
					t.Errorf("%d: %s keeps %v, and its label costs %v", seed, value.Filter, kept, value.Cost)
				}
			}
		}
	}
}

// TestEveryViewTakesAnyProfile asks all questions of profiles that have every oddity.
func TestEveryViewTakesAnyProfile(t *testing.T) {
	t.Parallel()
	for seed := range uint64(120) {
		r := rand.New(rand.NewPCG(seed, 4))
		w, q := benchOf(t, inputOf(randomProfile(t, seed, 0)), proftest.Pick(r, nil, inputOf(randomProfile(t, seed, 1)))), randomQuery(r)
		top := must(w.Top(q, 5))
		flame := must(w.Flame(q, FlameOptions{Inverted: r.IntN(2) == 0, Pixels: 1000, Bytes: 1 << 20}))
		if graph := must(w.Graph(q)); graph.Count != top.Count || (flame.Size.All[0] == 0) && top.Count > 0 {
			t.Errorf("%d: top has %d rows, the graph %d nodes and the flame graph a size of %v", seed, top.Count, graph.Count, flame.Size.All[0])
		}
		q.Granularity = ""
		for _, row := range must(w.Top(q, 3)).Rows {
			q.Selected, q.Line = row.Name.ID, 0
			callees := must(w.Flame(q, FlameOptions{FromSelected: true, Pixels: 1000, Bytes: 1 << 20}))
			if callees.Size.All[0] == 0 {
				t.Errorf("%d: %s has a row and no callees' root", seed, q.Selected)
			}
			if l, err := w.Source(q); err == nil && l.Name.ID == q.Selected {
				q.Line = 7
				w.LineDetail(q) //nolint:errcheck // it must only not panic
			}
		}
	}
}

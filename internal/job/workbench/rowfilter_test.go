package workbench

import (
	"math/rand/v2"
	"slices"
	"testing"

	"example.com/hotpath/internal/profile/query"
	"example.com/hotpath/internal/testkit/proftest"
)

func groupings() []query.Granularity {
	return []query.Granularity{query.Functions, query.Lines, query.Files, query.Packages, query.FileFunctions, query.Addresses}
}

// filtered adds the filter that the page makes of a row.
func filtered(q Query, verb Verb, name Name) Query {
	q.Rows = append(slices.Clip(q.Rows), RowFilter{verb, q.Granularity, Pick{name.ID, name.Line, name.Key}, name.Short})
	return q
}

// expectExactFilters tries each verb on a row, in the views and in the profile that is saved.
func expectExactFilters(t *testing.T, w *Workbench, q Query, row Row) {
	t.Helper()
	all := must(w.Top(q, 1)).Measure.Kept
	for verb, want := range map[Verb][2]float64{
		Focus:  {row.Cum.Value, row.Cum.Before},
		Ignore: {all.Value - row.Cum.Value, all.Before - row.Cum.Before},
	} {
		q := filtered(q, verb, row.Name)
		if kept := must(w.Top(q, 1)).Measure.Kept; [2]float64{kept.Value, kept.Before} != want {
			t.Fatalf("%+v\nkeeps %v, want %v", q, kept, want)
		}
		v, saved := must(w.Filtered(q)), 0.0
		for i := range v.Samples.Len() {
			saved += float64(v.Weight(i).Sum)
		}
		if saved != want[0]-want[1] {
			t.Fatalf("%+v\nsaves %v, want %v", q, saved, want)
		}
	}

	// Hiding a row leaves the cum of every other as it was.
	want := slices.DeleteFunc(must(w.Top(q, 1<<20)).Rows, func(r Row) bool { return r.Name.Key == row.Name.Key })
	got := map[string]Amount{}
	for _, r := range must(w.Top(filtered(q, Hide, row.Name), 1<<20)).Rows {
		got[r.Name.Key] = r.Cum
	}
	if len(got) != len(want) || slices.ContainsFunc(want, func(r Row) bool { return got[r.Name.Key] != r.Cum }) {
		t.Fatalf("%+v\nhiding %s leaves %v\nwant %v", q, row.Name.Short, got, want)
	}
}

func TestAFilterActsOnExactlyItsRow(t *testing.T) {
	t.Parallel()
	for seed := range uint64(80) {
		r := rand.New(rand.NewPCG(seed, 5))
		w := benchOf(t, inputOf(randomProfile(t, seed, 0)), proftest.Pick(r, nil, nil, inputOf(randomProfile(t, seed, 1))))
		q := proftest.Pick(r, plainQuery(), randomQuery(r))
		q.Scale = AsMeasured
		for _, q.Granularity = range groupings() { // the filters pile up, as a user's do
			rows := must(w.Top(q, 1<<20)).Rows
			if len(rows) == 0 {
				break
			}
			for range 2 {
				expectExactFilters(t, w, q, proftest.Pick(r, rows...))
			}
			if r.IntN(2) == 0 {
				q = filtered(q, proftest.Pick(r, Focus, Ignore, Hide), proftest.Pick(r, rows...).Name)
			}
		}
	}
}

func TestRowsOfTheCompilersProfile(t *testing.T) {
	t.Parallel()
	w, q := benchOf(t, inputOf(compilerProfile(t)), nil), plainQuery()
	for _, q.Granularity = range groupings()[:4] {
		top, seen := must(w.Top(q, 1<<20)), map[string]bool{}
		for _, row := range top.Rows {
			if groupsFunctions(q.Granularity) && seen[row.Name.Short] {
				t.Fatalf("by %s, %s has two rows", q.Granularity, row.Name.Short)
			}
			seen[row.Name.Short] = true
		}
		expectExactFilters(t, w, q, top.Rows[3])
	}
}

// A user focuses on the allocator, and then asks to see only the program's own frames.
func TestAFocusOutlastsFiltersThatTakeItsRowAway(t *testing.T) {
	t.Parallel()
	w := benchOf(t, inputOf(compilerProfile(t)), nil)
	for _, later := range []func(*query.Options){
		func(o *query.Options) { o.Show = "cmd/compile" },
		func(o *query.Options) { o.Hide = "runtime" },
		func(o *query.Options) { o.PruneFrom = "runtime.mallocgc" },
	} {
		byRow, byRegexp := plainQuery(), plainQuery()
		byRow.Rows = []RowFilter{{Verb: Focus, Pick: Pick{ID: "runtime.(*mcache).refill"}}}
		byRegexp.Focus = `^runtime\.\(\*mcache\)\.refill$`
		later(&byRow.Options)
		later(&byRegexp.Options)
		if got, want := must(w.Top(byRow, 1)).Measure.Kept, must(w.Top(byRegexp, 1)).Measure.Kept; got != want || want.Value == 0 {
			t.Errorf("%+v keeps %v, want %v", byRow, got, want)
		}
	}
}

func TestAFileOrPackageDoesNotCallItself(t *testing.T) {
	t.Parallel()
	w, q := benchOf(t, inputOf(compilerProfile(t)), nil), plainQuery()
	for _, q.Granularity = range []query.Granularity{query.Files, query.Packages} {
		for _, inverted := range []bool{false, true} {
			flame := must(w.Flame(q, FlameOptions{Inverted: inverted, Pixels: 1000, Bytes: 1 << 20}))
			for i, parent := range flame.Parent {
				if i > 0 && flame.Names[flame.Name[i]].ID == flame.Names[max(0, flame.Name[parent])].ID && parent > 0 {
					t.Fatalf("%s is below itself", flame.Names[flame.Name[i]].ID)
				}
			}
		}
	}
}

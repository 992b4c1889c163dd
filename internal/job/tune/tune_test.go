package tune

import (
	"math/rand/v2"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"example.com/hotpath/internal/measure/compare"
	"example.com/hotpath/internal/profile"
)

func TestSettingsFitTheBoundAndCannotThrash(t *testing.T) {
	random, withLimit := rand.New(rand.NewPCG(1, 2)), 0
	for range 5000 {
		live := mebibyte * (1 + random.ExpFloat64()*300)
		h := heap{live: live, allocated: live * random.Float64() * 500, runtime: 4 * mebibyte, outside: random.Float64() * 50 * mebibyte}
		today := setting{percent: 100}
		bound := h.peak(today) * (0.5 + random.ExpFloat64()*3)
		list := h.settings(bound, today, h.peak(today) <= bound, mostSettings)
		if len(list) > mostSettings {
			t.Fatalf("%d settings", len(list))
		}
		for _, s := range list {
			grown := h
			grown.live *= 1.5
			if h.peak(s) > bound || s.percent == off && s.limit == 0 || grown.room(s) < 0.29*grown.live {
				t.Fatalf("%+v within %.0f: %v peaks at %.0f, and leaves %.0f once grown", h, bound, s.env(), h.peak(s), grown.room(s))
			}
			if s.limit > 0 {
				withLimit++
			}
		}
	}
	if withLimit < 1000 {
		t.Errorf("only %d settings had a limit", withLimit)
	}
}

func TestTheLeastMemoryWithNearlyAllOfTheGain(t *testing.T) {
	trial := func(cpu float64, peak int64, verdict compare.Verdict) *Trial {
		return &Trial{Speedup: 1 / cpu, Peak: peak, Verdict: verdict}
	}
	for name, test := range map[string]struct {
		trials []*Trial
		want   int
	}{
		"the knee":        {[]*Trial{trial(1, 10, ""), trial(0.8, 20, compare.Better), trial(0.62, 40, compare.Better), trial(0.6, 80, compare.Better)}, 2},
		"over the bound":  {[]*Trial{trial(1, 10, ""), trial(0.9, 20, compare.Better), trial(0.5, 101, compare.Better)}, 1},
		"noise":           {[]*Trial{trial(1, 10, ""), trial(0.8, 20, compare.Unsure)}, 0},
		"a trifle":        {[]*Trial{trial(1, 10, ""), trial(0.99, 20, compare.Better)}, 0},
		"today is over":   {[]*Trial{trial(1, 120, ""), trial(1.5, 70, compare.Worse), trial(1.2, 90, compare.Worse)}, 2},
		"slower but fits": {[]*Trial{trial(1, 120, ""), {Speedup: 1, Peak: 90, Objection: takesLonger}}, 1},
		"slower and over": {[]*Trial{trial(1, 120, ""), {Speedup: 1, Peak: 110, Objection: takesLonger}}, 0},
		"other output":    {[]*Trial{trial(1, 10, ""), {Speedup: 2, Verdict: compare.Better, Objection: "its stdout differs"}}, 0},
	} {
		r := &Report{Bound: 100, Trials: test.trials}
		if r.choose(heap{}); r.Best != test.trials[test.want] {
			t.Errorf("%s: chose %+v", name, r.Best)
		}
	}
}

func TestReadCollections(t *testing.T) {
	const log = "starting\n" +
		"gc 1 @0.1s 2%: 0.01+1+0.1 ms clock, 0.1+0/1/0+0.1 ms cpu, 3->4->1 MB, 4 MB goal, 0 MB stacks, 0 MB globals, 2 P\n" +
		"50% donegc 2 @0.2s 2%: 0.01+1+0.1 ms clock, 0.1+0/1/0+0.1 ms cpu, 38->41->30 MB, 40 MB goal, 2 MB stacks, 1 MB globals, 2 P (forced)\n"
	h, largest := readCollections(strings.NewReader(log))
	if want := (heap{live: 30.5 * mebibyte, roots: 3 * mebibyte, allocated: 44.5 * mebibyte}); h != want || largest != 41.5*mebibyte {
		t.Errorf("got %+v and %v", h, largest)
	}
}

func TestTodayIsNeverOverTwiceItsOwnPeak(t *testing.T) {
	r := &Report{Bound: 70, BoundFrom: "peak", Trials: []*Trial{{Speedup: 1, Peak: 95}, {Speedup: 0.8, Peak: 40}}}
	if r.choose(heap{}); r.Best != r.Trials[0] || r.Bound != 190 || len(r.Warnings) > 0 {
		t.Errorf("chose %+v within %d, with %v", r.Best, r.Bound, r.Warnings)
	}
}

func TestParseSetting(t *testing.T) {
	for env, want := range map[[2]string]setting{
		{"", ""}: {100, 0}, {"off", "off"}: {off, 0}, {"-1", "2GiB"}: {off, 2 << 30}, {"0", "4096"}: {0, 4096},
		{"junk", "512B"}: {100, 512}, {"400", "0"}: {400, 1},
	} {
		if got := parseSetting(env[0], env[1]); got != want {
			t.Errorf("%q: got %+v", env, got)
		}
	}
}

func TestAnInheritedSettingIsTodays(t *testing.T) {
	h := heap{live: 100 * mebibyte, allocated: 2000 * mebibyte, runtime: 4 * mebibyte}
	plan := func(gogc, gomemlimit string, memory int64) *Report {
		t.Setenv("GOGC", gogc)
		t.Setenv("GOMEMLIMIT", gomemlimit)
		r := new(Report)
		r.plan(h, memory, 0, mostSettings)
		return r
	}
	if r := plan("off", "", 0); r.Bound < 4000*mebibyte || len(r.Warnings) != 1 {
		t.Errorf("without a collector, the bound is %d, with %v", r.Bound, r.Warnings)
	}
	if r := plan("off", "1000MiB", 0); r.Bound>>20 < 1999 || r.Bound>>20 > 2000 {
		t.Errorf("with a limit, the bound is %d", r.Bound)
	}
	// No limit within this bound is safe.
	if r := plan("", "110MiB", 210*mebibyte); len(r.Trials) < 2 || r.Trials[1].Env["GOMEMLIMIT"] != "off" {
		t.Errorf("the last trial is %+v", r.Trials[len(r.Trials)-1])
	}
}

func TestAFailedRunWithoutCollectionsSaysSo(t *testing.T) {
	r, h := &Report{ExitStatus: 1}, heap{runtime: 3 * mebibyte}
	r.plan(h, 100*mebibyte, 0, mostSettings)
	r.choose(h)
	var text strings.Builder
	err := r.WriteText(&text)
	got := strings.Join(strings.Fields(text.String()), " ")
	if err != nil || len(r.Trials) != 1 || !strings.Contains(got, "exit status 1") || !strings.Contains(got, "never ran") {
		t.Errorf("got %v and\n%s", err, &text)
	}
}

func TestAProfileIsWrittenOnlyForASureGain(t *testing.T) {
	for verdict, want := range map[compare.Verdict]bool{compare.Better: true, compare.Unsure: false, compare.Worse: false} {
		r := &Report{Bound: 100, guided: &Trial{Peak: 50}, guidedGain: compare.Row{Verdict: verdict}}
		r.profile = profile.NewBuilder(profile.Header{SampleTypes: []profile.ValueType{{Name: "cpu"}}}).Profile()
		r.profilePath = filepath.Join(t.TempDir(), "default.pgo")
		if err := r.Write(); err != nil {
			t.Fatal(err)
		}
		if _, err := os.Stat(r.profilePath); (err == nil) != want || (r.Best == r.guided) != want {
			t.Errorf("for a build that is %s: %v, and the best is %+v", verdict, err, r.Best)
		}
	}
}

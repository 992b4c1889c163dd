package cli

import (
	"flag"
	"fmt"
	"math/rand/v2"
	"regexp"
	"slices"
	"strings"
	"testing"

	pprof "github.com/google/pprof/profile"

	"example.com/hotpath/internal/testkit/proftest"
)

var trials = flag.Int("trials", 400, "random command lines to compare with pprof") //nolint:gochecknoglobals // go test parses it

func hotpath(stdin string, args ...string) (stdout, stderr string, status int) {
	var out, errs strings.Builder
	status = Run(args, strings.NewReader(stdin), &out, &errs)
	return out.String(), errs.String(), status
}

// essence strips from a report what is allowed to differ from pprof's.
func essence(t *testing.T, report, output string) string {
	switch report {
	case "-proto", "-topproto":
		p, err := pprof.ParseData([]byte(output))
		if err != nil {
			t.Fatalf("pprof cannot read the output of %s: %v", report, err)
		}
		if report == "-topproto" {
			// We store equal locations once, where pprof has one for each row.
			var rows []pprof.Location
			for _, sample := range p.Sample {
				rows = append(rows, *sample.Location[0])
			}
			p.Location = nil
			for i, sample := range p.Sample {
				rows[i].ID, sample.Location[0] = uint64(i+1), &rows[i]
				p.Location = append(p.Location, &rows[i])
			}
		}
		return p.String()
	case "-dot":
		// The legend's last line is our own, and pprof draws edges to a box "N0" that does not exist.
		return regexp.MustCompile(`See https.*the graph|Larger type.*nodes\.|(?m:^N\d+ -> N0 .*\n)`).ReplaceAllString(output, "")
	}
	return output
}

// agree compares our output with pprof's. It reports false if that cannot be
// judged, because pprof's own output changes from run to run.
func agree(t *testing.T, oracle proftest.Pprof, stdin string, args ...string) bool {
	t.Helper()
	got, stderr, status := hotpath(stdin, append([]string{"pprof"}, args...)...)
	want, ok := oracle.Run(t, stdin, args...)
	if ok != (status == exitDone) {
		t.Fatalf("pprof %q succeeds: %v; our status is %d\n%s", args, ok, status, stderr)
	}
	if !ok {
		return true
	}
	got, want = essence(t, args[0], got), essence(t, args[0], want)
	for range 40 {
		if got == want {
			return true
		}
		if again, _ := oracle.Run(t, stdin, args...); essence(t, args[0], again) != want {
			return false
		}
	}
	gotLines, wantLines := strings.Split(got+"\n<end>", "\n"), strings.Split(want+"\n<end>", "\n")
	line := 0
	for gotLines[line] == wantLines[line] {
		line++
	}
	t.Fatalf("pprof %q differs on line %d:\n got: %s\nwant: %s", args, line+1, gotLines[line], wantLines[line])
	return true
}

func TestTopOfRealProfiles(t *testing.T) {
	t.Parallel()
	oracle := proftest.FindPprof(t)
	compiler := proftest.CompilerProfile(t)
	for _, flags := range []string{"", "-cum -nodecount=30", "-lines -nodefraction=0.01 -unit=ms", "-focus=ssa -ignore=regalloc -sample_index=0"} {
		if !agree(t, oracle, "", slices.Concat([]string{"-top"}, strings.Fields(flags), []string{compiler})...) {
			t.Errorf("pprof -top %s gave no steady output to compare with", flags)
		}
	}
	t.Run("public files", func(t *testing.T) {
		for _, path := range slices.Concat(proftest.Shared(t, "profiles/*"), proftest.Shared(t, "goroutines/*.pb.gz")) {
			if _, reads := oracle.Run(t, "", "-comments", path); reads && !agree(t, oracle, "", "-top", path) {
				t.Errorf("pprof -top %s gave no steady output to compare with", path)
			}
		}
	})
}

// A vocabulary is what random options are made of for one kind of profile.
type vocabulary struct {
	names, types, labels, keys []string
}

func randomOptions(r *rand.Rand, words vocabulary) []string {
	pick := func(choices ...string) string { return proftest.Pick(r, choices...) }
	args := []string{pick("-top", "-top", "-text", "-tree", "-tree", "-traces", "-tags", "-raw", "-comments",
		"-dot", "-dot", "-callgrind", "-proto", "-topproto", "-peek="+pick(words.names...))}
	for _, option := range []struct {
		odds int
		text string
	}{
		{3, pick("-cum", "-flat")},
		{2, pick("-lines", "-lines", "-functions", "-files", "-filefunctions", "-addresses")},
		{3, "-nodecount=" + pick("0", "1", "5", "12")},
		{3, "-nodefraction=" + pick("0", "0.05", "0.2")},
		{4, "-edgefraction=" + pick("0", "0.05", "0.2")},
		{3, "-sample_index=" + pick(words.types...)},
		{4, "-unit=" + pick("auto", "ms", "s", "kb", "MB", "hours", "count", "apples")},
		{5, "-focus=" + pick(words.names...)},
		{7, "-ignore=" + pick(words.names...)},
		{7, "-hide=" + pick(words.names...)},
		{9, "-show=" + pick(words.names...)},
		{9, "-show_from=" + pick(words.names...)},
		{9, "-prune_from=" + pick(words.names...)},
		{8, "-tagfocus=" + pick(words.labels...)},
		{8, "-tagignore=" + pick(words.labels...)},
		{10, "-tagshow=" + pick(words.keys...)},
		{10, "-taghide=" + pick(words.keys...)},
		{10, "-tagroot=" + pick(words.keys...) + pick("", ","+pick(words.keys...))},
		{10, "-tagleaf=" + pick(words.keys...) + pick("", ","+pick(words.keys...))},
		{10, "-divide_by=" + pick("2", "0.5", "7")},
		{12, pick("-trim_path=/missing", "-source_path=/src/missing")},
		{12, "-add_comment=note"},
		{7, "-mean"}, {7, "-noinlines"}, {7, "-showcolumns"}, {7, "-call_tree"}, {7, "-drop_negative"},
		{7, "-relative_percentages"}, {10, "-compact_labels"}, {10, "-trim=false"}, {4, "-symbolize=none"},
	} {
		if r.IntN(option.odds) == 0 {
			args = append(args, option.text)
		}
	}
	return args
}

// compareAtRandom tries count command lines, each a subtest named by its seed.
func compareAtRandom(t *testing.T, count int, commandLine func(t *testing.T, r *rand.Rand) []string) {
	oracle := proftest.FindPprof(t)
	if testing.Short() {
		count /= 4
	}
	unsteady := 0
	for seed := range uint64(count) {
		t.Run(fmt.Sprint(seed), func(t *testing.T) {
			if !agree(t, oracle, "", commandLine(t, rand.New(rand.NewPCG(seed, 1)))...) {
				unsteady++
			}
		})
	}
	if t.Logf("pprof was unsteady on %d of %d", unsteady, count); unsteady > count/5 {
		t.Error("too few comparisons could be judged")
	}
}

func TestRandomOptionsOnRandomProfiles(t *testing.T) {
	t.Parallel()
	words := vocabulary{
		names:  []string{"main", "runtime", "[1-4]$", "Class", `a\.go`, "lib1", "conn|F", "^$", "nothing", "red"},
		types:  []string{"0", "1", "events", "delay", "inuse_space"},
		labels: []string{"red", "route=red,green", "user:b,route", "bytes=1kb:", ":4096b", "wait=1s:1hr", "depth=2:900", "64", "request=1kb", "route="},
		keys:   []string{"route", "bytes", "wait", "user", "absent", "pprof"},
	}
	compareAtRandom(t, *trials, func(t *testing.T, r *rand.Rand) []string {
		args, program := randomOptions(r, words), r.Uint64()
		run := func() string { return proftest.Save(t, proftest.Random(program, r.Uint64N(3))) }
		if r.IntN(4) == 0 {
			args = append(args, proftest.Pick(r, "-base", "-diff_base"), run())
			if r.IntN(3) == 0 {
				args = append(args, "-normalize")
			}
		}
		for range proftest.Pick(r, 1, 1, 2, 3) {
			args = append(args, run())
		}
		return args
	})
}

func TestRandomOptionsOnRealProfiles(t *testing.T) {
	t.Parallel()
	var paths []string
	for _, pattern := range []string{"go-cpu-[gl][cea]*[ys].pb.gz", "go-heap-*.pb", "go-block*", "go-mutex*", "rust*", "java*", "node*", "ebpf*", "*contention*"} {
		paths = append(paths, proftest.Shared(t, "profiles/"+pattern)...)
	}
	words := vocabulary{
		names:  []string{"runtime", "main", "[aeiou]$", `\.go`, "http|sync", "^[a-m]"},
		types:  []string{"0", "1"},
		labels: []string{"a", "bytes=1kb:", "api=.", "thread"},
		keys:   []string{"bytes", "api", "thread_name", "mylabel"},
	}
	compareAtRandom(t, *trials/10, func(_ *testing.T, r *rand.Rand) []string {
		return append(randomOptions(r, words), proftest.Pick(r, paths...))
	})
}

func TestShellFromAPipe(t *testing.T) {
	t.Parallel()
	script := `top
top5
top10 -cum
text 3 ssa -regalloc
peek schedule$
nonsense

samples
granularity=lines
focus = gcDrain //: a remark
top 4
:
mean_cpu
functions=true
nodecount=2
compact_labels=no
tree
tags
quit
top`
	if !agree(t, proftest.FindPprof(t), script, proftest.CompilerProfile(t)) {
		t.Error("pprof gave no steady output to compare with")
	}
}

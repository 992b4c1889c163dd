package profile_test

import (
	"bytes"
	"fmt"
	"maps"
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"example.com/hotpath/internal/profile"
	"example.com/hotpath/internal/profile/limit"
	"example.com/hotpath/internal/testkit/proftest"
)

// A stack is a value, and so many frames of one function below a root.
type stack struct {
	value int64
	root  string
	depth int
}

func build(t profile.ValueType, stacks ...stack) *profile.Profile {
	b := profile.NewBuilder(profile.Header{SampleTypes: []profile.ValueType{t}})
	at := func(name string) profile.LocationID {
		return b.Location(profile.Location{Mapping: profile.NoMapping, Lines: []profile.Line{{Function: b.Function(profile.Function{Name: name, File: "a.go"})}}})
	}
	for _, s := range stacks {
		b.AppendSample(append(slices.Repeat([]profile.LocationID{at("main.f")}, s.depth), at(s.root)), []int64{s.value}, profile.NoLabels)
	}
	return b.Profile()
}

func reread(p *profile.Profile) (*profile.Profile, error) {
	var data bytes.Buffer
	if err := p.EncodePlain(&data); err != nil {
		return nil, err
	}
	return profile.Decode(&data)
}

func expectError(t *testing.T, err error, want string) {
	t.Helper()
	if err == nil || !strings.Contains(err.Error(), want) {
		t.Errorf("the error is %v, want one with %q", err, want)
	}
}

func TestSumsThatWouldOverflow(t *testing.T) {
	const want = "add up to more than 9.2e18"
	space, delay := profile.ValueType{Name: "space", Unit: "bytes"}, profile.ValueType{Name: "delay", Unit: "nanoseconds"}
	for _, values := range [][2]int64{{5e18, 5e18}, {5e18, -5e18}, {math.MinInt64, 0}} {
		_, err := reread(build(space, stack{values[0], "a", 0}, stack{values[1], "b", 0}))
		expectError(t, err, want)
	}
	half, err := reread(build(space, stack{5e18, "a", 0}, stack{1, "b", 0}))
	if err != nil || half.Total("space") != 5e18+1 {
		t.Fatalf("a sum that fits gives %v", err)
	}
	_, err = profile.Merge(half, half)
	expectError(t, err, want)
	_, err = profile.Merge(build(profile.ValueType{Name: "delay", Unit: "seconds"}, stack{1e10, "a", 0}), build(delay, stack{1, "a", 0}))
	expectError(t, err, want)
	_, err = build(space, stack{100, "a", 0}, stack{-99, "b", 0}).NormalizedTo(half)
	expectError(t, err, want)

	p, err := reread(build(delay, stack{6e18, "a", 0}, stack{7e18, "b", 0}))
	if err != nil || p.Total("delay") != 13e15 || p.SampleTypes[0].Unit != "microseconds" || len(p.Defects) != 1 {
		t.Errorf("centuries of waiting give %+v, %v", p, err)
	}
}

func TestSmallRecordsCannotFillTheMemory(t *testing.T) {
	t.Setenv(limit.SizeVariable, "2MiB")
	many := func(record []byte) []byte { return bytes.Repeat(record, 1<<20/len(record)) }
	for _, data := range [][]byte{
		many(field(2, field(2, 1))), many(field(6, []byte{})), many(field(5, []byte{})), many(field(4, []byte{})), many(field(3, []byte{})),
		field(13, many([]byte{1})), field(4, field(1, 2), many(field(4, field(1, 1)))), field(2, field(2, 1), many(field(3, field(3, 1)))),
	} {
		_, err := profile.Decode(bytes.NewReader(minimal(data)))
		expectError(t, err, "in memory it takes more than 2 MiB")
	}
}

func TestLimitsOfOneRecord(t *testing.T) {
	deep := func(lines, depth int) []byte {
		return minimal(field(4, field(1, 2), bytes.Repeat(field(4, field(1, 1)), lines)), field(2, field(1, bytes.Repeat([]byte{2}, depth)), field(2, 1)))
	}
	decode(t, deep(1, limit.Depth))
	for _, c := range []struct {
		want string
		data []byte
	}{
		{"a stack has more than", deep(1, limit.Depth+1)},
		{"a stack has more than", deep(1025, 1024)},
		{"longer than 16 MiB", minimal(field(6, make([]byte, 2*limit.Line)))},
		{"more than 1024 sample types", minimal(bytes.Repeat(field(1, field(1, 1)), 1024))},
	} {
		_, err := profile.Decode(bytes.NewReader(c.data))
		expectError(t, err, c.want)
	}
}

func TestTruncatedShare(t *testing.T) {
	for _, c := range []struct {
		sampleType string
		stacks     []stack
		want       float64
	}{
		{"cpu", []stack{{1, "main.f", 63}, {3, "main.serve", 62}}, 0.25},
		{"cpu", []stack{{1, "runtime.main", 63}}, 0},
		{"cpu", []stack{{1, "main.f", 63}, {1, "main.f", 200}}, 0}, // another profiler
		{"inuse_space", []stack{{-1, "main.f", 125}, {1, "main.serve", 125}, {2, "main.serve", 5}}, 0.25},
		{"inuse_space", []stack{{1, "main.f", 29}, {1, "main.serve", 29}}, 0.5}, // an old Go
		{"inuse_space", []stack{{1, "main.f", 29}, {1, "main.serve", 60}}, 0},
	} {
		if got := build(profile.ValueType{Name: c.sampleType}, c.stacks...).Truncation(0).Share; got != c.want {
			t.Errorf("%s %v: got %v, want %v", c.sampleType, c.stacks, got, c.want)
		}
	}
}

func TestWhyEmpty(t *testing.T) {
	of := func(name string) *profile.Profile { return build(profile.ValueType{Name: name}) }
	one := build(profile.ValueType{Name: "delay"}, stack{1, "a", 0})
	cancelled, _ := profile.Merge(one, build(profile.ValueType{Name: "delay"}, stack{-1, "a", 0}))
	for want, p := range map[string]*profile.Profile{
		"SetBlockProfileRate": of("delay"), "MemProfileRate is 0": of("alloc_space"), "idle": of("cpu"), "cancel each other": cancelled,
	} {
		if got := p.WhyEmpty(0); !strings.Contains(got, want) {
			t.Errorf("got %q, want %q", got, want)
		}
	}
	if got := one.WhyEmpty(0); got != "" {
		t.Errorf("got %q for a profile with a value", got)
	}
}

func TestChangesOfAComparisonAreOfItsStacks(t *testing.T) {
	space := profile.ValueType{Name: "space"}
	both, _ := profile.Merge(build(space, stack{10, "a", 0}, stack{5, "b", 0}), build(space, stack{-7, "a", 0}, stack{-6, "b", 0}).AsBase())
	if got, err := both.Changes(); err != nil || got[0] != (profile.Change{Growth: 3, Shrinkage: -1}) {
		t.Errorf("got %v, %v", got, err)
	}
}

func TestOrderOfMergingDoesNotMatter(t *testing.T) {
	sums := func(profiles []*profile.Profile) map[string]int64 {
		p, err := profile.Merge(profiles...)
		if err != nil {
			t.Fatal(err)
		}
		byStack := map[string]int64{}
		for i := range p.Samples.Len() {
			byStack[fmt.Sprint(namesOn(p, i), p.LabelSets[p.Samples.Labels(i)])] += p.Samples.Value(i, 2)
		}
		return byStack
	}
	for seed := range uint64(40) {
		var profiles []*profile.Profile
		for run := range uint64(4) {
			profiles = append(profiles, decode(t, proftest.Encode(t, proftest.Random(seed, run))))
		}
		want := sums(profiles)
		rand.New(rand.NewPCG(seed, 0)).Shuffle(4, func(i, j int) { profiles[i], profiles[j] = profiles[j], profiles[i] })
		if got := sums(profiles); !maps.Equal(got, want) {
			t.Fatalf("seed %d: got %v, want %v", seed, got, want)
		}
	}
}

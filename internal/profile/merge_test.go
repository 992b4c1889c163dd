package profile_test

import (
	"bytes"
	"slices"
	"strings"
	"testing"

	pprof "github.com/google/pprof/profile"

	"example.com/hotpath/internal/profile"
	"example.com/hotpath/internal/testkit/proftest"
)

// mergeBoth returns our sum of the profiles and pprof's, both as pprof encodes them.
func mergeBoth(t *testing.T, add func(*profile.Merger, *profile.Profile) error, inputs ...*pprof.Profile) (got, want *pprof.Profile) {
	t.Helper()
	var merger profile.Merger
	for i, input := range inputs {
		if err := add(&merger, decode(t, proftest.Encode(t, input))); err != nil {
			t.Fatal(err)
		}
		inputs[i] = input.Copy()
	}
	sum, err := merger.Profile()
	if err != nil {
		t.Fatal(err)
	}
	var data bytes.Buffer
	if err := sum.EncodePlain(&data); err != nil {
		t.Fatal(err)
	}
	if got, err = pprof.ParseData(data.Bytes()); err != nil {
		t.Fatal(err)
	}
	if want, err = pprof.Merge(inputs); err != nil {
		t.Fatal(err)
	}
	return got, want.Copy()
}

func TestMergeAgreesWithPprof(t *testing.T) {
	for seed := range uint64(150) {
		negated := proftest.Random(seed, 1)
		negated.Scale(-1)
		got, want := mergeBoth(t, (*profile.Merger).Add, proftest.Random(seed, 0), proftest.Random(seed, 1), proftest.Random(seed, 0), negated)
		if got.String() != want.String() {
			t.Fatalf("seed %d:\n%s\nwant\n%s", seed, got, want)
		}
	}
}

func TestAbsorbOfLargeProfiles(t *testing.T) {
	got, want := mergeBoth(t, (*profile.Merger).Absorb, large(1, 300), large(2, 70000), large(1, 300), large(3, 300))
	if !bytes.Equal(proftest.Encode(t, got), proftest.Encode(t, want)) {
		t.Error("the sum is not pprof's")
	}
}

func TestAddLeavesItsInputAlone(t *testing.T) {
	p := decode(t, proftest.Encode(t, large(1, 300)))
	var before, after bytes.Buffer
	beforeErr := p.EncodePlain(&before)
	negated := *p
	negated.Samples = p.Samples.MapValues(func(_ int, v int64) int64 { return -v })
	_, err := profile.Merge(p, &negated, p)
	if afterErr := p.EncodePlain(&after); beforeErr != nil || err != nil || afterErr != nil || !bytes.Equal(before.Bytes(), after.Bytes()) {
		t.Errorf("merging changed a profile: %v, %v, %v", beforeErr, err, afterErr)
	}
}

// single has one sample. Each type is "name/unit".
func single(types string, values ...int64) *profile.Profile {
	var header profile.Header
	for t := range strings.FieldsSeq(types) {
		name, unit, _ := strings.Cut(t, "/")
		header.SampleTypes = append(header.SampleTypes, profile.ValueType{Name: name, Unit: unit})
	}
	b := profile.NewBuilder(header)
	b.Sample([]profile.LocationID{b.Location(profile.Location{Mapping: profile.NoMapping})}, values, profile.NoLabels)
	return b.Profile()
}

func TestMergeKeepsSharedTypesInTheFinestUnit(t *testing.T) {
	sum, err := profile.Merge(
		single("n/count cpu/ms extra/bytes", 1, 2, 9),
		single("cpu/us n/count", 30, 4),
		single("n/count cpu/s extra/bytes", 5, 1, 9))
	if err != nil {
		t.Fatal(err)
	}
	wantTypes := []profile.ValueType{{Name: "n", Unit: "count"}, {Name: "cpu", Unit: "us"}}
	if got := sum.Samples.Values(0, nil); !slices.Equal(got, []int64{10, 1_002_030}) || !slices.Equal(sum.SampleTypes, wantTypes) {
		t.Errorf("the sum is %v of %v", got, sum.SampleTypes)
	}
}

func TestMergeRefusesOtherKinds(t *testing.T) {
	for other, want := range map[string]string{"space/bytes": "none in common", "cpu/bytes": "does not convert"} {
		if _, err := profile.Merge(single("cpu/ms", 1), single(other, 1)); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("merging %s gave %v", other, err)
		}
	}
}

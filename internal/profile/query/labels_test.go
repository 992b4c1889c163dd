package query

import (
	"bytes"
	"fmt"
	"math/rand/v2"
	"slices"
	"testing"

	"example.com/hotpath/internal/profile"
	"example.com/hotpath/internal/testkit/proftest"
)

func randomProfile(t testing.TB, seed uint64) *profile.Profile {
	p, err := profile.Decode(bytes.NewReader(proftest.Encode(t, proftest.Random(seed, 0))))
	if err != nil {
		t.Fatal(err)
	}
	return p
}

// countWith returns how many samples are left with one setting changed.
func countWith(p *profile.Profile, name, value string) (int, error) {
	options := Defaults()
	setting, _ := options.Setting(name)
	if err := setting.Set(value); err != nil {
		return 0, err
	}
	v, err := New(p, options)
	if err != nil {
		return 0, err
	}
	return v.Samples.Len(), nil
}

func TestRangesKeepTheSamplesWithinThem(t *testing.T) {
	r := rand.New(rand.NewPCG(1, 2))
	for seed := range uint64(100) {
		p, low, high := randomProfile(t, seed), r.Int64N(1<<12), r.Int64N(1<<12)
		want := p.Samples.Filter(func(i int) bool {
			return slices.ContainsFunc(p.LabelSets[p.Samples.Labels(i)], func(l profile.Label) bool {
				return l.Key == "bytes" && low <= l.Number && l.Number <= high<<10
			})
		})
		filter := fmt.Sprintf("bytes=%db:%dkb", low, high)
		if got, err := countWith(p, "tagfocus", filter); err != nil || got != want.Len() {
			t.Fatalf("seed %d: %s keeps %d samples, %v; want %d", seed, filter, got, err, want.Len())
		}
	}
}

// FuzzFilters checks that tagfocus and tagignore divide the samples between
// them, and that no setting adds any.
func FuzzFilters(f *testing.F) {
	for i, text := range []string{"bytes=1kb:1mb", ":5s", "route=red,gr.*", "user:blue", "true", "0.5", "main"} {
		f.Add(text, uint8(5*i))
	}
	p, settings := randomProfile(f, 3), new(Options).Settings()
	f.Fuzz(func(t *testing.T, text string, setting uint8) {
		if count, _ := countWith(p, settings[int(setting)%len(settings)].Name, text); count > p.Samples.Len() {
			t.Fatalf("%d samples became %d", p.Samples.Len(), count)
		}
		kept, err := countWith(p, "tagfocus", text)
		if rest, _ := countWith(p, "tagignore", text); err == nil && text != "" && kept+rest != p.Samples.Len() {
			t.Fatalf("of %d samples, tagfocus keeps %d and tagignore %d", p.Samples.Len(), kept, rest)
		}
	})
}

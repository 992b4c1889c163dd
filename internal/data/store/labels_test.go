package store

import (
	"fmt"
	"maps"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"example.com/hotpath/internal/data/recording"
	"example.com/hotpath/internal/data/store/snapshot"
	"example.com/hotpath/internal/profile"
)

// labelled is a snapshot with one CPU sample and one goroutine for each set of labels, written as "key=value key=value".
func labelled(number int, sets ...string) Snapshot {
	s := snap(instance("a"), float64(30*number), snapshot.CPU, stacks{})
	for _, kind := range []snapshot.Kind{snapshot.CPU, snapshot.Goroutine} {
		b := profile.NewBuilder(kind.Header())
		frame := b.Location(profile.Location{Mapping: profile.NoMapping, Lines: []profile.Line{{Function: b.Function(profile.Function{Name: "f"})}}})
		for _, set := range sets {
			var labels []profile.Label
			for pair := range strings.FieldsSeq(set) {
				key, value, _ := strings.Cut(pair, "=")
				labels = append(labels, profile.Label{Key: key, Text: value})
			}
			b.Sample([]profile.LocationID{frame}, []int64{1, 1}[:kind.Width()], b.LabelSet(profile.NewLabelSet(labels...)))
		}
		s.Profiles[typeOf(kind)] = b.Profile()
	}
	return s
}

// byLabel returns the samples that have each "key=value".
func byLabel(p *profile.Profile) map[string]int64 {
	sums := map[string]int64{}
	for i := range p.Samples.Len() {
		for _, label := range p.LabelSets[p.Samples.Labels(i)] {
			sums[label.Key+"="+label.Text] += p.Samples.Value(i, 0)
		}
	}
	return sums
}

func TestIdsAreLeftOutAndTotalsStay(t *testing.T) {
	inBothStores(t, func(t *testing.T, newLocation func() string) {
		store, warned, random := newLocation(), new(warnings), rand.New(rand.NewPCG(1, 2))
		w := newWriter(t, store, WriteOptions{KeepLabels: []string{"shard_id"}, DropLabels: []string{"plan"}, Warn: warned.add})
		for i := range 10 {
			var sets []string
			for j := range 60 {
				sets = append(sets, fmt.Sprintf("route=/%c span_id=%x job=%s shard_id=7 plan=free", 'a'+j%2, random.Uint64(), word(random)))
			}
			save(t, w, labelled(i, sets...))
		}
		closeWriter(t, w)
		r, err := tryRead(store, Filter{}, "")
		if err != nil {
			t.Fatal(err)
		}
		cpu := r.Profiles[recording.CPU]
		want := map[string]int64{"route=/a": 240, "route=/b": 240, "route=" + withheld: 120, "job=" + withheld: 60, "shard_id=7": 600}
		if got := byLabel(cpu); !maps.Equal(got, want) || cpu.Samples.Len() != 4 {
			t.Errorf("%d stacks have %v; want %v", cpu.Samples.Len(), got, want)
		}
		if samples, goroutines := cpu.Total("samples"), r.Profiles[recording.Goroutine].Total("goroutine"); samples != 600 || goroutines != 60 {
			t.Errorf("there are %d samples and %d goroutines", samples, goroutines)
		}
		if !warned.has(`"span_id" of "api" is not stored`) || !warned.has(`"job" of "api" is not stored`) || !warned.has(`labels "route", values`) {
			t.Errorf("the watcher says %q", warned.text)
		}
		if len(r.Warnings) != 1 || r.Warnings[0].Code != "labels-held-back" {
			t.Errorf("a reader is told %v", r.Warnings)
		}
		if got := byLabel(read(t, store, Filter{From: at(60)}, snapshot.CPU)); got["route=/a"] != 240 || len(got) != 3 {
			t.Errorf("from the third snapshot on, there is %v", got)
		}
	})
}

// word is a value that nothing but its history shows to be an id.
func word(random *rand.Rand) string {
	letters := make([]byte, 7)
	for i := range letters {
		letters[i] = byte('g' + random.IntN(20))
	}
	return string(letters)
}

// storedOf returns what is stored of the labels of some snapshots, without the stand-in.
func storedOf(filter *labelFilter, snapshots int, sets func(number int) []string) (stored []string) {
	for i := range snapshots {
		s := labelled(i, sets(i)...)
		for _, p := range filter.apply("api", [snapshot.Kinds]*profile.Profile{s.Profiles[recording.CPU], nil, s.Profiles[recording.Goroutine]}) {
			if p != nil {
				stored = slices.AppendSeq(stored, maps.Keys(byLabel(p)))
			}
		}
	}
	stored = slices.DeleteFunc(stored, func(label string) bool { return strings.HasSuffix(label, withheld) })
	return slices.Compact(slices.Sorted(slices.Values(stored)))
}

func quietFilter(keep, drop []string) *labelFilter {
	return newLabelFilter(keep, drop, &notices{print: func(string) {}})
}

func TestAQuietServiceLetsNoIdsThrough(t *testing.T) {
	for seed := range uint64(2) {
		random, ids := rand.New(rand.NewPCG(seed, 3)), []string{}
		for i := range 110 {
			ids = append(ids, "job="+word(random), fmt.Sprint("job=r", i))
		}
		for name, sets := range map[string]func(int) []string{
			"one in each snapshot":      func(i int) []string { return ids[i : i+1] },
			"each lasts for two":        func(i int) []string { return ids[i/2 : i/2+1] },
			"each stays for ever":       func(i int) []string { return ids[:i+1] },
			"one in every tenth":        func(i int) []string { return ids[i : i+max(0, 1-i%10)] },
			"a burst, and then singles": func(i int) []string { return ids[i : i+1+200*max(0, 1-i)] },
			"in the keys":               func(i int) []string { return []string{ids[i][4:] + "=x"} },
		} {
			if stored := storedOf(quietFilter(nil, nil), 110, sets); len(stored) > 0 {
				t.Errorf("%s: %v is stored", name, stored)
			}
		}
	}
}

func TestLabelsThatNeverChange(t *testing.T) {
	const plain = "grpc.method=/shop.v1.Cart/Add handler=checkout pool=db route=/v2/users/{id} status=200 tenant=acme valid=true zone=eu-west-1"
	const private = "user=alice userID=bob span_id=a traceid=b order.id=7 Email=x client_ip=x session=s customer=eve " +
		"who=a@example.com op=4bf92f3577b34da6 path=/users/12345 from=10.0.0.7:80 via=[fe80::1:2] url=/find?q=x k=x7Yq2Zp9 req-83741=x"
	for want, filter := range map[string]*labelFilter{
		plain:                 quietFilter(nil, nil),
		"pool=db user=alice":  quietFilter([]string{"user", "pool"}, []string{"*"}),
		plain + " zz_id=1234": quietFilter([]string{"zz_id", "user"}, []string{"user"}),
	} {
		stored := storedOf(filter, 20, func(int) []string { return append(strings.Fields(private), plain, "zz_id=1234") })
		if got := strings.Join(stored, " "); got != want {
			t.Errorf("got  %s\nwant %s", got, want)
		}
	}
}

func TestAnIdAmongKnownValuesIsNotStored(t *testing.T) {
	stored := storedOf(quietFilter(nil, nil), 40, func(i int) []string {
		if i < 10 {
			return []string{"path=/health"}
		}
		return []string{"path=/health", fmt.Sprint("path=/u/", i/2)}
	})
	if !slices.Equal(stored, []string{"path=/health"}) {
		t.Errorf("%v is stored", stored)
	}
}

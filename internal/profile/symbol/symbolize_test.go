package symbol

import (
	"context"
	"errors"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"example.com/hotpath/internal/profile"
)

func named(names ...string) *profile.Profile {
	b := profile.NewBuilder(profile.Header{SampleTypes: []profile.ValueType{{Name: "samples", Unit: "count"}}})
	mapping := b.Mapping(profile.Mapping{File: "/bin/app", HasFunctions: true})
	for _, name := range names {
		line := profile.Line{Function: b.Function(profile.Function{Name: name, SystemName: name})}
		b.Sample([]profile.LocationID{b.Location(profile.Location{Lines: []profile.Line{line}, Mapping: mapping})}, []int64{1}, profile.NoLabels)
	}
	return b.Profile()
}

func TestDemanglingAgreesWithPprof(t *testing.T) {
	names := []string{
		"_ZNSt6vectorIiSaIiEE9push_backERKi", "__ZN3foo3barEv", "_ZN3foo3barEv.cold", "_ZZN1a1fEiENKUlvE_clEv", "_Zgarbage", "_", "_start",
		"_ZN4core3fmt5write17h0123456789abcdefE", "_RNvCs1234_7mycrate3foo", "_GLOBAL__I_main",
		"std::map<int, std::pair<a, b> >::find(int) const", "a::operator<(b)", "a::operator()(int)", "x>y<z>(w)",
		"java.lang.Object.<init>(V)", "main.(*T[go.shape.int]).M", "main.F[go.shape.func(int)]", "main.(*T).M", "main.G[go.shape.<-chan int]",
	}
	random := rand.New(rand.NewPCG(3, 4))
	pieces := []string{"<", ">", "(", ")", "[", "]", ".", "::", "a", "b"}
	for range 2000 {
		name := "f"
		for range random.IntN(10) {
			name += pieces[random.IntN(len(pieces))]
		}
		names = append(names, name)
	}
	for _, flag := range []string{"remote", "remote:demangle=templates", "remote:demangle=full", "remote:demangle=none", "none"} {
		agreeWithPprof(t, named(names...), flag)
	}
}

func TestNothingToDoCopiesNothing(t *testing.T) {
	p := named("main.main", "main.(*T).M", "main.(*T[...]).M")
	if got := Locate(p, Search{Path: t.TempDir()}, func(w string) { t.Error(w) }); got != p {
		t.Error("Locate made a copy")
	}
	if got, _ := symbolize(t, p, ""); got != p {
		t.Error("Symbolize made a copy")
	}
}

func TestParseModeRejectsUnknownWords(t *testing.T) {
	mode, err := ParseMode("LOCAL:frce")
	if err == nil || !strings.Contains(err.Error(), `"frce"`) || mode != (Mode{skipRemote: true}) {
		t.Errorf("got %+v, %v", mode, err)
	}
}

type server func(addresses []uint64) (map[uint64]string, error)

func (s server) Symbols(_ context.Context, addresses []uint64) (map[uint64]string, error) {
	return s(addresses)
}

func TestServerIsAskedForItsOwnAddresses(t *testing.T) {
	merged := profile.Mapping{File: filepath.Join(t.TempDir(), "absent"), Start: 0x1000, Limit: 0x2000}
	own := merged
	own.Start, own.Limit = 0x7000, 0x8000
	stranger := Origin{server(func([]uint64) (map[uint64]string, error) { return nil, errors.New("wrong server") }), []profile.Mapping{{File: "other"}}}
	origin := Origin{server(func([]uint64) (map[uint64]string, error) {
		return map[uint64]string{0x7010: "main.f", 0x7020: "_ZN1a1bEv"}, nil
	}), []profile.Mapping{own}}

	p := bare(merged, 0x1010, 0x1020, 0x1030)
	got, warnings := symbolize(t, p, "", stranger, origin)
	if want := []Frame{{Function: "main.f"}, {Function: "a::b"}, {}}; !slices.Equal(frames(got), want) || len(warnings) > 0 {
		t.Errorf("got %v and %q", frames(got), warnings)
	}
	if got, warnings = symbolize(t, p, "local", origin); got != p || len(warnings) != 1 {
		t.Errorf("local: got %v and %q", frames(got), warnings)
	}
	stranger.Mappings = origin.Mappings
	if _, err := Symbolize(t.Context(), p, Mode{}, []Origin{stranger}, func(string) {}); err == nil {
		t.Error("the server's error was lost")
	}
}

func TestAnotherBuildIsNotUsed(t *testing.T) {
	path := buildGo(t, "tiny", "linux/amd64", "-ldflags=-B 0xabcdef12")
	address := function(t, open(t, path), "main.Fib").Address
	for id, usable := range map[string]bool{"abcdef12": true, "ABCDEF120000": true, "": true, "abcdef13": false} {
		p, warnings := symbolize(t, bare(profile.Mapping{File: path, BuildID: id}, address), "")
		warned := len(warnings) == 1 && strings.Contains(warnings[0], "its build id is abcdef12, not "+id)
		if (frames(p)[0].Function == "main.Fib") != usable || warned == usable {
			t.Errorf("build id %q: got %v and %q", id, frames(p), warnings)
		}
	}
}

func TestLocate(t *testing.T) {
	data, err := os.ReadFile(buildGo(t, "tiny", "linux/amd64", "-ldflags=-B 0xabcdef12"))
	if err != nil {
		t.Fatal(err)
	}
	for _, c := range []struct {
		id, place string
		found     bool
	}{
		{"abcdef12", "abcdef12/app", true},
		{"abcdef12", "abcdef12/renamed", true},
		{"abcdef12", "srv/app/abcdef12", true},
		{"abcdef12", "ab/cdef12.debug", true},
		{"abcdef12", "app", true},
		{"", "srv/app", true},
		{"", "srv/.debug/app.debug", true},
		{"", "usr/lib/debug/srv/app.debug", true},
		{"a", "app", false},
		{"../..", "app", false},
	} {
		dir := t.TempDir()
		want := filepath.Join(dir, c.place)
		if err := errors.Join(os.MkdirAll(filepath.Dir(want), 0o700), os.WriteFile(want, data, 0o600)); err != nil {
			t.Fatal(err)
		}
		if !c.found {
			want = "/srv/app"
		}
		warned := false
		p := bare(profile.Mapping{File: "/srv/app", BuildID: c.id})
		got := Locate(p, Search{Path: t.TempDir() + string(filepath.ListSeparator) + dir}, func(string) { warned = true })
		if got.Mappings[0].File != want || warned == c.found || p.Mappings[0].File != "/srv/app" {
			t.Errorf("%+v: got %s, warned: %v", c, got.Mappings[0].File, warned)
		}
	}
}

func TestLocateOverrides(t *testing.T) {
	p := &profile.Profile{Locations: []profile.Location{{Serial: 1, Mapping: profile.NoMapping}}}
	got := Locate(p, Search{Binary: "app", BuildID: "12"}, nil)
	if !slices.Equal(got.Mappings, []profile.Mapping{{Serial: 1, File: "app", BuildID: "12"}}) ||
		got.Locations[0].Mapping != 0 || p.Locations[0].Mapping != profile.NoMapping {
		t.Errorf("got %+v from %+v", got, p)
	}
	if id := Locate(got, Search{BuildID: "34"}, nil).Mappings[0].BuildID; id != "12" {
		t.Errorf("the recorded build id became %s", id)
	}
}

func TestProfilesAreNotBinaries(t *testing.T) {
	dir := t.TempDir()
	for name, data := range map[string][]byte{"profile": encode(t, named("f")), "empty": nil, "folded": []byte("MZ;main 12\n")} {
		if err := os.WriteFile(filepath.Join(dir, name), data, 0o600); err != nil {
			t.Fatal(err)
		}
	}
	for _, name := range []string{"profile", "empty", "folded", "absent", "."} {
		if IsBinary(filepath.Join(dir, name)) {
			t.Errorf("%s is taken for a binary", name)
		}
	}
}

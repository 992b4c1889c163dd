package profile_test

import (
	"bytes"
	"compress/gzip"
	"encoding/binary"
	"errors"
	"math/rand/v2"
	"runtime"
	"slices"
	"strings"
	"testing"
	"testing/iotest"

	pprof "github.com/google/pprof/profile"

	"example.com/hotpath/internal/profile"
	"example.com/hotpath/internal/testkit/proftest"
)

func decode(t *testing.T, data []byte) *profile.Profile {
	t.Helper()
	p, err := profile.Decode(bytes.NewReader(data))
	if err != nil {
		t.Fatal(err)
	}
	return p
}

// dump is all that pprof's own package reads from our encoding of p.
func dump(t *testing.T, p *profile.Profile) string {
	t.Helper()
	var data bytes.Buffer
	if err := p.Encode(&data); err != nil {
		t.Fatal(err)
	}
	return dumpData(t, data.Bytes())
}

func dumpData(t *testing.T, data []byte) string {
	t.Helper()
	p, err := pprof.ParseData(data)
	if err != nil {
		t.Fatal(err)
	}
	return p.String() + p.DropFrames + "\n" + p.KeepFrames
}

func gzipped(data []byte) []byte {
	var out bytes.Buffer
	w := gzip.NewWriter(&out)
	w.Write(data)
	w.Close()
	return out.Bytes()
}

func TestRoundTrip(t *testing.T) {
	var decoder profile.Decoder // shared, as its buffers must carry nothing over
	for seed := range uint64(200) {
		plain := proftest.Encode(t, proftest.Random(seed, 0))
		data := plain
		if seed%2 == 0 {
			data = gzipped(plain)
		}
		p, err := decoder.Decode(iotest.HalfReader(bytes.NewReader(data)))
		if err != nil {
			t.Fatalf("seed %d: %v", seed, err)
		}
		if got, want := dump(t, p), dumpData(t, plain); got != want {
			t.Fatalf("seed %d:\n%s\nwant\n%s", seed, got, want)
		}
	}
}

// large has more locations than fit 16 bits, and stacks longer than a chunk or the window.
func large(seed uint64, locations int) *pprof.Profile {
	r := rand.New(rand.NewPCG(seed, 0))
	f := &pprof.Function{ID: 1, Name: strings.Repeat("long", 50000)}
	p := &pprof.Profile{SampleType: []*pprof.ValueType{{Type: "a"}, {Type: "b"}, {Type: "c"}}, PeriodType: &pprof.ValueType{}, Function: []*pprof.Function{f}}
	for i := range uint64(locations) {
		p.Location = append(p.Location, &pprof.Location{ID: i + 1, Address: i})
	}
	p.Location[0].Line = []pprof.Line{{Function: f}}
	for i := range 6000 {
		s := &pprof.Sample{Value: []int64{r.Int64N(9), r.Int64N(1 << 48), -r.Int64N(9)}}
		depth, reach := r.IntN(30), min(locations, proftest.Pick(r, 2, 200, 1<<14+2, 1<<16, 1<<16+1, locations))
		if i%1500 == 700 {
			depth = 70000
		}
		for range depth {
			s.Location = append(s.Location, p.Location[reach-1-r.IntN(r.IntN(reach)+1)])
		}
		p.Sample = append(p.Sample, s)
	}
	return p
}

func TestLargeRoundTrip(t *testing.T) {
	for _, locations := range []int{300, 70000} {
		want := large(1, locations)
		var data bytes.Buffer
		if err := decode(t, proftest.Encode(t, want)).EncodePlain(&data); err != nil {
			t.Fatal(err)
		}
		got, err := pprof.ParseData(data.Bytes())
		if err != nil || !bytes.Equal(proftest.Encode(t, got), proftest.Encode(t, want)) {
			t.Errorf("a profile of %d locations changed on its way: %v", locations, err)
		}
	}
}

// field encodes numbers and messages: field(4, field(1, 7)).
func field(number int, parts ...any) []byte {
	if v, ok := parts[0].(int); ok {
		return binary.AppendUvarint(binary.AppendUvarint(nil, uint64(number<<3)), uint64(v))
	}
	var body []byte
	for _, part := range parts {
		body = append(body, part.([]byte)...)
	}
	return append(binary.AppendUvarint(binary.AppendUvarint(nil, uint64(number<<3|2)), uint64(len(body))), body...)
}

// minimal has one sample type, function and location, and then the extra fields.
func minimal(extra ...[]byte) []byte {
	return slices.Concat(append([][]byte{
		field(1, field(1, 1)), field(6, []byte{}), field(6, []byte("f")),
		field(5, field(1, 1), field(2, 1)), field(4, field(1, 1), field(4, field(1, 1))),
	}, extra...)...)
}

func TestUnusualEncodings(t *testing.T) {
	second := field(4, field(1, 2))
	for name, data := range map[string][]byte{
		"unpacked":         minimal(second, field(2, field(1, 2), field(1, 1), field(2, 5))),
		"packed in pieces": minimal(second, field(2, field(1, []byte{2}), field(2, []byte{5}), field(1, []byte{1}))),
		"mixed":            minimal(second, field(2, field(1, 2), field(1, []byte{1}), field(2, 5))),
		"padded numbers":   minimal(second, field(2, field(1, []byte{0x82, 0x80, 0x80, 0, 0x81, 0}), field(2, 5))),
		"unknown fields":   minimal(field(99, 1), field(16, []byte("x")), []byte{0x85, 1, 1, 2, 3, 4}, second, field(2, field(9, 9), field(1, []byte{2, 1}), field(2, 5))),
	} {
		p := decode(t, data)
		if stack := p.Samples.Stack(0, nil); p.Samples.Len() != 1 || !slices.Equal(stack, []profile.LocationID{1, 0}) || p.Samples.Value(0, 0) != 5 {
			t.Errorf("%s: the sample is %v %v", name, stack, p.Samples.Values(0, nil))
		}
	}
}

func TestDamagedProfiles(t *testing.T) {
	whole := gzipped(proftest.Encode(t, proftest.Random(1, 0)))
	wrongSum := slices.Clone(whole)
	wrongSum[len(wrongSum)-5] ^= 1
	for _, c := range []struct {
		want string
		data []byte
	}{
		{"empty", nil},
		{"not a profile", []byte("<html>")},
		{"not a profile", make([]byte, 100)},
		{"cut short", whole[:len(whole)/2]},
		{"cut short", whole[:len(whole)-1]},
		{"checksum", wrongSum},
		{"location 2 is missing", minimal(field(2, field(1, 2), field(2, 1)))},
		{"location 0 is missing", minimal(field(2, field(1, []byte{0}), field(2, 1)))},
		{"location 1099511627776 is missing", minimal(field(2, field(1, 1<<40), field(2, 1)))},
		{"cut short", minimal(field(2, field(1, []byte{0x81}), field(2, 1)))},
		{"2 values for 1 sample types", minimal(field(2, field(2, []byte{1, 1})))},
		{"sample 2: it has 0 values", minimal(field(2, field(2, 1)), field(2, field(1, 1)))},
		{"function 9 is missing", minimal(field(4, field(1, 2), field(4, field(1, 9))))},
		{"string 2 is missing", minimal(field(5, field(1, 2), field(4, 2)))},
		{"string -1 is missing", minimal(field(13, -1))},
		{"a label: string 7", minimal(field(2, field(2, 1), field(3, field(1, 1), field(2, 7))))},
		{"id 1 is used twice", minimal(field(5, field(1, 1)))},
		{"id 0 is used twice", minimal(field(5, field(2, 1)), field(5, field(2, 1)))},
		{"OpenTelemetry", field(1, field(1, field(1, []byte{})), field(2, field(2, []byte{})))},
		{"OpenTelemetry", slices.Concat(field(2, field(1, []byte{}), field(5, []byte("f"))), field(1, field(2, field(2, []byte{}))))},
		{"wrong encoding", minimal(field(2, 3))},
		{"several profiles", minimal(field(9, 1), field(9, 2))},
		{"first string", slices.Concat(field(1, field(1, 1)), field(6, []byte("x")))},
		{"no sample types", field(6, []byte{})},
	} {
		if _, err := profile.Decode(bytes.NewReader(c.data)); err == nil || !strings.Contains(err.Error(), c.want) {
			t.Errorf("the error is %v, want one with %q", err, c.want)
		}
	}
}

func TestMissingMappingIsADefect(t *testing.T) {
	p := decode(t, minimal(field(4, field(1, 2), field(2, 9))))
	if len(p.Defects) != 1 || p.Locations[1].Mapping != profile.NoMapping {
		t.Errorf("defects %q, mapping %d", p.Defects, p.Locations[1].Mapping)
	}
}

func TestReservedIDs(t *testing.T) {
	head := slices.Concat(field(1, field(1, 1)), field(6, []byte{}), field(6, []byte("f")), field(6, []byte("g")))
	function := func(id, name int) []byte { return field(5, field(1, id), field(2, name)) }
	location := func(id, function int) []byte { return field(4, field(1, id), field(4, field(1, function))) }
	sample := func(stack ...byte) []byte { return field(2, field(1, stack), field(2, 1)) }
	for name, c := range map[string]struct {
		tables [][]byte
		want   string
	}{
		"functions without ids": {[][]byte{function(0, 1), function(0, 2), location(1, 2), location(2, 1), sample(1, 2)}, "g f"},
		"functions from zero":   {[][]byte{function(0, 1), function(1, 2), location(1, 1), location(2, 0), sample(1, 2)}, "g f"},
		"a lone function":       {[][]byte{function(0, 1), location(1, 0), location(2, 1), sample(1, 2)}, "f f"},
		"locations without ids": {[][]byte{function(1, 1), function(2, 2), location(0, 1), location(0, 2), sample(2, 1)}, "g f"},
		"locations from zero":   {[][]byte{function(1, 1), function(2, 2), location(0, 1), location(1, 2), sample(1, 0)}, "g f"},
		"mappings from zero":    {[][]byte{field(3, field(1, 0)), field(3, field(1, 1)), function(1, 1), location(1, 1), sample(1)}, "f"},
	} {
		p := decode(t, slices.Concat(head, slices.Concat(c.tables...)))
		if got := strings.Join(namesOn(p, 0), " "); got != c.want || len(p.Defects) != 1 {
			t.Errorf("%s: the stack is %s, and the defects %q", name, got, p.Defects)
		}
		dump(t, p) // pprof reads what we write of it
	}
}

// namesOn returns the functions of a sample, with "?" for a location that has none.
func namesOn(p *profile.Profile, sample int) (names []string) {
	for _, id := range p.Samples.Stack(sample, nil) {
		if len(p.Locations[id].Lines) == 0 {
			names = append(names, "?")
		}
		for _, line := range p.Locations[id].Lines {
			names = append(names, p.Functions[line.Function].Name)
		}
	}
	return names
}

func TestLengthIsNotTrusted(t *testing.T) {
	var before, after runtime.MemStats
	runtime.ReadMemStats(&before)
	_, err := profile.Decode(bytes.NewReader(minimal(binary.AppendUvarint([]byte{6<<3 | 2}, 1<<33))))
	runtime.ReadMemStats(&after)
	if used := after.TotalAlloc - before.TotalAlloc; err == nil || used > 1<<20 {
		t.Errorf("a string that claims 8 GB took %d bytes and gave %v", used, err)
	}
}

func TestReadErrorIsKept(t *testing.T) {
	broken := errors.New("broken")
	if _, err := profile.Decode(iotest.ErrReader(broken)); !errors.Is(err, broken) {
		t.Errorf("the error is %v", err)
	}
}

// FuzzDecode checks that nothing panics, and that we read what pprof reads alike.
func FuzzDecode(f *testing.F) {
	f.Add(minimal(field(2, field(1, []byte{1, 1}), field(2, 5), field(3, field(1, 1), field(3, 4)))))
	f.Add(proftest.Encode(f, proftest.Random(3, 0)))
	f.Add(minimal(field(3, field(1, 1)), field(4, field(1, 2), field(2, 1), field(2, 9)))) // two mappings for a location
	f.Fuzz(func(t *testing.T, data []byte) {
		p, err := profile.Decode(bytes.NewReader(data))
		if err != nil {
			return
		}
		theirs, err := pprof.ParseData(data)
		if err != nil || slices.ContainsFunc(p.Defects, func(d string) bool { return strings.Contains(d, "overflow") }) {
			return // we do not check the parts of a label that are never read
		}
		if got, want := dump(t, p), dumpData(t, proftest.Encode(t, theirs)); got != want {
			t.Fatalf("got\n%s\nwant\n%s", got, want)
		}
	})
}

package filestore

import (
	"bytes"
	"errors"
	"fmt"
	"maps"
	"reflect"
	"testing"
	"time"

	"pgregory.net/rapid"

	"example.com/hotpath/internal/data/store/snapshot"
	"example.com/hotpath/internal/profile"
)

func randomProfile(t *rapid.T, kind snapshot.Kind) *profile.Profile {
	text := rapid.SampledFrom([]string{"a", "b", "main.f", "\xff\x00", "世界"})
	b := profile.NewBuilder(kind.Header())
	for range rapid.IntRange(0, 6).Draw(t, "samples") {
		var stack []profile.LocationID
		for range rapid.IntRange(0, 4).Draw(t, "depth") {
			location := profile.Location{Mapping: profile.NoMapping, Address: rapid.Uint64Range(0, 2).Draw(t, "address")}
			for range rapid.IntRange(0, 2).Draw(t, "lines") {
				function := b.Function(profile.Function{Name: text.Draw(t, "name"), File: text.Draw(t, "file")})
				location.Lines = append(location.Lines, profile.Line{Function: function, Line: rapid.Int64Range(-1, 1).Draw(t, "line")})
			}
			stack = append(stack, b.Location(location))
		}
		labels := profile.NewLabelSet(profile.Label{Key: "k", Text: text.Draw(t, "label")}, profile.Label{Key: "n", Number: -3, Unit: "s", Numeric: true})
		values := rapid.SliceOfN(rapid.Int64Range(0, 1<<48), kind.Width(), kind.Width()).Draw(t, "values")
		b.Sample(stack, values, b.LabelSet(labels[:rapid.IntRange(0, 2).Draw(t, "labels")]))
	}
	return b.Profile()
}

func randomRecords(t *rapid.T) (records []*snapshot.Record) {
	reducer := snapshot.Reducer{Target: snapshot.Target{Service: "api", Labels: map[string]string{"k": "v"}}, Every: time.Second}
	for i := range rapid.Int64Range(1, 5).Draw(t, "records") {
		var profiles [snapshot.Kinds]*profile.Profile
		for kind := range snapshot.Kinds {
			if rapid.Bool().Draw(t, "taken") {
				profiles[kind] = randomProfile(t, kind)
			}
		}
		record, err := reducer.Reduce(time.Unix(1e9+i, 0), true, profiles)
		if err != nil {
			t.Fatal(err)
		}
		records = append(records, record)
	}
	return records
}

func valuesByStack(table *snapshot.Table) map[uint64]string {
	values := map[uint64]string{}
	for row := 0; table != nil && row < len(table.IDs); row++ {
		values[table.IDs[row]] = fmt.Sprint(table.Values(row))
	}
	return values
}

func TestRecordsRoundTrip(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		records := randomRecords(t)
		var file []byte
		var d dictionary
		for _, r := range records {
			if rapid.IntRange(0, 3).Draw(t, "forget") == 0 {
				d = dictionary{}
			}
			file = append(file, d.encode(r)...)
		}
		s := &scanner{file: bytes.NewReader(file), size: int64(len(file))}
		err := s.each(func(summary *snapshot.Summary) error {
			if err := s.body(); err != nil {
				return err
			}
			got, err := s.record(summary)
			if err != nil {
				return err
			}
			if !reflect.DeepEqual(got.Summary, records[0].Summary) {
				t.Fatalf("got  %+v\nwant %+v", got.Summary, records[0].Summary)
			}
			for kind, table := range got.Tables {
				if got, want := valuesByStack(table), valuesByStack(records[0].Tables[kind]); !maps.Equal(got, want) {
					t.Fatalf("got  %v\nwant %v", got, want)
				}
			}
			records = records[1:]
			return nil
		})
		if err != nil || len(records) > 0 {
			t.Fatalf("%d records are missing: %v", len(records), err)
		}
	})
}

// The checksums would stop the fuzzer at the door, so it is also let in behind them.
func FuzzRecord(f *testing.F) {
	for seed := range 8 {
		record := new(dictionary).encode(rapid.Custom(randomRecords).Example(seed)[0])
		f.Add(record[:headerLength], record[headerLength:][:record[0]], record[headerLength:][record[0]:])
	}
	f.Fuzz(func(t *testing.T, header, summary, body []byte) {
		file := bytes.Join([][]byte{header, summary, body}, nil)
		s := &scanner{file: bytes.NewReader(file), size: int64(len(file))}
		if err := s.each(func(*snapshot.Summary) error { return s.body() }); err != nil && !errors.Is(err, errDamaged) {
			t.Fatal(err)
		}

		var d decoder
		decoded, err := decodeSummary(summary)
		if err != nil || d.next(body) != nil {
			return
		}
		if record, err := d.record(decoded); err == nil {
			again := new(dictionary).encode(record)
			s = &scanner{file: bytes.NewReader(again), size: int64(len(again))}
			if err := s.each(func(*snapshot.Summary) error { return s.body() }); err != nil {
				t.Fatal("what was read cannot be stored again: ", err)
			}
		}
	})
}

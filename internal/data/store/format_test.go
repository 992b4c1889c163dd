package store

import (
	"bytes"
	"flag"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"example.com/hotpath/internal/data/recording"
	"example.com/hotpath/internal/data/store/snapshot"
	"example.com/hotpath/internal/profile"
	"example.com/hotpath/internal/profile/memory"
)

// The samples in testdata are what users have stored. Never write one again: add one for each new version.
var newSample = flag.String("sample", "", "write samples of the current formats to this folder") //nolint:gochecknoglobals // a flag of the test binary

func sampleHistory() (history []Snapshot) {
	target := Target{Service: "api", Instance: "pod-1", Labels: map[string]string{"zone": "eu"}}
	for i := range int64(3) {
		s := snap(target, float64(100+30*i), snapshot.Goroutine, stacks{"wait;main": {10 * (i + 1)}})
		s.Profiles[recording.CPU] = makeProfile(snapshot.CPU, stacks{"work;main": {3, 3e7}})
		s.Memory = memory.Breakdown{Live: 1, Garbage: 2, Idle: 3, Stacks: 4, Runtime: 5, Outside: 6, RSS: 21}

		b := profile.NewBuilder(snapshot.Heap.Header())
		inlined := b.Location(profile.Location{Mapping: profile.NoMapping, Lines: []profile.Line{
			{Function: b.Function(profile.Function{Name: "grow", File: "/src/a.go", StartLine: 3}), Line: 5},
			{Function: b.Function(profile.Function{Name: "main", File: "/src/b.go", StartLine: 8}), Line: 9},
		}})
		foreign := b.Location(profile.Location{Mapping: b.Mapping(profile.Mapping{File: "/lib/libc.so.6"}), Address: 0x1234})
		labels := b.LabelSet(profile.NewLabelSet(profile.Label{Key: "route", Text: "/x"}, profile.Label{Key: "bytes", Number: 64, Numeric: true}))
		b.Sample([]profile.LocationID{inlined, foreign}, []int64{100 + i, 6400 + 64*i, 2 * i, 128 * i}, labels)
		s.Profiles[recording.Heap] = b.Profile()
		history = append(history, s)
	}
	return history
}

func checkSample(t *testing.T, location string) {
	f := Filter{Service: "api", Labels: map[string][]string{"zone": {"eu"}, "instance": {"pod-1"}}, From: at(100), To: at(161)}
	check := func(times int64) {
		t.Helper()
		expect(t, location, f, snapshot.CPU, stacks{"work;main": {9 * times, 9e7 * times}})
		expect(t, location, f, snapshot.Goroutine, stacks{"wait;main": {20}})
		expect(t, location, f, snapshot.Heap, stacks{"grow;main;[libc.so.6]": {2, 128, 2, 128}})
	}
	check(1)
	r, err := tryRead(location, f, recording.Heap)
	if err != nil {
		t.Fatal(err)
	}
	p := r.Profiles[recording.Heap]
	line := p.Locations[p.Samples.Stack(0, nil)[0]].Lines[0]
	got := fmt.Sprint(p.Functions[line.Function].File, p.Functions[line.Function].StartLine, line.Line, p.LabelSets[p.Samples.Labels(0)], *r.Memory)
	if want := "/src/a.go3 5 [{route /x 0  false} {bytes  64  true}] {1 2 3 4 5 6 21}"; got != want {
		t.Errorf("got  %s\nwant %s", got, want)
	}

	// Today's watcher can add to it, and knows the instance for the same.
	write(t, location, sampleHistory()...)
	check(2)
}

func copyOfFolder(t *testing.T, sample string) string {
	dir := t.TempDir()
	if err := os.CopyFS(dir, os.DirFS(sample)); err != nil {
		t.Fatal(err)
	}
	return dir
}

func copyOfTables(t *testing.T, sample string) (database string) {
	database = newDatabase(t)
	statements, err := os.ReadFile(sample)
	if err != nil {
		t.Fatal(err)
	}
	sql(t, "CREATE DATABASE %s", database)
	for statement := range strings.Lines(strings.ReplaceAll(string(statements), "DATABASE", database)) {
		sql(t, "%s", statement)
	}
	return database
}

// The first release watched a real service, whose samples have ids for labels. The profiles are what it then read.
func TestWhatTheFirstReleaseWatchedOpensWhole(t *testing.T) {
	const sample = "testdata/watched-v1/"
	for name, restore := range map[string]func(*testing.T) string{
		"folder":     func(t *testing.T) string { return copyOfFolder(t, sample+"folder") },
		"clickhouse": func(t *testing.T) string { return locationOf(copyOfTables(t, sample+"clickhouse.sql")) },
	} {
		t.Run(name, func(t *testing.T) {
			location := restore(t)
			write(t, location, tick(Target{Service: "shop"}, 0, at(0)))
			expect(t, location, Filter{To: at(1)}, snapshot.CPU, stacks{"tick0;main": {1, 10}, "shared;main": {1, 10}})
			for kind := range snapshot.Kinds {
				encoded, err := os.ReadFile(fmt.Sprint(sample, name, "-", kind, ".pb.gz"))
				if err != nil {
					t.Fatal(err)
				}
				want, err := profile.Decode(bytes.NewReader(encoded))
				if err != nil {
					t.Fatal(err)
				}
				got := read(t, location, Filter{Service: "shop", From: at(1)}, kind)
				for column := range kind.Width() {
					if got, want := byLines(t, got, column), byLines(t, want, column); len(want) == 0 || !maps.Equal(got, want) {
						t.Errorf("%v, value %d:\n got %v\nwant %v", kind, column, got, want)
					}
				}
			}
		})
	}
}

func TestStoredFoldersStillOpen(t *testing.T) {
	samples, _ := filepath.Glob("testdata/v*/folder")
	for _, sample := range samples {
		checkSample(t, copyOfFolder(t, sample))
	}
	if len(samples) == 0 {
		t.Error("there are no samples")
	}
}

func TestStoredTablesStillOpen(t *testing.T) {
	samples, _ := filepath.Glob("testdata/v*/clickhouse.sql")
	for _, sample := range samples {
		database := copyOfTables(t, sample)
		checkSample(t, locationOf(database))
		if stacks := sql(t, "SELECT uniqExact(id) FROM %s.hotpath_stacks", database); stacks != "3" {
			t.Errorf("there are %s stacks, so their ids have changed", stacks)
		}
	}
	if len(samples) == 0 {
		t.Error("there are no samples")
	}
}

func TestWriteSamples(t *testing.T) {
	if *newSample == "" {
		t.Skip("-sample names the folder")
	}
	database := newDatabase(t)
	write(t, filepath.Join(*newSample, "folder"), sampleHistory()...)
	write(t, locationOf(database), sampleHistory()...)
	var dump strings.Builder
	for table := range strings.FieldsSeq(sql(t, "SHOW TABLES FROM %s", database)) {
		fmt.Fprintln(&dump, sql(t, "SHOW CREATE TABLE %s.%s FORMAT TabSeparatedRaw", database, table))
		if table != "hotpath_format" {
			fmt.Fprintf(&dump, "INSERT INTO %s.%s VALUES %s\n", database, table, sql(t, "SELECT * FROM %s.%s FORMAT Values", database, table))
		}
	}
	put(t, filepath.Join(*newSample, "clickhouse.sql"), []byte(strings.ReplaceAll(dump.String(), database, "DATABASE")))
}

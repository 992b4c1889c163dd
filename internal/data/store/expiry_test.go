package store

import (
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"example.com/hotpath/internal/data/store/snapshot"
)

const day = 24 * time.Hour

// aged is tick 0, 1 and 2 of each service: long ago, 9 days ago, and just under 7.
func aged(services ...string) (snapshots []Snapshot) {
	for i, age := range []time.Duration{90 * day, 9 * day, 7*day - time.Minute} {
		for _, service := range services {
			snapshots = append(snapshots, tick(Target{Service: service}, i, time.Now().Add(-age)))
		}
	}
	return snapshots
}

func ticksOf(t *testing.T, location, service string) string {
	t.Helper()
	return fmt.Sprint(countTicks(t, read(t, location, Filter{Service: service}, snapshot.CPU)))
}

// awaitExpiry waits for ClickHouse to finish, as it deletes in the background.
func awaitExpiry(t *testing.T, location string) {
	if strings.HasPrefix(location, "clickhouse") {
		eventually(t, func() bool { return sql(t, "SELECT count() FROM system.mutations WHERE NOT is_done") == "0" })
	}
}

func TestKeepDeletesOnlyTheWatchedServices(t *testing.T) {
	inBothStores(t, func(t *testing.T, newLocation func() string) {
		store, warned := newLocation(), new(warnings)
		watched, others := []string{"api", "it's gone"}, []string{"API", "api2", "billing"}
		write(t, store, aged(append(others, watched...)...)...)
		w := newWriter(t, store, WriteOptions{Keep: 7 * day, Services: watched, Warn: warned.add})
		save(t, w, tick(Target{Service: "api"}, 3, time.Now()))
		closeWriter(t, w)
		awaitExpiry(t, store)

		for service, want := range map[string]string{"api": "2 4", "it's gone": "2 3", "API": "0 3", "api2": "0 3", "billing": "0 3"} {
			if got := ticksOf(t, store, service); got != want {
				t.Errorf("%s has the ticks %s; want %s", service, got, want)
			}
		}
		if said := w.Warnings(); len(said) != 1 || said[0].Code != "deleted" || !warned.has(said[0].Message) {
			t.Errorf("it says %v, and has printed %q", said, warned.text)
		}
	})
}

func TestNothingIsDeletedUnasked(t *testing.T) {
	for _, keep := range []time.Duration{0, 100 * day} {
		dir := t.TempDir()
		write(t, dir, aged("api")...)
		files, _ := filepath.Glob(filepath.Join(dir, "*", "*.snapshots"))
		before, _ := os.Stat(files[0])
		if err := os.Truncate(files[0], 3<<30); err != nil { // sparse
			t.Fatal(err)
		}
		w := newWriter(t, dir, WriteOptions{Keep: keep})
		save(t, w, tick(Target{Service: "api"}, 3, time.Now()))
		closeWriter(t, w)
		if err := os.Truncate(files[0], before.Size()); err != nil {
			t.Fatal(err)
		}
		if got := ticksOf(t, dir, "api"); got != "0 4" {
			t.Errorf("with -keep %v, the ticks are %s", keep, got)
		}
	}
}

func TestMaxSizeDropsTheOldest(t *testing.T) {
	const limit = 8000
	dir, next := t.TempDir(), 0
	warned := new(warnings)
	put(t, filepath.Join(dir, "notes.txt"), nil)
	for range 2 {
		w := newWriter(t, dir, WriteOptions{MaxSize: limit, Warn: warned.add})
		for range 150 {
			save(t, w, tick(instance("a"), next, at(float64(next))))
			if next++; sizeOf(t, dir) > limit {
				t.Fatalf("the store has %d bytes", sizeOf(t, dir))
			}
		}
		closeWriter(t, w)
	}
	if first, end := countTicks(t, read(t, dir, Filter{}, snapshot.CPU)); first == 0 || end != next || sizeOf(t, dir) < limit*3/4 {
		t.Errorf("ticks %d up to %d are left, in %d bytes", first, end, sizeOf(t, dir))
	}
	if !warned.has("-max-size has deleted") {
		t.Errorf("the warnings are %q", warned.text)
	}
	if _, err := os.Stat(filepath.Join(dir, "notes.txt")); err != nil {
		t.Error("the user's file: ", err)
	}
}

func TestMaxSizeLeavesOtherServices(t *testing.T) {
	dir := t.TempDir()
	write(t, dir, aged("api", "billing")...)
	w := newWriter(t, dir, WriteOptions{MaxSize: 1000, Warn: func(string) {}})
	for i := 3; i < 30; i++ {
		save(t, w, tick(Target{Service: "api"}, i, time.Now()))
	}
	closeWriter(t, w)
	if own, other := ticksOf(t, dir, "api"), ticksOf(t, dir, "billing"); strings.HasPrefix(own, "0 ") || other != "0 3" {
		t.Errorf("the ticks are %s and %s", own, other)
	}
}

// Both servers refuse to drop any partition, as they would a large one.
func TestExpiryNeedsNoSystemTableAndTakesStacksToo(t *testing.T) {
	database, warned := newDatabase(t), new(warnings)
	write(t, locationOf(database), aged("api", "billing")...)
	location := behind(t, database, func(w http.ResponseWriter, _ *http.Request, body string) bool {
		if strings.Contains(body, "system.") {
			http.Error(w, "Code: 497. DB::Exception: Not enough privileges", http.StatusInternalServerError)
		}
		return strings.Contains(body, "system.")
	})
	closeWriter(t, newWriter(t, location, WriteOptions{Keep: 7 * day, Warn: warned.add}))
	awaitExpiry(t, location)
	if got := ticksOf(t, location, "api"); got != "2 3" || !warned.has(`deleting 2 snapshots of "api"`) {
		t.Errorf("the ticks are %s, and the warnings %q", got, warned.text)
	}
	for _, table := range []string{"hotpath_stacks", "hotpath_frames"} {
		if got := sql(t, "SELECT DISTINCT service FROM %s.%s WHERE month < today() - 80", database, table); got != "billing" {
			t.Errorf("the oldest month of %s has %q", table, got)
		}
	}
}

func TestKeepLeavesAnotherMachinesLocalhost(t *testing.T) {
	const service = "localhost:6060"

	location, snapshots := locationOf(newDatabase(t)), aged(service, service, "api")
	for i := range snapshots {
		snapshots[i].Target.Instance = []string{"mine", "theirs", "gone"}[i%3]
	}
	write(t, location, snapshots...)
	closeWriter(t, newWriter(t, location, WriteOptions{
		Keep: 7 * day, Services: []string{service, "api"}, Instances: map[string][]string{service: {"mine"}}, Warn: func(string) {},
	}))
	awaitExpiry(t, location)
	for name, want := range map[string]string{"mine": "2 3", "theirs": "0 3", "gone": "2 3"} {
		if got := fmt.Sprint(countTicks(t, read(t, location, Filter{Labels: map[string][]string{"instance": {name}}}, snapshot.CPU))); got != want {
			t.Errorf("%s has the ticks %s; want %s", name, got, want)
		}
	}
}

func TestAnExpiryThatFailsSaysSo(t *testing.T) {
	database, warned := newDatabase(t), new(warnings)
	write(t, locationOf(database), aged("api")...)
	location := behind(t, database, func(w http.ResponseWriter, _ *http.Request, body string) bool {
		if strings.HasPrefix(body, "ALTER") {
			http.Error(w, "Code: 497. DB::Exception: Not enough privileges", http.StatusInternalServerError)
		}
		return strings.HasPrefix(body, "ALTER")
	})
	closeWriter(t, newWriter(t, location, WriteOptions{Keep: 7 * day, Warn: warned.add}))
	if got := ticksOf(t, location, "api"); got != "0 3" || !warned.has("could not delete") || warned.has("is deleting") {
		t.Errorf("the ticks are %s, and the warnings %q", got, warned.text)
	}
}

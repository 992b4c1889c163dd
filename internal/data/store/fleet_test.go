package store

import (
	"errors"
	"fmt"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"example.com/hotpath/internal/data/recording"
	"example.com/hotpath/internal/data/store/clickhouse"
	"example.com/hotpath/internal/data/store/snapshot"
	"example.com/hotpath/internal/profile"
	"example.com/hotpath/internal/sys/remote"
)

// A flakyProxy stands before the server.
type flakyProxy struct {
	location     string
	isDown       atomic.Bool
	loseReceipts atomic.Int64 // so many inserts of snapshots are carried out, and seem to fail
	failEvery    atomic.Int64 // of so many inserts of snapshots, one is refused
	inserts      atomic.Int64
	isLockedOut  atomic.Bool
}

func newFlakyProxy(t *testing.T, database string) *flakyProxy {
	p, forward := new(flakyProxy), httputil.NewSingleHostReverseProxy(&url.URL{Scheme: "http", Host: server.address})
	front := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		switch {
		case p.isDown.Load():
			panic(http.ErrAbortHandler)
		case p.isLockedOut.Load():
			http.Error(w, "Code: 193, e.displayText() = DB::Exception: Wrong password", http.StatusUnauthorized)
		case strings.Contains(r.URL.RawQuery, "hotpath_snapshots") && p.failEvery.Load() > 0 && p.inserts.Add(1)%p.failEvery.Load() == 0:
			http.Error(w, "Code: 252, e.displayText() = DB::Exception: Too many parts", http.StatusInternalServerError)
		case strings.Contains(r.URL.RawQuery, "hotpath_snapshots") && p.loseReceipts.Add(-1) >= 0:
			forward.ServeHTTP(httptest.NewRecorder(), r)
			http.Error(w, "upstream timed out", http.StatusGatewayTimeout)
		default:
			forward.ServeHTTP(w, r)
		}
	}))
	t.Cleanup(front.Close)
	p.location = "clickhouse://" + front.Listener.Addr().String() + "/" + database
	return p
}

type warnings struct {
	mutex sync.Mutex
	text  string
}

func (w *warnings) add(message string) {
	w.mutex.Lock()
	defer w.mutex.Unlock()
	w.text += message + "\n"
}

func (w *warnings) has(text string) bool {
	w.mutex.Lock()
	defer w.mutex.Unlock()
	return strings.Contains(w.text, text)
}

func saveTicks(t *testing.T, w *Writer, first, end int) {
	for i := first; i < end; i++ {
		save(t, w, tick(instance("a"), i, at(float64(i)/2)))
	}
}

func expectTicks(t *testing.T, location string, end int) {
	t.Helper()
	if first, got := countTicks(t, read(t, location, Filter{}, snapshot.CPU)); first != 0 || got != end {
		t.Errorf("there are ticks %d up to %d; want all %d", first, got, end)
	}
}

func TestARetryNeverCountsTwice(t *testing.T) {
	database := newDatabase(t)
	proxy, warned := newFlakyProxy(t, database), new(warnings)
	w := newWriter(t, proxy.location, WriteOptions{Every: time.Second, Warn: warned.add})
	sql(t, "SYSTEM STOP MERGES")
	defer sql(t, "SYSTEM START MERGES")
	saveTicks(t, w, 0, 2)
	proxy.loseReceipts.Store(3)
	saveTicks(t, w, 2, 6)
	eventually(t, func() bool { return warned.has("takes snapshots again") })
	closeWriter(t, w)
	if twice := sql(t, "SELECT count() > 6 FROM %s.hotpath_snapshots", database); twice != "1" {
		t.Error("no row was sent twice, so nothing is tested")
	}
	expectTicks(t, locationOf(database), 6)
}

func TestSnapshotsWaitInTheSpool(t *testing.T) {
	database, spool := newDatabase(t), t.TempDir()
	proxy, warned := newFlakyProxy(t, database), new(warnings)
	options := WriteOptions{Every: time.Second, Spool: spool, Warn: warned.add}

	// Two watchers on one machine start while the server is down, and end so.
	proxy.isDown.Store(true)
	one, other := newWriter(t, proxy.location, options), newWriter(t, proxy.location, options)
	saveTicks(t, one, 0, 3)
	saveTicks(t, other, 3, 5)
	closeWriter(t, one)
	closeWriter(t, other)
	if !warned.has("still wait in " + spool) {
		t.Errorf("the warnings are %q", warned.text)
	}
	folders, _ := filepath.Glob(filepath.Join(spool, "*-1"))
	expectTicks(t, folders[0], 3)

	// They are not for another database.
	elsewhere := locationOf(newDatabase(t))
	closeWriter(t, newWriter(t, elsewhere, options))
	if _, err := tryRead(elsewhere, Filter{}, ""); !errors.Is(err, ErrNoSnapshots) {
		t.Errorf("another database has %v", err)
	}

	w := newWriter(t, proxy.location, options)
	saveTicks(t, w, 5, 7)
	proxy.isDown.Store(false)
	eventually(t, func() bool { return warned.has("takes snapshots again") })
	saveTicks(t, w, 7, 9)
	closeWriter(t, w)
	expectTicks(t, locationOf(database), 9)
	if size := sizeOf(t, spool); size > 0 {
		t.Errorf("%d bytes are left in the spool", size)
	}
}

func TestALargeSpoolGetsThroughToAServerThatOftenFails(t *testing.T) {
	const snapshots = 100 // of 36 kB, which is four batches

	database := newDatabase(t)
	proxy, warned := newFlakyProxy(t, database), new(warnings)
	proxy.isDown.Store(true)
	options := WriteOptions{Every: time.Second, Spool: t.TempDir(), Warn: warned.add}
	w, large := newWriter(t, proxy.location, options), stacks{}
	for i := range 3000 {
		large[fmt.Sprint("f", i)] = []int64{1 << 30, 1 << 30}
	}
	s := snap(instance("a"), 0, snapshot.CPU, large)
	for i := range snapshots {
		s.Time = at(float64(i) / 10)
		save(t, w, s)
	}
	closeWriter(t, w)

	w = newWriter(t, proxy.location, options)
	proxy.failEvery.Store(2)
	proxy.isDown.Store(false)
	eventually(t, func() bool { return warned.has("takes snapshots again") })
	closeWriter(t, w)
	if got := stacksOf(read(t, locationOf(database), Filter{}, snapshot.CPU))["f7"][0]; got != snapshots<<30 || proxy.inserts.Load() < 4 {
		t.Errorf("%d snapshots arrived, in %d tries", got>>30, proxy.inserts.Load())
	}
}

func TestAServerThatComesBackWithAnotherPassword(t *testing.T) {
	proxy, warned := newFlakyProxy(t, newDatabase(t)), new(warnings)
	proxy.isDown.Store(true)
	w := newWriter(t, proxy.location, WriteOptions{Every: time.Second, Warn: warned.add})
	proxy.isLockedOut.Store(true)
	proxy.isDown.Store(false)
	eventually(t, func() bool { return warned.has("CLICKHOUSE_PASSWORD") })
	closeWriter(t, w)
}

func TestAServerThatComesBackEmpty(t *testing.T) {
	database, warned := newDatabase(t), new(warnings)
	w := newWriter(t, locationOf(database), WriteOptions{Warn: warned.add})
	saveTicks(t, w, 0, 2)
	sql(t, "DROP DATABASE %s", database)
	saveTicks(t, w, 0, 3)
	closeWriter(t, w)
	expectTicks(t, locationOf(database), 3)
}

func TestManyWatchersShareTheirStacks(t *testing.T) {
	const watchers, targets = 4, 25
	database := newDatabase(t)
	var watching sync.WaitGroup
	for i := range watchers {
		watching.Go(func() {
			w, err := NewWriter(t.Context(), locationOf(database), WriteOptions{Every: time.Second, Spool: t.TempDir()})
			if err != nil {
				t.Error(err)
				return
			}
			var saving sync.WaitGroup
			for j := range targets {
				saving.Go(func() {
					for k := range 2 {
						if err := w.Save(snap(instance(fmt.Sprint(i, "-", j)), float64(k), snapshot.Goroutine, stacks{"f;main": {2}, "g;main": {1}})); err != nil {
							t.Error(err)
						}
					}
				})
			}
			saving.Wait()
			if err := w.Close(); err != nil {
				t.Error(err)
			}
		})
	}
	watching.Wait()
	expect(t, locationOf(database), Filter{}, snapshot.Goroutine, stacks{"f;main": {2 * watchers * targets}, "g;main": {watchers * targets}})
	for table, want := range map[string]string{"hotpath_stacks": "2", "hotpath_frames": "3"} {
		if got := sql(t, "SELECT count() FROM %s.%s FINAL", database, table); got != want {
			t.Errorf("%s has %s rows; want %s", table, got, want)
		}
	}
}

// So many instances make the query longer than the server takes unasked.
func TestTenThousandInstances(t *testing.T) {
	if testing.Short() {
		t.Skip("it is large")
	}
	const instances = 10_000
	location := locationOf(newDatabase(t))
	write(t, location)
	db, err := clickhouse.Parse(location, remote.Options{})
	if err != nil {
		t.Fatal(err)
	}
	var records []*snapshot.Record
	for i := range instances {
		reducer := snapshot.Reducer{Target: instance(fmt.Sprint(i)), Every: every}
		p := makeProfile(snapshot.Goroutine, stacks{fmt.Sprint("f", i): {1}, fmt.Sprint("g", i): {1}})
		record, err := reducer.Reduce(at(30*float64(i)/instances), false, [snapshot.Kinds]*profile.Profile{snapshot.Goroutine: p})
		if err != nil {
			t.Fatal(err)
		}
		records = append(records, record)
	}
	if err := (&clickhouse.Writer{DB: db}).Insert(t.Context(), records); err != nil {
		t.Fatal(err)
	}
	if p := read(t, location, Filter{}, snapshot.Goroutine); p.Total("goroutine") != 2*instances || len(p.Functions) != 2*instances {
		t.Errorf("there are %d goroutines in %d functions", p.Total("goroutine"), len(p.Functions))
	}
}

func TestLostStacksAreReported(t *testing.T) {
	database := newDatabase(t)
	write(t, locationOf(database), goroutines("a", 0, 5))
	sql(t, "TRUNCATE TABLE %s.hotpath_stacks", database)
	r, err := tryRead(locationOf(database), Filter{}, "")
	if err != nil || len(r.Warnings) != 1 || fmt.Sprint(stacksOf(r.Profiles[recording.Goroutine])) != "map[[stack unavailable]:[5]]" {
		t.Errorf("got %+v, %v", r, err)
	}
}

func TestThePasswordComesFromTheEnvironment(t *testing.T) {
	database := newDatabase(t)
	needOwnServer(t)
	location := "clickhouse://watcher@" + server.address + "/" + database
	t.Setenv(clickhouse.PasswordVariable, "not-the-one")
	_, err := NewWriter(t.Context(), location, WriteOptions{Every: every})
	if expectError(t, err, clickhouse.PasswordVariable); err != nil && strings.Contains(err.Error(), "not-the-one") {
		t.Error("the password is in ", err)
	}
	t.Setenv(clickhouse.PasswordVariable, testPassword)
	write(t, location, goroutines("a", 0, 5))
	expect(t, location, Filter{}, snapshot.Goroutine, stacks{"a": {5}})
}

func TestLocationsThatAreRefused(t *testing.T) {
	page := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) { fmt.Fprint(w, "<html>Welcome</html>") }))
	defer page.Close()
	address := page.Listener.Addr().String()
	for location, want := range map[string]string{
		"clickhouse://u:hunter2@" + address + "/db":        "set CLICKHOUSE_PASSWORD",
		"clickhouse://" + address + "/db?password=hunter2": "set CLICKHOUSE_PASSWORD",
		"clickhouse://" + address:                          "write it as",
		"clickhouse://" + address + "/a`b":                 "write it as",
		"clickhouse://" + address + "/db":                  "HTTP interface",
		"postgres://u:hunter2@" + address + "/db":          "a store is a folder, or",
	} {
		_, err := NewWriter(t.Context(), location, WriteOptions{Every: every})
		if expectError(t, err, want); err != nil && strings.Contains(err.Error(), "hunter2") {
			t.Error("the password is in ", err)
		}
	}
}

func TestANewerFormatIsRefused(t *testing.T) {
	database := newDatabase(t)
	sql(t, "CREATE DATABASE %s", database)
	sql(t, "CREATE VIEW %s.hotpath_format AS SELECT 2 AS version", database)
	_, err := NewWriter(t.Context(), locationOf(database), WriteOptions{Every: every})
	expectError(t, err, "use a newer hotpath")
	_, err = Open(t.Context(), locationOf(database), remote.Options{})
	expectError(t, err, "use a newer hotpath")
}

// The manual's schema, on two shards of one server.
func TestTheDocumentedSchemaOnShards(t *testing.T) {
	database := newDatabase(t)
	needOwnServer(t)
	manual, err := os.ReadFile("../../../docs/fleet.md")
	if err != nil {
		t.Fatal(err)
	}
	sql(t, "CREATE DATABASE %s", database)
	for _, shard := range []string{"shard1", "shard2"} {
		sql(t, "DROP DATABASE IF EXISTS %s", shard)
		sql(t, "CREATE DATABASE %s", shard)
		for _, table := range regexp.MustCompile(`(?s)CREATE TABLE (hotpath_\w+ \(.*?);`).FindAllSubmatch(manual, -1) {
			sql(t, "CREATE TABLE %s.%s", shard, table[1])
		}
	}
	for table, key := range map[string]string{"hotpath_snapshots": "target", "hotpath_stacks": "id", "hotpath_frames": "id"} {
		sql(t, "CREATE TABLE %[1]s.%[2]s AS shard1.%[2]s ENGINE = Distributed(pair, '', %[2]s, %[3]s)", database, table, key)
	}
	sql(t, "CREATE VIEW %s.hotpath_format AS SELECT 1 AS version", database)

	proxy, warned := newFlakyProxy(t, database), new(warnings)
	proxy.loseReceipts.Store(2)
	w := newWriter(t, proxy.location, WriteOptions{Every: time.Second, Warn: warned.add})
	for i := range 20 {
		save(t, w, tick(instance(fmt.Sprint(i)), i, at(0)), goroutines(fmt.Sprint(i), 0.5, 3))
	}
	eventually(t, func() bool { return warned.has("takes snapshots again") })
	closeWriter(t, w)
	expectTicks(t, locationOf(database), 20)
	if got := read(t, locationOf(database), Filter{}, snapshot.Goroutine).Total("goroutine"); got != 60 {
		t.Errorf("there are %d goroutines; want 60", got)
	}
	for _, shard := range []string{"shard1", "shard2"} {
		if sql(t, "SELECT count() FROM %s.hotpath_snapshots", shard) == "0" {
			t.Error(shard, " has nothing")
		}
	}
}

package store

import (
	"encoding/pem"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"path/filepath"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"example.com/hotpath/internal/data/store/snapshot"
	"example.com/hotpath/internal/sys/remote"
)

func forwarder() http.Handler {
	return httputil.NewSingleHostReverseProxy(&url.URL{Scheme: "http", Host: server.address})
}

// behind returns the location of a database behind a proxy, which passes on what intercept has not answered.
func behind(t *testing.T, database string, intercept func(w http.ResponseWriter, r *http.Request, body string) (answered bool)) string {
	front := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		body, _ := io.ReadAll(r.Body)
		if r.Body = io.NopCloser(strings.NewReader(string(body))); !intercept(w, r, string(body)) {
			forwarder().ServeHTTP(w, r)
		}
	}))
	t.Cleanup(front.Close)
	return "clickhouse://" + front.Listener.Addr().String() + "/" + database
}

func expectTally(t *testing.T, w *Writer, target Target, want Tally) {
	t.Helper()
	if got := w.Tally(target); got != want {
		t.Errorf("the tally of %v is %+v; want %+v", target, got, want)
	}
}

func TestSavedCountsOnlyWhatTheStoreHas(t *testing.T) {
	database := newDatabase(t)
	proxy, warned := newFlakyProxy(t, database), new(warnings)
	options := WriteOptions{Every: time.Second, Spool: t.TempDir(), Warn: warned.add}
	w := newWriter(t, proxy.location, options)
	saveTicks(t, w, 0, 2)
	proxy.isDown.Store(true)
	saveTicks(t, w, 2, 5)
	closeWriter(t, w)
	expectTally(t, w, instance("a"), Tally{Saved: 2, Spooled: 3})

	// The next watcher counts its own, once each, and not those that it sends for the first.
	w = newWriter(t, proxy.location, options)
	saveTicks(t, w, 5, 9)
	proxy.loseReceipts.Store(1)
	proxy.isDown.Store(false)
	eventually(t, func() bool { return warned.has("takes snapshots again") })
	closeWriter(t, w)
	expectTally(t, w, instance("a"), Tally{Saved: 4})
	expectTicks(t, locationOf(database), 9)
}

func TestASpoolDeletesNothing(t *testing.T) {
	database := newDatabase(t)
	proxy := newFlakyProxy(t, database)
	proxy.isDown.Store(true)
	options := WriteOptions{Spool: t.TempDir(), MaxSize: 4000, Keep: time.Hour, Services: []string{"another"}, Warn: func(string) {}}
	w, taken := newWriter(t, proxy.location, options), 0
	for ; taken < 100; taken++ {
		if err := w.Save(tick(instance("a"), taken, at(float64(600*taken)))); err != nil {
			expectError(t, err, "is full")
			break
		}
	}
	if size := sizeOf(t, options.Spool); size < 4000 || size > 4500 {
		t.Errorf("the spool has %d bytes", size)
	}
	expectTally(t, w, instance("a"), Tally{Spooled: taken})
	proxy.isDown.Store(false)
	closeWriter(t, w)
	expectTicks(t, locationOf(database), taken)
}

// Even the stacks of one snapshot are more than the proxy takes.
func TestAProxysLimitOnSizeLosesNothing(t *testing.T) {
	t.Run("413", func(t *testing.T) {
		testLimitOnSize(t, 400, func(w http.ResponseWriter) { w.WriteHeader(http.StatusRequestEntityTooLarge) })
	})
	t.Run("hung up", func(t *testing.T) {
		testLimitOnSize(t, 2000, func(http.ResponseWriter) { panic(http.ErrAbortHandler) })
	})
}

func testLimitOnSize(t *testing.T, stackCount int, refuse func(http.ResponseWriter)) {
	limit := 40 * stackCount // a snapshot's row has 24 bytes for a stack
	database := newDatabase(t)
	var isDown atomic.Bool
	location := behind(t, database, func(w http.ResponseWriter, r *http.Request, body string) bool {
		switch {
		case isDown.Load():
			w.WriteHeader(http.StatusBadGateway)
		case len(body) > limit && r.URL.Query().Has("query"):
			refuse(w)
		default:
			return false
		}
		return true
	})
	large, want := stacks{}, stacks{}
	for i := range stackCount {
		large[fmt.Sprint("f", i, ";main")], want[fmt.Sprint("f", i, ";main")] = []int64{1, 10}, []int64{6, 60}
	}
	w := newWriter(t, location, WriteOptions{Warn: func(string) {}})
	for i := range 6 {
		isDown.Store(i > 0)
		save(t, w, snap(instance("a"), float64(i), snapshot.CPU, large))
	}
	isDown.Store(false)
	closeWriter(t, w)
	expectTally(t, w, instance("a"), Tally{Saved: 6})
	expect(t, locationOf(database), Filter{}, snapshot.CPU, want)
}

func TestARefusedSnapshotHoldsUpNoOther(t *testing.T) {
	for name, refuse := range map[string]func(http.ResponseWriter){
		"too large": func(w http.ResponseWriter) { w.WriteHeader(http.StatusRequestEntityTooLarge) },
		"firewall":  func(w http.ResponseWriter) { w.WriteHeader(http.StatusForbidden) },
		"hung up":   func(http.ResponseWriter) { panic(http.ErrAbortHandler) },
		"constraint": func(w http.ResponseWriter) {
			http.Error(w, "Code: 469. DB::Exception: violated", http.StatusInternalServerError)
		},
	} {
		t.Run(name, func(t *testing.T) {
			database, warned, unwanted := newDatabase(t), new(warnings), Target{Service: "unwanted"}
			var isDown atomic.Bool
			isMended := new(atomic.Bool)
			location := behind(t, database, func(w http.ResponseWriter, _ *http.Request, body string) bool {
				isRefused := isDown.Load() || !isMended.Load() && strings.Contains(body, unwanted.Service)
				if isDown.Load() {
					w.WriteHeader(http.StatusBadGateway)
				} else if isRefused {
					refuse(w)
				}
				return isRefused
			})
			isDown.Store(true)
			options := WriteOptions{Every: time.Second, Spool: t.TempDir(), Warn: warned.add}
			w := newWriter(t, location, options)
			save(t, w, tick(unwanted, 0, at(0)))
			saveTicks(t, w, 0, 3)
			isDown.Store(false)
			eventually(t, func() bool { return warned.has("takes snapshots again") })
			var saving sync.WaitGroup
			saving.Go(func() { save(t, w, tick(unwanted, 1, at(1))) })
			saveTicks(t, w, 3, 5)
			saving.Wait()
			closeWriter(t, w)
			expectTally(t, w, instance("a"), Tally{Saved: 5})
			expectTally(t, w, unwanted, Tally{Spooled: 2})
			if got := ticksOf(t, locationOf(database), "api"); got != "0 5" || !warned.has(`"unwanted" was refused`) {
				t.Errorf("the ticks are %s, and the warnings %q", got, warned.text)
			}

			isMended.Store(true)
			closeWriter(t, newWriter(t, location, options))
			if got := ticksOf(t, locationOf(database), unwanted.Service); got != "0 2" {
				t.Errorf("once they are taken, the ticks are %s", got)
			}
		})
	}
}

// The proxy answers as such a database does. A real one needs a Keeper.
func TestAReplicatedDatabase(t *testing.T) {
	const definition = "CREATE DATABASE d\nENGINE = Replicated('/d', '{shard}', '{replica}')"

	database := newDatabase(t)
	sql(t, "CREATE DATABASE %s", database)
	var replicated atomic.Int64
	location := behind(t, database, func(w http.ResponseWriter, _ *http.Request, body string) bool {
		switch {
		case strings.HasPrefix(body, "SHOW CREATE DATABASE"):
			fmt.Fprintf(w, "%c%s", len(definition), definition)
		case strings.HasPrefix(body, "CREATE"), strings.HasPrefix(body, "ALTER"):
			replicated.Add(int64(strings.Count(body, "= ReplicatedReplacingMergeTree")))
			if _, err := ask(strings.Replace(body, "= Replicated", "= ", 1)); err != nil {
				t.Error(err)
			}
			fmt.Fprint(w, "s1\tr1\tOK\t1\t0\ns1\tr2\tOK\t0\t0\n")
		default:
			return false
		}
		return true
	})
	write(t, location, aged("api")...)
	warned := new(warnings)
	closeWriter(t, newWriter(t, location, WriteOptions{Keep: 7 * day, Warn: warned.add}))
	awaitExpiry(t, location)
	if got := ticksOf(t, location, "api"); got != "2 3" || replicated.Load() != 3 || warned.has("could not") {
		t.Errorf("the ticks are %s, %d tables are replicated, and the warnings are %q", got, replicated.Load(), warned.text)
	}
}

func TestInsertsWaitWhereTheServerMightNot(t *testing.T) {
	database := newDatabase(t)
	want := sql(t, "SELECT count() FROM system.settings WHERE name = 'wait_for_async_insert'") == "1"
	var inserts atomic.Int64
	write(t, behind(t, database, func(_ http.ResponseWriter, r *http.Request, _ string) bool {
		if query := r.URL.Query(); query.Has("query") {
			if inserts.Add(1); (query.Get("wait_for_async_insert") == "1") != want {
				t.Errorf("an insert has the settings %v", query)
			}
		}
		return false
	}), goroutines("a", 0, 5))
	if expect(t, locationOf(database), Filter{}, snapshot.Goroutine, stacks{"a": {5}}); inserts.Load() != 3 {
		t.Errorf("there were %d inserts", inserts.Load())
	}
}

func TestAPrivateAuthority(t *testing.T) {
	database := newDatabase(t)
	front := httptest.NewTLSServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.Header.Get("Token") != "" {
			t.Error("the store got a header that is for a service")
		}
		forwarder().ServeHTTP(w, r)
	}))
	defer front.Close()
	location := "clickhouse+https://" + front.Listener.Addr().String() + "/" + database
	_, err := NewWriter(t.Context(), location, WriteOptions{Every: every, Spool: t.TempDir()})
	expectError(t, err, "-tls_ca")

	o := remote.Options{CAFile: filepath.Join(t.TempDir(), "ca.pem"), Headers: []string{"Token: secret"}, Socket: "service.sock"}
	put(t, o.CAFile, pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: front.Certificate().Raw}))
	w := newWriter(t, location, WriteOptions{TLS: o})
	save(t, w, goroutines("a", 0, 5))
	closeWriter(t, w)
	s, err := Open(t.Context(), location, o)
	if err != nil {
		t.Fatal(err)
	}
	if p, _, err := s.ReadFirst(t.Context(), Filter{}, ""); err != nil || p.Total("goroutine") != 5 {
		t.Errorf("got %v, %v", p, err)
	}
}

package cli

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"net/http/pprof"
	"strings"
	"sync/atomic"
	"testing"
)

// pprofServer serves this process's profiles, as far as allow lets it.
func pprofServer(t *testing.T, allow func(*http.Request) bool) string {
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if allow(r) {
			pprof.Index(w, r)
		} else {
			w.WriteHeader(http.StatusServiceUnavailable)
		}
	}))
	t.Cleanup(server.Close)
	return server.URL
}

func TestAWatchThatCannotTellDoesNotPass(t *testing.T) {
	up := func() string { return pprofServer(t, func(*http.Request) bool { return true }) }
	down := func() string { return pprofServer(t, func(*http.Request) bool { return false }) }
	dies := func() string {
		var snapshots atomic.Int32
		return pprofServer(t, func(r *http.Request) bool {
			return snapshots.Load() < 2 && (!strings.HasSuffix(r.URL.Path, "/goroutine") || snapshots.Add(1) > 0)
		})
	}
	for _, c := range []struct {
		flags   string
		targets []string
		status  int
		message string
	}{
		{"-every 1h -for 2s", []string{up()}, exitDone, ""},
		{"-every 1h -for 2s -fail-on-leak", []string{up()}, exitUndecided, "it takes 5 fresh heap profiles"},
		{"-every 1h -for 2s -fail-on-leak", []string{down(), up()}, exitUndecided, "(the first of 2 targets): it never answered"},
		{"-every 50ms -wait 1s", []string{dies()}, exitError, "no target answered at the end"},
		{"-every 50ms -wait 1s -fail-on-leak", []string{dies()}, exitError, "no target answered at the end"},
		{"-every 50ms -wait 1h -for 3s", []string{dies()}, exitError, "no target answered at the end"},
		{"-for 2s -fail-on-leak", []string{down()}, exitError, "503"},
	} {
		t.Run(c.flags, func(t *testing.T) {
			t.Parallel()
			var stdout, stderr strings.Builder
			status := Run(append(strings.Fields("watch "+c.flags), c.targets...), nil, &stdout, &stderr)
			_, message, _ := strings.Cut(stderr.String(), "hotpath: ")
			if status != c.status || !strings.Contains(message, c.message) || strings.Contains(stdout.String(), "No line was seen") {
				t.Errorf("got status %d, want %d, and\n%s%s", status, c.status, stdout.String(), stderr.String())
			}
		})
	}
}

func TestAWatchTakesCPUProfilesOnlyForAStore(t *testing.T) {
	for flags, want := range map[string]bool{"-store": true, "-no-cpu -store": false, "-spool": false} {
		t.Run(flags, func(t *testing.T) {
			t.Parallel()
			var asked atomic.Bool
			url := pprofServer(t, func(r *http.Request) bool {
				asked.CompareAndSwap(false, strings.HasSuffix(r.URL.Path, "/profile") && r.FormValue("seconds") != "")
				return true
			})
			var output strings.Builder
			status := Run(append(strings.Fields("watch -every 2s -for 4s "+flags), t.TempDir(), url), nil, &output, &output)
			if status != exitDone || asked.Load() != want {
				t.Errorf("status %d; a CPU profile was asked for: %v\n%s", status, asked.Load(), output.String())
			}
		})
	}
}

func TestAWatchSendsAHeaderOnlyWhereItIsAimed(t *testing.T) {
	var requests, secrets [2]atomic.Int32
	var urls [2]string
	for i := range urls {
		urls[i] = pprofServer(t, func(r *http.Request) bool {
			if requests[i].Add(1); r.Header.Get("Authorization") != "" {
				secrets[i].Add(1)
			}
			return true
		})
	}
	watchWith := func(flags ...string) int {
		var output strings.Builder
		args := append([]string{"watch", "-for", "2s", "-H", "Authorization: x", "-targets", "-"}, flags...)
		return Run(args, strings.NewReader(fmt.Sprintln(urls[0])+urls[1]), &output, &output)
	}
	if status := watchWith(); status != exitError || requests[0].Load()+requests[1].Load() > 0 {
		t.Errorf("without an aim: status %d", status)
	}
	status := watchWith("-credentials-for", strings.TrimPrefix(urls[0], "http://"))
	if status != exitDone || secrets[0].Load() != requests[0].Load() || secrets[1].Load() > 0 || requests[1].Load() == 0 {
		t.Errorf("status %d; the other target got the header %d times in %d", status, secrets[1].Load(), requests[1].Load())
	}
}

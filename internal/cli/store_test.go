package cli

import (
	"encoding/json"
	"net/http"
	"net/http/httptest"
	"net/http/pprof"
	"slices"
	"strings"
	"testing"

	"example.com/hotpath/internal/job/watch"
	"example.com/hotpath/internal/sys/notice"
)

func TestAWatchThatCouldNotStoreIsAnError(t *testing.T) {
	service := httptest.NewServer(http.HandlerFunc(pprof.Index))
	defer service.Close()
	down := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) { w.WriteHeader(http.StatusBadGateway) }))
	defer down.Close()
	watchInto := func(store string, flags ...string) (status int, target watch.Status, warnings []notice.Warning) {
		var stdout, stderr strings.Builder
		args := append([]string{"watch", "-json", "-every", "100ms", "-for", "2s", "-spool", t.TempDir(), "-store", store}, flags...)
		status = Run(append(args, service.URL), nil, &stdout, &stderr)
		var report struct {
			Targets  []watch.Status
			Warnings notice.Warnings
		}
		if err := json.Unmarshal([]byte(stdout.String()), &report); err != nil {
			t.Fatal(err, stdout.String(), stderr.String())
		}
		return status, report.Targets[0], report.Warnings
	}
	unreachable := "clickhouse://" + down.Listener.Addr().String() + "/db"

	if status, got, _ := watchInto(t.TempDir(), "-label", "zone=eu"); status != exitDone || got.Saved != got.Snapshots || got.Spooled+got.Lost != 0 {
		t.Errorf("a folder gives status %d and %+v", status, got)
	}
	status, got, warnings := watchInto(unreachable, "-max-size", "1B")
	if status != exitError || got.Saved != 0 || got.Spooled != 1 || got.Lost != got.Snapshots-1 {
		t.Errorf("a server that is down gives status %d and %+v", status, got)
	}
	if !slices.ContainsFunc(warnings, func(w notice.Warning) bool { return w.Code == "spooled" }) {
		t.Errorf("the warnings are %v", warnings)
	}
}

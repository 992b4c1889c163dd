package cli

import (
	"encoding/json"
	"flag"
	"fmt"
	"net/http"
	"net/http/httptest"
	"net/http/pprof"
	"net/url"
	"slices"
	"strings"
	"testing"

	"example.com/hotpath/internal/job/watch"
	"example.com/hotpath/internal/sys/notice"
	"example.com/hotpath/internal/sys/remote"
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

func TestWhoGetsAWatchsClientCertificate(t *testing.T) {
	s := storeFlags{location: "clickhouse+https://db/profiles"}
	for _, c := range []struct{ flags, targets, want string }{
		{"", "http://a:1 b:2", "store true, system's authorities false"},
		{"", "https://a", "store false, system's authorities true"},
		{"", "https://a https://b", "-tls_cert may hold credentials"},
		{"-H Key:secret", "a:1 b:2", "-H may hold credentials"},
		{"-credentials-for db", "https://a https://b", "store true"},
		{"-credentials-for a", "https://a https://b", "store false"},
		{"-credentials-for *", "https://a", "store true"},
		{"-credentials-for other", "https://a", "would go to no server"},
	} {
		var o remote.Options
		flags := flag.NewFlagSet("", flag.ContinueOnError)
		o.AddFlags(flags)
		if err := flags.Parse(strings.Fields("-tls_cert c -tls_key k " + c.flags)); err != nil {
			t.Fatal(err)
		}
		var targets []watch.Target
		for address := range strings.FieldsSeq(c.targets) {
			targets = append(targets, watch.Target{Address: address})
		}
		tls := storeTLS(o, targets)
		isShown := tls.CertFile != "" && !tls.Withholds(&url.URL{Scheme: "https", Host: "db:8443"})
		got := fmt.Sprintf("store %v, system's authorities %v", isShown, tls.SystemCAs)
		if err := s.checkCredentials(o, targets); err != nil {
			got = err.Error()
		}
		if !strings.Contains(got, c.want) {
			t.Errorf("%q for %s gives %q; want %q", c.flags, c.targets, got, c.want)
		}
	}
}

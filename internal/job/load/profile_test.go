package load

import (
	"compress/gzip"
	"context"
	"io"
	"net/http"
	"net/http/pprof"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"example.com/hotpath/internal/sys/notice"
)

// profiles serves those of this process, which has one CPU profiler: its tests cannot be parallel.
func profiles(w http.ResponseWriter, r *http.Request) {
	if r.URL.Path == "/debug/pprof/profile" {
		pprof.Profile(w, r)
	} else {
		pprof.Index(w, r)
	}
}

func runProfiled(ctx context.Context, t *testing.T, p Plan, profiling Profiling) *Report {
	t.Helper()
	r, err := Run(ctx, p, &profiling, notice.Quiet())
	if err != nil {
		t.Fatal(err)
	}
	return r
}

func TestHeadersDoNotReachAnotherServerOfProfiles(t *testing.T) {
	p := planFor(t, serve(t, func(http.ResponseWriter, *http.Request) {}))
	p.Remote.Headers = []string{"Authorization: Bearer secret"}
	other := planFor(t, serve(t, func(w http.ResponseWriter, r *http.Request) {
		if r.Header.Get("Authorization") != "" {
			t.Errorf("%s got the header", r.URL)
		}
		profiles(w, r)
	}))
	if r := runProfiled(t.Context(), t, p, Profiling{URL: other.Targets[0].URL}); r.Server == nil || r.Server.Cost.CPUSeconds != nil && r.Server.Cost.CPUSamples < 10 {
		t.Errorf("the report is %+v", r)
	} else if covered := r.Recording.Requests["heap"]; covered != float64(r.Requests) {
		t.Errorf("the heap profile covers %v of %d requests", covered, r.Requests)
	}
}

type compressor struct {
	http.ResponseWriter
	body io.Writer
}

func (c compressor) Write(p []byte) (int, error) { return c.body.Write(p) }

func TestAnInterruptedLoadOfCompressedRepliesIsProfiled(t *testing.T) {
	ctx, interrupt := context.WithCancel(t.Context())
	p := planFor(t, serve(t, func(w http.ResponseWriter, r *http.Request) {
		w.Header().Set("Content-Encoding", "gzip")
		body := gzip.NewWriter(w)
		defer body.Close()
		if r.URL.Path == "/" {
			interrupt()
		} else {
			profiles(compressor{w, body}, r)
		}
	}))
	p.Remote.Headers, p.Requests = []string{"Accept-Encoding: gzip"}, 1<<50
	if r := runProfiled(ctx, t, p, Profiling{}); !warns(r, "interrupted") || r.Recording == nil && !warns(r, "not-profiled") || warns(r, "no-pprof") {
		t.Errorf("the report is %+v", r)
	}
}

func TestAServerThatFreezesDoesNotHangTheReport(t *testing.T) {
	var arrived atomic.Int64
	p := planFor(t, serve(t, func(w http.ResponseWriter, r *http.Request) {
		isProfile := strings.HasPrefix(r.URL.Path, "/debug/")
		if !isProfile {
			arrived.Add(1)
		}
		if arrived.Load() > 1 {
			<-r.Context().Done()
		} else if isProfile {
			profiles(w, r)
		}
	}))
	p.Connections, p.Requests, p.Timeout = 1, 2, time.Second
	if r := runProfiled(t.Context(), t, p, Profiling{}); r.Replies != 1 || r.Errors != 1 || !warns(r, "not-profiled") {
		t.Errorf("the report is %+v", r)
	}
}

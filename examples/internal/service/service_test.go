package service

import (
	"context"
	"io"
	"net"
	"net/http"
	"strings"
	"testing"

	"example.com/hotpath/examples/internal/servicetest"
)

func TestShutdownLetsARequestFinish(t *testing.T) {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	ctx, shutDown := context.WithCancel(t.Context())
	defer shutDown()
	watched := closeWatcher{listener, make(chan struct{})}
	returned := make(chan error)
	go func() {
		returned <- serveUntilDone(ctx, watched, http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
			shutDown()
			<-r.Context().Done() // This is what ends a long capture.
			<-watched.closed
			_, _ = io.WriteString(w, "finished")
		}))
	}()

	response, err := http.Get("http://" + listener.Addr().String())
	if err != nil {
		t.Fatal(err)
	}
	defer response.Body.Close()
	if body, err := io.ReadAll(response.Body); string(body) != "finished" {
		t.Errorf("got %q, %v", body, err)
	}
	if err := <-returned; err != nil {
		t.Error(err)
	}
}

// closeWatcher tells when the shutdown has begun.
type closeWatcher struct {
	net.Listener
	closed chan struct{}
}

func (w closeWatcher) Close() error {
	defer close(w.closed)
	return w.Listener.Close()
}

func TestServesProfilesWithSamplingOn(t *testing.T) {
	server := servicetest.Start(t, servicetest.Build(t, "../../useragent/fast"))
	for _, c := range []struct{ target, want string }{
		{"/debug/pprof/profile?seconds=1", "\x1f\x8b"},
		{"/debug/pprof/block?debug=1", "net/http/pprof.sleep"}, // The capture above waited there.
		{"/debug/pprof/mutex?debug=1", "sampling period=10"},
		{"/debug/pprof/heap?debug=1", "heap profile"},
	} {
		if reply := server.Get(t, c.target, ""); !strings.Contains(reply.Body, c.want) {
			t.Errorf("%s: status %d, and no %q in the body", c.target, reply.Status, c.want)
		}
	}
	server.Terminate(t)
}

package load

import (
	"io"
	"log"
	"net"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync/atomic"
	"testing"
	"time"
)

func TestHTTP2(t *testing.T) {
	for _, test := range []struct {
		name             string
		isTLS, keepAlive bool
		connections      int64
	}{{"h2", true, true, 2}, {"h2c", false, true, 2}, {"closing", false, false, 20}} {
		t.Run(test.name, func(t *testing.T) {
			var connections, right atomic.Int64
			s := httptest.NewUnstartedServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
				body, _ := io.ReadAll(r.Body)
				if r.ProtoMajor == 2 && len(body) == 100_000 && r.Host == "shop.test" && r.URL.RawQuery == "q=a%20b" {
					right.Add(1)
				}
				w.WriteHeader(http.StatusCreated)
				_, _ = w.Write(body[:10])
			}))
			s.Config.Protocols, s.EnableHTTP2 = new(http.Protocols), true
			s.Config.Protocols.SetHTTP2(true)
			s.Config.Protocols.SetUnencryptedHTTP2(true)
			s.Config.ConnState = func(_ net.Conn, state http.ConnState) {
				if state == http.StateNew {
					connections.Add(1)
				}
			}
			if test.isTLS {
				s.StartTLS()
			} else {
				s.Start()
			}
			defer s.Close()
			p := planFor(t, strings.Replace(s.URL, "https:", "https+insecure:", 1)+"/?q=a b")
			p.HTTP2, p.KeepAlive, p.Method, p.Body = true, test.keepAlive, http.MethodPost, make([]byte, 100_000)
			p.Remote.Headers = []string{"Host: shop.test"}
			r := mustRun(t.Context(), t, p)
			if r.Statuses[http.StatusCreated] != 20 || r.BodyBytes != 200 || right.Load() != 20 {
				t.Errorf("the server saw %d right requests, and the report is %+v", right.Load(), r)
			}
			if n := connections.Load(); n > test.connections || n < test.connections/2 {
				t.Errorf("there were %d connections", n)
			}
		})
	}
}

func TestHTTP2NeverFallsBack(t *testing.T) {
	for _, start := range []func(*httptest.Server){(*httptest.Server).Start, (*httptest.Server).StartTLS} {
		s := httptest.NewUnstartedServer(http.NotFoundHandler())
		s.Config.ErrorLog = log.New(io.Discard, "", 0)
		start(s)
		p := planFor(t, strings.Replace(s.URL, "https:", "https+insecure:", 1))
		p.HTTP2, p.Requests, p.Timeout = true, 2, 20*time.Second
		if r := mustRun(t.Context(), t, p); r.Replies > 0 || !strings.Contains(r.ErrorKinds[0].Message, "HTTP/2") {
			t.Errorf("got %+v", r)
		}
		s.Close()
	}
}

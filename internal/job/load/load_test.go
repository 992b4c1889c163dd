package load

import (
	"bufio"
	"bytes"
	"context"
	"encoding/pem"
	"io"
	"log"
	"maps"
	"net"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"example.com/hotpath/internal/sys/notice"
)

func planFor(t *testing.T, urls ...string) Plan {
	t.Helper()
	p := Plan{Method: http.MethodGet, KeepAlive: true, Connections: 2, Requests: 20, Timeout: time.Minute}
	for _, text := range urls {
		u, err := ParseURL(text)
		if err != nil {
			t.Fatal(err)
		}
		p.Targets = append(p.Targets, Target{URL: u})
	}
	return p
}

func mustRun(ctx context.Context, t *testing.T, p Plan) *Report {
	t.Helper()
	r, err := Run(ctx, p, nil, notice.Quiet())
	if err != nil {
		t.Fatal(err)
	}
	return r
}

func warns(r *Report, code string) bool {
	return slices.ContainsFunc(r.Warnings, func(w notice.Warning) bool { return w.Code == code })
}

func serve(t *testing.T, handler http.HandlerFunc) string {
	s := httptest.NewServer(handler)
	t.Cleanup(s.Close)
	return s.URL
}

// serveRaw gives each connection to handle, and closes it afterwards.
func serveRaw(t *testing.T, handle func(net.Conn)) string {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { listener.Close() })
	go func() {
		for conn, err := listener.Accept(); err == nil; conn, err = listener.Accept() {
			go func() {
				defer conn.Close()
				handle(conn)
			}()
		}
	}()
	return "http://" + listener.Addr().String()
}

func TestEachRequestArrivesOnceAsGiven(t *testing.T) {
	for _, keepAlive := range []bool{true, false} {
		var mu sync.Mutex
		seen, peers := map[string]int{}, map[string]bool{}
		handler := func(w http.ResponseWriter, r *http.Request) {
			body, _ := io.ReadAll(r.Body)
			user, password, _ := r.BasicAuth()
			mu.Lock()
			defer mu.Unlock()
			seen[strings.Join([]string{r.Method, r.Host, r.RequestURI, r.Header.Get("X-Tag"), user + password, string(body)}, " ")]++
			peers[r.RemoteAddr+r.URL.Path] = true
			if r.URL.Path == "/b" {
				http.Redirect(w, r, "/elsewhere", http.StatusFound)
			}
		}
		p := planFor(t, strings.Replace(serve(t, handler), "//", "//me:pw@", 1)+"/a?q=é x", serve(t, handler)+"/b")
		p.Method, p.Body, p.KeepAlive, p.Requests = http.MethodPut, []byte("text"), keepAlive, 41
		p.Remote.Headers = []string{"x-tag: 7", "Host: shop.example"}
		p.Remote.AimAt(p.Targets[0].URL)
		r := mustRun(t.Context(), t, p)

		mu.Lock() // the race detector does not see that the replies came after the writes
		want := map[string]int{"PUT shop.example /a?q=%C3%A9%20x 7 mepw text": 21, "PUT shop.example /b   text": 20}
		if !maps.Equal(seen, want) || !maps.Equal(r.Statuses, map[int]int64{200: 21, 302: 20}) || !warns(r, "redirects") {
			t.Errorf("the servers saw %v, and the report is %+v", seen, r)
		}
		if reused := len(peers) <= 2*p.Connections; reused != keepAlive {
			t.Errorf("with keep-alive %v, there were %d connections", keepAlive, len(peers))
		}
		mu.Unlock()
	}
}

func TestErrorsAreCountedAndNeverRetried(t *testing.T) {
	write := func(text string) func(net.Conn) {
		return func(conn net.Conn) { _, _ = io.WriteString(conn, text) }
	}
	for name, c := range map[string]struct {
		answer func(net.Conn)
		kind   ErrorKind
	}{
		"no reply":     {write(""), Closed},
		"cut body":     {write("HTTP/1.1 200 OK\r\nContent-Length: 9\r\n\r\nabc"), Closed},
		"cut chunks":   {write("HTTP/1.1 200 OK\r\nTransfer-Encoding: chunked\r\n\r\n3\r\nabc\r\n"), Closed},
		"other speech": {write("-ERR"), Malformed},
		"reset":        {func(conn net.Conn) { _ = conn.(*net.TCPConn).SetLinger(0) }, Reset},
		"hang":         {func(conn net.Conn) { _, _ = io.Copy(io.Discard, conn) }, Timeout},
		"endless": {func(conn net.Conn) {
			for _, err := io.WriteString(conn, "HTTP/1.1 200 OK\r\n\r\n"); err == nil; time.Sleep(10 * time.Millisecond) {
				_, err = io.WriteString(conn, ".")
			}
		}, Timeout},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			var arrived atomic.Int64
			p := planFor(t, serveRaw(t, func(conn net.Conn) {
				if _, err := http.ReadRequest(bufio.NewReader(conn)); err == nil {
					arrived.Add(1)
					c.answer(conn)
				}
			}))
			if p.Requests = 4; c.kind == Timeout {
				p.Timeout = 700 * time.Millisecond
			}
			r := mustRun(t.Context(), t, p)
			if r.Requests != 4 || r.Errors != 4 || arrived.Load() != 4 || r.RequestsPerSecond != 0 || len(r.ErrorKinds) != 1 || r.ErrorKinds[0].Kind != c.kind {
				t.Errorf("%d requests arrived, and the report is %+v", arrived.Load(), r)
			}
			if timed := r.Latency.P50 >= p.Timeout.Seconds(); timed != (c.kind == Timeout) {
				t.Errorf("the latency is %+v, and must be of time-outs and of no other error", r.Latency)
			}
		})
	}
}

func TestARunAgainstNoServerEnds(t *testing.T) {
	s := httptest.NewServer(nil)
	s.Close()
	p := planFor(t, s.URL)
	p.Requests = 1 << 50
	g, err := newGenerator(p)
	if err != nil {
		t.Fatal(err)
	}
	g.patience = 50 * time.Millisecond
	if err := g.send(t.Context()); err != nil {
		t.Fatal(err)
	}
	if r := g.report(); r.Errors == 0 || r.ErrorKinds[0].Kind != Refused || !warns(r, "gave-up") {
		t.Errorf("the report is %+v", r)
	}
}

func TestAHangingRequestDoesNotLowerTheRate(t *testing.T) {
	t.Parallel()
	var arrived atomic.Int64
	p := planFor(t, serve(t, func(_ http.ResponseWriter, r *http.Request) {
		if arrived.Add(1) == 1 {
			<-r.Context().Done()
		}
		time.Sleep(time.Millisecond)
	}))
	p.Requests, p.Duration, p.Timeout = 0, 300*time.Millisecond, 3*time.Second
	if r := mustRun(t.Context(), t, p); r.Errors != 1 || r.Seconds < 0.3 || r.Seconds >= 3 || r.Latency.Max < 3 {
		t.Errorf("the report is %+v", r)
	}
}

func TestAStallCountsForEveryRequestThatItDelays(t *testing.T) {
	t.Parallel()
	var mu sync.Mutex
	arrived := 0
	p := planFor(t, serve(t, func(http.ResponseWriter, *http.Request) {
		mu.Lock()
		defer mu.Unlock()
		if arrived++; arrived == 50 {
			time.Sleep(2 * time.Second)
		}
	}))
	p.Rate, p.Requests = 100, 400
	r := mustRun(t.Context(), t, p)

	// Half of the requests are due in the stall, and wait from 2 s down to nothing.
	// Only the two that were in flight are slow to serve.
	if r.Replies != 400 || r.Latency.P90 < 1.5 || r.Rate.Queueing.P90 < 1.5 || r.Rate.Service.P90 > 1 || r.Rate.Service.Max < 2 {
		t.Errorf("latency is %+v, and the rate %+v", r.Latency, r.Rate)
	}
	if r.Seconds < 4 || !warns(r, "queued") && !warns(r, "rate-not-reached") {
		t.Errorf("it took %v s, and warns of %v", r.Seconds, r.Warnings)
	}
}

func TestARateThatIsNotReachedIsNamed(t *testing.T) {
	t.Parallel()
	p := planFor(t, serve(t, func(http.ResponseWriter, *http.Request) { time.Sleep(50 * time.Millisecond) }))
	p.Rate, p.Requests, p.Duration = 1000, 0, 500*time.Millisecond
	if r := mustRun(t.Context(), t, p); r.Rate.Reached || r.Requests+r.Rate.Unsent != 500 || r.Rate.Unsent < 450 || !warns(r, "rate-not-reached") {
		t.Errorf("the report is %+v, and the rate %+v", r, r.Rate)
	}
}

func TestAFixedRateGetsTheConnectionsThatItNeeds(t *testing.T) {
	t.Parallel()
	p := planFor(t, serve(t, func(http.ResponseWriter, *http.Request) { time.Sleep(time.Second) }))
	p.Connections, p.Rate, p.Requests = 0, 20, 40
	// The first ten connections cannot keep that rate.
	if r := mustRun(t.Context(), t, p); r.Replies != 40 || r.Latency.P90 > 3 || r.Connections < 15 || r.Connections > 40 {
		t.Errorf("the report is %+v", r)
	}
}

func TestARateIsNotReachedIfRequestsPileUpInTheServer(t *testing.T) {
	t.Parallel()
	var mu sync.Mutex
	p := planFor(t, serve(t, func(http.ResponseWriter, *http.Request) {
		mu.Lock()
		defer mu.Unlock()
		time.Sleep(50 * time.Millisecond)
	}))
	p.Connections, p.Rate, p.Requests = 40, 40, 40
	if r := mustRun(t.Context(), t, p); r.Rate.Reached || r.RequestsPerSecond > 22 || !warns(r, "rate-not-reached") {
		t.Errorf("the report is %+v, and the rate %+v", r, r.Rate)
	}
}

func TestSlowRepliesThatKeepUpHaveThePlannedRate(t *testing.T) {
	t.Parallel()
	p := planFor(t, serve(t, func(http.ResponseWriter, *http.Request) { time.Sleep(2 * time.Second) }))
	p.Connections, p.Rate, p.Requests = 20, 10, 20
	if r := mustRun(t.Context(), t, p); r.Replies != 20 || r.RequestsPerSecond < 7 || r.RequestsPerSecond > 10 {
		t.Errorf("the report is %+v", r)
	}
}

func TestAConnectionThatWasClosedWhileIdleIsNoError(t *testing.T) {
	t.Parallel()
	p := planFor(t, serveRaw(t, func(conn net.Conn) {
		if _, err := http.ReadRequest(bufio.NewReader(conn)); err == nil {
			_, _ = io.WriteString(conn, "HTTP/1.1 204 No Content\r\n\r\n")
		}
	}))
	p.Connections, p.Rate, p.Requests = 1, 1, 3
	if r := mustRun(t.Context(), t, p); r.Replies != 3 || r.Seconds < 3 {
		t.Errorf("the report is %+v", r)
	}
}

func TestALargeBodyMayBeEchoedOrRefused(t *testing.T) {
	base := serve(t, func(w http.ResponseWriter, r *http.Request) {
		if r.URL.Path == "/refuse" {
			w.WriteHeader(http.StatusRequestEntityTooLarge)
			return
		}
		_ = http.NewResponseController(w).EnableFullDuplex()
		_, _ = io.Copy(w, r.Body)
	})
	p := planFor(t, base+"/echo", base+"/refuse")
	p.Method, p.Body, p.Requests = http.MethodPost, make([]byte, 24<<20), 4
	if r := mustRun(t.Context(), t, p); !maps.Equal(r.Statuses, map[int]int64{200: 2, 413: 2}) || r.BodyBytes != 48<<20 {
		t.Errorf("the report is %+v", r)
	}
}

func TestHTTPS(t *testing.T) {
	s := httptest.NewUnstartedServer(http.NotFoundHandler())
	s.Config.ErrorLog = log.New(io.Discard, "", 0)
	s.StartTLS()
	defer s.Close()
	authority := filepath.Join(t.TempDir(), "ca.pem")
	if err := os.WriteFile(authority, pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: s.Certificate().Raw}), 0o600); err != nil {
		t.Fatal(err)
	}

	p := planFor(t, s.URL)
	if r := mustRun(t.Context(), t, p); r.Errors != 20 || r.ErrorKinds[0].Kind != TLS || !strings.Contains(r.ErrorKinds[0].Message, "-tls_ca") {
		t.Errorf("with an unknown authority, the report is %+v", r)
	}
	p.Remote.CAFile = authority
	for _, p := range []Plan{p, planFor(t, strings.Replace(s.URL, "https", "https+insecure", 1))} {
		if r := mustRun(t.Context(), t, p); r.Statuses[404] != 20 || !warns(r, "error-statuses") {
			t.Errorf("for %s, the report is %+v", p.Targets[0].URL, r)
		}
	}
}

func TestAnInterruptionKeepsWhatWasMeasured(t *testing.T) {
	for _, rate := range []float64{0, 1000} {
		ctx, interrupt := context.WithCancel(t.Context())
		var arrived atomic.Int64
		p := planFor(t, serve(t, func(_ http.ResponseWriter, r *http.Request) {
			if arrived.Add(1) > 5 {
				interrupt()
				<-r.Context().Done()
			}
		}))
		p.Connections, p.Rate, p.Timeout = 1, rate, time.Hour
		if r := mustRun(ctx, t, p); r.Requests != 5 || r.Errors != 0 || !warns(r, "interrupted") {
			t.Errorf("at rate %v, the report is %+v", rate, r)
		}
	}
}

func TestARequestAllocatesNothing(t *testing.T) {
	// The server is in this process, so it must not allocate either.
	answer := []byte("HTTP/1.1 200 OK\r\nConnection: keep-alive\r\nTransfer-Encoding: chunked\r\n\r\n2\r\nok\r\n0\r\n\r\n")
	address := serveRaw(t, func(conn net.Conn) {
		buffer := make([]byte, 64<<10)
		for n, err := conn.Read(buffer); err == nil; n, err = conn.Read(buffer) {
			if bytes.HasSuffix(buffer[:n], []byte("$")) {
				_, _ = conn.Write(answer)
			}
		}
	})
	for name, change := range map[string]func(*Plan){
		"plain":      func(*Plan) {},
		"fixed rate": func(p *Plan) { p.Rate = 10_000 },
		"large body": func(p *Plan) { p.Body = append(make([]byte, smallBody), '$') },
	} {
		p := planFor(t, address)
		p.Body, p.Requests = []byte("$"), 5000
		change(&p)
		g, err := newGenerator(p)
		if err != nil {
			t.Fatal(err)
		}
		var before, after runtime.MemStats
		runtime.ReadMemStats(&before)
		err = g.send(t.Context())
		runtime.ReadMemStats(&after)
		if allocations := after.Mallocs - before.Mallocs; err != nil || g.tally.replies != 5000 || allocations > 500 {
			t.Errorf("%s: %d allocations for %d replies (%v)", name, allocations, g.tally.replies, err)
		}
	}
}

func TestABadPlanSendsNothing(t *testing.T) {
	address := serve(t, func(http.ResponseWriter, *http.Request) { t.Error("a request arrived") })
	for want, change := range map[string]func(*Plan){
		"-method":        func(p *Plan) { p.Method = "GET / HTTP/1.1\r\n" },
		"-H number 1":    func(p *Plan) { p.Remote.Headers = []string{"A: b\r\nC: d"} },
		"Content-Length": func(p *Plan) { p.Remote.Headers = []string{"Content-Length: 5"} },
		"-c":             func(p *Plan) { p.Connections = -1 },
		"needs an end":   func(p *Plan) { p.Requests = -1 },
		"-rate":          func(p *Plan) { p.Rate = -1 },
		"30 days":        func(p *Plan) { p.Rate = 1e-12 },
		"no URL":         func(p *Plan) { p.Targets = nil },
	} {
		p := planFor(t, address)
		change(&p)
		if _, err := Run(t.Context(), p, &Profiling{}, notice.Quiet()); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("the error is %v, and lacks %q", err, want)
		}
	}
}

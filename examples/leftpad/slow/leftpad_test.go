package main

import (
	"io"
	"log"
	"net"
	"net/http"
	"net/http/httptest"
	"regexp"
	"strings"
	"testing"

	"example.com/hotpath/examples/leftpad/internal/padtest"
)

func TestLeftPad(t *testing.T) {
	padtest.Pad(t, leftPad)
}

func TestHandler(t *testing.T) {
	padtest.Handler(t, &handler{log: log.New(io.Discard, "", 0), stats: &statsd{out: io.Discard}})
}

func TestStatsD(t *testing.T) {
	padtest.StatsD(t, func(out io.Writer, namespace string, sampleRate float64) padtest.Client {
		return &statsd{out: out, namespace: namespace, sampleRate: sampleRate}
	})
}

func TestSender(t *testing.T) {
	padtest.Sender(t, func(conn net.Conn) io.WriteCloser { return newSender(conn) })
}

func TestLogsRequestAndReply(t *testing.T) {
	var logged strings.Builder
	h := &handler{log: log.New(&logged, "", 0), stats: &statsd{out: io.Discard}}
	r := httptest.NewRequest(http.MethodGet, "/?len=x", nil)
	r.Header.Set("User-Agent", "\x1b[2J")
	h.ServeHTTP(httptest.NewRecorder(), r)

	want := regexp.MustCompile(`^request url="/\?len=x" addr=\S+ agent="\\x1b\[2J"\nreply url="/\?len=x" status=400 elapsed=\S+\n$`)
	if !want.MatchString(logged.String()) {
		t.Errorf("logged %q, want a match of %s", logged.String(), want)
	}
}

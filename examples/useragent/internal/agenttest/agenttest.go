// Package agenttest holds the tests that both versions of useragent must pass.
package agenttest

import (
	"net/http"
	"net/http/httptest"
	"os"
	"strings"
	"sync"
	"testing"
	"time"

	"example.com/hotpath/examples/internal/servicetest"
)

// Replies calls get from several goroutines, each with a user agent of its
// own, and requires that each is told its own.
func Replies(t *testing.T, get func(userAgent string) servicetest.Reply) {
	host, err := os.Hostname()
	if err != nil {
		t.Fatal(err)
	}
	var clients sync.WaitGroup
	for _, agent := range []string{"", "curl/8.0", "<script>%s</script>", "naïve 世界", strings.Repeat("long", 500)} {
		clients.Go(func() {
			for range 50 {
				start := time.Now()
				reply := get(agent)
				roundTrip := time.Since(start)
				rest, ok := strings.CutPrefix(reply.Body, "host: "+host+"\nagent: "+agent+"\nlatency: ")
				rest, ended := strings.CutSuffix(rest, "\n")
				if !ok || !ended || reply.Status != http.StatusOK || reply.ContentType != "text/plain; charset=utf-8" {
					t.Errorf("agent %q got %+v", agent, reply)
					return
				}
				if latency, err := time.ParseDuration(rest); err != nil || latency < 0 || latency > roundTrip {
					t.Errorf("the latency is %q in a round trip of %v", rest, roundTrip)
					return
				}
			}
		})
	}
	clients.Wait()
}

// Handler runs [Replies] on a handler.
func Handler(t *testing.T, handler http.Handler) {
	Replies(t, func(userAgent string) servicetest.Reply {
		w := httptest.NewRecorder()
		handler.ServeHTTP(w, NewRequest(userAgent))
		return servicetest.Reply{Status: w.Code, ContentType: w.Header().Get("Content-Type"), Body: w.Body.String()}
	})
}

// Browser is a user agent of a usual length.
const Browser = "Mozilla/5.0 (X11; Linux x86_64; rv:140.0) Gecko/20100101 Firefox/140.0"

// NewRequest returns a request from userAgent, or with no such header if it is empty.
func NewRequest(userAgent string) *http.Request {
	r := httptest.NewRequest(http.MethodGet, "/", nil)
	if userAgent != "" {
		r.Header.Set("User-Agent", userAgent)
	}
	return r
}

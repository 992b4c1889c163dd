// Package padtest holds the tests that the parts of both versions of leftpad
// must pass. Each version runs them from its own package, so that a change to
// one is checked by go test in that folder alone.
package padtest

import (
	"io"
	"math"
	"math/rand/v2"
	"net"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"testing"
	"time"

	"example.com/hotpath/examples/internal/servicetest"
)

// Pad tests a padding function on seeded random strings.
func Pad(t *testing.T, leftPad func(s string, length int, fill rune) string) {
	random := rand.New(rand.NewPCG(1, 1))
	pieces := []string{"a", " ", "é", "世", "🙂", "\x00", "\xff", "\x80"}
	fills := []rune{'*', ' ', 0, 'é', '世', '🙂'}
	for range 2000 {
		var text strings.Builder
		characters := random.IntN(8)
		for range characters {
			text.WriteString(pieces[random.IntN(len(pieces))])
		}
		s, length, fill := text.String(), random.IntN(150)-10, fills[random.IntN(len(fills))]
		want := string(slices.Repeat([]rune{fill}, max(0, length-characters))) + s
		if got := leftPad(s, length, fill); got != want {
			t.Fatalf("leftPad(%q, %d, %q) = %q, want %q", s, length, fill, got, want)
		}
	}
}

// Handler tests the replies of the service's handler.
func Handler(t *testing.T, handler http.Handler) {
	const badLen, badChr = "len must be a whole number from 0 to 4096", "chr must be one character"
	for _, c := range []struct {
		query  string
		status int
		body   string
	}{
		{"str=test&len=10&chr=*", 200, `{"str":"******test"}`},
		{"str=test&len=6", 200, `{"str":"  test"}`},
		{"str=test&len=6&chr=", 200, `{"str":"  test"}`},
		{"str=test&len=2", 200, `{"str":"test"}`},
		{"len=0", 200, `{"str":""}`},
		{"len=4096&chr=0", 200, `{"str":"` + strings.Repeat("0", 4096) + `"}`},
		{"str=n%C3%A9&len=4&chr=%E4%B8%96", 200, `{"str":"世世né"}`},
		{"str=%3Cb%3E%0A&len=5&chr=%22", 200, `{"str":"\"\u003cb\u003e\n"}`},
		{"str=a+b&str=second&%6Cen=4", 200, `{"str":" a b"}`},
		{"str=test", 400, badLen},
		{"len=ten", 400, badLen},
		{"len=-1", 400, badLen},
		{"len=4097", 400, badLen},
		{"len=99999999999999999999", 400, badLen},
		{"len=5&chr=ab", 400, badChr},
		{"len=5&chr=%FF", 400, badChr},
	} {
		w := httptest.NewRecorder()
		handler.ServeHTTP(w, httptest.NewRequest(http.MethodGet, "/v1/leftpad/?"+c.query, nil))
		if w.Code != c.status || w.Body.String() != c.body+"\n" {
			t.Errorf("?%s: got %d %q, want %d %q", c.query, w.Code, w.Body, c.status, c.body)
		}
		if got := w.Header().Get("Content-Type"); (got == "application/json") != (c.status == http.StatusOK) {
			t.Errorf("?%s: Content-Type is %q", c.query, got)
		}
	}
}

// Client is a StatsD client.
type Client interface {
	Count(name string, n int)
	Timing(name string, d time.Duration)
}

// writes keeps each Write apart.
type writes []string

func (w *writes) Write(p []byte) (int, error) {
	*w = append(*w, string(p))
	return len(p), nil
}

// StatsD tests the format and the sampling of a client's metrics.
func StatsD(t *testing.T, newClient func(out io.Writer, namespace string, sampleRate float64) Client) {
	var got writes
	client := newClient(&got, "a:b|c", 1)
	client.Count("x@y:z|é\n\xff", -3)
	client.Timing("wait", 1234567*time.Nanosecond)
	client.Timing("wait", time.Microsecond)
	client.Timing("wait", 0)
	newClient(&got, "", 1).Timing("wait", 2*time.Second)
	want := writes{"a_b_c.x_y_z_é_\xff:-3|c", "a_b_c.wait:1.234|ms", "a_b_c.wait:0.001|ms", "a_b_c.wait:0|ms", "wait:2000|ms"}
	if !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}

	const calls = 10_000
	for rate, suffix := range map[float64]string{0: "", 0.1: "|@0.1", 0.5: "|@0.5", 1: ""} {
		got = nil
		client := newClient(&got, "app", rate)
		for range calls / 2 {
			client.Count("hits", 1)
			client.Timing("wait", time.Millisecond)
		}
		// Chance alone passes seven standard deviations once in 10¹¹ runs.
		if math.Abs(float64(len(got))-calls*rate) > 7*math.Sqrt(calls*rate*(1-rate)) {
			t.Errorf("rate %v sent %d of %d metrics", rate, len(got), calls)
		}
		for _, metric := range got {
			if metric != "app.hits:1|c"+suffix && metric != "app.wait:1|ms"+suffix {
				t.Fatalf("rate %v sent %q", rate, metric)
			}
		}
	}
}

// Sender tests that metrics reach a UDP socket, and that a connection which
// takes nothing never blocks a Write.
func Sender(t *testing.T, newSender func(net.Conn) io.WriteCloser) {
	t.Run("delivers", func(t *testing.T) {
		socket := servicetest.ListenUDP(t)
		sender := newSender(servicetest.DialUDP(t, socket))
		write(t, sender, "alone:1|c")
		if got := ReadMetrics(t, socket, 1); got[0] != "alone:1|c" {
			t.Errorf("got %q before Close", got)
		}

		var want []string
		for i := range 100 {
			want = append(want, strings.Repeat("n", i+1)+":1|c")
			write(t, sender, want[i])
		}
		if err := sender.Close(); err != nil {
			t.Error(err)
		}
		if got := ReadMetrics(t, socket, len(want)); !slices.Equal(got, want) {
			t.Errorf("got %q, want %q", got, want)
		}
	})

	t.Run("never blocks", func(t *testing.T) {
		conn, unread := net.Pipe()
		sender := newSender(conn)
		defer sender.Close()
		defer unread.Close()
		release := time.AfterFunc(30*time.Second, func() { unread.Close() })
		for range 50_000 {
			write(t, sender, "app.hits:1|c")
		}
		if !release.Stop() {
			t.Error("Write waited for the connection")
		}
	})
}

func write(t *testing.T, w io.Writer, metric string) {
	if _, err := io.WriteString(w, metric); err != nil {
		t.Fatal(err)
	}
}

// ReadMetrics reads packets from socket until it has at least n metrics.
func ReadMetrics(t *testing.T, socket net.PacketConn, n int) []string {
	t.Helper()
	if err := socket.SetReadDeadline(time.Now().Add(30 * time.Second)); err != nil {
		t.Fatal(err)
	}
	var metrics []string
	packet := make([]byte, 1472) // The most that one Ethernet frame carries.
	for len(metrics) < n {
		size, _, err := socket.ReadFrom(packet)
		if err != nil {
			t.Fatalf("after %d of %d metrics: %v", len(metrics), n, err)
		}
		metrics = append(metrics, strings.Split(string(packet[:size]), "\n")...)
	}
	return metrics
}

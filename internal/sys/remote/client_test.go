package remote

import (
	"context"
	"errors"
	"fmt"
	"html"
	"io"
	"net"
	"net/http"
	"net/http/httptest"
	"net/url"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync/atomic"
	"testing"
	"time"
)

// get fetches address as a command with those flags would.
func get(ctx context.Context, address string, patience time.Duration, flags ...string) (string, error) {
	options, err := parseFlags(flags...)
	if err != nil {
		return "", err
	}
	u, err := ParseURL(address)
	if err != nil {
		return "", err
	}
	client, err := NewClient(u, options)
	if err != nil {
		return "", err
	}
	body, err := client.Get(ctx, u, patience)
	if err != nil {
		return "", err
	}
	defer body.Close()
	content, err := io.ReadAll(body)
	return string(content), err
}

func wantAnswer(t *testing.T, want, address string, flags ...string) {
	t.Helper()
	if got, err := get(t.Context(), address, time.Minute, flags...); got != want || err != nil {
		t.Errorf("got %q and %v, want %q", got, err, want)
	}
}

// wantError also checks that the error is one short line. Each secret in these
// tests has "cret" in it.
func wantError(t *testing.T, want, address string, flags ...string) {
	t.Helper()
	_, err := get(t.Context(), address, time.Minute, flags...)
	if text := fmt.Sprint(err); !strings.Contains(text, want) || strings.Contains(text, "cret") || strings.ContainsAny(text, "\n\x1b") || len(text) > 500 {
		t.Errorf("got the error %q, want %q in a short line with no secret", text, want)
	}
}

func serve(t *testing.T, handler http.HandlerFunc) *httptest.Server {
	server := httptest.NewServer(handler)
	t.Cleanup(server.Close)
	return server
}

func withUser(server *httptest.Server, user string) string {
	return strings.Replace(server.URL, "://", "://"+user+"@", 1)
}

func TestHeadersAndBasicAuth(t *testing.T) {
	server := serve(t, func(w http.ResponseWriter, r *http.Request) {
		user, password, _ := r.BasicAuth()
		fmt.Fprintln(w, user, password, r.Header["X-Key"], r.Host)
	})
	wantAnswer(t, "me p@ss [a: b c] inner\n", withUser(server, "me:p%40ss"), "-H", "x-key: a: b", "-H", "X-Key:c", "-H", "Host: inner")
	wantError(t, "-H number 2 is not a header", server.URL, "-H", "A: b", "-H", "Bearer secret")
	wantError(t, "-H number 1 is not a header", server.URL, "-H", "A: secret\r\nB: c")
}

func TestUnixSocket(t *testing.T) {
	folder, err := os.MkdirTemp("", "s") // the path of a socket must be short
	if err != nil {
		t.Fatal(err)
	}
	defer os.RemoveAll(folder)
	socket := filepath.Join(folder, "s")
	wantError(t, "check that the server is running", "http://service/x", "-unix", socket)

	listener, err := net.Listen("unix", socket)
	if err != nil {
		t.Fatal(err)
	}
	server := http.Server{Handler: http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) { fmt.Fprint(w, r.Host, r.URL) })}
	go server.Serve(listener) //nolint:errcheck // it ends with Close
	defer server.Close()
	wantAnswer(t, "service/x", "http://service/x", "-unix", socket)
}

// TestProxy runs itself again, as net/http reads the environment only once.
func TestProxy(t *testing.T) {
	const address = "http://service.invalid/x"
	if os.Getenv("HOTPATH_TEST_PROXY") != "" {
		wantAnswer(t, "proxied "+address, address)
		return
	}
	proxy := serve(t, func(w http.ResponseWriter, r *http.Request) { fmt.Fprint(w, "proxied ", r.URL) })
	command := exec.Command(os.Args[0], "-test.run=^TestProxy$")
	command.Env = append(os.Environ(), "HOTPATH_TEST_PROXY=1", "HTTP_PROXY="+proxy.URL, "NO_PROXY=", "no_proxy=")
	if output, err := command.CombinedOutput(); err != nil {
		t.Errorf("%v\n%s", err, output)
	}
}

func TestRedirectsStayOnTheServer(t *testing.T) {
	var strayRequests atomic.Int32
	other := serve(t, func(http.ResponseWriter, *http.Request) { strayRequests.Add(1) })
	server := serve(t, func(w http.ResponseWriter, r *http.Request) {
		target, redirects := map[string]string{
			"/moved": "/here", "/loop": "/loop?token=secret1", "/malformed": "http://[secret1",
			"/port":   withUser(other, "a:secret2") + "/login/secret1?next=secret3",
			"/host":   "http://" + strings.Replace(r.Host, "127.0.0.1", "localhost", 1) + "/here",
			"/scheme": "https://" + r.Host + "/here",
		}[r.URL.Path]
		if redirects {
			w.Header().Set("Location", target)
			w.WriteHeader(http.StatusFound)
			return
		}
		user, _, _ := r.BasicAuth()
		fmt.Fprintf(w, "%s %s %q", user, r.Header.Get("X-Key"), r.Referer())
	})
	wantAnswer(t, `me k ""`, withUser(server, "me:pw")+"/moved?token=secret1", "-H", "X-Key: k")
	for path, want := range map[string]string{
		"/port": "redirects to " + other.URL + "/login/xxxxx?next=xxxxx,", "/host": "redirects to http://localhost:",
		"/scheme": "redirects to https://", "/loop": "in a loop", "/malformed": "Location",
	} {
		wantError(t, want, server.URL+path+"?token=secret1")
	}
	if strayRequests.Load() > 0 {
		t.Error("the other server was contacted")
	}
}

func TestRefusalsQuoteTheServerButNoSecret(t *testing.T) {
	server := serve(t, func(w http.ResponseWriter, r *http.Request) {
		_, password, _ := r.BasicAuth()
		cookie, _ := r.Cookie("id")
		echo := fmt.Sprintf("%s %s %q %s %s %s", r.URL.RawQuery, r.FormValue("token"), password, url.QueryEscape(password), r.Header.Get("Authorization"), cookie.Value)
		if r.URL.Path == "/html" {
			w.Header().Set("Content-Type", "text/html")
		}
		w.WriteHeader(http.StatusForbidden)
		fmt.Fprint(w, map[string]string{
			"/text": "denied\n\x1b[31m" + echo,
			"/html": "<style>p {}</style><h1>Go&nbsp;away</h1>\n<p>" + html.EscapeString(echo),
			"/long": strings.Repeat("a ", 145) + strings.Repeat(echo, 9999),
		}[r.URL.Path])
	})
	for path, want := range map[string]string{
		"/text": `403 Forbidden: denied [31mtoken=xxxxx xxxxx "xxxxx" xxxxx Basic xxxxx xxxxx; give credentials`,
		"/html": "403 Forbidden: Go away token=xxxxx",
		"/long": "a a token=xxxx…",
	} {
		wantError(t, want, withUser(server, "me:se%22%3Ccret")+path+"?token=a%2Fsecret", "-H", "Cookie: a=1; id=cookiesecret")
	}
}

func TestTransportFailures(t *testing.T) {
	server := serve(t, func(w http.ResponseWriter, r *http.Request) {
		connection, _, _ := http.NewResponseController(w).Hijack()
		defer connection.Close()
		fmt.Fprint(connection, map[string]string{
			"/garbage": "what " + r.URL.RawQuery + "\r\n\r\n",
			"/cut":     "HTTP/1.1 200 OK\r\nContent-Length: 100\r\n\r\nshort",
		}[r.URL.Path])
	})
	address := withUser(server, "me:secret1")
	wantError(t, "malformed HTTP", address+"/garbage?token=secret2")
	wantError(t, "hung up", address+"/cut?token=secret2")
	wantError(t, "hung up", address+"/nothing?token=secret2")
	server.Close()
	wantError(t, "check that the server is running", address+"/?token=secret2")
}

func TestStalls(t *testing.T) {
	server := serve(t, func(w http.ResponseWriter, r *http.Request) {
		if r.URL.Path == "/refusal" {
			w.WriteHeader(http.StatusBadGateway)
		}
		for i := 0; r.Context().Err() == nil; i++ {
			switch {
			case r.URL.Path == "/steady" && i == 60:
				return
			case r.URL.Path == "/steady":
				fmt.Fprint(w, strings.Repeat("a", 8<<10))
			case r.URL.Path == "/trickle":
				fmt.Fprint(w, "a")
			}
			if r.URL.Path != "/silent" {
				_ = http.NewResponseController(w).Flush()
			}
			time.Sleep(10 * time.Millisecond)
		}
	})
	for path, want := range map[string]string{"/silent": "stalled", "/body": "stalled", "/trickle": "stalled", "/refusal": "502", "/steady": "<nil>"} {
		t.Run(path, func(t *testing.T) {
			t.Parallel()
			if _, err := get(t.Context(), server.URL+path, 500*time.Millisecond); !strings.Contains(fmt.Sprint(err), want) {
				t.Errorf("got %v, want %s", err, want)
			}
		})
	}
	ctx, cancel := context.WithTimeout(t.Context(), 50*time.Millisecond)
	defer cancel()
	if _, err := get(ctx, server.URL+"/body", time.Hour); !errors.Is(err, context.DeadlineExceeded) {
		t.Errorf("got %v, want the context's error", err)
	}
}

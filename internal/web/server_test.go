package web

import (
	"bufio"
	"bytes"
	"compress/gzip"
	"fmt"
	"net"
	"net/http"
	"net/url"
	"strings"
	"testing"

	"example.com/hotpath/internal/job/workbench"
	"example.com/hotpath/internal/profile"
	"example.com/hotpath/internal/profile/limit"
)

func TestOnlyOurOwnPageIsAnswered(t *testing.T) {
	t.Parallel()
	address := serve(t, benchOf(t, inputOf(shop(1)), nil), plainQuery())
	const link = "Sec-Fetch-Site: cross-site|Sec-Fetch-Dest: document"
	for request, want := range map[string]int{
		"GET /api/top":                                200,
		"GET /api/top Host: localhost:9":              200, // through a tunnel
		"GET /api/top Host: [::1]:9":                  200,
		"GET /api/top Origin: " + address:             200,
		"GET / " + link:                               200,
		"GET /ui/top " + link:                         302,
		"GET / Host: other.example":                   403,
		"GET /api/top Host: localhost.other.example":  403,
		"GET /api/top Host: 192.0.2.1":                403,
		"GET /api/top Origin: http://other.example":   403,
		"GET /api/top Origin: http://127.0.0.1:9":     403,
		"POST /api/open Origin: null":                 403,
		"GET /api/notes Sec-Fetch-Site: same-site":    403,
		"GET /report.html " + link:                    403,
		"GET /ui/download " + link:                    403,
		"GET / Sec-Fetch-Site: cross-site":            403,
		"GET /api/nothing":                            404,
		"GET /ui/nothing":                             404,
		"GET /profile.pb.gz?f=(":                      400,
		"DELETE /api/top Sec-Fetch-Site: same-origin": 405,
	} {
		words := strings.SplitN(request, " ", 3)
		var headers []string
		if len(words) == 3 {
			headers = strings.Split(words[2], "|")
		}
		got := send(t, words[0], address+words[1], nil, headers...)
		if got.status != want || want == 403 && strings.Contains(got.body, "main.parse") {
			t.Errorf("%s: %d, want %d", request, got.status, want)
		}
		if policy := got.header.Get("Content-Security-Policy"); !strings.HasPrefix(policy, "default-src 'none'") || strings.Contains(policy, "unsafe") {
			t.Errorf("%s has the policy %q", request, policy)
		}
	}
}

// An openSocket only claims to listen on every interface.
type openSocket struct{ net.Listener }

func (openSocket) Addr() net.Addr { return &net.TCPAddr{IP: net.IPv4zero, Port: 80} }

func TestListen(t *testing.T) {
	t.Parallel()
	for _, address := range []string{":", ":0", "0", "localhost:0"} {
		l := must(Listen(address))
		if l.Close(); !l.IsLocal() || !strings.HasPrefix(l.URL(), "http://localhost:") {
			t.Errorf("%q listens on %s as %s", address, l.Addr(), l.URL())
		}
	}
	taken := must(Listen(":0"))
	defer taken.Close()
	for _, address := range []string{taken.Addr().String(), "cpu.pb.gz"} {
		if _, err := Listen(address); err == nil || !strings.Contains(err.Error(), "-http") {
			t.Errorf("%q: %v", address, err)
		}
	}
	if open := (&Listener{openSocket{}, "0.0.0.0"}); open.IsLocal() || !open.answersTo("192.0.2.1:80") || open.answersTo("other.example") {
		t.Error("on every interface, it must answer to any address and to no foreign name")
	}
}

func TestPprofsAddressesLeadToTheViews(t *testing.T) {
	t.Parallel()
	start := plainQuery()
	start.Hide, start.Focus = "runtime", "old"
	address := serve(t, benchOf(t, inputOf(shop(1)), nil), start)
	for path, want := range map[string]string{
		"/ui/":                       "/#f=old&h=runtime&view=flame",
		"/ui/flamegraph?si=samples":  "/#f=old&h=runtime&si=samples&view=flame",
		"/ui/graph?n=20":             "/#f=old&h=runtime&n=20&view=graph",
		"/ui/top?g=lines&sort=cum":   "/#f=old&g=lines&h=runtime&sort=cum&view=top",
		"/ui/source?f=main%5C.parse": "/#f=main%5C.parse&h=runtime&view=source",
	} {
		location := send(t, http.MethodGet, address+path, nil).header.Get("Location")
		if got := must(must(url.Parse(address + path)).Parse(location)).String(); got != address+want {
			t.Errorf("%s leads to %s, want %s", path, got, want)
		}
	}
	if p := must(profile.Decode(strings.NewReader(get(t, address+"/ui/download?f=Render")))); p.Total("samples") != 300 {
		t.Errorf("the download has %d samples", p.Total("samples"))
	}
	if page := get(t, address+"/report.html?f=Render&si=samples"); !strings.Contains(page, `"kept":{"value":300}`) {
		t.Errorf("the report does not have the page's filters: %.200s", page)
	}
}

func TestABadQuestionIsToldWhy(t *testing.T) {
	t.Parallel()
	address := serve(t, benchOf(t, inputOf(shop(1)), nil), plainQuery())
	for question, want := range map[string]string{
		"flame?f=(*T)":        "put a backslash",
		"flame?sf=(":          "show_from",
		"top?si=heap":         "choose one of samples, cpu",
		"top?p=heap":          "choose one of cpu",
		"top?g=modules":       "granularity cannot be",
		"top?divide=NaN":      "above 0",
		"top?doc=x":           "drop it on the page again",
		"top?scale=request":   "choose one of none second",
		"source?sel=main.x":   "main.x has no cpu here",
		"flame?side=callers":  "no function is selected",
		"goroutines":          "no goroutine profile",
		"line?sel=main.parse": "no line",
	} {
		if got := decoded[failure](t, get(t, address+"/api/"+question)).Error; !strings.Contains(got, want) {
			t.Errorf("%s: got %q, want %q", question, got, want)
		}
	}
}

func gzipped(content []byte) []byte {
	var file bytes.Buffer
	w := gzip.NewWriter(&file)
	w.Write(content)
	w.Close()
	return file.Bytes()
}

func TestUploads(t *testing.T) {
	t.Parallel()
	address := serve(t, benchOf(t, inputOf(shop(1)), nil), plainQuery())
	open := func(query string, content []byte) (doc, problem string) {
		answer := decoded[struct{ Doc, Error string }](t, send(t, http.MethodPost, address+"/api/open?name=new.pb&"+query, bytes.NewReader(content)).body)
		return answer.Doc, answer.Error
	}
	whole := func(doc string) workbench.Amount {
		return decoded[workbench.Top](t, get(t, address+"/api/top?scale=none&doc="+doc)).Measure.Whole
	}
	first, _ := open("", []byte("a;b 7\n"))
	compared, _ := open("compare=1", gzipped(encoded(shop(3))))
	if a, b := whole(first), whole(compared); a.Value != 7 || b.Value != 30e9 || b.Before != 10e9 {
		t.Errorf("the uploads have %v and %v", a, b)
	}
	file := encoded(shop(1))
	for want, content := range map[string][]byte{
		"new.pb: it is empty":        nil,
		"new.pb: the profile is cut": file[:30],
		"over and over":              gzipped(gzipped(gzipped(gzipped(file)))),
		"new.pb: ":                   []byte("<html>"),
	} {
		if _, problem := open("", content); !strings.Contains(problem, want) {
			t.Errorf("got %q, want %q", problem, want)
		}
	}
	for range keptUploads - 1 {
		open("", file)
	}
	if whole(first).Value != 0 || whole(compared).Value == 0 || whole("").Value != 10e9 {
		t.Error("only the oldest upload should have gone")
	}
}

func TestALargeUploadIsRefusedUnread(t *testing.T) {
	t.Parallel()
	host := strings.TrimPrefix(serve(t, benchOf(t, inputOf(shop(1)), nil), plainQuery()), "http://")
	conn := must(net.Dial("tcp", host))
	defer conn.Close()
	fmt.Fprintf(conn, "POST /api/open HTTP/1.1\r\nHost: %s\r\nContent-Length: %d\r\n\r\n", host, 2<<30+1)
	if status := must(bufio.NewReader(conn).ReadString('\n')); !strings.Contains(status, "413") {
		t.Error(status)
	}
}

func TestAnUploadIsBoundedOnceInflated(t *testing.T) {
	t.Setenv(limit.SizeVariable, "1MiB")
	address := serve(t, benchOf(t, inputOf(shop(1)), nil), plainQuery())
	line := []byte(strings.Repeat("a", 1019) + ";b 1\n")
	for lines, want := range map[int]string{1024: `"doc"`, 1025: "the file: it inflates to more than 1 MiB"} {
		answer := send(t, http.MethodPost, address+"/api/open", bytes.NewReader(gzipped(gzipped(bytes.Repeat(line, lines)))))
		if !strings.Contains(answer.body, want) {
			t.Errorf("%d KiB gives %s", lines, answer.body)
		}
	}
}

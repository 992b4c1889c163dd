package mcp

import (
	"context"
	"encoding/json"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"example.com/hotpath/internal/measure/compare"
	"example.com/hotpath/internal/sys/notice"
	"example.com/hotpath/internal/sys/proc"
	"example.com/hotpath/internal/testkit/proftest"
)

func TestMain(m *testing.M) {
	proc.ServeAsKeeper()
	os.Exit(m.Run())
}

type client struct {
	*mcp.ClientSession
	t        *testing.T
	progress atomic.Int64
	leave    func() // closes the server's input, and waits for its end
}

func connect(t *testing.T) *client {
	t.Setenv("HOTPATH_CACHE", t.TempDir())
	toServer, requests := io.Pipe()
	answers, toClient := io.Pipe()
	ended := make(chan struct{})
	go func() {
		defer close(ended)
		defer toClient.Close()
		if err := Serve(context.Background(), toServer, toClient, Options{Version: "test"}); err != nil {
			t.Error(err)
		}
	}()
	c := &client{t: t, leave: func() { requests.Close(); <-ended }}
	t.Cleanup(c.leave)
	options := &mcp.ClientOptions{
		ProgressNotificationHandler: func(context.Context, *mcp.ProgressNotificationClientRequest) { c.progress.Add(1) },
	}
	session, err := mcp.NewClient(&mcp.Implementation{Name: "test"}, options).
		Connect(t.Context(), &mcp.IOTransport{Reader: answers, Writer: requests}, nil)
	if err != nil {
		t.Fatal(err)
	}
	c.ClientSession = session
	return c
}

// call returns the error of a tool, or else decodes its result.
func (c *client) call(tool string, arguments map[string]any, result any) (failure string) {
	c.t.Helper()
	answer, err := c.CallTool(c.t.Context(), &mcp.CallToolParams{Name: tool, Arguments: arguments})
	if err != nil {
		c.t.Fatal(err)
	}
	text := answer.Content[0].(*mcp.TextContent).Text
	if len(text) > 12000 {
		c.t.Errorf("%s answers with %d bytes", tool, len(text))
	}
	if answer.IsError {
		return text
	} else if err := json.Unmarshal([]byte(text), result); err != nil {
		c.t.Fatal(err)
	}
	return ""
}

func TestOnlyPprofIsReadOnly(t *testing.T) {
	list, err := connect(t).ListTools(t.Context(), nil)
	if err != nil {
		t.Fatal(err)
	}
	var names []string
	for _, tool := range list.Tools {
		names = append(names, tool.Name)
		schema, _ := json.Marshal(tool.InputSchema)
		if tool.Annotations.ReadOnlyHint != (tool.Name == "pprof") || tool.OutputSchema == nil || !strings.Contains(string(schema), `"target"`) {
			t.Errorf("%s has %+v, the input %s and the output %v", tool.Name, tool.Annotations, schema, tool.OutputSchema)
		}
	}
	if slices.Sort(names); strings.Join(names, " ") != "bench explain fix holders load pprof verify" {
		t.Errorf("the tools are %v", names)
	}
}

func TestPagesAddUpToTheReport(t *testing.T) {
	c, profile := connect(t), proftest.CompilerProfile(t)
	if failure := c.call("pprof", map[string]any{"target": profile, "skip": 3}, nil); !strings.Contains(failure, "without skip first") {
		t.Errorf("got %q", failure)
	}
	var lines []string
	for total := -1; len(lines) != total; {
		var page listing
		if failure := c.call("pprof", map[string]any{"target": profile, "skip": len(lines)}, &page); failure != "" {
			t.Fatal(failure)
		}
		lines = append(lines, page.Lines...)
		if total >= 0 && total != len(lines)+page.More || len(page.Lines) == 0 {
			t.Fatalf("after %d of %d lines, %d more", len(lines), total, page.More)
		}
		total = len(lines) + page.More
	}
	if count := len(lines); count < 200 || len(slices.Compact(slices.Sorted(slices.Values(lines)))) != count {
		t.Errorf("there are %d lines, or some come twice", count)
	}
	var e explanation
	if failure := c.call("explain", map[string]any{"target": profile}, &e); failure != "" || len(e.Findings) == 0 || e.More == 0 {
		t.Errorf("got %q, and %+v", failure, e)
	}
}

func TestSkipGoesOnOnlyFromTheSameCall(t *testing.T) {
	type arguments = map[string]any
	c, profile := connect(t), proftest.CompilerProfile(t)
	for _, step := range []struct {
		arguments
		works bool
	}{
		{arguments{"target": profile, "cum": true}, true},
		{arguments{"skip": 3}, true},
		{arguments{"target": profile, "cum": true, "skip": 3}, true},
		{arguments{"target": profile, "report": "tree", "skip": 3}, false},
		{arguments{"target": profile, "skip": -1}, false},
		{arguments{"target": profile, "focus": "("}, false},
		{arguments{"target": profile, "skip": 3}, false},
	} {
		if failure := c.call("pprof", step.arguments, new(listing)); (failure == "") != step.works {
			t.Errorf("%v: got %q", step.arguments, failure)
		}
	}
}

func TestOnlyFilesAndFoldersAreOpened(t *testing.T) {
	if _, err := (call{}).names(os.DevNull); err == nil || !strings.Contains(err.Error(), "a pipe or a device") {
		t.Errorf("got %v", err)
	}
}

// The guard is asked by itself, so that a fault in it sends nothing anywhere.
func TestOnlyLoopbackUnlessAllowed(t *testing.T) {
	c := call{hosts: []string{"staging.test", "db.test:8123"}}
	for name, want := range map[string]bool{
		"localhost:1": true, "http://127.0.0.9/": true, "[::1]:1/x": true, ":1": true, "./pkg": true, "example.com/m/pkg": true,
		"STAGING.test:99": true, "clickhouse://db.test:8123/x": true, "db.test:1": false, "clickhouse://other.test/x": false,
		"other.test:80": false, "http://localhost.other.test/": false, "http://localhost@other.test/": false,
		"http://127.0.0.1.other.test/": false, "./pkg https://other.test": false, "-toolexec=x": false, "-": false,
	} {
		if _, err := c.names(name); (err == nil) != want {
			t.Errorf("%s: %v", name, err)
		}
	}
	for _, r := range []loadRequest{{common: common{Target: "other.test:1"}}, {common: common{Target: "localhost:1"}, Pprof: "other.test:1"}} {
		if _, _, err := c.plan(r); err == nil || !strings.Contains(err.Error(), "-allow-host other.test") {
			t.Errorf("%+v: %v", r, err)
		}
	}
}

func TestLoadSendsWhatItIsAsked(t *testing.T) {
	var posts atomic.Int64
	service := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if body, _ := io.ReadAll(r.Body); string(body) != "x" {
			http.NotFound(w, r)
		} else if r.Method == http.MethodPost {
			posts.Add(1)
		}
	}))
	defer service.Close()
	var l loaded
	failure := connect(t).call("load", map[string]any{"target": service.URL, "requests": 25, "body": "x"}, &l)
	if failure != "" || l.Requests != 25 || l.Statuses["200"] != 25 || posts.Load() != 25 {
		t.Errorf("got %q and %+v, after %d requests", failure, l, posts.Load())
	}
}

func TestAnAbandonedCallEndsItsProgram(t *testing.T) {
	for _, how := range []string{"cancel", "leave"} {
		t.Run(how, func(t *testing.T) {
			listener, err := net.ListenTCP("tcp", &net.TCPAddr{IP: net.IPv4(127, 0, 0, 1)})
			if err != nil {
				t.Fatal(err)
			}
			defer listener.Close()
			dir := t.TempDir()
			const program = "package main\nimport (\"net\"; \"os/signal\")\nfunc main() { signal.Ignore(); c, _ := net.Dial(\"tcp\", %q); c.Read(make([]byte, 1)) }\n"
			for name, text := range map[string]string{"go.mod": "module m\ngo 1.24\n", "main.go": fmt.Sprintf(program, listener.Addr())} {
				if err := os.WriteFile(filepath.Join(dir, name), []byte(text), 0o600); err != nil {
					t.Fatal(err)
				}
			}
			t.Chdir(dir)
			c := connect(t)
			ctx, cancel := context.WithCancel(t.Context())
			defer cancel()
			request := &mcp.CallToolParams{Name: "explain", Arguments: map[string]any{"main": true}}
			request.SetProgressToken("p")
			go func() { _, _ = c.CallTool(ctx, request) }()

			deadline := time.Now().Add(3 * time.Minute)
			_ = listener.SetDeadline(deadline)
			running, err := listener.Accept()
			if err != nil {
				t.Fatal(err)
			}
			defer running.Close()
			if how == "cancel" {
				cancel()
			} else {
				go c.leave()
			}
			_ = running.SetDeadline(deadline)
			if _, err := running.Read(make([]byte, 1)); os.IsTimeout(err) || c.progress.Load() == 0 {
				t.Errorf("got %v, after %d notes of progress", err, c.progress.Load())
			}
		})
	}
}

func TestTheCostOfALineHasFourDigits(t *testing.T) {
	got := lines([]compare.Line{{File: "a.go", Line: 7, Old: 100.0 / 3, New: 1e5 / 7, Unit: "ns/op", Benchmark: "Pad", Text: "s += x"}})
	if want := "a.go:7: from 33.33 to 14,290 ns/op in Pad: s += x"; got[0] != want {
		t.Errorf("got %q, want %q", got[0], want)
	}
}

func TestAdviceNamesArgumentsAndNotFlags(t *testing.T) {
	warnings := notice.Warnings{notice.Warningf("budget-spent", "raise -budget, or choose fewer with -bench")}
	f := call{Log: new(notice.Log)}.footer(warnings, "it is unsure; raise -budget")
	if got, want := f.Warnings[0].Message, "raise budget_seconds, or choose fewer with bench"; got != want {
		t.Errorf("got %q, want %q", got, want)
	}
	if want := "it is unsure; raise budget_seconds"; f.Next != want {
		t.Errorf("got %q, want %q", f.Next, want)
	}
}

// Package mcp serves hotpath's jobs to coding agents, over the Model Context Protocol.
//
// An agent pays for each token that it reads. So a result is a digest of the command's JSON,
// with the same names: a page of the costliest items, and the call to make next.
package mcp

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"reflect"
	"strings"
	"time"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"example.com/hotpath/internal/sys/notice"
	"example.com/hotpath/internal/sys/proc"
	"example.com/hotpath/internal/sys/term"
)

// Options say what the server may do.
type Options struct {
	Hosts   []string // that the tools may contact beside loopback, each with or without a port
	Version string
}

const loop = `To make Go code faster, go by measurements:
1. Call explain on the package. It names the costliest lines, with the reason and advice.
2. If a finding is fixable, call fix. Otherwise edit the code yourself, one finding at a time.
3. Call verify. Keep the edit only if behaviour is "same" and speed is "better". If behaviour differs, the example shows the input: mend the edit, and leave the tests and benchmarks alone.
4. Commit, and call explain again, until what is left is not worth its code.
To skip work, or to remember a benchmark's answer, is no gain, and verify refuses both.`

// A server runs one job at a time, as two would disturb each other's timings.
type server struct {
	Options
	*mcp.Server
	lifetime context.Context
	turn     chan struct{}
}

// Serve answers one client until its input or ctx ends. By then, no child is left.
func Serve(ctx context.Context, in io.Reader, out io.Writer, o Options) error {
	ctx, stop := context.WithCancel(ctx)
	defer stop()
	s := &server{Options: o, lifetime: ctx, turn: make(chan struct{}, 1)}
	s.Server = mcp.NewServer(&mcp.Implementation{Name: "hotpath", Version: o.Version}, &mcp.ServerOptions{Instructions: loop})
	add(s, explainTool(), explainTarget)
	add(s, fixTool(), fixTarget)
	add(s, verifyTool(), verifyChange)
	add(s, benchTool(), benchTarget)
	add(s, holdersTool(), findHolders)
	add(s, loadTool(), sendLoad)
	add(s, pprofTool(), reportProfile)
	s.AddPrompt(&mcp.Prompt{
		Name: "speed-up", Description: "Make Go code faster and prove it: explain, edit, verify, again.",
		Arguments: []*mcp.PromptArgument{{Name: "target", Description: "the package to speed up, such as ./parser"}},
	}, prompt)

	err := s.Run(ctx, &mcp.IOTransport{Reader: io.NopCloser(in), Writer: neverClosed{out}})
	stop()
	s.turn <- struct{}{} // the last job has cleaned up
	if errors.Is(err, io.EOF) || errors.Is(err, context.Canceled) {
		return nil
	}
	return err
}

type neverClosed struct{ io.Writer }

func (neverClosed) Close() error { return nil }

func prompt(_ context.Context, request *mcp.GetPromptRequest) (*mcp.GetPromptResult, error) {
	text := loop
	if target := request.Params.Arguments["target"]; target != "" {
		text += fmt.Sprintf("\nThe target is %q.", target)
	}
	return &mcp.GetPromptResult{Messages: []*mcp.PromptMessage{{Role: "user", Content: &mcp.TextContent{Text: text}}}}, nil
}

// A call is one run of a tool.
type call struct {
	*notice.Log
	hosts []string
}

// A request is the arguments of any tool.
type request interface {
	skip() int
}

// A result has a list that may be too long for one answer.
type result[R any] interface{ page(skip int) R }

// add serves a tool. Later pages come from its last result, as measuring again would give another.
func add[In request, Out result[Out]](s *server, tool *mcp.Tool, run func(context.Context, call, In) (Out, error)) {
	var last *Out
	var lastArguments map[string]any
	mcp.AddTool(s.Server, tool, func(ctx context.Context, r *mcp.CallToolRequest, in In) (_ *mcp.CallToolResult, out Out, err error) {
		ctx, finish := s.untilAbandoned(ctx)
		defer finish()
		p := newProgress(ctx, r)
		defer p.stop()
		select {
		case s.turn <- struct{}{}:
			defer func() { <-s.turn }()
		case <-ctx.Done():
			return nil, out, ctx.Err()
		}
		var arguments map[string]any
		_ = json.Unmarshal(r.Params.Arguments, &arguments) // the SDK has checked them, and there may be none
		switch skip := in.skip(); {
		case skip < 0:
			return nil, out, errors.New("skip cannot be negative")
		case skip > 0 && (last == nil || !repeats(arguments, lastArguments)):
			return nil, out, errors.New("skip goes on from this tool's last result, and takes no other arguments than that had; " +
				"call it without skip first")
		case skip > 0:
			return answer((*last).page(skip))
		}

		last = nil // or after a failure, an older result would pass for this one's
		p.Doing("starting")
		ctx, clearAway := proc.WithKeeper(ctx)
		defer clearAway()
		defer func() { // a fault in one job must not take the agent's other tools with it
			if fault := recover(); fault != nil {
				err = fmt.Errorf("this is a fault in hotpath: %v", fault)
			}
		}()
		whole, err := run(ctx, call{&notice.Log{Reporter: p}, s.Hosts}, in)
		if err != nil {
			return nil, out, errors.New(term.Clip(withArguments(err.Error()), longText))
		}
		last, lastArguments = &whole, arguments
		return answer(whole.page(0))
	})
}

// answer has the text as well. The SDK's own would sort the fields, and spell the & and < of source as codes.
func answer[Out any](out Out) (*mcp.CallToolResult, Out, error) {
	var text strings.Builder
	encoder := json.NewEncoder(&text)
	encoder.SetEscapeHTML(false)
	err := encoder.Encode(out)
	return &mcp.CallToolResult{Content: []mcp.Content{&mcp.TextContent{Text: text.String()}}}, out, err
}

// repeats reports whether each argument of a call for a later page is as it was before.
func repeats(arguments, before map[string]any) bool {
	for name, value := range arguments {
		if name != "skip" && !reflect.DeepEqual(value, before[name]) {
			return false
		}
	}
	return true
}

// untilAbandoned returns a context that ends with the request or the server, and ends a user's program too.
func (s *server) untilAbandoned(request context.Context) (ctx context.Context, finish func()) {
	ctx, cancel := context.WithCancelCause(context.WithoutCancel(request))
	abandon := func() { cancel(proc.ErrAbandoned) }
	forRequest, forServer := context.AfterFunc(request, abandon), context.AfterFunc(s.lifetime, abandon)
	return ctx, func() {
		forRequest()
		forServer()
		abandon()
	}
}

func seconds(n float64) time.Duration {
	return time.Duration(min(max(n, 0), 1e6) * float64(time.Second))
}

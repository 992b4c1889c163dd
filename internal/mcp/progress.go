package mcp

import (
	"context"
	"sync/atomic"
	"time"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"example.com/hotpath/internal/sys/notice"
)

// A progress tells the client each second what a job is doing, if it has asked for that.
// Clients take it as a sign of life, and put off their time-outs.
type progress struct {
	notice.Reporter // drops the rest
	activity        atomic.Pointer[string]
	stop            func()
}

func newProgress(ctx context.Context, r *mcp.CallToolRequest) *progress {
	p := &progress{Reporter: notice.Quiet(), stop: func() {}}
	token := r.Params.GetProgressToken()
	if token == nil {
		return p
	}
	p.Doing("waiting for the call before")
	stopping, stopped := make(chan struct{}), make(chan struct{})
	p.stop = func() { // none may follow the result
		close(stopping)
		<-stopped
	}
	go func() {
		defer close(stopped)
		for count, wait := 1.0, 50*time.Millisecond; ; count, wait = count+1, time.Second {
			select {
			case <-stopping:
				return
			case <-time.After(wait):
				note := &mcp.ProgressNotificationParams{ProgressToken: token, Progress: count, Message: *p.activity.Load()}
				_ = r.Session.NotifyProgress(ctx, note) // a client that has left cancels the call
			}
		}
	}()
	return p
}

func (p *progress) Doing(activity string) { p.activity.Store(&activity) }

func (p *progress) Progress(activity string) func() {
	p.Doing(activity)
	return func() {}
}

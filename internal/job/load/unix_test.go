//go:build unix

package load

import (
	"net/http"
	"os/exec"
	"sync"
	"testing"
)

func TestOurOwnLatenessIsNotBlamedOnTheServer(t *testing.T) {
	// The whole process stops between two requests, as on a machine that is overloaded.
	pause := exec.Command("sh", "-c", "sleep 0.1; kill -STOP $PPID; sleep 1; kill -CONT $PPID")
	start := sync.OnceValue(pause.Start)
	p := planFor(t, serve(t, func(http.ResponseWriter, *http.Request) { _ = start() }))
	p.Rate, p.Requests = 4, 10
	r := mustRun(t.Context(), t, p)
	if err := pause.Wait(); err != nil {
		t.Fatal(err)
	}
	if !warns(r, "generator-limit") || r.Rate.Queueing.Max < 0.5 {
		t.Errorf("the rate is %+v, and the warnings are %v", r.Rate, r.Warnings)
	}
}

package useragent_test

import (
	"net/http"
	"testing"

	"example.com/hotpath/examples/internal/servicetest"
	"example.com/hotpath/examples/useragent/internal/agenttest"
)

func TestSlowAndFastBehaveTheSame(t *testing.T) {
	for _, version := range []string{"slow", "fast"} {
		t.Run(version, func(t *testing.T) {
			server := servicetest.Start(t, servicetest.Build(t, "./"+version))
			agenttest.Replies(t, func(userAgent string) servicetest.Reply { return server.Get(t, "/", userAgent) })
			if reply := server.Get(t, "/other", ""); reply.Status != http.StatusNotFound {
				t.Errorf("/other: got %+v", reply)
			}
			server.Terminate(t)
		})
	}
}

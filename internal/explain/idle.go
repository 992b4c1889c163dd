package explain

import (
	"strings"

	"example.com/hotpath/internal/profile"
)

// withFrame returns the samples that have a function which is accepted.
func withFrame(p *profile.Profile, accepted func(function string) bool) *profile.Profile {
	has := make([]bool, len(p.Locations))
	for i, location := range p.Locations {
		for _, line := range location.Lines {
			has[i] = has[i] || accepted(p.Functions[line.Function].Name)
		}
	}
	kept := *p
	var stack []profile.LocationID
	kept.Samples = p.Samples.Filter(func(i int) bool {
		stack = p.Samples.Stack(i, stack)
		for _, id := range stack {
			if has[id] {
				return true
			}
		}
		return false
	})
	return &kept
}

func isChannelOperation(function string) bool {
	return hasAnyPrefix(function, "runtime.chansend", "runtime.chanrecv", "runtime.selectgo")
}

// showsWork picks the waits in a service's block profile that hold up work: for a
// lock, for room in a channel, and any wait within a request. The others are
// workers, accept loops and tickers with nothing to do, and they dwarf all else.
func showsWork(function string) bool {
	return strings.HasSuffix(function, ".ServeHTTP") || hasAnyPrefix(function,
		"sync.(*Mutex).", "sync.(*RWMutex).", "internal/sync.(*Mutex).", "runtime.chansend",
		"google.golang.org/grpc.(*Server).processUnaryRPC", "github.com/valyala/fasthttp.(*Server).serveConn")
}

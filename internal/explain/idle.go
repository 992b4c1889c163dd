package explain

import (
	"strings"

	"example.com/hotpath/internal/profile"
)

// withoutIdling returns the waits in a service's block profile that hold up work:
// for a lock, for room in a channel, and any wait within a request. The others are
// workers, accept loops and tickers with nothing to do, and they dwarf all else.
func withoutIdling(block *profile.Profile) *profile.Profile {
	atWork := make([]bool, len(block.Locations))
	for i, location := range block.Locations {
		for _, line := range location.Lines {
			atWork[i] = atWork[i] || showsWork(block.Functions[line.Function].Name)
		}
	}
	kept := *block
	var stack []profile.LocationID
	kept.Samples = block.Samples.Filter(func(i int) bool {
		stack = block.Samples.Stack(i, stack)
		for _, id := range stack {
			if atWork[id] {
				return true
			}
		}
		return false
	})
	return &kept
}

func showsWork(function string) bool {
	return strings.HasSuffix(function, ".ServeHTTP") || hasAnyPrefix(function,
		"sync.(*Mutex).", "sync.(*RWMutex).", "internal/sync.(*Mutex).", "runtime.chansend",
		"google.golang.org/grpc.(*Server).processUnaryRPC", "github.com/valyala/fasthttp.(*Server).serveConn")
}

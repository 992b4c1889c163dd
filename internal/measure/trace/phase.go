package trace

import (
	"slices"
	"strings"

	"example.com/hotpath/internal/gocode/funcname"
)

// This file knows the servers. A trace has no event for a request, but the stacks of other events tell
// which side of the handler a goroutine is on.

// A phase is where a stack stands in relation to a request.
type phase uint8

const (
	unrelated phase = iota
	before          // the request begins when the goroutine goes on from here, or later
	inside
	after
	ignored // what looked like a request is none
)

const grpcPackage = "google.golang.org/grpc."

func phaseOf(s *Stack) (phase, Kind) {
	switch {
	case s.Has("testing.(*B).StartTimer", "testing.(*B).ResetTimer"):
		return before, Benchmark
	case s.Has("testing.(*B).StopTimer"):
		return after, Benchmark
	case s.Has("testing.(*B).Run") && !s.Has("testing.(*B).RunParallel"):
		return ignored, Benchmark // it waits for its sub-benchmarks
	case s.Has("net/http/pprof.", "golang.org/x/net/http2.(*Server).ServeConn"):
		return ignored, Served
	case s.Has(grpcPackage + "(*Server).handleStream"):
		return phaseOfGRPC(s), Served
	case s.root == grpcPackage+"(*Server).serverWorker":
		return after, Served
	case isHTTP2Handler(s.root) && strings.HasPrefix(s.function(len(s.Frames)-2), s.root+".func"):
		return after, Served
	case isHTTP2Handler(s.root):
		return inside, Served
	case s.root != "net/http.(*conn).serve":
		return unrelated, Served
	case s.Has("net/http.serverHandler.ServeHTTP"):
		return inside, Served
	}
	switch callee := s.function(len(s.Frames) - 2); {
	case callee == "net/http.(*response).finishRequest":
		return after, Served
	case funcname.HasPrefix(callee, "bufio.(*Reader).Peek", "net/http.(*conn).readRequest",
		"net/http.(*connReader).startBackgroundRead", "crypto/tls.(*Conn).Handshake"):
		return before, Served
	}
	return unrelated, Served
}

// phaseOfGRPC tells the reading and writing that gRPC does around a method from that of a streaming method.
func phaseOfGRPC(s *Stack) phase {
	for _, f := range slices.Backward(s.Frames) {
		method := f.Function[strings.LastIndexByte(f.Function, '.')+1:]
		switch {
		case IsGRPCStub(f.Function):
		case !funcname.HasPrefix(f.Function, "google.golang.org/grpc", "runtime.", "sync."):
			return inside
		case method == "RecvMsg", method == "recvAndDecompress":
			return before
		case method == "SendMsg", method == "sendResponse", method == "WriteStatus":
			return after
		}
	}
	return unrelated
}

// IsGRPCStub reports whether a function is generated to call a method of a service, as _Shop_Checkout_Handler is.
func IsGRPCStub(function string) bool {
	_, name := funcname.Split(function)
	name, _, _ = strings.Cut(name, ".")
	return strings.HasPrefix(name, "_") && strings.HasSuffix(name, "_Handler")
}

// isHTTP2Handler reports whether a goroutine's function serves one request, in any of the copies of package http2.
func isHTTP2Handler(function string) bool {
	return strings.HasSuffix(function, "serverConn).runHandler") && strings.Contains(function, "http2")
}

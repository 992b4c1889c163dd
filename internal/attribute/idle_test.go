package attribute

import (
	"slices"
	"strings"
	"testing"
)

func TestAWaitWithinARequestShowsWork(t *testing.T) {
	const grpc = "google.golang.org/grpc"
	for stack, want := range map[string]bool{
		"G.(*Server).handleStream G.(*Server).processUnaryRPC app/pb._S_Get_Handler app.Get runtime.selectgo":           true,
		"G.(*Server).serveStreams.func2.1 G.(*Server).processRPC app/pb._S_Get_Handler app.Get runtime.selectgo":        true,
		"G.(*Server).anyLaterName G.chain.func1 app.intercept runtime.chanrecv1":                                        true,
		"G.(*Server).processRPC app.Get G.(*clientStream).RecvMsg runtime.selectgo":                                     true,
		"net/http/internal/http2.(*serverConn).runHandler net/http.serverHandler.ServeHTTP app.get runtime.selectgo":    true,
		"github.com/valyala/fasthttp.(*Server).serve app.get runtime.selectgo":                                          true,
		"G.(*Server).processRPC app.Chat G.(*GenericServerStream[...]).Recv G.(*serverStream).RecvMsg runtime.selectgo": false,
		"G.(*Server).serverWorker runtime.chanrecv2":                                                                    false,
		"G.(*Server).serveStreams G/internal/transport.(*http2Server).HandleStreams app.(*conn).Read runtime.selectgo":  false,
		"main.main G.(*Server).Serve app.(*listener).Accept runtime.selectgo":                                           false,
		"app.worker G.(*ClientConn).Invoke app.intercept runtime.selectgo":                                              false,
		"net/http/internal/http2.(*serverConn).serve runtime.selectgo":                                                  false,
	} {
		functions := strings.Fields(strings.NewReplacer(" G.", " "+grpc+".", " G/", " "+grpc+"/").Replace(" " + stack))
		slices.Reverse(functions)
		if showsWork(functions) != want {
			t.Errorf("%s: want %v", stack, want)
		}
	}
}

package latency

import (
	"slices"

	"example.com/hotpath/internal/gocode/funcname"
	"example.com/hotpath/internal/measure/trace"
)

// A site is where the time of one stack is charged.
type site struct {
	own    []trace.Frame // the user's frames as far as the handler, leaf first
	split  int           // the first of them that tells this use of a shared helper from the others
	caller int           // the first that is above the client, and so no driver, transport or interceptor
	client Client
}

// A Client is the library through which a line uses the network.
type Client string

// The clients that are known by name.
const (
	SQL   Client = "SQL"
	HTTP  Client = "HTTP"
	GRPC  Client = "gRPC"
	Reply Client = "reply" // the server's own connection
)

func clientOf(s *trace.Stack) Client {
	switch {
	case s.Has("database/sql.", "github.com/jackc/pgx"):
		return SQL
	case s.Has("google.golang.org/grpc.(*ClientConn).", "google.golang.org/grpc.(*clientStream)."):
		return GRPC
	case s.Has("net/http.(*Transport).", "net/http.(*Client).", "net/http.(*bodyEOFSignal)."):
		return HTTP
	case s.Has("net/http.(*response).", "net/http.(*connReader).", "google.golang.org/grpc.(*serverStream)."):
		return Reply
	}
	return ""
}

// findSites puts the calls into a tree from the leaf up. A call's site is where it parts from the last of the others.
// That is not so for a lock or a pool, which is one and the same for all callers.
func (a *Analysis) findSites(routes []route) {
	a.sites = make([]site, len(a.Stacks))
	for id := range a.Stacks {
		s := &a.Stacks[id]
		a.sites[id].client = clientOf(s)
		for i, f := range s.Frames {
			if a.isOwn(f) {
				a.sites[id].own = append(a.sites[id].own, f)
			}
			if funcname.HasPrefix(f.Function, "database/sql.", "net/http.(*Client).",
				"google.golang.org/grpc.(*ClientConn).") {
				a.sites[id].caller = len(a.sites[id].own)
			}
			if i == routes[id].handler || a.sites[id].own != nil && a.dispatches(f) {
				break
			}
		}
	}
	type node struct{ callers map[trace.Frame]*node }
	root := &node{map[trace.Frame]*node{}}
	for id, s := range a.sites {
		for i, n := 0, root; a.Stacks[id].Calls && i < len(s.own); i++ {
			f := s.own[i]
			if n.callers[f] == nil {
				n.callers[f] = &node{map[trace.Frame]*node{}}
			}
			n = n.callers[f]
		}
	}
	for id := range a.sites {
		s := &a.sites[id]
		for i, n := 0, root; n != nil && i < len(s.own); i, n = i+1, n.callers[s.own[i]] {
			if len(n.callers) > 1 {
				s.split = i
			}
		}
	}
}

// frameOf returns the line that an activity is charged to, or the zero Frame.
func (a *Analysis) frameOf(state trace.State, stack trace.StackID) trace.Frame {
	switch s := a.sites[stack]; {
	case s.own == nil:
		return trace.Frame{}
	case (state == trace.Network || state == trace.Connect) && s.caller < len(s.own):
		return s.own[max(s.split, s.caller)]
	case state == trace.Pool && s.client != "" && s.caller < len(s.own):
		return s.own[s.caller]
	case state.IsCall():
		return s.own[s.split]
	default:
		return s.own[0]
	}
}

// ownFrame returns the user's nearest frame, from one on, or the zero Frame.
func (a *Analysis) ownFrame(stack trace.StackID, from int) trace.Frame {
	frames := a.Stacks[stack].Frames
	frames = frames[min(from, len(frames)):]
	if i := slices.IndexFunc(frames, a.isOwn); i >= 0 {
		return frames[i]
	}
	return trace.Frame{}
}

// LoopOf returns the line that repeats a part's call: the nearest one in a loop, or else the part's own.
func (a *Analysis) LoopOf(p Part) Place {
	s := a.sites[p.stack]
	for _, f := range slices.Concat(s.own[max(s.split, s.caller):], s.own[:max(s.split, s.caller)]) {
		if a.scopeOf(f).inLoop {
			return a.placeOf(f)
		}
	}
	return p.Place
}

// Chain returns the user's lines that lead to most of a part's time, from the one that waits to the handler.
func (a *Analysis) Chain(p Part) (chain []Place) {
	for _, f := range a.sites[p.stack].own {
		chain = append(chain, a.placeOf(f))
	}
	return chain
}

func (a *Analysis) findHottest() Place {
	samples := map[trace.Frame]int{}
	var hottest trace.Frame
	for id, s := range a.Stacks {
		if own := a.sites[id].own; own != nil && s.Samples > 0 {
			if samples[own[0]] += s.Samples; samples[own[0]] > samples[hottest] {
				hottest = own[0]
			}
		}
	}
	const few = 5
	if samples[hottest] < few {
		return Place{}
	}
	return a.placeOf(hottest)
}

// InLibrary reports whether a part waits inside a library, on something that the user's code cannot reach.
func (a *Analysis) InLibrary(p Part) bool { return !a.Stacks[p.stack].IsInUserCode() }

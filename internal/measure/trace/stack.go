package trace

import (
	"encoding/binary"
	"slices"
	"strings"

	xtrace "golang.org/x/exp/trace"

	"example.com/hotpath/internal/gocode/funcname"
	"example.com/hotpath/internal/gocode/origin"
	"example.com/hotpath/internal/profile"
)

// A StackID is an index of Trace.Stacks. The first stack is empty.
type StackID uint32

// A Frame is a line of a stack.
type Frame struct {
	Function, File string
	Line           int
}

// A Stack is its frames, leaf first, and all that is decided about them once.
type Stack struct {
	Frames  []Frame
	Samples int  // of any goroutine that ran here
	Starts  bool // a goroutine is started from here
	Joins   bool // one has waited here for work that another did for it
	Calls   bool // one has waited here for the network, the system or a timer

	phase       phase
	kind        Kind   // of the request that the phase is of
	caller      int    // the first frame outside the runtime and package sync; may be len(Frames)
	waits       State  // what a wait here is for, if the stack alone tells
	inSyscall   State  // what a system call here is for
	dials       bool   // starts a goroutine that makes a connection
	handsOver   bool   // the goroutine that is started or woken from here serves a call of gRPC
	reads       bool   // from a file or the network
	flushes     bool   // sends a part of a reply
	hasUserCode bool   // as far as names and paths tell
	root        string // the goroutine's function
}

// Has reports whether the name of some function begins in one of these ways.
func (s *Stack) Has(prefixes ...string) bool { return s.index(prefixes...) >= 0 }

func (s *Stack) index(prefixes ...string) int {
	return slices.IndexFunc(s.Frames, func(f Frame) bool { return funcname.HasPrefix(f.Function, prefixes...) })
}

// function returns the name of a frame's function, or "" if there is no such frame.
func (s *Stack) function(frame int) string {
	if frame < 0 || frame >= len(s.Frames) {
		return ""
	}
	return s.Frames[frame].Function
}

// does reports whether one of the frames below the caller begins in one of these ways.
func (s *Stack) does(prefixes ...string) bool {
	return (&Stack{Frames: s.Frames[:s.caller]}).Has(prefixes...)
}

// isIn reports whether the caller begins in one of these ways.
func (s *Stack) isIn(prefixes ...string) bool {
	return funcname.HasPrefix(s.function(s.caller), prefixes...)
}

// Functions lists the functions of all stacks, as a profile would.
func (t *Trace) Functions() (functions []profile.Function) {
	seen := map[string]bool{}
	for _, s := range t.Stacks {
		for _, f := range s.Frames {
			if !seen[f.Function] {
				seen[f.Function] = true
				functions = append(functions, profile.Function{Name: f.Function, File: f.File})
			}
		}
	}
	return functions
}

// A stackTable gives equal stacks one id. A trace numbers them afresh about once a second.
type stackTable struct {
	current map[xtrace.Stack]StackID
	byPCs   map[string]StackID
	pcs     []byte
}

func (r *reader) intern(stack xtrace.Stack) StackID {
	if stack == xtrace.NoStack {
		return 0
	}
	id, known := r.current[stack]
	if known {
		return id
	}
	r.pcs = r.pcs[:0]
	for f := range stack.Frames() {
		r.pcs = binary.LittleEndian.AppendUint64(r.pcs, f.PC)
	}
	if len(r.current) == 0 {
		r.Tables = append(r.Tables, Table{})
	}
	table := &r.Tables[len(r.Tables)-1]
	table.Stacks, table.Frames = table.Stacks+1, table.Frames+len(r.pcs)/8
	if id, known = r.byPCs[string(r.pcs)]; !known {
		frames := make([]Frame, 0, len(r.pcs)/8)
		for f := range stack.Frames() {
			frames = append(frames, Frame{f.Func, f.File, int(f.Line)})
		}
		id = StackID(len(r.Stacks))
		r.Stacks, r.byPCs[string(r.pcs)] = append(r.Stacks, newStack(frames)), id
	}
	r.current[stack] = id
	return id
}

func newStack(frames []Frame) Stack {
	for len(frames) > 0 && funcname.HasPrefix(frames[len(frames)-1].Function, "runtime.goexit", "runtime.main") {
		frames = frames[:len(frames)-1] // only samples have these
	}
	s := Stack{Frames: frames, inSyscall: Syscall}
	for funcname.HasPrefix(s.function(s.caller), "runtime.", "sync.", "internal/sync.",
		"internal/poll.runtime_Sem", "internal/poll.(*fdMutex).") {
		s.caller++
	}
	s.root = s.function(len(frames) - 1)
	s.hasUserCode = slices.ContainsFunc(frames, isUserCode)
	s.phase, s.kind = phaseOf(&s)
	s.waits, s.reads = waitOf(&s), s.Has("internal/poll.(*FD).Read")
	s.dials = s.isIn("net/http.(*Transport).startDialConnFor", "net/http.(*Transport).queueForDial")
	s.handsOver = s.isIn(grpcPackage + "(*Server).serveStreams.func")
	s.flushes = s.Has("net/http.(*response).Flush", grpcPackage+"(*serverStream).SendMsg") ||
		slices.ContainsFunc(frames, isHTTP2Flush)
	if s.connects() {
		s.inSyscall = Connect
	} else if s.Has("net.(*netFD).") {
		s.inSyscall = Network
	}
	return s
}

func isHTTP2Flush(f Frame) bool {
	return strings.Contains(f.Function, "responseWriter).Flush") && strings.Contains(f.Function, "http2")
}

func isUserCode(f Frame) bool { return !origin.IsLibrary(f.Function, f.File) }

func (s *Stack) connects() bool {
	return s.Has("net.(*Dialer).Dial", "net.(*sysDialer).", "crypto/tls.(*Conn).clientHandshake",
		"database/sql.(*DB).conn")
}

// waitOf knows the libraries that hide a pool or the network behind a channel.
func waitOf(s *Stack) State {
	switch {
	case s.does("sync.(*Mutex).", "sync.(*RWMutex).", "internal/sync.(*Mutex).", "internal/poll.(*fdMutex)."):
		return Lock
	case s.isIn("database/sql.(*DB).conn", "net/http.(*Transport).getConn", "golang.org/x/sync/semaphore."):
		return Pool
	case s.connects(), s.isIn("google.golang.org/grpc.(*pickerWrapper).pick"):
		return Connect
	case s.isIn("net/http.(*persistConn).", "net/http.(*http2", "net/http/internal/http2.", "golang.org/x/net/http2.",
		"google.golang.org/grpc/internal/transport.", "net.(*Resolver).", "internal/poll.runtime_pollWait"):
		return Network
	}
	return Unknown
}

// awaitsReply reports whether a wait here is the one that each call of a client makes.
func (s *Stack) awaitsReply() bool {
	name := s.function(s.caller)
	return strings.HasSuffix(name, ".roundTrip") || strings.HasSuffix(name, ".waitOnHeader")
}

// holder returns the frame of the function that holds a lock, given the stack that unlocks it.
func (s *Stack) holder() int {
	i := s.caller
	for ; i+1 < len(s.Frames); i++ {
		name := s.Frames[i].Function
		method := strings.ToLower(name[strings.LastIndexByte(name, '.')+1:])
		isDeferred := strings.HasPrefix(name, s.Frames[i+1].Function+".")
		if !isDeferred && !strings.Contains(method, "unlock") && method != "release" {
			break
		}
	}
	return i
}

// sharedFrame returns the frame nearest to the leaf that s has in common with another stack of its goroutine.
func (s *Stack) sharedFrame(other *Stack) int {
	i, j := len(s.Frames)-1, len(other.Frames)-1
	for i > 0 && j > 0 && s.Frames[i] == other.Frames[j] && s.function(i-1) == other.function(j-1) {
		i, j = i-1, j-1
	}
	return max(i, 0)
}

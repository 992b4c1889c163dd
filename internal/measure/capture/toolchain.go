package capture

import (
	"go/scanner"
	"go/token"
	"os"
	"path/filepath"
	"strings"
)

// privateDeclarations is what probe/private.go relies on, by file below
// GOROOT/src. Names of fields count too: they vouch for the meaning.
func privateDeclarations() map[string][]string {
	return map[string][]string{
		"internal/runtime/exithook/hooks.go": {"type Hook struct { F func(); RunOnFailure bool; }", "func Add(h Hook) {"},
		"os/signal/signal.go": {
			"var handlers struct { sync.Mutex; m map[chan<- os.Signal]*handler; ref [numSig]int64; stopping []stopping; }",
			"watchSignalLoop func();", "go watchSignalLoop()", "func process(sig os.Signal) {",
		},
		"os/signal/signal_unix.go": {
			"func signal_recv() uint32;", "func loop() { for { process(syscall.Signal(signal_recv())); }; }", "numSig = 65;",
		},
	}
}

// streamDeclarations is the same for probe/stream.go, early.go and deadlock.go.
func streamDeclarations() map[string][]string {
	return map[string][]string{
		"runtime/cpuprof.go": {
			"type cpuProfile struct { lock mutex; on bool; log *profBuf;", "var cpuprof cpuProfile;",
			"func runtime_pprof_readProfile() ([]uint64, []unsafe.Pointer, bool) {",
			"hdr := [1]uint64{uint64(hz)}; cpuprof.log.write(nil, nanotime(), hdr[:], nil);",
		},
		"runtime/profbuf.go": {
			"func (b *profBuf) read(mode profBufReadMode) (data []uint64, tags []unsafe.Pointer, eof bool) {",
			"type profBufReadMode int;", "profBufBlocking profBufReadMode = iota; profBufNonBlocking;",
			"if mode == profBufNonBlocking { return nil, nil, false; }",
		},
		"runtime/runtime2.go":  {"type mutex struct { lockRankStruct; key uintptr; }"},
		"runtime/time.go":      {"func timeSleepUntil() int64 {", "const maxWhen = 1<<63 - 1;"},
		"runtime/netpoll.go":   {"func netpollAnyWaiters() bool {"},
		"runtime/sigqueue.go":  {"func sigsend(s uint32) bool {"},
		"runtime/env_posix.go": {"func gogetenv(key string) string {"},
		"runtime/cgo.go":       {"var iscgo bool;"},
		"runtime/pprof/pprof.go": {
			"var cpu struct { sync.Mutex; profiling bool; done chan bool; }",
			"cpu.profiling = false; runtime.SetCPUProfileRate(0); <-cpu.done;",
		},
		"runtime/pprof/map.go": {
			"type profMap struct { hash map[uintptr]*profMapEntry; all *profMapEntry; last *profMapEntry; free []profMapEntry; freeStk []uintptr; }",
		},
		"runtime/pprof/proto.go": {
			"type profileBuilder struct { start time.Time; end time.Time; havePeriod bool; period int64; m profMap; w io.Writer; zw *gzip.Writer;",
			"func newProfileBuilder(w io.Writer) *profileBuilder {", "if data[0] != 3 || data[2] == 0 {",
			"func (b *profileBuilder) addCPUData(data []uint64, tags []unsafe.Pointer) error {", "func (b *profileBuilder) build()",
		},
	}
}

// declares goes by the toolchain's source and not by its version, so
// that it holds for as many later releases as leave these parts alone.
func declares(goroot string, byFile map[string][]string) bool {
	for name, declarations := range byFile {
		text, _ := os.ReadFile(filepath.Join(goroot, "src", name))
		code := tokensOf(text)
		for _, declaration := range declarations {
			if !strings.Contains(code, strings.TrimSuffix(tokensOf([]byte(declaration+" end")), "end ; ")) {
				return false
			}
		}
	}
	return true
}

// tokensOf returns Go source without its comments and layout.
func tokensOf(text []byte) string {
	var tokens scanner.Scanner
	tokens.Init(token.NewFileSet().AddFile("", -1, len(text)), text, nil, 0)
	var code strings.Builder
	code.WriteString(" ")
	for {
		switch _, kind, literal := tokens.Scan(); {
		case kind == token.EOF:
			return code.String()
		case kind.IsLiteral():
			code.WriteString(literal + " ")
		default:
			code.WriteString(kind.String() + " ")
		}
	}
}

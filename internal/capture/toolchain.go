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

// isKnownToolchain goes by the toolchain's source and not by its version, so
// that it holds for as many later releases as leave these parts alone.
func isKnownToolchain(goroot string) bool {
	for name, declarations := range privateDeclarations() {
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

package shell

import (
	"bufio"
	"bytes"
	"errors"
	"fmt"
	"io"
	"os"
	"strings"

	xterm "golang.org/x/term"

	"example.com/hotpath/internal/sys/term"
)

const prompt = "(pprof) "

type completer func(line string) (start int, candidates []string)

// newLineReader returns a function that prompts for a line and reads it.
func newLineReader(stdin io.Reader, stdout, stderr io.Writer, complete completer) func() (string, error) {
	if keyboard, ok := stdin.(*os.File); ok && term.IsTerminal(keyboard) && os.Getenv("TERM") != "dumb" {
		return newEditor(keyboard, stderr, complete).readLine
	}
	lines := bufio.NewReader(stdin)
	return func() (string, error) {
		fmt.Fprint(stdout, prompt) // where scripts that drive pprof expect it
		line, err := lines.ReadString('\n')
		if line != "" {
			return line, nil
		}
		return "", err
	}
}

// An editor reads lines from a terminal, with history and completion.
type editor struct {
	*xterm.Terminal
	fd       int
	complete completer
}

func newEditor(keyboard *os.File, screen io.Writer, complete completer) *editor {
	e := &editor{fd: int(keyboard.Fd()), complete: complete}
	e.Terminal = xterm.NewTerminal(struct {
		io.Reader
		io.Writer
	}{&keys{keyboard: keyboard}, screen}, prompt)
	e.AutoCompleteCallback = e.onKey
	return e
}

// readLine leaves raw mode when it returns, so that Ctrl-C can interrupt a report.
func (e *editor) readLine() (line string, err error) {
	cooked, err := xterm.MakeRaw(e.fd)
	if err != nil {
		return "", err
	}
	if width, height, sizeErr := xterm.GetSize(e.fd); sizeErr == nil && width > 0 {
		err = e.SetSize(width, height)
	}
	if err == nil {
		line, err = e.ReadLine()
	}
	if errors.Is(err, io.EOF) {
		fmt.Fprintln(e)
	}
	return line, errors.Join(err, xterm.Restore(e.fd, cooked))
}

func (e *editor) onKey(line string, cursor int, key rune) (string, int, bool) {
	if key != '\t' {
		return "", 0, false
	}
	start, candidates := e.complete(line[:cursor])
	if len(candidates) == 0 {
		return line, cursor, true
	}
	word := extend(line[start:cursor], candidates)
	if word == line[start:cursor] && len(candidates) > 1 {
		const shown = 20
		if len(candidates) > shown {
			candidates = append(candidates[:shown], fmt.Sprintf("and %d more", len(candidates)-shown))
		}
		fmt.Fprintf(e, "  %s\n", strings.Join(candidates, "\n  "))
	}
	return line[:start] + word + line[cursor:], start + len(word), true
}

// keys turns Ctrl-C, on which the line editor would end the shell, into the keys
// that clear the line.
type keys struct {
	keyboard io.Reader
	pending  []byte
}

func (k *keys) Read(p []byte) (int, error) {
	const ctrlC, endAndErase = "\x03", "\x05\x15"
	if len(k.pending) == 0 {
		n, err := k.keyboard.Read(p)
		if n == 0 {
			return 0, err
		}
		k.pending = bytes.ReplaceAll(p[:n], []byte(ctrlC), []byte(endAndErase))
	}
	n := copy(p, k.pending)
	k.pending = k.pending[n:]
	return n, nil
}

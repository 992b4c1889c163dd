package shell

import (
	"errors"
	"io"
	"regexp"
	"strings"
	"testing"

	xterm "golang.org/x/term"

	"example.com/hotpath/internal/job/pprof"
	"example.com/hotpath/internal/profile"
	"example.com/hotpath/internal/profile/query"
)

const generic = "main.Sum[go.shape.struct { X int }]"

// typing returns the lines that the editor makes of some keys.
func typing(t *testing.T, typed string) (lines []string, screen string) {
	p := &profile.Profile{Functions: []profile.Function{{Name: "net/http.(*conn).serve"}, {Name: "main.parseHead"}, {Name: "main.parseBody"}, {Name: generic}}}
	p.SampleTypes = []profile.ValueType{{Name: "alloc_space"}, {Name: "inuse_space"}}
	s := &shell{&pprof.Explorer{Profile: p}, query.Defaults()}
	var shown strings.Builder
	e := &editor{complete: s.completions}
	e.Terminal = xterm.NewTerminal(struct {
		io.Reader
		io.Writer
	}{&keys{keyboard: strings.NewReader(typed)}, &shown}, prompt)
	e.AutoCompleteCallback = e.onKey
	for {
		line, err := e.ReadLine()
		if errors.Is(err, io.EOF) {
			return lines, shown.String()
		} else if err != nil {
			t.Fatal(err)
		}
		lines = append(lines, line)
	}
}

func TestEditing(t *testing.T) {
	const up, left, ctrlC = "\x1b[A", "\x1b[D", "\x03"
	for typed, want := range map[string]string{
		"trac\t\r":                          "traces",
		"help nodec\t\r":                    "help nodecount",
		"sample_index=al\t\r":               "sample_index=alloc_space",
		"sort=c\t\r":                        "sort=cum",
		"list serve\t\r":                    `list net/http.\(\*conn\).serve`,
		"top -Body\t\r":                     "top -main.parseBody",
		"focus=pars\t\r":                    "focus=main.parse",
		"list absent\t\r":                   "list absent",
		"top5\rpeek x\r" + up + up + "\r":   "top5",
		"a slip" + left + ctrlC + "again\r": "again",
	} {
		if lines, _ := typing(t, typed); len(lines) == 0 || lines[len(lines)-1] != want {
			t.Errorf("typing %q gave %q, want %q last", typed, lines, want)
		}
	}
}

func TestCompletionListsTheChoices(t *testing.T) {
	if _, screen := typing(t, "list main.parse\t\r"); !strings.Contains(screen, "main.parseBody") || !strings.Contains(screen, "main.parseHead") {
		t.Errorf("the screen shows %q", screen)
	}
}

func TestCompletedNameIsOneWordThatMatches(t *testing.T) {
	lines, _ := typing(t, "list Sum\t\r")
	if words := strings.Fields(lines[0]); len(words) != 2 || !regexp.MustCompile(words[1]).MatchString(generic) {
		t.Errorf("the line is %q", lines[0])
	}
}

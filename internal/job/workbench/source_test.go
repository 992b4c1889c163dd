package workbench

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"example.com/hotpath/internal/profile"
)

// sampledAt has one sample on a line of main.work, which starts at another.
func sampledAt(file string, start, line int64) *Input {
	b := profile.NewBuilder(profile.Header{SampleTypes: []profile.ValueType{{Name: "samples", Unit: "count"}}})
	function := b.Function(profile.Function{Name: "main.work", File: file, StartLine: start})
	location := b.Location(profile.Location{Lines: []profile.Line{{Function: function, Line: line}}, Mapping: profile.NoMapping})
	b.Sample([]profile.LocationID{location}, []int64{1}, profile.NoLabels)
	return inputOf(b.Profile())
}

const program = "package main\n\nvar secret = `a\nb`\n\nfunc work() string {\n\t/* one\r\n\ttwo */ n := len(`x\ny`) + 1 // \x1b\n\treturn \"é\"[n:]\n}\n"

func writeProgram(t *testing.T) string {
	path := filepath.Join(t.TempDir(), "main.go")
	must(0, os.WriteFile(path, []byte(program), 0o666))
	t.Chdir(filepath.Dir(path))
	return path
}

func TestSourceIsTheFunctionHighlighted(t *testing.T) {
	var got []string
	for _, line := range must(benchOf(t, sampledAt(writeProgram(t), 6, 10), nil).Source(plainQuery())).Lines {
		text := fmt.Sprint(line.Number, ":")
		for _, token := range line.Tokens {
			if token[0] != "" {
				token[1] = token[0] + "<" + token[1] + ">"
			}
			text += token[1]
		}
		got = append(got, text)
	}
	want := []string{
		"6:keyword<func> work() builtin<string> {",
		"7:\tcomment</* one>",
		"8:comment<\ttwo */> n := builtin<len>(string<`x>",
		"9:string<y`>) + number<1> comment<// \\x1b>",
		"10:\tkeyword<return> string<\"é\">[n:]",
		"11:}",
	}
	if !slices.Equal(got, want) {
		t.Errorf("got\n%s", strings.Join(got, "\n"))
	}
}

func TestLinesAreComparedOnlyIfTheyAreOfTheSameSource(t *testing.T) {
	path := writeProgram(t)
	for start, wantBefore := range map[int64]float64{6: 1, 3: 0} {
		l := must(benchOf(t, sampledAt(path, 6, 10), sampledAt(path, start, 10)).Source(plainQuery()))
		if line := l.Lines[4]; l.Cum.Before != 1 || line.Cum.Value != 1 || line.Cum.Before != wantBefore || l.Unaligned != (wantBefore == 0) {
			t.Errorf("with the base's function on line %d: %+v", start, l)
		}
	}
}

func TestChangedSourceIsLeftOut(t *testing.T) {
	path := writeProgram(t)
	if l := must(benchOf(t, sampledAt(path, 2, 3), nil).Source(plainQuery())); l.Path != "" || len(l.Lines) != 1 || !strings.Contains(l.Missing, "starts at line 6, not 2") {
		t.Errorf("got %+v", l)
	}
	gone := sampledAt(path, 0, 10)
	gone.Profiles[0].Functions[0].Name = "main.gone"
	if l := must(benchOf(t, gone, nil).Source(plainQuery())); l.Lines[0].Tokens != nil || !strings.Contains(l.Missing, "does not have the function") {
		t.Errorf("got %+v", l)
	}
}

func TestOwnCodeIsSetApart(t *testing.T) {
	w := benchOf(t, sampledAt("/home/u/app/main.go", 0, 0), nil)
	for place, want := range map[string]bool{
		"main.f /home/u/app/main.go":                                   true,
		"net/http.F /usr/local/go/src/net/http/server.go":              false,
		"github.com/a/b.F /root/go/pkg/mod/github.com/a/b@v1.2.3/f.go": false,
	} {
		if function, file, _ := strings.Cut(place, " "); w.isOwn(function, file) != want {
			t.Errorf("%s: want %v", place, want)
		}
	}
}

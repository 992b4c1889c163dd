package rules

import (
	"bufio"
	"bytes"
	"context"
	"flag"
	"fmt"
	"math/rand/v2"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"example.com/hotpath/internal/gocode/gotool"
)

//nolint:gochecknoglobals // package flag must see them before the tests run
var (
	formats    = flag.Int("formats", 150, "how `many` random calls of fmt to rewrite")
	formatSeed = flag.Uint64("formats.seed", 1, "their `seed`")
)

// randomFormat returns the arguments of a call of Sprintf. Most of its verbs suit their values.
func randomFormat(random *rand.Rand) string {
	pick := func(from ...string) string { return from[random.IntN(len(from))] }
	format, args := "", ""
	for range 1 + random.IntN(3) {
		verbs, arg, _ := strings.Cut(pick(
			"dvxXob n", "dvxXob int64(n)<<60", "dvxXob int8(n*40)", "dvxXb uint64(n)", "dxX uint16(n)", "dv id(n*999)",
			"cqdX r", "cqx b", "svqxX s", "svq name(s)", "sqxX data", "xX [2]byte{b, 7}", "tv n > 3",
			"vsqd time.Month(n)",
			"vgGeEfF f", "vgef float32(f)", "vs time.Duration(n)*1e7", "s s+strconv.Itoa(n)", "sv strings.ToUpper(s)",
		), " ")
		if random.IntN(12) == 0 {
			verbs = "sdftqxcvU"
		}
		format += pick("", "", "-", "é:", "%%", "\n", `"`) + "%" +
			pick("", "", "", "", "", "", "-", "0", "0", "+", "#", "+0", "-0", " ") +
			pick("", "", "", "1", "4", "12") + pick("", "", "", "", "", "", "", ".", ".2") +
			pick(strings.Split(verbs, "")...)
		args += ", " + arg
	}
	return fmt.Sprintf("%q%s", format, args)
}

// Whatever a rewrite makes of a format must print the same bytes as fmt, in every sink.
func TestRandomFormatsPrintAsFmtDoes(t *testing.T) {
	t.Parallel()
	sinks := []string{
		"return fmt.Sprintf(%s)",
		"return string([]byte(fmt.Sprintf(%s)))",
		"out := []byte(s)\nout = append(out, fmt.Sprintf(%s)...)\nreturn string(out)",
		"var out strings.Builder\nfmt.Fprintf(&out, %s)\nreturn out.String()",
		"var out writes\nfmt.Fprintf(&out, %s)\nreturn strings.Join(out, \"|\")",
		"out := fmt.Sprintf(%[1]s)\nif n > 2 {\nout += fmt.Sprintf(%[1]s)\n}\nreturn out",
	}
	source := `package p
		import ("fmt"; "strconv"; "strings"; "time")
		type (id int; name string; writes []string)
		func (w *writes) Write(p []byte) (int, error) { *w = append(*w, string(p)); return len(p), nil }
	`
	var pairs []string
	random := rand.New(rand.NewPCG(*formatSeed, 0))
	for i := range *formats {
		source += fmt.Sprintf("func F%d(s string, n int, f float64, r rune, b byte, data []byte) string {\n%s\n}\n",
			i, fmt.Sprintf(sinks[i%len(sinks)], randomFormat(random)))
		pairs = append(pairs, fmt.Sprintf("{\"F%d\", old0.F%[1]d, new0.F%[1]d},\n", i))
	}
	dir := module(t, "1.26")
	path := filepath.Join(dir, "new/p/p.go")
	write(t, filepath.Join(dir, "old/p/p.go"), source)
	write(t, path, source)
	f := force(t, gotool.Selection{WorkDir: dir, Patterns: []string{"./new/p"}},
		func(rule, _ string) bool { return rule == "simple-format" })
	rewritten := 0
	for _, text := range functions(t, string(f.edits[path])) {
		if strings.HasPrefix(text, "func F") && !strings.Contains(text, "fmt.") {
			rewritten++
		}
	}
	if rewritten < *formats/4 {
		t.Errorf("only %d calls do without fmt", rewritten)
	}
	write(t, path, string(f.edits[path]))
	differ(t, dir, []string{importBoth(0, "p")}, pairs)
}

func TestABatchedLogLosesNoLine(t *testing.T) {
	t.Parallel()
	dir := module(t, "1.26")
	write(t, filepath.Join(dir, "old/main.go"), read(t, "testdata/cases/hot-logging.go"))
	write(t, filepath.Join(dir, "new/main.go"), read(t, "testdata/cases/hot-logging.go"))
	f := force(t, gotool.Selection{WorkDir: dir, Patterns: []string{"./new"}}, everywhere)
	if len(f.edits) != 2 {
		t.Fatalf("got %q and the refusals %q", f.edits, f.refusals)
	}
	for path, text := range f.edits {
		write(t, path, string(text))
	}
	bin := t.TempDir()
	if out, err := exec.Command("go", "build", "-C", dir, "-o", bin, "./...").CombinedOutput(); err != nil {
		t.Fatalf("%v\n%s", err, out)
	}
	for _, ending := range []string{"return", "fatal", "exit", "panic"} {
		before, beforeErr := exec.Command(filepath.Join(bin, "old"), ending).Output()
		after, afterErr := exec.Command(filepath.Join(bin, "new"), ending).Output()
		if len(before) == 0 || !bytes.Equal(before, after) || fmt.Sprint(beforeErr) != fmt.Sprint(afterErr) {
			t.Errorf("%s: %d bytes and %v, but now %d and %v", ending, len(before), beforeErr, len(after), afterErr)
		}
	}

	// The last line must also come while the program only waits.
	ctx, cancel := context.WithTimeout(t.Context(), 5*time.Minute)
	waiting := exec.CommandContext(ctx, filepath.Join(bin, "new"), "wait")
	_, _ = waiting.StdinPipe()
	out, _ := waiting.StdoutPipe()
	if err := waiting.Start(); err != nil {
		t.Fatal(err)
	}
	lines := bufio.NewScanner(out)
	for lines.Scan() && lines.Text() != "request 9999" {
		continue
	}
	if lines.Text() != "request 9999" {
		t.Error("the last line did not come")
	}
	cancel()
	_ = waiting.Wait()
}

// Patterns of each shape meet each method, as a rewrite for one pair is wrong for most others.
func TestEachPatternAndMethodGivesWhatRegexpDoes(t *testing.T) {
	t.Parallel()
	patterns := []string{
		`a`, `a,`, `^a`, `a$`, `^a$`, `é`, `(?i)a`, `[ab]`, `[ab]+`, `[ab]+?`, `[ab]*`, `[ab]{1,2}`, `[ab]{1,}`, `[^a]`,
		`[^a,]+`, `(?U)[ab]+`, `^[ab]+$`, `^[ab]`, `[ab]$`, `^[^,]*$`, `\s+`, `^a[,=]b*`,
		`^(a|b|UTC)$`, `a|é|,,`, `^a|b$`, `(a|b)?,$`, `^(aa?|[,=])`, `^(?i:a|b)$`, `a|\x{FFFD}`, `\ba|b`,
	}
	calls := []string{
		`MatchString(s)`, `Match([]byte(s))`, `FindString(s)`, `FindStringIndex(s)`, `FindAllString(s, -1)`,
		`FindAllString(s, 1)`, `ReplaceAllString(s, "-")`, `ReplaceAllString(s, "$0$0")`,
		`ReplaceAllLiteralString(s, "$0")`, `ReplaceAll([]byte(s), nil)`, `Split(s, -1)`, `Split(s, 2)`,
		`FindStringSubmatch(s)`,
	}
	declarations, functions := "import \"regexp\"\n", []string{}
	for _, pattern := range patterns {
		for _, call := range calls {
			declarations += fmt.Sprintf("var re%d = regexp.MustCompile(%#q)\n", len(functions), pattern)
			functions = append(functions, fmt.Sprintf("(s string) any { return re%d.%s }", len(functions), call))
		}
	}
	forceAndDiffer(t, "regexp-parser", declarations, functions, 50)
}

// The functions that are written for random patterns meet every short text of the patterns' characters.
func TestRandomPatternsFindTheGroupsThatRegexpDoes(t *testing.T) {
	t.Parallel()
	random := rand.New(rand.NewPCG(1, 2))
	pick := func(list ...string) string { return list[random.IntN(len(list))] }
	var pattern func(depth int) string
	pattern = func(depth int) (source string) {
		for range 1 + random.IntN(2) {
			if depth > 0 && random.IntN(2) == 0 {
				source += pick("(", "(", "(?:") + pattern(depth-1) + pick("", "", "|", "|"+pattern(depth-1)) + ")" +
					pick("", "", "", "?", "?", "??", "*")
			} else {
				source += pick("a", "b", "c", "%", "[ab]", "[^a]", "(?s:.)") + pick("", "", "", "+", "+", "*", "?", "{1,2}", "+?")
			}
		}
		return source
	}
	declarations := `import "regexp"
		var texts = []string{""}
		func init() {
			for i := 0; len(texts) < 1500; i++ {
				for _, next := range []string{"a", "b", "c", "%", "é", "\xff"} {
					texts = append(texts, texts[i]+next)
				}
			}
		}
		`
	var functions []string
	for i := range 250 {
		declarations += fmt.Sprintf("var re%d = regexp.MustCompile(%#q)\n", i, "^"+pattern(2)+pick("", "$"))
		functions = append(functions, fmt.Sprintf("() (all []any) { for _, s := range texts { all = append(all, re%d.%s(s)) }; return }",
			i, pick("FindStringSubmatch", "FindStringSubmatch", "MatchString")))
	}
	forceAndDiffer(t, "regexp-parser", declarations, functions, 50)
}

// A test of the number of parts decides which of them exist, and may be dropped only if it always holds.
func TestEachTestOfASplitKeepsItsMeaning(t *testing.T) {
	t.Parallel()
	var functions []string
	for _, op := range []string{"==", "!=", "<", "<=", ">", ">="} {
		for _, count := range []string{"0", "1", "2", "n", `strings.Count(s, "a")`} {
			for _, body := range []string{`out = "yes"`, "out = parts[0]", "out = parts[1]"} {
				functions = append(functions, fmt.Sprintf(
					"(s string, n int) (out string) {\nl := strings.ToLower(s)\nparts := strings.Split(l, \",\")\n"+
						"if len(parts) %s %s {\n%s\n}\nreturn out\n}", op, count, body))
			}
		}
	}
	forceAndDiffer(t, "string-split", "import \"strings\"\n", functions, 60)
}

// forceAndDiffer applies a rule to functions, each given from its parameters on, and runs both versions.
func forceAndDiffer(t *testing.T, name, declarations string, functions []string, fewest int) {
	source, pairs := "package p\n\n"+declarations, []string{}
	for i, function := range functions {
		source += fmt.Sprintf("\nfunc F%d%s\n", i, function)
		pairs = append(pairs, fmt.Sprintf("{\"F%d\", old0.F%[1]d, new0.F%[1]d},\n", i))
	}
	dir := module(t, "1.26")
	path := filepath.Join(dir, "new/p/p.go")
	write(t, filepath.Join(dir, "old/p/p.go"), source)
	write(t, path, source)
	f := force(t, gotool.Selection{WorkDir: dir, Patterns: []string{"./new/p"}},
		func(rule, _ string) bool { return rule == name })
	if f.applied[name] < fewest {
		t.Errorf("only %v are rewritten", f.applied)
	}
	write(t, path, string(f.edits[path]))
	differ(t, dir, []string{importBoth(0, "p")}, pairs)
}

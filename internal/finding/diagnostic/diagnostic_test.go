package diagnostic

import (
	"encoding/json"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
)

func odd() []Diagnostic {
	return []Diagnostic{{
		File: "a b,c:d%.go", Line: 3, Column: 2, Level: Note, Rule: "rule", About: "about",
		Message: "100% of {0}\n::error::[x](http://example.com)\x1b[2J",
	}}
}

func inCheckout(t *testing.T) {
	root := t.TempDir()
	for _, dir := range []string{".git", "sub"} {
		if err := os.Mkdir(filepath.Join(root, dir), 0o700); err != nil {
			t.Fatal(err)
		}
	}
	t.Chdir(filepath.Join(root, "sub"))
}

func TestTextStaysText(t *testing.T) {
	inCheckout(t)
	var lines, commands, log strings.Builder
	if err := WriteLines(&lines, odd()); err != nil || lines.String() != `a b,c:d%.go:3:2: 100% of {0} ::error::[x](http://example.com)\x1b[2J (rule)`+"\n" {
		t.Errorf("got %q, %v", lines.String(), err)
	}
	const want = `::notice file=sub/a b%2Cc%3Ad%25.go,line=3,endLine=3,col=2,title=hotpath rule::100%25 of {0}%0A::error::[x](http://example.com)\x1b[2J`
	if err := WriteGitHub(&commands, odd()); err != nil || commands.String() != want+"\n" {
		t.Errorf("got %q, %v", commands.String(), err)
	}
	if err := WriteSARIF(&log, odd(), nil, "v1"); err != nil || !json.Valid([]byte(log.String())) {
		t.Fatalf("got %s, %v", log.String(), err)
	}
	for _, part := range []string{`"uri": "sub/a%20b,c:d%25.go"`, `of {{0}}\n::error::[x\\](http`} {
		if !strings.Contains(log.String(), part) {
			t.Errorf("%s is not in %s", part, log.String())
		}
	}
}

func TestReplacementsGiveTheNewText(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	words := []string{"a\n", "b\r\n", "\n", "@@ -1,1 +1,1 @@\n", "é\n", "c\n", "d\n"}
	for range 2000 {
		old := []string{"package p\n"}
		for range random.IntN(40) {
			old = append(old, words[random.IntN(len(words))])
		}
		now := slices.Clone(old)
		for range 1 + random.IntN(3) {
			at := 1 + random.IntN(len(now))
			now = slices.Replace(now, at, min(len(now), at+random.IntN(3)), words[:random.IntN(3)]...)
		}
		if random.IntN(4) == 0 {
			old, now = append(old, "}"), append(now, "}")
		}
		before, after := strings.Join(old, ""), strings.Join(now, "")
		for _, r := range slices.Backward(replacements([]byte(before), []byte(after))) {
			region := r["deletedRegion"].(object)
			end := region["endLine"].(int) // up to the end of that line, unless it has a column
			if region["endColumn"] == 1 {
				end--
			}
			old = slices.Replace(old, region["startLine"].(int)-1, end, r["insertedContent"].(object)["text"].(string))
		}
		if got := strings.Join(old, ""); got != after {
			t.Fatalf("%q became %q, and not %q", before, got, after)
		}
	}
}

func TestFingerprintsAreDistinct(t *testing.T) {
	var log strings.Builder
	err := WriteSARIF(&log, []Diagnostic{{ID: "ab", Line: 1}, {ID: "ab", Line: 2}}, nil, "test")
	if err != nil || strings.Count(log.String(), `"ab"`) != 1 || strings.Count(log.String(), `"ab-2"`) != 1 {
		t.Errorf("got %v and\n%s", err, &log)
	}
}

package verify

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"example.com/hotpath/internal/gocode/gotool"
	"example.com/hotpath/internal/sys/notice"
)

// The flaky tests fail by a count of their runs, which they keep on the disk.
const unsteadyTests = `package p

import (
	"os"
	"testing"
)

func runs(t *testing.T) int {
	name := t.Name() + side
	marks, _ := os.ReadFile(name)
	os.WriteFile(name, append(marks, 0), 0o666)
	return len(marks) + 1
}

func check(t *testing.T, ok bool) {
	if !ok {
		t.Error("wrong")
	}
}

func TestPasses(t *testing.T)      {}
func TestBroken(t *testing.T)      { t.Fail() }
func TestFlaky(t *testing.T)       { check(t, runs(t)%3 != 0) }
func TestOnce(t *testing.T)        { check(t, side == "old" || runs(t) != 3) }
func TestNewlyFlaky(t *testing.T)  { check(t, side == "old" || runs(t)%2 == 0) }
func TestSeldom(t *testing.T)      { check(t, side == "old" || runs(t)%10 != 3) }
func TestTable(t *testing.T) {
	t.Run("broken", func(t *testing.T) { t.Fail() })
	t.Run("newly", func(t *testing.T) { check(t, side == "old") })
}
func TestPanics(t *testing.T)      { panic("always") }
func TestAfterAPanic(t *testing.T) { check(t, side == "old") }
`

func TestWhoseFaultAFailureIs(t *testing.T) {
	dir := t.TempDir()
	for name, text := range map[string]string{
		"go.mod": "module p\ngo 1.24\n", "p.go": "package p\nconst side = `old`\n", "p_test.go": unsteadyTests,
	} {
		if err := os.WriteFile(filepath.Join(dir, name), []byte(text), 0o666); err != nil {
			t.Fatal(err)
		}
	}
	packages, err := gotool.List(t.Context(), []string{dir})
	if err != nil {
		t.Fatal(err)
	}
	edits := gotool.Edits{filepath.Join(packages[0].Dir, "p.go"): []byte("package p\nconst side = `new`\n")}
	tester := newTester(notice.Quiet())
	tester.patience = time.Hour
	tests, err := tester.compare(t.Context(), packages, nil, edits, false)
	if err != nil {
		t.Fatal(err)
	}
	for _, c := range []struct {
		got  []FailedTest
		want []string
	}{
		{tests.Failed, []string{"TestAfterAPanic", "TestNewlyFlaky", "TestTable/newly"}},
		{tests.Unsure, []string{"TestSeldom"}},
		{tests.SetAside, []string{"TestBroken", "TestFlaky", "TestOnce", "TestPanics", "TestTable/broken"}},
	} {
		if !slices.EqualFunc(c.got, c.want, func(got FailedTest, want string) bool { return got.Name == want }) {
			t.Errorf("got %v, want %v", c.got, c.want)
		}
	}
}

func TestATimeLimitNamesTheTestThatHangs(t *testing.T) {
	b := &testBinary{failures: map[string]int{}, outputs: map[string]string{}}
	names := b.note("panic: test timed out after 10s\n\trunning tests:\n" +
		"\t\tTestA (10s)\n\t\tTestA/b (10s)\n\ngoroutine 7 [running]:\n")
	if !slices.Equal(names, []string{"TestA/b"}) || b.crashed != "TestA/b" ||
		!strings.HasPrefix(b.outputs["TestA/b"], timedOut) {
		t.Errorf("got %q, %q, %q", names, b.crashed, b.outputs)
	}
}

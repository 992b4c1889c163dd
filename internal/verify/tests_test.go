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

func compareSides(t *testing.T, tester *tester, source string) Tests {
	dir := t.TempDir()
	for name, text := range map[string]string{
		"go.mod": "module p\ngo 1.24\n", "p.go": "package p\nconst side = `old`\n", "p_test.go": source,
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
	tests, err := tester.compare(t.Context(), packages, nil, edits, false)
	if err != nil {
		t.Fatal(err)
	}
	return tests
}

func TestWhoseFaultAFailureIs(t *testing.T) {
	tester := newTester(0, notice.Quiet())
	tester.patience = time.Hour
	tests := compareSides(t, tester, unsteadyTests)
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

func TestTestsThatNeverEndStillShowAFailure(t *testing.T) {
	tester := newTester(0, notice.Quiet())
	tester.limit, tester.longest = 2*time.Second, 2*time.Second
	tests := compareSides(t, tester, `package p

import ("testing"; "time")

func TestFirst(t *testing.T) { if side != "old" { t.Fail() } }
func TestLong(t *testing.T)  { time.Sleep(time.Hour) }
`)
	if len(tests.Failed) != 1 || tests.Failed[0].Name != "TestFirst" {
		t.Errorf("the failures are %v", tests.Failed)
	}
	if len(tests.SetAside) != 1 || !strings.Contains(tests.SetAside[0].Reason, "takes over 2s") {
		t.Errorf("set aside are %v", tests.SetAside)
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

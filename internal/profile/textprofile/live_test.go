package textprofile

import (
	"bufio"
	"bytes"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"reflect"
	"runtime"
	"slices"
	"strings"
	"syscall"
	"testing"

	"example.com/hotpath/internal/profile"
)

// TestLiveProcess reads what a real program prints. GOTOOLCHAIN picks its Go.
func TestLiveProcess(t *testing.T) {
	subject := filepath.Join(t.TempDir(), "subject.exe")
	if output, err := exec.Command("go", "build", "-o", subject, "./testdata/subject").CombinedOutput(); err != nil {
		t.Fatalf("%v\n%s", err, output)
	}
	for _, c := range []struct{ action, traceback, debug string }{
		{"dump", "", ""}, {"dump", "", ",tracebackancestors=5"}, {"dump", "system", ""},
		{"panic", "all", ""}, {"panic", "system", ""}, {"wait", "", ""}, {"wait", "crash", ""},
	} {
		t.Run(c.action+" "+c.traceback+c.debug, func(t *testing.T) {
			command := exec.CommandContext(t.Context(), subject, c.action)
			command.Dir = t.TempDir() // for a core file
			command.Env = append(os.Environ(), "GOTRACEBACK="+c.traceback, "GODEBUG=tracebacklabels=1"+c.debug)
			checkLiveDump(t, dumpOf(t, command))
		})
	}
	t.Run("debug=1", func(t *testing.T) { checkLiveProfiles(t, subject) })
}

func dumpOf(t *testing.T, command *exec.Cmd) string {
	if command.Args[1] == "wait" && runtime.GOOS == "windows" {
		t.Skip("Windows has no SIGQUIT")
	}
	var dump strings.Builder
	command.Stderr = &dump
	stdout, err := command.StdoutPipe()
	if err == nil {
		err = command.Start()
	}
	if err == nil && bufio.NewScanner(stdout).Scan() { // it is ready
		err = command.Process.Signal(syscall.SIGQUIT)
	}
	if err != nil {
		t.Fatal(err)
	}
	_ = command.Wait() // most of these runs end in a crash
	return dump.String()
}

func checkLiveDump(t *testing.T, dump string) {
	ids := map[string]bool{}
	for line := range strings.Lines(dump) {
		if words := strings.Fields(line); strings.HasPrefix(line, "goroutine ") && words[1] != "0" {
			ids[words[1]] = true
		}
	}
	p := parse(t, dump)
	if total := p.Samples.Sum(0); total != int64(len(ids)) || len(p.Defects) > 0 {
		t.Errorf("got %d goroutines and the defects %q, want %d and none, from\n%s", total, p.Defects, len(ids), dump)
	}
	for _, want := range []struct {
		count int64
		words []string
	}{
		{3, []string{"main.receive ", "main.go:23+ < main.worker ", "state=chan receive", "created_by=main.start.func1", `job=a "b", c]: é`, "label.state=mine"}},
		{1, []string{"main.pinned ", "state=select (no cases)", "locked_to_thread=true", "created_by=main.start"}},
		{1, []string{"[frames elided] < main.deep "}},
		{1, []string{"main.main "}},
	} {
		var count int64
		for i := range p.Samples.Len() {
			sample := fmt.Sprint(strings.Join(frames(p, i), " < "), labels(p, i))
			if !slices.ContainsFunc(want.words, func(word string) bool { return !strings.Contains(sample, word) }) {
				count += p.Samples.Value(i, 0)
			}
		}
		if count != want.count {
			t.Errorf("got %d goroutines with %q, want %d, in\n%s", count, want.words, want.count, describe(p))
		}
	}
}

func checkLiveProfiles(t *testing.T, subject string) {
	command := exec.Command(subject, "profiles")
	command.Dir = t.TempDir()
	names, err := command.Output()
	if err != nil {
		t.Fatal(err)
	}
	for i, name := range strings.Fields(string(names)) {
		t.Run(name, func(t *testing.T) {
			text, want := steadyPair(t, filepath.Join(command.Dir, fmt.Sprint(i)))
			got := parse(t, text)
			if !slices.Equal(got.SampleTypes, want.SampleTypes) || got.PeriodType != want.PeriodType || got.Period != want.Period || len(got.Defects) > 0 {
				t.Errorf("got %+v with the defects %q, want %+v", got.Header, got.Defects, want.Header)
			}
			if name == "goroutine" {
				checkChannelWaits(t, text, want)
			}
			gotSums, wantSums := sums(got), sums(want)
			for stack := range wantSums {
				if !slices.Equal(gotSums[stack], wantSums[stack]) {
					t.Errorf("got %v, want %v, for %s", gotSums[stack], wantSums[stack], stack)
				}
			}
			if len(gotSums) != len(wantSums) || len(gotSums) == 0 {
				t.Errorf("got %d stacks, want %d", len(gotSums), len(wantSums))
			}
		})
	}
}

// checkChannelWaits holds the text's labels to the runtime's frames in the protobuf.
func checkChannelWaits(t *testing.T, text string, protobuf *profile.Profile) {
	count := func(p *profile.Profile, words ...string) (n int64) {
		for i := range p.Samples.Len() {
			sample := fmt.Sprint(frames(p, i), labels(p, i))
			if slices.ContainsFunc(words, func(word string) bool { return strings.Contains(sample, word) }) {
				n += p.Samples.Value(i, 0)
			}
		}
		return n
	}
	if got, want := count(parse(t, text), "waits_in=channel"), count(protobuf, "runtime.chanrecv", "runtime.block"); got != want || want != 6 {
		t.Errorf("%d goroutines wait on a channel, want %d and 6, in\n%s", got, want, text)
	}
}

// steadyPair returns a text, and the protobuf that was true before and after it.
func steadyPair(t *testing.T, stem string) (string, *profile.Profile) {
	for try := range 3 {
		var files [3][]byte
		for step := range files {
			var err error
			if files[step], err = os.ReadFile(fmt.Sprintf("%s-%d.%d", stem, try, step)); err != nil {
				t.Fatal(err)
			}
		}
		before, beforeErr := profile.Decode(bytes.NewReader(files[0]))
		after, afterErr := profile.Decode(bytes.NewReader(files[2]))
		if beforeErr != nil || afterErr != nil {
			t.Fatal(beforeErr, afterErr)
		}
		if reflect.DeepEqual(sums(before), sums(after)) {
			return string(files[1]), before
		}
	}
	t.Fatal("the profile never held still")
	return "", nil
}

// sums adds up the values by stack and labels. It leaves out what rightly differs
// between the forms: the runtime's frames at the leaf, which the text may hide,
// the shapes in generic names, threadcreate's padding with nameless frames, and
// the empty samples that writing a heap profile adds to it.
func sums(p *profile.Profile) map[string][]int64 {
	result := map[string][]int64{}
	for i := range p.Samples.Len() {
		if !slices.ContainsFunc(p.Samples.Values(i, nil), func(v int64) bool { return v != 0 }) {
			continue
		}
		stack := slices.DeleteFunc(frames(p, i), func(frame string) bool { return frame == "" })
		if shown := slices.IndexFunc(stack, func(frame string) bool {
			return !strings.HasPrefix(frame, "runtime.") && !strings.HasPrefix(frame, "internal/runtime/")
		}); shown > 0 {
			stack = stack[shown:]
		}
		for j, frame := range stack {
			if name, _, generic := strings.Cut(frame, "["); generic {
				stack[j] = name + frame[strings.LastIndexByte(frame, ']')+1:]
			}
		}
		key := fmt.Sprint(strings.Join(stack, " < "), slices.DeleteFunc(labels(p, i), func(l string) bool { return l == "waits_in=channel" }))
		if result[key] == nil {
			result[key] = make([]int64, len(p.SampleTypes))
		}
		for j, value := range p.Samples.Values(i, nil) {
			result[key][j] += value
		}
	}
	return result
}

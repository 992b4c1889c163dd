package capture

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"testing"
	"time"

	"example.com/hotpath/internal/data/recording"
	"example.com/hotpath/internal/gocode/gotool"
	"example.com/hotpath/internal/profile"
	"example.com/hotpath/internal/sys/notice"
)

func buildSubject(t *testing.T, o ProgramOptions) program {
	t.Helper()
	return buildProgram(t, "testdata/subject", o)
}

// buildProgram builds a program with the probe, to be run many times.
func buildProgram(t *testing.T, dir string, o ProgramOptions) program {
	t.Helper()
	packages, err := gotool.List(t.Context(), []string{dir})
	if err != nil {
		t.Fatal(err)
	}
	p := program{Package: packages[0], ProgramOptions: o, recording: new(recording.Recording)}
	t.Cleanup(p.recording.Close)
	if err := p.build(t.Context()); err != nil {
		t.Fatal(err)
	}
	if p.publicOnly != o.publicOnly || p.streams == o.publicOnly {
		t.Fatalf("%s is not a known toolchain; see what it has changed in privateDeclarations and streamDeclarations", p.recording.GoVersion)
	}
	return p
}

// rerun runs a built program afresh. In its arguments, PROBE stands for the probe's folder.
func rerun(t *testing.T, p program, args ...string) (r *recording.Recording, output string, err error) {
	t.Helper()
	var out strings.Builder
	p.folder, p.recording = t.TempDir(), &recording.Recording{GoVersion: "go1.99"}
	p.Stdin, p.Stdout, p.Stderr = strings.NewReader("some input\n"), &out, &out
	for _, arg := range args {
		p.Args = append(p.Args, strings.Replace(arg, "PROBE", p.folder, 1))
	}
	if err = p.run(t.Context()); err == nil {
		err = p.harvest(t.Context())
	}
	return p.recording, out.String(), err
}

func hasFunction(p *profile.Profile, part string) bool {
	return p != nil && slices.ContainsFunc(p.Functions, func(f profile.Function) bool { return strings.Contains(f.Name, part) })
}

func warningCodes(r *recording.Recording) string {
	var codes []string
	for _, w := range r.Warnings {
		codes = append(codes, w.Code)
	}
	return strings.Join(codes, " ")
}

func checkProfiles(t *testing.T, r *recording.Recording) {
	t.Helper()
	for _, kind := range recording.Types() {
		p := r.Profiles[kind]
		if p == nil || hasFunction(p, probePrefix) || hasFunction(p, "runtime/pprof.") {
			t.Errorf("the %s profile is missing, or shows the probe", kind)
		}
	}
	if !hasFunction(r.Profiles[recording.CPU], "main.work") {
		t.Error("the CPU profile lacks main.work")
	}
}

func TestProfilesSurviveEachEnd(t *testing.T) {
	subject := buildSubject(t, ProgramOptions{})
	text, _ := os.ReadFile("testdata/subject/main.go")
	place := func(code string) string {
		before, _, _ := strings.Cut(string(text), code)
		return fmt.Sprintf("%s/main.go:%d", filepath.ToSlash(subject.Dir), 1+strings.Count(before, "\n"))
	}
	for _, c := range []struct {
		args             []string
		status           int
		output, warnings string
	}{
		{args: []string{"return"}},
		{args: []string{"goexit"}},
		{args: []string{"recur"}},
		{args: []string{"exec"}},
		{[]string{"reset"}, 128 + 15, "", "program-failed"},
		{[]string{"exit"}, 3, "", "program-failed"},
		{[]string{"fatal"}, 1, "no good", "program-failed"},
		{[]string{"panic"}, 2, place(`panic("no luck")`), "program-failed"},
		{[]string{"crash", "PROBE", "panic"}, 2, "panic: elsewhere", "program-failed incomplete"},
		{[]string{"crash", "PROBE", "fatal"}, 2, "fatal error: sync: unlock of unlocked mutex", "program-failed incomplete"},
		{[]string{"crash", "PROBE", "kill"}, 128 + 9, "", "program-failed incomplete"},
		{[]string{"deadlock"}, 2, "all goroutines are asleep - deadlock!\n\ngoroutine 1 [chan receive]", "program-failed"},
		{args: []string{"doze"}},
		{[]string{"echo", "-o", "a b"}, 0, place("goruntime.Caller") + ` ["-o" "a b"]` + "\nsome input\n", ""},
		{[]string{"spawn"}, 0, `probe=""`, ""},
	} {
		t.Run(c.args[0], func(t *testing.T) {
			if runtime.GOOS == "windows" && (c.args[0] == "exec" || c.args[0] == "reset" || slices.Contains(c.args, "kill")) {
				t.Skip("there is neither exec nor SIGTERM")
			}
			r, output, err := rerun(t, subject, c.args...)
			if err != nil || r.ExitStatus != c.status || !strings.Contains(output, c.output) || warningCodes(r) != c.warnings {
				t.Fatalf("error %v, status %d, warnings %v, output\n%s", err, r.ExitStatus, r.Warnings, output)
			}
			if c.args[0] == "crash" {
				checkProfiles(t, r)
				if !hasFunction(r.Profiles[recording.Goroutine], "main.main") || !strings.HasPrefix(r.Warnings[1].Message, "the CPU profile lacks ") {
					t.Errorf("the goroutine profile lacks main.main, or the warnings do not say what is lost: %v", r.Warnings)
				}
				return
			}
			if strings.Contains(output, probePrefix) && c.args[0] == "deadlock" {
				t.Errorf("the probe shows in\n%s", output)
			}
			checkProfiles(t, r)
			if !hasFunction(r.Profiles[recording.Heap], "main.work") {
				t.Error("the heap profile lacks main.work")
			}
		})
	}

	t.Run("profiles itself and crashes", func(t *testing.T) {
		r, output, err := rerun(t, subject, "self-crash", "PROBE", "panic")
		if err != nil || warningCodes(r) != "program-failed incomplete" {
			t.Fatalf("error %v, warnings %v, output\n%s", err, r.Warnings, output)
		}
		checkProfiles(t, r)
	})

	t.Run("profiles itself", func(t *testing.T) {
		path := filepath.Join(t.TempDir(), "own.pb.gz")
		r, output, err := rerun(t, subject, "self", path)
		if err != nil || r.ExitStatus != 0 || len(r.Warnings) > 0 {
			t.Fatalf("error %v, warnings %v, output\n%s", err, r.Warnings, output)
		}
		checkProfiles(t, r)
		if theirs, err := takeProfile(path); !hasFunction(theirs, "main.work") {
			t.Errorf("the program's own profile lacks main.work: %v", err)
		}
	})
}

// The stretches of a program that is killed have neither gaps nor overlaps.
func TestKilledProgramKeepsItsCPUTime(t *testing.T) {
	if runtime.GOOS != "linux" {
		t.Skip("only Linux samples each thread evenly")
	}
	start := time.Now()
	r, output, err := rerun(t, buildProgram(t, "testdata/subject/killed", ProgramOptions{}), "PROBE")
	used, parseErr := time.ParseDuration(strings.TrimSpace(output))
	if err != nil || parseErr != nil {
		t.Fatalf("error %v, output\n%s", err, output)
	}
	cpu := r.Profiles[recording.CPU]
	if sampled := time.Duration(cpu.Total("cpu")); sampled < used*6/10 || sampled > used*13/10 {
		t.Errorf("the program used %v, and its profile has %v", used, sampled)
	}
	if time.Duration(cpu.DurationNanos) > time.Since(start) {
		t.Errorf("the profile lasts %v", time.Duration(cpu.DurationNanos))
	}
}

func TestLimitEndsAProgram(t *testing.T) {
	for _, publicOnly := range []bool{false, true} {
		subject := buildSubject(t, ProgramOptions{Limit: time.Second, Trace: true, publicOnly: publicOnly})
		r, output, err := rerun(t, subject, "wait")
		if err != nil || r.ExitStatus != 0 || len(r.Warnings) > 0 || !hasFunction(r.Profiles[recording.Goroutine], "main.main") {
			t.Fatalf("error %v, status %d, warnings %v, output\n%s", err, r.ExitStatus, r.Warnings, output)
		}
		checkProfiles(t, r)
		if trace, _ := os.ReadFile(r.Trace); !strings.HasPrefix(string(trace), "go 1.") {
			t.Errorf("the trace is %.20q", trace)
		}
	}
}

func TestUnknownToolchainGetsAFallback(t *testing.T) {
	subject := buildSubject(t, ProgramOptions{publicOnly: true})
	for _, mode := range []string{"return", "panic"} {
		r, _, err := rerun(t, subject, mode)
		if err != nil || strings.Contains(warningCodes(r), "incomplete") {
			t.Fatalf("%s: error %v, warnings %v", mode, err, r.Warnings)
		}
		checkProfiles(t, r)
	}
	// Whether something was saved before os.Exit depends on the machine's speed.
	r, _, err := rerun(t, subject, "exit")
	if message := fmt.Sprint(err, r.Warnings); r.ExitStatus != 3 || !strings.Contains(message, "with go1.99, hotpath may miss os.Exit") {
		t.Errorf("status %d, and %s", r.ExitStatus, message)
	}
}

// Both programs send themselves SIGTERM, where the probe has not taken over os/signal's loop.
func TestSignalsWithoutInterception(t *testing.T) {
	if runtime.GOOS == "windows" {
		t.Skip("there is no SIGTERM to send")
	}
	for dir, publicOnly := range map[string]bool{"nohandler": true, "earlyhandler": false} {
		r, output, err := rerun(t, buildProgram(t, "testdata/subject/"+dir, ProgramOptions{publicOnly: publicOnly}))
		if err != nil || r.ExitStatus != 143 || warningCodes(r) != "program-failed" || len(r.Profiles) != len(recording.Types()) {
			t.Errorf("%s: error %v, status %d, warnings %v, output\n%s", dir, err, r.ExitStatus, r.Warnings, output)
		}
	}
}

func TestToolchainIsKnownByItsDeclarations(t *testing.T) {
	subject := gotool.Package{}
	toolchain, err := subject.Toolchain(t.Context())
	if err != nil {
		t.Fatal(err)
	}
	for _, c := range []struct {
		old, new string
		known    bool
	}{
		{"// func to run", "// another comment", true},
		{"RunOnFailure bool", "RunOnFailure, Early bool", false},
		{"numSig = 65", "numSig = 650", false},
		{"	sync.Mutex\n", "	sync.RWMutex\n", false},
	} {
		goroot := t.TempDir()
		for name := range privateDeclarations() {
			text, _ := os.ReadFile(filepath.Join(toolchain.GOROOT, "src", name))
			path := filepath.Join(goroot, "src", name)
			if err := errors.Join(os.MkdirAll(filepath.Dir(path), 0o700), os.WriteFile(path, []byte(strings.Replace(string(text), c.old, c.new, 1)), 0o600)); err != nil {
				t.Fatal(err)
			}
		}
		if declares(goroot, privateDeclarations()) != c.known {
			t.Errorf("with %q, known is not %t", c.new, c.known)
		}
	}
}

// Real files, in all their shapes, keep every line where it is.
func TestInstrumentingMovesNoLine(t *testing.T) {
	toolchain, err := new(gotool.Package).Toolchain(t.Context())
	if err != nil {
		t.Fatal(err)
	}
	paths, _ := filepath.Glob(filepath.Join(toolchain.GOROOT, "src/cmd/*/*.go"))
	changedFiles, lenders := 0, 0
	for _, path := range paths {
		text, _ := os.ReadFile(path)
		changed, lends := instrument(text)
		if changed == nil {
			continue
		}
		if changedFiles++; lends {
			lenders++
		}
		before, after := strings.Split(string(text), "\n"), strings.Split(string(changed), "\n")
		if !slices.EqualFunc(before, after, func(a, b string) bool { return a == b || strings.Contains(b, probePrefix) }) {
			t.Errorf("%s: lines have moved", path)
		}
	}
	if changedFiles < 10 || lenders == 0 {
		t.Errorf("only %d files were changed, and %d use the profiler", changedFiles, lenders)
	}
}

func TestProgramOfTheToolchain(t *testing.T) {
	packages, err := gotool.List(t.Context(), []string{"cmd/gofmt"})
	if err != nil {
		t.Fatal(err)
	}
	var out strings.Builder
	o := ProgramOptions{Stdin: strings.NewReader("package p\nvar  x=1"), Stdout: &out, Stderr: &out}
	r, err := Program(t.Context(), packages[0], o, notice.Quiet())
	if err != nil {
		t.Fatal(err)
	}
	defer r.Close()
	if out.String() != "package p\n\nvar x = 1\n" || len(r.Profiles) != len(recording.Types()) || len(r.Warnings) > 0 {
		t.Errorf("%d profiles, warnings %v, output %q", len(r.Profiles), r.Warnings, out.String())
	}
}

package perfevent

import (
	"bufio"
	"bytes"
	"errors"
	"math"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"
	"syscall"
	"testing"
	"time"

	"example.com/hotpath/internal/data/recording"
	"example.com/hotpath/internal/profile"
	"example.com/hotpath/internal/sys/notice"
)

// counts returns the samples of each stack that ends in package main, and their sum.
func counts(p *profile.Profile) (byStack map[string]float64, all float64) {
	byStack = map[string]float64{}
	for i := range p.Samples.Len() {
		var names []string
		for _, id := range p.Samples.Stack(i, nil) {
			for _, line := range p.Locations[id].Lines {
				names = append(names, p.Functions[line.Function].Name)
			}
		}
		if stack := strings.Join(names, " "); strings.HasPrefix(stack, "main.") {
			byStack[stack], all = byStack[stack]+float64(p.Samples.Value(i, 0)), all+float64(p.Samples.Value(i, 0))
		}
	}
	return byStack, all
}

// A starter sets the program to work when sampling begins.
type starter struct {
	notice.Reporter
	start func() error
}

func (s starter) Progress(string) func() {
	_ = s.start()
	return func() {}
}

func TestAStrippedProgramAgreesWithItsOwnProfile(t *testing.T) {
	if runtime.GOARCH != "amd64" {
		t.Skip("elsewhere a leaf without a frame loses its caller")
	}
	binary := filepath.Join(t.TempDir(), "spin")
	build := exec.Command("go", "build", "-ldflags=-s -w", "-o", binary, "./testdata/spin")
	if output, err := build.CombinedOutput(); err != nil {
		t.Fatalf("%v\n%s", err, output)
	}
	var written bytes.Buffer
	cmd := exec.CommandContext(t.Context(), binary)
	cmd.Env, cmd.Stdout = []string{"GODEBUG=asyncpreemptoff=1"}, &written
	input, inputErr := cmd.StdinPipe()
	messages, messagesErr := cmd.StderrPipe()
	if err := errors.Join(inputErr, messagesErr, cmd.Start()); err != nil {
		t.Fatal(err)
	}
	_, _ = bufio.NewReader(messages).ReadString('\n')
	r, err := Record(t.Context(), cmd.Process.Pid, 5*time.Minute, starter{notice.Quiet(), input.Close})
	if err != nil && strings.Contains(err.Error(), "perf_event_open") {
		t.Skip(err)
	} else if err := errors.Join(err, cmd.Wait()); err != nil {
		t.Fatal(err)
	}
	own, err := profile.Decode(&written)
	if err != nil {
		t.Fatal(err)
	}

	want, m := counts(own)
	got, n := counts(r.Profiles[recording.CPU])
	for _, stack := range []string{
		"main.leaf main.heavy main.main.func1", "main.leaf main.light main.main.func1",
		"main.inlined main.light main.main.func1",
	} {
		const deviations = 5
		share := (got[stack] + want[stack]) / (n + m)
		if got[stack] == 0 || math.Abs(got[stack]/n-want[stack]/m) > deviations*math.Sqrt(share*(1-share)*(1/n+1/m)) {
			t.Errorf("%s has %v of %v samples, and %v of %v in the program's own profile", stack, got[stack], n, want[stack], m)
		}
		delete(got, stack)
	}
	for stack, samples := range got {
		if samples > n/20 {
			t.Errorf("%s has %v of %v samples", stack, samples, n)
		}
	}
	if cpu := float64(r.Profiles[recording.CPU].Total("cpu")) / float64(own.Total("cpu")); cpu < 0.5 || cpu > 2 {
		t.Errorf("the CPU time is %.2f times the program's own figure", cpu)
	}
}

func TestARefusalNamesTheSetting(t *testing.T) {
	if err := refusal(syscall.EACCES, "4"); !strings.Contains(err.Error(), "kernel.perf_event_paranoid is 4") {
		t.Error(err)
	}
}

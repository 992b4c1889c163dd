package heap

import (
	"bufio"
	"errors"
	"flag"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"example.com/hotpath/internal/profile/memory"
)

//nolint:gochecknoglobals // package flag must see it before the tests run
var snapshots = flag.Int("snapshots", 10, "of the busy process")

func TestMain(m *testing.M) {
	if os.Getenv("STOP_CAT") != "" {
		stopCat()
	}
	m.Run()
}

// stopCat starts cat on its own input and output, and keeps it stopped for ever.
func stopCat() {
	cat := exec.Command("cat")
	cat.Stdin, cat.Stdout = os.Stdin, os.Stdout
	err := cat.Start()
	p := &Process{pid: cat.Process.Pid}
	if err == nil {
		p.process, err = memory.OpenProcess(p.pid)
	}
	if err == nil {
		err = p.whileStopped(func([]thread) {
			fmt.Printf("%c\n", memory.State(p.pid))
			time.Sleep(time.Hour)
		})
	}
	fmt.Println(err)
	os.Exit(1)
}

func TestAProcessGoesOnIfWeAreKilled(t *testing.T) {
	catsInput, input, inputErr := os.Pipe()
	output, catsOutput, outputErr := os.Pipe()
	tracer := exec.Command(os.Args[0])
	tracer.Env, tracer.Stdin, tracer.Stdout = append(os.Environ(), "STOP_CAT=1"), catsInput, catsOutput
	if err := errors.Join(inputErr, outputErr, tracer.Start(), catsInput.Close(), catsOutput.Close()); err != nil {
		t.Fatal(err)
	}
	defer input.Close() // which ends cat
	defer output.Close()
	lines := bufio.NewReader(output)
	state, _ := lines.ReadString('\n')
	fmt.Fprintln(input, "alive")
	if err := tracer.Process.Kill(); err != nil || tracer.Wait() == nil {
		t.Fatal("the tracer was not killed:", err)
	}
	if strings.Contains(state, "may not be traced") {
		t.Skip(state)
	} else if state != "t\n" {
		t.Fatalf("the state of cat was %q, and not that of a stopped tracee", state)
	}
	_ = output.SetReadDeadline(time.Now().Add(time.Minute))
	if echo, err := lines.ReadString('\n'); echo != "alive\n" {
		t.Errorf("cat answers %q, %v", echo, err)
	}
}

// TestABusyProcess takes snapshots while maps grow, stacks move, threads start and the collector runs.
func TestABusyProcess(t *testing.T) {
	binary := filepath.Join(t.TempDir(), "busy")
	if output, err := exec.Command("go", "build", "-o", binary, "./testdata/busy").CombinedOutput(); err != nil {
		t.Fatalf("%v\n%s", err, output)
	}
	cmd := exec.CommandContext(t.Context(), binary)
	input, inputErr := cmd.StdinPipe()
	output, outputErr := cmd.StdoutPipe()
	if err := errors.Join(inputErr, outputErr, cmd.Start()); err != nil {
		t.Fatal(err)
	}
	_, _ = bufio.NewReader(output).ReadString('\n')
	p, err := Open(cmd.Process.Pid)
	if err != nil {
		t.Fatal(err)
	}
	defer p.Close()

	_, err = p.snapshot(1<<20, true)
	if err == nil || !errors.Is(err, errNoRoom) && !strings.Contains(err.Error(), "traced") {
		t.Errorf("with 1 MB of room: %v", err)
	}
	for range *snapshots {
		s, err := p.Snapshot()
		if err != nil && strings.Contains(err.Error(), "may not be traced") {
			t.Skip(err)
		} else if err != nil {
			t.Fatal(err)
		}
		h, err := s.Analyze(t.Context())
		if err != nil {
			t.Fatal(err)
		}
		if h.Bytes < 16<<20 || h.Bytes > 20<<20 {
			t.Errorf("the live heap is %d bytes, want 16 MB and a little", h.Bytes)
		}
	}
	if err := errors.Join(input.Close(), cmd.Wait()); err != nil {
		t.Errorf("the process has come to harm: %v", err)
	}
}

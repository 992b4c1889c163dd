package proc

import (
	"bufio"
	"context"
	"fmt"
	"io"
	"os"
	"os/exec"
	"strings"
	"syscall"
	"testing"
	"time"
)

// TestMain lets the test binary stand for hotpath: it runs a line, with a scratch folder.
func TestMain(m *testing.M) {
	ServeAsKeeper()
	if len(os.Args) != 3 || os.Args[1] != "job" {
		m.Run()
		return
	}
	ctx, release := WithKeeper(context.Background())
	defer release()
	folder, err := Scratch(ctx)
	if err != nil {
		panic(err)
	}
	cmd := Shell(ctx, os.Args[2])
	cmd.Dir, cmd.Stdout = folder, os.Stdout
	_ = cmd.Run()
}

// escapes are ways to start a process in the background, which says when it is ready.
func escapes() map[string]string {
	const sleeper = `sh -c 'echo ready; exec sleep 300'`
	return map[string]string{
		"in the group":          sleeper + " &",
		"without the mark":      "(env -i " + sleeper + " &);",
		"in its own session":    "setsid " + sleeper + " &",
		"as a daemon":           "(setsid " + sleeper + " &);",
		"known by its parent":   "(env -i setsid " + sleeper + "; :) &",
		"deaf to other signals": "(trap '' TERM HUP INT; " + sleeper + ") &",
	}
}

// awaitReady reads the first line of an output, and returns a check that nothing holds it open.
func awaitReady(t *testing.T, output *os.File) (checkGone func()) {
	t.Helper()
	_ = output.SetReadDeadline(time.Now().Add(time.Minute))
	lines := bufio.NewReader(output)
	if line, err := lines.ReadString('\n'); line != "ready\n" {
		t.Fatalf("it began with %q: %v", line, err)
	}
	return func() {
		t.Helper()
		defer output.Close()
		if _, err := io.ReadAll(lines); err != nil {
			t.Errorf("a process lives on: %v", err)
		}
	}
}

func TestNothingOutlivesSIGKILL(t *testing.T) {
	for name, line := range escapes() {
		t.Run(name, func(t *testing.T) {
			temp := t.TempDir() + "/not UTF-8 \xff"
			if err := os.Mkdir(temp, 0o700); err != nil {
				t.Fatal(err)
			}
			output, input, _ := os.Pipe()
			job := exec.Command(os.Args[0], "job", "touch file; "+line+" sleep 300")
			job.Env, job.Stdout, job.SysProcAttr = append(job.Environ(), "TMPDIR="+temp), input, ownGroup()
			if err := job.Start(); err != nil {
				t.Fatal(err)
			}
			input.Close()
			checkGone := awaitReady(t, output)
			if made, _ := os.ReadDir(temp); len(made) != 1 {
				t.Errorf("the job made %v", made)
			}
			_ = syscall.Kill(-job.Process.Pid, syscall.SIGKILL) // its whole group, as timeout(1) does
			_ = job.Wait()
			checkGone()
			for start := time.Now(); syscall.Rmdir(temp) != nil; time.Sleep(10 * time.Millisecond) {
				if time.Since(start) > time.Minute {
					t.Fatal("the scratch folder stays")
				}
			}
		})
	}
}

func TestFamilyEndsWithItsCommand(t *testing.T) {
	for name, line := range escapes() {
		for _, cancels := range []bool{false, true} {
			t.Run(fmt.Sprint(name, cancels), func(t *testing.T) {
				bystander := Shell(t.Context(), "cat")
				keepOpen, _ := bystander.StdinPipe()
				ctx, cancel := context.WithCancel(t.Context())
				defer cancel()
				output, input, _ := os.Pipe()
				cmd := Shell(ctx, line+" cat")
				cmd.Stdout = input
				orders, _ := cmd.StdinPipe()
				if bystander.Start() != nil || cmd.Start() != nil {
					t.Fatal("sh does not start")
				}
				input.Close()
				checkGone := awaitReady(t, output)
				if cancels {
					cancel()
				} else {
					orders.Close()
				}
				_ = cmd.Wait()
				checkGone()
				keepOpen.Close()
				if err := bystander.Wait(); err != nil {
					t.Errorf("another family was hit: %v", err)
				}
			})
		}
	}
}

func TestOutputKeepsComplaints(t *testing.T) {
	out, err := Shell(t.Context(), "echo out; echo bad >&2; exit 3").Output()
	exit, _ := err.(*exec.ExitError) //nolint:errorlint // it must be that very type
	if string(out) != "out\n" || exit == nil || strings.TrimSpace(string(exit.Stderr)) != "bad" {
		t.Errorf("output %q, error %v", out, err)
	}
}

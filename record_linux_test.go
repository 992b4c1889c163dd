package main

import (
	"bufio"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"testing"
	"time"

	"golang.org/x/sys/unix"

	"example.com/hotpath/internal/data/recording"
	"example.com/hotpath/internal/profile"
)

// openTerminal returns the two ends of a new pseudo-terminal.
func openTerminal(t *testing.T) (keyboard, terminal *os.File) {
	t.Helper()
	keyboard, err := os.OpenFile("/dev/ptmx", os.O_RDWR|syscall.O_NOCTTY, 0)
	if err != nil {
		t.Skip("there are no pseudo-terminals:", err)
	}
	t.Cleanup(func() { keyboard.Close() })
	number, err := unix.IoctlGetInt(int(keyboard.Fd()), unix.TIOCGPTN)
	if err == nil {
		err = unix.IoctlSetPointerInt(int(keyboard.Fd()), unix.TIOCSPTLCK, 0)
	}
	if err == nil {
		terminal, err = os.OpenFile(fmt.Sprint("/dev/pts/", number), os.O_RDWR|syscall.O_NOCTTY, 0)
	}
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { terminal.Close() })
	return keyboard, terminal
}

func TestRecordedProgramGetsEachSignalOnce(t *testing.T) {
	type action func(pid int, keyboard io.Writer)
	toUs := func(sig syscall.Signal) action { return func(pid int, _ io.Writer) { _ = syscall.Kill(pid, sig) } }
	toGroup := func(sig syscall.Signal) action { return func(pid int, _ io.Writer) { _ = syscall.Kill(-pid, sig) } }
	typing := func(keys string) action { return func(_ int, keyboard io.Writer) { fmt.Fprint(keyboard, keys) } }
	const once = "signals: 1\n"
	for _, c := range []struct {
		name, mode string
		onTerminal bool
		act        action
		status     int
		output     string
	}{
		{"SIGINT", "wait", false, toUs(syscall.SIGINT), 130, ""},
		{"SIGTERM leaves no orphan", "orphan", false, toUs(syscall.SIGTERM), 143, ""},
		{"SIGTERM handled", "handle", false, toUs(syscall.SIGTERM), 7, once},
		{"SIGINT to the group handled", "handle", false, toGroup(syscall.SIGINT), 7, once},
		{"handler raises it again", "handle-reraise", false, toUs(syscall.SIGINT), 130, ""},
		{"terminal is read", "read", true, typing("hello\n"), 0, `read "hello\n"` + "\n"},
		{"Ctrl-C", "orphan", true, typing("\x03"), 130, ""},
		{"Ctrl-C handled", "handle", true, typing("\x03"), 7, once},
		{"Ctrl-C and the handler is removed", "handle-once", true, typing("\x03"), 0, once},
		{"SIGINT handled on a terminal", "handle", true, toUs(syscall.SIGINT), 7, once},
		{"SIGTERM to the group on a terminal", "handle", true, toGroup(syscall.SIGTERM), 7, once},
	} {
		t.Run(c.name, func(t *testing.T) {
			t.Parallel()
			dir, scratch := filepath.Join(t.TempDir(), "out"), t.TempDir()
			cmd := exec.Command("hotpath", "record", "-o", dir, "internal/measure/capture/testdata/subject", "--", c.mode)
			cmd.Env = append(cmd.Environ(), recording.CacheVariable+"=off", "TMPDIR="+scratch)
			cmd.SysProcAttr = &syscall.SysProcAttr{Setsid: true, Setctty: c.onTerminal}
			var keyboard io.Writer
			if c.onTerminal {
				keyboard, cmd.Stdin = openTerminal(t)
			}
			stdout, _ := cmd.StdoutPipe()
			if err := cmd.Start(); err != nil {
				t.Fatal(err)
			}
			defer time.AfterFunc(90*time.Second, func() { _ = cmd.Process.Kill(); stdout.Close() }).Stop()

			lines := bufio.NewReader(stdout)
			if line, _ := lines.ReadString('\n'); line != "ready\n" {
				t.Errorf("the program began with %q", line)
			}
			c.act(cmd.Process.Pid, keyboard)
			output, err := io.ReadAll(lines) // which ends only when every process that has the pipe is gone
			if _ = cmd.Wait(); err != nil || string(output) != c.output || cmd.ProcessState.ExitCode() != c.status {
				t.Errorf("%v, error %v, output %q", cmd.ProcessState, err, output)
			}

			r, err := recording.Open(dir)
			if err != nil {
				t.Fatal(err)
			}
			if !slices.ContainsFunc(r.Profiles[recording.CPU].Functions, func(f profile.Function) bool { return f.Name == "main.work" }) {
				t.Error("the CPU profile lacks main.work")
			}
			if len(r.Warnings) > 0 && !strings.HasSuffix(c.mode, "reraise") {
				t.Errorf("warnings: %v", r.Warnings)
			}
			if left, _ := os.ReadDir(scratch); len(left) > 0 {
				t.Errorf("%s was left behind", left[0].Name())
			}
		})
	}
}

package usage

import (
	"errors"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"testing"
)

const (
	childVariable = "MEASURE_TEST_CHILD"
	childBytes    = 128 << 20
	childStatus   = 3
)

// TestMain lets the test binary be its own child.
func TestMain(m *testing.M) {
	switch os.Getenv(childVariable) {
	case "grow":
		memory := make([]byte, childBytes)
		for i := 0; i < len(memory); i += 64 {
			memory[i] = 1
		}
		runtime.KeepAlive(memory)
	case "fail":
		os.Exit(childStatus)
	default:
		m.Run()
	}
}

func child(t *testing.T, role string) *exec.Cmd {
	self, err := os.Executable()
	if err != nil {
		t.Fatal(err)
	}
	cmd := exec.Command(self)
	cmd.Env = append(os.Environ(), childVariable+"="+role)
	return cmd
}

func TestRunMeasuresTheChild(t *testing.T) {
	usage, err := Run(child(t, "grow"))
	if err != nil {
		t.Fatal(err)
	}
	// The upper bound leaves room for the race detector, and catches a wrong unit.
	if usage.PeakBytes < childBytes || usage.PeakBytes > 15*childBytes {
		t.Errorf("peak is %d bytes for a child that touched %d", usage.PeakBytes, childBytes)
	}
	if usage.CPU <= 0 || usage.Wall <= 0 {
		t.Errorf("no time was measured: %+v", usage)
	}
}

func TestRunReportsFailure(t *testing.T) {
	usage, err := Run(child(t, "fail"))
	if exit, ok := errors.AsType[*exec.ExitError](err); !ok || exit.ExitCode() != childStatus {
		t.Errorf("got error %v, want status %d", err, childStatus)
	}
	if usage.PeakBytes == 0 {
		t.Errorf("a failed command lost its usage: %+v", usage)
	}
	if _, err := Run(exec.Command(filepath.Join(t.TempDir(), "missing"))); err == nil {
		t.Error("a missing program gave no error")
	}
}

package main

import (
	"errors"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/rogpeppe/go-internal/testscript"

	"example.com/hotpath/internal/sys/proc"
	"example.com/hotpath/internal/testkit/proftest"
)

func TestMain(m *testing.M) {
	proc.ServeAsKeeper()
	testscript.Main(m, map[string]func(){"hotpath": main})
}

// TestScripts runs the scripts in testdata/script, which use hotpath as a user does.
func TestScripts(t *testing.T) {
	goEnv := []string{"GOCACHE", "GOMODCACHE", "GOROOT", "GOFLAGS", "GOTOOLCHAIN", "GOPROXY", "GOSUMDB"}
	values, err := exec.Command("go", append([]string{"env"}, goEnv...)...).Output()
	if err != nil {
		t.Fatal(err)
	}
	checkout, err := os.Getwd()
	if err != nil {
		t.Fatal(err)
	}
	pgo, newerGo := proftest.CompilerProfile(t), os.Getenv("HOTPATH_TEST_NEWER_GO")
	clients := os.Getenv("HOTPATH_TEST_CLIENTS") // as .ci/run installs them
	testscript.Run(t, testscript.Params{
		Dir: "testdata/script",
		Setup: func(env *testscript.Env) error {
			for i, value := range strings.Split(string(values), "\n")[:len(goEnv)] {
				env.Setenv(goEnv[i], value)
			}
			env.Setenv("HOME", env.WorkDir)
			env.Setenv("CHECKOUT", checkout)
			env.Setenv("PGO", pgo)
			env.Setenv("NEWER_GO", newerGo)
			env.Setenv("CLIENTS", clients)
			env.Setenv("PATH_OF_HOTPATH", filepath.SplitList(env.Getenv("PATH"))[0])
			return nil
		},
		Condition: func(name string) (bool, error) {
			switch name {
			case "newer-go":
				return newerGo != "", nil
			case "clients":
				return clients != "", nil
			}
			return false, errors.New("there is no such condition")
		},
		Cmds: map[string]func(*testscript.TestScript, bool, []string){"await": await},
	})
}

// await waits until a file exists.
func await(ts *testscript.TestScript, _ bool, args []string) {
	for deadline := time.Now().Add(2 * time.Minute); time.Now().Before(deadline); time.Sleep(20 * time.Millisecond) {
		if _, err := os.Stat(ts.MkAbs(args[0])); err == nil {
			return
		}
	}
	ts.Fatalf("%s did not appear", args[0])
}

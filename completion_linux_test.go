package main

import (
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
)

// TestTabCompletesInRealShells types into each shell on a terminal, set up as the help says.
func TestTabCompletesInRealShells(t *testing.T) {
	cases := []struct{ typed, want string }{
		{"expl", "explain"},
		{"explain . -bencht", "explain,.,-benchtime"},
		{"pprof --diff_", "pprof,--diff_base"},
		{"compare -format ma", "compare,-format,markdown"},
		{"compare -format=ma", "compare,-format=markdown"},
		{"help rule regexp-c", "help,rule,regexp-compile"},
		{"pprof -top my", "pprof,-top,my prófile.pb.gz"},
		{"pprof -base=my", "pprof,-base=my prófile.pb.gz"},
	}
	for name, shell := range map[string]struct {
		command []string
		setUp   string
	}{
		"bash":       {[]string{"bash", "--norc"}, `eval "$(hotpath completion bash)"`},
		"zsh":        {[]string{"zsh", "-f", "-o", "emacs"}, `eval "$(hotpath completion zsh)"`},
		"zsh, saved": {[]string{"zsh", "-f", "-o", "emacs"}, `mkdir f; hotpath completion zsh >f/_hotpath; fpath+=($PWD/f); autoload compinit; compinit -u`},
		"fish":       {[]string{"fish", "--no-config"}, `hotpath completion fish | source`},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			if _, err := exec.LookPath(shell.command[0]); err != nil {
				t.Skip(err)
			}
			dir := t.TempDir()
			if err := os.WriteFile(filepath.Join(dir, "my prófile.pb.gz"), nil, 0o666); err != nil {
				t.Fatal(err)
			}
			keys, want := shell.setUp+"\n", []string{}
			for _, c := range cases {
				// Tab; then Ctrl-A, to make the line save its own words.
				keys += "hotpath " + c.typed + "\t\x01printf >>words ,%s \n"
				want = append(want, c.want)
			}
			screen := typeInto(t, dir, shell.command, keys+"exit\n")
			words, _ := os.ReadFile(filepath.Join(dir, "words"))
			if got := strings.Split(string(words), ",hotpath,")[1:]; !slices.Equal(got, want) {
				t.Errorf("the lines became\n%q, want\n%q\nThe screen:\n%q", got, want, screen)
			}
		})
	}
}

// typeInto runs a command on a terminal until it ends, and returns what it showed.
func typeInto(t *testing.T, dir string, command []string, keys string) string {
	keyboard, terminal := openTerminal(t)
	cmd := exec.Command(command[0], command[1:]...)
	cmd.Dir, cmd.Env = dir, []string{"PATH=" + os.Getenv("PATH"), "HOME=" + dir, "TERM=dumb", "LANG=C.UTF-8"}
	cmd.Stdin, cmd.Stdout, cmd.Stderr = terminal, terminal, terminal
	cmd.SysProcAttr = &syscall.SysProcAttr{Setsid: true, Setctty: true}
	if err := cmd.Start(); err != nil {
		t.Fatal(err)
	}
	terminal.Close()
	defer time.AfterFunc(time.Minute, func() { _ = cmd.Process.Kill() }).Stop()
	fmt.Fprint(keyboard, keys)
	screen, _ := io.ReadAll(keyboard) // which fails when the terminal has no more users
	if err := cmd.Wait(); err != nil {
		t.Errorf("%s: %v", command[0], err)
	}
	return string(screen)
}

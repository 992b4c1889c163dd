package main

import (
	"context"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"
	"time"

	"example.com/hotpath/internal/sys/usage"
)

// A lab is a folder with hotpath and its inputs.
type lab struct {
	dir, hotpath string
	selected     *regexp.Regexp
	missed       bool
}

func newLab(dir string, selected *regexp.Regexp) (*lab, error) {
	dir, err := filepath.Abs(dir)
	if err != nil {
		return nil, err
	}
	l := &lab{dir: dir, hotpath: filepath.Join(dir, "hotpath.exe"), selected: selected}
	if out, err := exec.Command("go", "build", "-o", l.hotpath, "example.com/hotpath").CombinedOutput(); err != nil {
		return nil, fmt.Errorf("building hotpath: %w\n%s", err, out)
	}
	return l, nil
}

// input returns the path of an input. Another process writes it, as a child's
// peak memory is never less than its parent's.
func (l *lab) input(name string, count int) (string, error) {
	path := filepath.Join(l.dir, fmt.Sprint(strings.ReplaceAll(name, " ", "-"), "-", count))
	if _, err := os.Stat(path); err == nil {
		return path, nil
	}
	self, err := os.Executable()
	if err != nil {
		return "", err
	}
	draft, err := os.CreateTemp(l.dir, "")
	if err != nil {
		return "", err
	}
	cmd := exec.Command(self, "-write", name, "-n", strconv.Itoa(count))
	cmd.Stdout, cmd.Stderr = draft, os.Stderr
	err = cmd.Run()
	draft.Close()
	if err != nil {
		return "", fmt.Errorf("writing %s: %w", path, err)
	}
	return path, os.Rename(draft.Name(), path)
}

// measure runs a program in the folder, and returns what it said on standard error.
func (l *lab) measure(program string, args ...string) (usage.Usage, string, error) {
	const patience = time.Minute // what is quadratic would take hours
	ctx, cancel := context.WithTimeout(context.Background(), patience)
	defer cancel()
	var said strings.Builder
	cmd := exec.CommandContext(ctx, program, args...)
	cmd.Dir, cmd.Stderr = l.dir, &said
	usage, err := usage.Run(cmd)
	return usage, said.String(), err
}

// judge marks a figure that misses its target.
func (l *lab) judge(figure string, met bool) string {
	if met {
		return figure
	}
	l.missed = true
	return "**" + figure + ", missed**"
}

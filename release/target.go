package main

import (
	"bytes"
	"debug/buildinfo"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"time"
)

const mainPackage = "example.com/hotpath"

// A target is a system to build for.
type target struct{ goos, goarch string }

// archive builds hotpath, and gathers what goes with it.
func (t target) archive() (*archive, error) {
	binary, err := t.build()
	if err != nil {
		return nil, err
	}
	info, err := buildinfo.Read(bytes.NewReader(binary))
	if err != nil {
		return nil, err
	}
	notices, err := t.notices(info.GoVersion)
	if err != nil {
		return nil, err
	}
	a := &archive{
		folder: fmt.Sprintf("hotpath_%s_%s_%s", strings.Trim(info.Main.Version, "()"), t.goos, t.goarch),
		isZip:  t.goos == "windows",
		time:   commitTime(info),
		files:  []file{{"hotpath", 0o755, binary}, {"THIRD_PARTY_NOTICES.txt", 0o644, notices}},
	}
	if t.goos == "windows" {
		a.files[0].name += ".exe"
	}
	return a, nil
}

func (t target) build() ([]byte, error) {
	scratch, err := os.MkdirTemp("", "hotpath-release-")
	if err != nil {
		return nil, err
	}
	defer os.RemoveAll(scratch)
	path := filepath.Join(scratch, "hotpath")
	// The version comes from git. Where git cannot tell, it is "devel", and no error.
	stamp := fmt.Sprint("-buildvcs=", exec.Command("git", "rev-parse", "HEAD").Run() == nil)
	if _, err := t.runGo("build", stamp, "-trimpath", "-ldflags=-s -w", "-o", path, mainPackage); err != nil {
		return nil, err
	}
	return os.ReadFile(path)
}

// runGo overrides the builder's own settings, which could tie a release to their machine.
func (t target) runGo(args ...string) ([]byte, error) {
	cmd := exec.Command("go", args...)
	cmd.Env = append(cmd.Environ(), "GOOS="+t.goos, "GOARCH="+t.goarch, "CGO_ENABLED=0",
		"GOAMD64=v1", "GOARM64=v8.0", "GOFLAGS=-mod=readonly", "GOWORK=off")
	cmd.Stderr = os.Stderr
	out, err := cmd.Output()
	if err != nil {
		return nil, fmt.Errorf("go %s: %w", args[0], err)
	}
	return out, nil
}

// commitTime dates the files, so that one commit always gives the same bytes.
func commitTime(info *buildinfo.BuildInfo) time.Time {
	for _, setting := range info.Settings {
		if committed, err := time.Parse(time.RFC3339, setting.Value); setting.Key == "vcs.time" && err == nil {
			return committed
		}
	}
	return time.Date(1980, time.January, 1, 0, 0, 0, 0, time.UTC) // the earliest that zip can hold
}

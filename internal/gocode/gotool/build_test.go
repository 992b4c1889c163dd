package gotool

import "testing"

func TestFlagInGOFLAGS(t *testing.T) {
	for goflags, want := range map[string]string{
		"":                                 "",
		"-mod=mod --ldflags=-s":            "-s",
		"-ldflags=-s  -ldflags=-w":         "-w",
		`'-ldflags=-X main.v=1' -trimpath`: "-X main.v=1",
		`"-gcflags=-N -ldflags=-s" -race`:  "",
		"-mod=mod\n-ldflags=-s\t-race":     "-s",
	} {
		if got := (Toolchain{GOFLAGS: goflags}).flag("ldflags"); got != want {
			t.Errorf("GOFLAGS=%s gives %q, want %q", goflags, got, want)
		}
	}
}

package cli

import (
	"flag"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"example.com/hotpath/internal/testkit/proftest"
)

func TestEveryFlagOfPprofIsKnown(t *testing.T) {
	help, _ := exec.Command(string(proftest.FindPprof(t)), "-help").CombinedOutput()
	flags := flag.NewFlagSet("pprof", flag.ContinueOnError)
	pprofCommand().define(flags)
	listed := regexp.MustCompile(`(?m)^ +-(\w+)`).FindAllStringSubmatch(string(help), -1)
	if len(listed) < 70 {
		t.Fatalf("pprof's help lists only %d flags", len(listed))
	}
	ours, _, _ := hotpath("", "help", "pprof")
	for _, match := range listed {
		if flags.Lookup(match[1]) == nil || !strings.Contains(ours, "\n  -"+match[1]+" ") {
			t.Errorf("-%s is missing from the flags or from the help", match[1])
		}
	}
}

func TestFetchedProfilesAreMergedAndSaved(t *testing.T) {
	saved := t.TempDir()
	t.Setenv("PPROF_TMPDIR", saved)
	data := proftest.Encode(t, proftest.Random(5, 0))
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.URL.RequestURI() != "/debug/pprof/profile?seconds=3" || r.Header.Get("X-Key") != "open sesame" {
			http.Error(w, "not like that", http.StatusForbidden)
			return
		}
		_, _ = w.Write(data)
	}))
	defer server.Close()

	file := proftest.Save(t, proftest.Random(5, 0))
	want, _ := proftest.FindPprof(t).Run(t, "", "-top", file, file)
	got, stderr, status := hotpath("", "pprof", "-top", "-seconds=3", "-symbolize=local", "-H", "X-Key: open sesame", server.URL, server.URL)
	copies, _ := os.ReadDir(saved)
	if status != exitDone || got != want || len(copies) != 1 {
		t.Fatalf("status %d, %d copies\n%s%s\nwant\n%s", status, len(copies), stderr, got, want)
	}
	if again, _, _ := hotpath("", "pprof", "-top", filepath.Join(saved, copies[0].Name())); again != want {
		t.Errorf("the saved copy shows\n%s", again)
	}
	if _, stderr, status := hotpath("", "pprof", "-top", server.URL); status != exitError || !strings.Contains(stderr, "not like that") {
		t.Errorf("a refusal gives status %d and %q", status, stderr)
	}
}

func TestAllFramesIgnoresTheProfilesOwnList(t *testing.T) {
	everDropped := false
	for seed := range uint64(10) {
		p := proftest.Random(seed, 0)
		p.DropFrames, p.KeepFrames = "", ""
		want, _, _ := hotpath("", "pprof", "-traces", proftest.Save(t, p))
		p.DropFrames = `runtime\..*|.*[27]`
		file := proftest.Save(t, p)
		if got, stderr, _ := hotpath("", "pprof", "-traces", "-all_frames", file); got != want {
			t.Errorf("seed %d: got\n%s%s\nwant\n%s", seed, stderr, got, want)
		}
		dropped, _, _ := hotpath("", "pprof", "-traces", file)
		everDropped = everDropped || dropped != want
	}
	if !everDropped {
		t.Error("the list drops nothing")
	}
}

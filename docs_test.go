package main

import (
	"fmt"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"runtime"
	"strings"
	"testing"

	"example.com/hotpath/internal/sys/proc"
)

func readDoc(t *testing.T, path string) string {
	text, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	return strings.ReplaceAll(string(text), "\r\n", "\n")
}

// Each command of a guide succeeds, unless the guide shows its status, and names the first of the example's lines that the guide shows.
func TestGuides(t *testing.T) {
	if _, err := exec.LookPath("git"); err != nil || testing.Short() || runtime.GOOS == "windows" {
		t.Skip("it takes git, a shell and some time")
	}
	guides, _ := filepath.Glob("docs/guides/*.md")
	if len(guides) == 0 {
		t.Fatal("there are no guides")
	}
	for _, guide := range guides {
		t.Run(filepath.Base(guide), func(t *testing.T) {
			t.Parallel()
			var commands, outputs []string
			for _, block := range regexp.MustCompile("(?s)```console(\n.*?\n)```").FindAllStringSubmatch(readDoc(t, guide), -1) {
				for _, step := range strings.Split(block[1], "\n$ ")[1:] {
					command, output, _ := strings.Cut(step, "\n")
					if !strings.Contains(command, "holders") || mayTraceOthers() {
						commands, outputs = append(commands, command), append(outputs, output)
					}
				}
			}
			got := runInExample(t, commands)
			for i, command := range commands {
				want := regexp.MustCompile(`(checkout|receipt)\.go:\d+`).FindString(outputs[i])
				if command == "echo $?" {
					want = strings.TrimSpace(outputs[i])
				}
				showsStatus := i+1 < len(commands) && commands[i+1] == "echo $?"
				if !strings.Contains(got[i], want) || !showsStatus && !strings.HasSuffix(got[i], "status 0") {
					t.Errorf("$ %s\n%s\nThe guide has:\n%s", command, got[i], outputs[i])
				}
			}
		})
	}
}

func mayTraceOthers() bool {
	scope, _ := os.ReadFile("/proc/sys/kernel/yama/ptrace_scope")
	return runtime.GOOS == "linux" && runtime.GOARCH == "amd64" && (os.Getuid() == 0 || len(scope) == 0 || scope[0] == '0')
}

// runInExample runs commands in one shell, in a checkout of the guides' example. Each output ends with its status.
func runInExample(t *testing.T, commands []string) []string {
	dir := t.TempDir()
	for _, folder := range []string{"examples/shop", "examples/internal/service"} {
		if err := os.CopyFS(filepath.Join(dir, folder), os.DirFS(folder)); err != nil {
			t.Fatal(err)
		}
	}
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	address := listener.Addr().String()
	listener.Close()
	script := `printf 'module example.com/hotpath\n\ngo 1.26\n' >go.mod
git init -q && git add . && git -c user.name=test -c user.email=test@example.com -c commit.gpgsign=false commit -qm example
`
	start := "./shop -addr " + address + " 2>log &\nuntil grep -qs . log; do sleep 0.1; done"
	for _, command := range commands {
		command = strings.NewReplacer("localhost:8080", address, "./shop &", start).Replace(command)
		script += fmt.Sprintf("%s\ns=$?; printf 'status %%d\\f' $s; (exit $s)\n", command)
	}
	var output strings.Builder
	shell := proc.Command(t.Context(), "sh", "-c", script)
	shell.Dir, shell.Env = dir, append(os.Environ(), "HOTPATH_CACHE=off")
	shell.Stdout, shell.Stderr = &output, &output
	err = shell.Run()
	outputs := strings.Split(output.String(), "\f")
	if len(outputs) <= len(commands) {
		t.Fatalf("%v\n%s", err, &output)
	}
	return outputs
}

func TestLinksInTheManual(t *testing.T) {
	pages := []string{"README.md", "CHANGELOG.md", "examples/README.md"}
	for _, pattern := range []string{"docs/*.md", "docs/guides/*.md"} {
		found, _ := filepath.Glob(pattern)
		pages = append(pages, found...)
	}
	punctuation := regexp.MustCompile(`[^\w\n -]`)
	for _, page := range pages {
		for _, link := range regexp.MustCompile(`\]\(([^):#]*)#?([^):]*)\)`).FindAllStringSubmatch(readDoc(t, page), -1) {
			path := filepath.Join(filepath.Dir(page), link[1])
			if link[1] == "" {
				path = page
			}
			headings := strings.Join(regexp.MustCompile(`(?m)^#+ .*\n`).FindAllString(readDoc(t, path), -1), "")
			anchors := "\n" + strings.ReplaceAll(strings.ToLower(punctuation.ReplaceAllString(headings, "")), " ", "-")
			if link[2] != "" && !strings.Contains(anchors, "\n-"+link[2]+"\n") {
				t.Errorf("%s links to %s#%s, which is no heading", page, path, link[2])
			}
		}
	}
}

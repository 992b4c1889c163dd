// Advisor measures what the rules add to the time of hotpath explain, and what
// hotpath fix gains on the case studies. It prints tables in Markdown.
// Run it in the checkout. It takes about 10 minutes.
package main

import (
	"flag"
	"fmt"
	"log"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
)

func main() {
	log.SetFlags(0)
	part := flag.String("run", "explain,fix", "the tables to make")
	flag.Parse()
	if err := run(*part); err != nil {
		log.Fatal(err)
	}
}

// A lab is a temporary folder with hotpath in it.
type lab struct{ dir, hotpath string }

func run(parts string) error {
	dir, err := os.MkdirTemp("", "advisor-")
	if err != nil {
		return err
	}
	defer os.RemoveAll(dir)
	l := lab{dir, filepath.Join(dir, "hotpath.exe")}
	if _, err := output(".", "go", "build", "-o", l.hotpath, "example.com/hotpath"); err != nil {
		return err
	}
	if strings.Contains(parts, "explain") {
		if err := l.timeRules(); err != nil {
			return err
		}
	}
	if strings.Contains(parts, "fix") {
		return l.fixStudies()
	}
	return nil
}

func output(dir, name string, args ...string) ([]byte, error) {
	cmd := exec.Command(name, args...)
	var stderr strings.Builder
	cmd.Dir, cmd.Stderr, cmd.Env = dir, &stderr, append(os.Environ(), "HOTPATH_CACHE=off")
	out, err := cmd.Output()
	if err != nil {
		return nil, fmt.Errorf("%s: %w\n%s%s", cmd, err, out, &stderr)
	}
	return out, nil
}

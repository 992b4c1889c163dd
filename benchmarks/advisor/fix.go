package main

import (
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"time"
)

type fixed struct {
	Changes []struct {
		Rule    string
		Applied bool
	}
	Benchmarks []struct {
		Benchmark, Verdict string
		Speedup            float64
	}
	Patch string
}

// fixStudies lets hotpath write to a copy of the examples, and then runs all their tests there.
func (l lab) fixStudies() error {
	checkout := filepath.Join(l.dir, "checkout")
	err := errors.Join(os.CopyFS(filepath.Join(checkout, "examples"), os.DirFS("examples")),
		os.WriteFile(filepath.Join(checkout, "go.mod"), []byte("module example.com/hotpath\n\ngo 1.26\n"), 0o666))
	if err != nil {
		return err
	}
	targets := map[string]string{"leftpad Pad50": "10x", "leftpad Metric": "2x", "useragent Handler": "1.5x", "product Handler": "1,000x"}
	fmt.Println("| Study | Rewrites | Time taken | Benchmark | Faster | Target |\n|---|---|--:|---|--:|--:|")
	for _, study := range []string{"leftpad", "useragent", "product", "havlak"} {
		start := time.Now()
		slow, err := l.fix(checkout, study+"/slow")
		if err != nil {
			return err
		}
		var rules []string
		for _, c := range slow.Changes {
			if c.Applied {
				rules = append(rules, "`"+c.Rule+"`")
			}
		}
		head := fmt.Sprintf("| %s | %s | %.0f s", study, strings.Join(rules, ", "), time.Since(start).Seconds())
		if len(slow.Benchmarks) == 0 {
			fmt.Println(head, "| | | |")
		}
		for _, b := range slow.Benchmarks {
			fmt.Printf("%s | %s | %.1fx (%s) | %s |\n", head, b.Benchmark, b.Speedup, b.Verdict, targets[study+" "+b.Benchmark])
			head = "| | |"
		}
		if fast, err := l.fix(checkout, study+"/fast"); err != nil {
			return err
		} else if fast.Patch != "" {
			return fmt.Errorf("the fast %s has been changed:\n%s", study, fast.Patch)
		}
	}
	if _, err := output(checkout, "go", "test", "./examples/..."); err != nil {
		return err
	}
	fmt.Println("\nThe fast versions were left as they are, and all the tests of the examples pass.")
	return nil
}

func (l lab) fix(checkout, example string) (result fixed, err error) {
	out, err := output(checkout, l.hotpath, "fix", "-w", "-json", "-accept=map-scan-field", "./examples/"+example)
	if err != nil {
		return result, err
	}
	err = json.Unmarshal(out, &result)
	return result, err
}

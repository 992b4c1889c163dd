package mcp

import (
	"cmp"
	"fmt"
	"io"
	"net/netip"
	"net/url"
	"os"
	"slices"
	"strings"

	"example.com/hotpath/internal/sys/remote"
	"example.com/hotpath/internal/target"
)

// common are the arguments of every tool.
type common struct {
	Target string `json:"target,omitempty" jsonschema:"as on the command line, from the folder in which the server runs"`
	Skip   int    `json:"skip,omitempty" jsonschema:"list the last result from this item on, without running anything"`
}

func (c common) skip() int { return c.Skip }

// workload are the arguments that say what to run of a package.
type workload struct {
	common
	Bench string   `json:"bench,omitempty" jsonschema:"only the benchmarks that match this regexp, as in go test -bench"`
	Args  []string `json:"args,omitempty" jsonschema:"run the main package with these arguments, in place of benchmarks"`
	Main  bool     `json:"main,omitempty" jsonschema:"run the main package, though it has no arguments"`
	Tags  string   `json:"tags,omitempty" jsonschema:"build tags, with commas"`
}

// target returns the workload as a target. The protocol has the standard streams, so a program gets none.
func (c call) target(w workload) (t target.Target, err error) {
	t = target.Target{Args: w.Args, Main: w.Main, Stdout: io.Discard, Stderr: io.Discard}
	t.Stdin, t.Bench.Pattern = strings.NewReader(""), cmp.Or(w.Bench, target.EveryBenchmark)
	if w.Tags != "" {
		t.BuildFlags = []string{"-tags=" + w.Tags}
	}
	t.Names, err = c.names(cmp.Or(strings.TrimSpace(w.Target), "."))
	return t, err
}

// names splits a target at its spaces, unless it is one path, and refuses what the server may not open.
func (c call) names(text string) ([]string, error) {
	names := strings.Fields(text)
	if _, err := os.Stat(text); err == nil {
		names = []string{text}
	}
	for _, name := range names {
		if strings.HasPrefix(name, "-") {
			return nil, fmt.Errorf("the target has %q, and takes no flags or standard input; use the tool's other arguments", name)
		}
		// Opening a pipe cannot be cancelled, and /dev/stdin would swallow the client's requests.
		if info, err := os.Stat(name); err == nil && !info.IsDir() && !info.Mode().IsRegular() {
			return nil, fmt.Errorf("%s is a pipe or a device; save it as a file first", name)
		}
		u, err := remote.ParseURL(name)
		if err != nil && strings.Contains(name, "://") { // such as a store's
			if u, err = url.Parse(name); err != nil {
				return nil, fmt.Errorf("%s is a malformed URL", remote.ShowUnparsed(name))
			}
		}
		if err != nil {
			continue
		} else if err := c.checkHost(u); err != nil {
			return nil, err
		}
	}
	return names, nil
}

// checkHost goes by the name alone. What another name resolves to may change before it is dialled.
func (c call) checkHost(u *url.URL) error {
	host := u.Hostname()
	address, err := netip.ParseAddr(host)
	isLoopback := host == "" || strings.EqualFold(host, "localhost") || err == nil && address.IsLoopback()
	isAllowed := slices.ContainsFunc(c.hosts, func(allowed string) bool {
		return strings.EqualFold(strings.Trim(allowed, "[]"), host) || strings.EqualFold(allowed, remote.Address(u))
	})
	if !isLoopback && !isAllowed {
		return fmt.Errorf("%s is not on loopback; to allow it, the user must start the server as hotpath mcp -allow-host %[1]s", host)
	}
	return nil
}

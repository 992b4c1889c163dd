package gotool

import (
	"cmp"
	"context"
	"math"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"example.com/hotpath/internal/sys/proc"
)

// TestCommand runs a test binary of the package as go test would: in its folder,
// with the same environment, and with the test flags of GOFLAGS before args.
func (p *Package) TestCommand(ctx context.Context, t Toolchain, binary string, args ...string) *proc.Cmd {
	words := slices.Concat(splitQuoted(t.flag("exec")), []string{binary}, t.testFlags(), args)
	cmd := proc.Command(ctx, words[0], words[1:]...)
	cmd.Dir, cmd.Unmarked = p.Dir, true
	path := strings.TrimSuffix(filepath.Join(t.GOROOT, "bin")+string(os.PathListSeparator)+os.Getenv("PATH"), string(os.PathListSeparator))
	cmd.Env = append(cmd.Environ(), "PATH="+path) // Environ adds PWD
	if t.isCached(t.GOROOT) {                     // go sets it when it hands over to a downloaded toolchain
		cmd.Env = append(cmd.Env, "GOROOT="+t.GOROOT)
	}
	return cmd
}

// testFlags leaves out those that say how often to run, in what order and with which profiles.
func (t Toolchain) testFlags() []string {
	flags := []string{"-test.paniconexit0", "-test.timeout=" + defaultTestTimeout.String()}
	for _, name := range []string{"short", "v", "cpu", "parallel", "skip", "timeout", "fullpath"} {
		value := t.testFlag(name)
		if name == "cpu" { // a benchmark has one result
			value, _, _ = strings.Cut(value, ",")
		}
		if value != "" {
			flags = append(flags, "-test."+name+"="+value)
		}
	}
	return flags
}

func (t Toolchain) testFlag(name string) string { return cmp.Or(t.flag(name), t.flag("test."+name)) }

const defaultTestTimeout = 10 * time.Minute

// LongTimeout returns go test's default -timeout, or that of GOFLAGS if it is longer.
func (t Toolchain) LongTimeout() time.Duration {
	timeout, err := time.ParseDuration(t.testFlag("timeout"))
	if err == nil && timeout == 0 {
		return math.MaxInt64 / 2 // none, with room to add to it
	}
	return max(timeout, defaultTestTimeout)
}

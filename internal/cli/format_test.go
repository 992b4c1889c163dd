package cli

import (
	"strings"
	"testing"
)

func TestTwoFormatsAreAnErrorOfUsage(t *testing.T) {
	for _, command := range []string{"explain", "escape", "fix", "verify", "bench", "compare", "time"} {
		stdout, stderr, _ := hotpath("", command, "-format", "text", "-json", "missing")
		if !strings.Contains(stdout, `"code": "usage"`) || !strings.Contains(stderr, "both choose the output") {
			t.Errorf("%s gives\n%s%s", command, stdout, stderr)
		}
	}
}

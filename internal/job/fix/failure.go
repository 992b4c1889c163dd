package fix

import (
	"context"
	"fmt"
	"strings"
	"time"

	"example.com/hotpath/internal/gocode/gotool"
	"example.com/hotpath/internal/verify"
	"example.com/hotpath/internal/verify/behave"
)

// objection returns why a failure rejects a change, or "" if there is none.
func objection(f *verify.Failure, err error) (string, error) {
	switch {
	case f == nil:
		return "", err
	case f.Check == verify.Build:
		return "it does not build: " + firstComplaint(f.Output), err
	case f.Check == verify.Vet:
		return "vet objects: " + f.Output, err
	case f.Check == verify.Types:
		return fmt.Sprintf("it does not build for %s: %s", f.Target, f.Output), err
	case f.Check == verify.Race:
		return "a test failed under the race detector: " + firstComplaint(f.Output), err
	}
	return "a test failed: " + firstComplaint(f.Output), err
}

// compareBehaviour runs the old and the new functions on the same inputs, and returns why the change must be
// rejected, or "". An offer may differ on inputs that break its condition, so those are only shown.
func (s *session) compareBehaviour(ctx context.Context, edits gotool.Edits, isOffer bool, c *Change) (string, error) {
	const least, most = 2 * time.Second, 5 * time.Second
	functions, failure, err := s.checker.Compare(ctx, s.edits, edits, min(max(s.Budget/60, least), most))
	c.Functions = functions
	if len(functions) > 0 && functions[0].Verdict == behave.Differs && !isOffer {
		return functions[0].Name + " would behave differently", err
	}
	return objection(failure, err)
}

// firstComplaint picks the line of go's output that says most.
func firstComplaint(output string) string {
	for _, sign := range []string{"DATA RACE", "--- FAIL", "panic:", ".go:", ""} {
		for line := range strings.Lines(output) {
			if strings.Contains(line, sign) && !strings.HasPrefix(line, "#") {
				return strings.Trim(line, "- \t\r\n")
			}
		}
	}
	return "go printed nothing"
}

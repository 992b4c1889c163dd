package fix

import (
	"fmt"
	"slices"
	"strings"

	"example.com/hotpath/internal/verify"
)

// objection returns why the checker's failures reject a change, or "" if they only earn a warning.
func (s *session) objection(failures []verify.Failure, err error) (string, error) {
	for _, f := range failures {
		switch complaint := firstComplaint(f.Output); {
		case f.Check == verify.Build:
			return "it does not build: " + complaint, err
		case f.Check == verify.Vet:
			return "vet objects: " + f.Output, err
		case f.Check == verify.Types:
			return fmt.Sprintf("it does not build for %s: %s", f.Target, f.Output), err
		case f.Check == verify.Test && f.Preexisting:
			return "a test fails with and without it: " + complaint, err
		case f.Check == verify.Test:
			return "a test failed: " + complaint, err
		case !f.Preexisting:
			return "a test failed under the race detector: " + complaint, err
		default:
			s.Warnings.Add("no-race-detector", "shared state was tested without the race detector, under which even the unchanged tests do not pass: %s", complaint)
		}
	}
	return "", err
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

// excerpt keeps an error message to a screen.
func excerpt(output string) string {
	const most = 12
	lines := strings.Split(output, "\n")
	if i := slices.IndexFunc(lines, func(line string) bool { return strings.Contains(line, "--- FAIL") }); i > 0 {
		lines = lines[i:]
	}
	return strings.Join(lines[:min(len(lines), most)], "\n")
}

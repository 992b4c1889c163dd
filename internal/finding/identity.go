package finding

import (
	"crypto/sha256"
	"fmt"
	"regexp"
	"slices"
	"strings"
)

// Identify gives the findings of one report their IDs and columns. An ID goes by the function, the
// reason and the text of the line, so it outlasts edits that move the line.
func Identify(findings ...*Finding) {
	// The compiler numbers closures and init functions in the order of the source.
	ordinals := regexp.MustCompile(`(\.(func|gowrap|deferwrap)?\d+|-range\d+)+$`)
	seen := map[string]int{}
	for _, f := range findings {
		parts := []string{ordinals.ReplaceAllString(f.Function, ""), f.Label()}
		f.Column = 1
		if f.Source != nil && 0 < f.Line && f.Line <= len(f.Source.Lines) {
			line := f.Source.Lines[f.Line-1]
			f.Column += len(line) - len(strings.TrimLeft(line, " \t"))
			if !f.IsOfFunction {
				parts = append(parts, spelling(f.Source.Lines[:f.Line]))
			}
		}
		first := ID(parts...)
		f.ID = first
		if seen[first]++; seen[first] > 1 {
			f.ID = fmt.Sprint(first, "-", seen[first])
		}
	}
}

// ID returns a short name for whatever the parts describe.
func ID(parts ...string) string {
	sum := sha256.Sum256([]byte(strings.Join(parts, "\n")))
	return fmt.Sprintf("%x", sum[:6])
}

// spelling returns the last of some lines without its spaces, and how often its function has it.
func spelling(lines []string) string {
	squeeze := func(line string) string { return strings.Join(strings.Fields(line), "") }
	code, count := squeeze(lines[len(lines)-1]), 0
	for _, line := range slices.Backward(lines) {
		if squeeze(line) == code {
			count++
		}
		if strings.HasPrefix(line, "func ") {
			break
		}
	}
	return fmt.Sprint(code, " ", count)
}

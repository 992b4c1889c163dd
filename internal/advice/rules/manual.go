package rules

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"example.com/hotpath/internal/advice/rule"
)

// Help returns the explanation of a rule, for a terminal.
func Help(r rule.Rule) string {
	return fmt.Sprintf("%s: %s.\n\n%s\n", r.Name, r.Summary, strings.ReplaceAll(r.Doc, "\t", "    "))
}

// Index lists the rules, for a terminal.
func Index() string {
	var index strings.Builder
	for _, family := range families() {
		fmt.Fprintf(&index, "%s:\n", family[0].Family)
		for _, r := range family {
			fmt.Fprintf(&index, "  %-21s %s\n", r.Name, r.Summary)
		}
		index.WriteString("\n")
	}
	return index.String()
}

// Manual returns docs/rules.md.
func Manual() string {
	var list strings.Builder
	for _, family := range families() {
		fmt.Fprintf(&list, "\n## %s\n\n", family[0].Family)
		for _, r := range family {
			fmt.Fprintf(&list, "- `%s`: %s.\n", r.Name, r.Summary)
		}
	}
	return `<!-- Generated from internal/advice/rules by "go test ./internal/advice/rules -update". Do not edit. -->

# Rules

A rule is a known reason for being slow. [explain](explain.md) applies it only where the profile bears it out, and
[fix](fix.md#rewrites) has rewrites for some. ` + "`hotpath help rule NAME`" + ` explains each, with an example.
` + list.String()
}

// families groups the rules as the manual does.
func families() (groups [][]rule.Rule) {
	byFamily := map[rule.Family][]rule.Rule{}
	for _, r := range All() {
		byFamily[r.Family] = append(byFamily[r.Family], r)
	}
	for _, family := range slices.Sorted(maps.Keys(byFamily)) {
		groups = append(groups, byFamily[family])
	}
	return groups
}

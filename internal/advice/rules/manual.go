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
	var index, sections strings.Builder
	for _, family := range families() {
		fmt.Fprintf(&sections, "\n## %s\n", family[0].Family)
		for _, r := range family {
			fmt.Fprintf(&index, "| [`%[1]s`](#%[1]s) | %s |\n", r.Name, r.Summary)
			fmt.Fprintf(&sections, "\n### %s\n\n%s.\n\n%s\n", r.Name, r.Summary, markdown(r.Doc))
		}
	}
	return `<!-- Generated from internal/advice/rules by "go test ./internal/advice/rules -update". Do not edit. -->

# Rules

A rule is a known reason for being slow. [explain](explain.md#rules) applies it only where the profile bears it out, and
[fix](fix.md) has rewrites for some. ` + "`hotpath help rule NAME`" + ` prints the same text.

| Rule | What it finds |
|---|---|
` + index.String() + sections.String()
}

// markdown fences the examples of a Doc, and keeps its prose from being read as markup.
func markdown(doc string) string {
	var blocks []string
	for block := range strings.SplitSeq(doc, "\n\n") {
		if strings.HasPrefix(block, "\t") {
			block = "```go" + strings.ReplaceAll("\n"+block, "\n\t", "\n") + "\n```"
		} else {
			block = strings.NewReplacer("*", `\*`, "$", `\$`, "[", `\[`).Replace(block)
		}
		blocks = append(blocks, block)
	}
	return strings.ReplaceAll(strings.Join(blocks, "\n\n"), "\n```\n\n```go\n", "\n\n")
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

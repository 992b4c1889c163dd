package diagnostic

import (
	"bytes"
	"cmp"
	"fmt"
	"io"
	"maps"
	"math"
	"net/url"
	"slices"
	"strings"

	"github.com/rogpeppe/go-internal/diff"

	"example.com/hotpath/internal/sys/notice"
	"example.com/hotpath/internal/sys/term"
)

// An object is a part of a SARIF log. They nest too deeply for types to help a reader.
type object = map[string]any

// WriteSARIF prints a log of SARIF 2.1.0, with one run of that version of hotpath.
func WriteSARIF(w io.Writer, list []Diagnostic, warnings notice.Warnings, version string) error {
	root, rules, results, notifications := checkoutRoot(), []object{}, []object{}, []object{}
	seen := map[string]int{}
	for _, d := range list {
		if seen[d.ID]++; seen[d.ID] > 1 { // results with one fingerprint would be taken for one
			d.ID = fmt.Sprint(d.ID, "-", seen[d.ID])
		}
		index := slices.IndexFunc(rules, func(rule object) bool { return rule["id"] == d.Rule })
		if index < 0 {
			index, rules = len(rules), append(rules, object{
				"id": d.Rule, "shortDescription": text(d.About), "fullDescription": text(d.About),
				"help": text(cmp.Or(d.Help, d.About)), "properties": object{"tags": []string{"performance"}},
			})
		}
		result := object{
			"ruleId": d.Rule, "ruleIndex": index, "level": d.Level, "message": message(d.Message),
			"rank": math.Round(1000*min(max(d.Share, 0), 1)) / 10, "partialFingerprints": object{"hotpath/v1": d.ID},
		}
		if d.File != "" {
			line := max(d.Line, 1)
			result["locations"] = []object{{"physicalLocation": object{
				"artifactLocation": artifact(root, d.File),
				"region":           object{"startLine": line, "startColumn": max(d.Column, 1), "endLine": max(d.EndLine, line)},
			}}}
		}
		if changes := d.Fix.changes(root); changes != nil {
			result["fixes"] = []object{{"description": message(d.Fix.Summary), "artifactChanges": changes}}
		}
		results = append(results, result)
	}
	for _, warning := range warnings {
		notifications = append(notifications, object{"level": Warning, "message": message(warning.Message)})
	}
	return term.WriteJSON(w, object{
		"$schema": "https://docs.oasis-open.org/sarif/sarif/v2.1.0/errata01/os/schemas/sarif-schema-2.1.0.json",
		"version": "2.1.0",
		"runs": []object{{
			"tool":               object{"driver": object{"name": "hotpath", "version": version, "rules": rules}},
			"invocations":        []object{{"executionSuccessful": true, "toolExecutionNotifications": notifications}},
			"originalUriBaseIds": object{"SRCROOT": object{"uri": fileURL(strings.TrimSuffix(root, "/") + "/")}},
			"columnKind":         "unicodeCodePoints", // as only blanks come before a column, those are bytes too
			"results":            results,
		}},
	})
}

// text is a string in which SARIF would take single braces for a placeholder.
func text(s string) object {
	return object{"text": strings.NewReplacer("{", "{{", "}", "}}").Replace(s)}
}

// message is a text in which it would also take [a](b) for a link.
func message(s string) object { return text(strings.ReplaceAll(term.EscapeLines(s), "](", `\](`)) }

func artifact(root, file string) object {
	path, isBelow := fromRoot(root, file)
	if !isBelow {
		return object{"uri": fileURL(path)}
	}
	return object{"uri": (&url.URL{Path: path}).String(), "uriBaseId": "SRCROOT"}
}

func fileURL(path string) string {
	path = strings.ReplaceAll(path, `\`, "/")
	return (&url.URL{Scheme: "file", Path: "/" + strings.TrimPrefix(path, "/")}).String() // before a drive too
}

// changes returns nil if there is no fix, or if it adds a file, which SARIF cannot say.
func (f *Fix) changes(root string) (changes []object) {
	if f == nil {
		return nil
	}
	for _, path := range slices.Sorted(maps.Keys(f.After)) {
		if f.Before[path] == nil {
			return nil
		} else if list := replacements(f.Before[path], f.After[path]); list != nil {
			changes = append(changes, object{"artifactLocation": artifact(root, path), "replacements": list})
		}
	}
	return changes
}

// replacements turns each hunk of a diff into one, of whole lines.
func replacements(before, after []byte) (list []object) {
	oldLines, newLines := slices.Collect(bytes.Lines(before)), slices.Collect(bytes.Lines(after))
	for line := range strings.Lines(string(diff.Diff("", before, "", after))) {
		var oldStart, oldCount, newStart, newCount int
		if _, err := fmt.Sscanf(line, "@@ -%d,%d +%d,%d @@", &oldStart, &oldCount, &newStart, &newCount); err != nil {
			continue
		}
		// A hunk has lines of context, so neither side is empty.
		region := object{"startLine": oldStart, "startColumn": 1, "endLine": oldStart + oldCount, "endColumn": 1}
		if last := oldLines[oldStart+oldCount-2]; !bytes.HasSuffix(last, []byte("\n")) {
			region = object{"startLine": oldStart, "startColumn": 1, "endLine": oldStart + oldCount - 1}
		}
		inserted := bytes.Join(newLines[newStart-1:][:newCount], nil)
		list = append(list, object{"deletedRegion": region, "insertedContent": object{"text": string(inserted)}})
	}
	return list
}

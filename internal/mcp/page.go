package mcp

import (
	"encoding/json"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"example.com/hotpath/internal/sys/notice"
	"example.com/hotpath/internal/sys/term"
)

// These keep an answer to a few thousand tokens.
const (
	pageBytes = 5000 // of a list
	longText  = 2500 // characters of a summary, an error or a test
	shortText = 600  // of a sentence or two
)

// A footer ends every result.
type footer struct {
	More     int              `json:"more" jsonschema:"how many items of the list come after this page"`
	Warnings []notice.Warning `json:"warnings,omitempty" jsonschema:"why the result may be less than it seems"`
	Next     string           `json:"next" jsonschema:"what to do next"`
}

func (c call) footer(warnings notice.Warnings, next string) footer {
	const most = 5
	f := footer{Next: withArguments(next)}
	all := slices.Concat(c.Warnings(), warnings)
	for _, w := range all[:min(len(all), most)] {
		w.Message = term.Clip(withArguments(w.Message), shortText/2)
		f.Warnings = append(f.Warnings, w)
	}
	if len(all) > most {
		f.Warnings = append(f.Warnings, notice.Warningf("more-warnings", "%d more; the command shows them all", len(all)-most))
	}
	return f
}

// withArguments rewords a job's advice, which names the command's flags, with the arguments that a tool accepts.
func withArguments(advice string) string {
	return strings.NewReplacer("raise -budget", "raise budget_seconds", "with -bench", "with bench").Replace(advice)
}

// fit returns the items from skip on that fit a page, at least one, and tells the footer of the rest.
func fit[T any](items []T, skip int, f *footer) []T {
	rest, count, size := items[min(skip, len(items)):], 0, 0
	for _, item := range rest {
		text, _ := json.Marshal(item) // the SDK reports an item that cannot be
		if size += len(text); size > pageBytes && count > 0 {
			break
		}
		count++
	}
	if f.More = len(rest) - count; f.More > 0 {
		f.Next += fmt.Sprintf(" For %d more, call this tool again with skip=%d.", f.More, skip+count)
	}
	if skip > 0 {
		f.Warnings = nil
	}
	return append([]T{}, rest[:count]...)
}

// digest returns the start of a text report.
func digest(write func(io.Writer) error) string {
	var text strings.Builder
	_ = write(&text) // a Builder takes everything
	return term.Clip(strings.TrimSpace(text.String()), longText)
}

// runsCode describes a tool that runs the user's code, and itself changes none of their files.
func runsCode(contactsServers bool) *mcp.ToolAnnotations {
	return &mcp.ToolAnnotations{DestructiveHint: new(false), OpenWorldHint: &contactsServers}
}

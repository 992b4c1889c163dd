package explain

import (
	"fmt"
	"strings"

	"example.com/hotpath/internal/attribute"
	"example.com/hotpath/internal/sys/term"
	"example.com/hotpath/internal/sys/unit"
)

// A Change is what grew and what shrank of a sample type that has negative values.
type Change struct {
	Type      string `json:"type"`
	Unit      string `json:"unit"`
	Growth    int64  `json:"growth"`
	Shrinkage int64  `json:"shrinkage"` // negative
	Net       int64  `json:"net"`
}

// findChanges looks at every sample type, as a heap may shrink where no line allocated less.
func (a *analysis) findChanges(r *attribute.Run) error {
	for _, p := range r.Profiles() {
		changes, err := p.Changes()
		if err != nil {
			return err
		}
		for t, c := range changes {
			if c.Shrinkage < 0 {
				a.Changes = append(a.Changes, Change{p.SampleTypes[t].Name, p.SampleTypes[t].Unit, c.Growth, c.Shrinkage, c.Net()})
			}
		}
	}
	return nil
}

func (p *page) changes() {
	var rows [][]string
	for _, c := range p.Changes {
		signed := func(value int64) string {
			text := term.Escape(unit.Format(value, c.Unit, "auto"))
			if value > 0 {
				return "+" + text
			}
			return text
		}
		rows = append(rows, []string{
			fmt.Sprintf("Change in %s:", term.Escape(c.Type)), "growth", signed(c.Growth),
			" shrinkage", signed(c.Shrinkage), " net", signed(c.Net),
		})
	}
	for _, row := range term.Align(rows, "llrlrlr") {
		p.Println(strings.Join(row, " "))
	}
	if len(rows) > 0 {
		p.Println("")
	}
}

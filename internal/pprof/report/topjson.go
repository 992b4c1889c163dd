package report

import (
	"fmt"
	"io"
	"slices"
	"strings"

	"example.com/hotpath/internal/sys/notice"
	"example.com/hotpath/internal/sys/term"
)

type topDocument struct {
	Version  int             `json:"version"`
	Type     string          `json:"type"`
	Unit     string          `json:"unit"`
	Total    int64           `json:"total"`
	Rows     []topRow        `json:"rows"`
	Omitted  int             `json:"omitted"`
	Warnings notice.Warnings `json:"warnings"`
}

type topRow struct {
	Name      string   `json:"name"`
	Function  string   `json:"function,omitempty"`
	File      string   `json:"file,omitempty"`
	Line      int64    `json:"line,omitempty"`
	Address   string   `json:"address,omitempty"` // a number could lose digits in a JSON reader
	Inline    Inlining `json:"inline,omitempty"`
	Flat      int64    `json:"flat"`
	FlatShare float64  `json:"flat_share"`
	Cum       int64    `json:"cum"`
	CumShare  float64  `json:"cum_share"`
}

// WriteJSON prints the table as one JSON document, in the profile's own unit.
func (t Top) WriteJSON(w io.Writer, warnings notice.Warnings) error {
	v := t.View
	document := topDocument{
		Version:  1,
		Type:     v.Type().Name,
		Unit:     v.Type().Unit,
		Total:    v.Divide(v.Total),
		Rows:     make([]topRow, len(t.Vertices)),
		Omitted:  t.droppedNodes + t.eligible - len(t.Vertices),
		Warnings: warnings,
	}
	share := func(value int64) float64 {
		if v.Total == 0 {
			return 0
		}
		return float64(value) / float64(v.Total)
	}
	for i, vertex := range t.Vertices {
		flat, cum := vertex.Flat.Value(), vertex.Cum.Value()
		document.Rows[i] = topRow{
			Name: vertex.Title, Function: vertex.Name, File: vertex.File, Line: vertex.Line, Inline: t.inlining[vertex.id],
			Flat: v.Divide(flat), FlatShare: share(flat), Cum: v.Divide(cum), CumShare: share(cum),
		}
		if vertex.Address != 0 {
			document.Rows[i].Address = fmt.Sprintf("%#x", vertex.Address)
		}
	}
	for _, defect := range v.Defects {
		isSame := func(w notice.Warning) bool { return strings.HasSuffix(w.Message, defect) } // as it was said of its file
		document.Warnings = slices.DeleteFunc(document.Warnings, isSame)
		document.Warnings.Add("damaged-input", "%s", defect)
	}
	return term.WriteJSON(w, document)
}

package compare

import (
	"encoding/csv"
	"encoding/json"
	"io"
	"slices"
	"strconv"
	"strings"

	"example.com/hotpath/internal/sys/notice"
	"example.com/hotpath/internal/sys/term"
)

// A jsonRow has null for a number that is unknown or has no bound.
type jsonRow struct {
	Name      string   `json:"name"`
	Package   string   `json:"package,omitempty"`
	Source    string   `json:"source,omitempty"`
	Unit      string   `json:"unit"`
	Old       *float64 `json:"old"`
	New       *float64 `json:"new"`
	Ratio     *float64 `json:"ratio"`
	Low       *float64 `json:"low"`
	High      *float64 `json:"high"`
	Verdict   Verdict  `json:"verdict"`
	P         *float64 `json:"p,omitempty"`
	OldSpread *float64 `json:"old_spread,omitempty"`
	NewSpread *float64 `json:"new_spread,omitempty"`
	OldRuns   int      `json:"old_runs"`
	NewRuns   int      `json:"new_runs"`
	OldAtMost bool     `json:"old_at_most,omitempty"`
	NewAtMost bool     `json:"new_at_most,omitempty"`

	Instructions float64 `json:"instructions_ratio,omitempty"`
}

func orNull(x float64) *float64 {
	if !isFinite(x) {
		return nil
	}
	return &x
}

// MarshalJSON gives a row one form in every command's JSON.
func (r Row) MarshalJSON() ([]byte, error) {
	return json.Marshal(jsonRow{
		r.Name, r.Package, r.Source, r.Unit.Name, orNull(r.Old.Median), orNull(r.New.Median),
		orNull(r.Ratio), orNull(r.Low), orNull(r.High), r.Verdict, orNull(r.P),
		orNull(r.Old.Spread), orNull(r.New.Spread), r.Old.Runs, r.New.Runs, r.Old.AtMost, r.New.AtMost,
		r.Instructions,
	})
}

// WriteJSON prints the report as one JSON document.
func (r *Report) WriteJSON(w io.Writer) error {
	rows := append([]Row{}, r.Rows...)
	return term.WriteJSON(w, struct {
		Version    int             `json:"version"`
		Rows       []Row           `json:"rows"`
		Means      []Mean          `json:"geomeans,omitempty"`
		NoiseFloor float64         `json:"noise_floor,omitempty"`
		Lines      []Line          `json:"lines,omitempty"`
		Outputs    []Output        `json:"outputs,omitempty"`
		Gate       *Decision       `json:"gate,omitempty"`
		Warnings   notice.Warnings `json:"warnings"`
	}{1, rows, r.means(), r.NoiseFloor, r.Lines, r.Outputs, r.Gate, r.Warnings})
}

func (r *Report) means() (means []Mean) {
	for _, rows := range r.byUnit() {
		if mean, ok := meanOf(rows); ok && isFinite(mean.Ratio) && r.Old != "" && !r.OfCommands {
			means = append(means, mean)
		}
	}
	return means
}

// WriteCSV prints the rows for a spreadsheet. An unknown number is an empty cell.
func (r *Report) WriteCSV(w io.Writer) error {
	number := func(x float64) string {
		if !isFinite(x) {
			return ""
		}
		return strconv.FormatFloat(x, 'g', 12, 64)
	}
	records := [][]string{{"name", "unit", "old", "new", "ratio", "low", "high", "verdict", "p", "package", "source"}}
	for _, row := range r.Rows {
		records = append(records, []string{
			asText(row.Name), asText(row.Unit.Name), number(row.Old.Median), number(row.New.Median),
			number(row.Ratio), number(row.Low), number(row.High), string(row.Verdict), number(row.P), asText(row.Package), asText(row.Source),
		})
	}
	return csv.NewWriter(term.Guard(w)).WriteAll(records)
}

// asText keeps a spreadsheet from taking a cell for a formula.
func asText(cell string) string {
	if strings.IndexAny(strings.TrimLeft(cell, " "), "=+-@\t\r\n") == 0 {
		return "'" + cell
	}
	return cell
}

// ChangesFirst returns rows by their verdicts: losses, gains, the undecided, and the rest.
func ChangesFirst(rows []Row) []Row {
	order := []Verdict{Unsure, Better, Worse}
	return slices.SortedStableFunc(slices.Values(rows), func(a, b Row) int {
		return slices.Index(order, b.Verdict) - slices.Index(order, a.Verdict)
	})
}

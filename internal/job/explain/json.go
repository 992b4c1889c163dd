package explain

import (
	"io"

	"example.com/hotpath/internal/sys/term"
)

// WriteJSON prints the report as one JSON document. An empty list is [], never null.
func (r Report) WriteJSON(w io.Writer) error {
	r.Own, r.Benchmarks, r.Summary.Causes = orEmpty(r.Own), orEmpty(r.Benchmarks), orEmpty(r.Summary.Causes)
	r.Remarks, r.Findings = orEmpty(r.Remarks), orEmpty(r.Findings)
	return term.WriteJSON(w, struct {
		Version int `json:"version"`
		Report
	}{1, r})
}

func orEmpty[T any](list []T) []T {
	if list == nil {
		return []T{}
	}
	return list
}

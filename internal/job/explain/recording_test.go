package explain

import (
	"testing"

	"example.com/hotpath/internal/data/recording"
)

func TestFirstFormatIsStillExplained(t *testing.T) {
	r, err := recording.Open("../../data/recording/testdata/version1")
	if err != nil {
		t.Fatal(err)
	}
	report, err := Recording(t.Context(), r, Options{})
	if err != nil {
		t.Fatal(err)
	}
	// Each benchmark has a function to itself, and counts for half.
	shares := map[string]float64{}
	for _, f := range report.Findings {
		shares[f.Function] += f.Share.CPU
	}
	if join, count := shares["example.com/words.Join"], shares["example.com/words.Count"]; join < 0.2 || join > 0.501 || count < 0.2 || count > 0.501 {
		t.Errorf("the shares are %v", shares)
	}
}

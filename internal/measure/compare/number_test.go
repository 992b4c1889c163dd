package compare

import "testing"

func TestFormatChange(t *testing.T) {
	for ratio, want := range map[float64]string{
		1: "0%", 1 - 7e-16: "0%", 1 + 4e-16: "0%", 1.00008: "+0.008%", 0.5: "-50.0%", 0.05: "÷20.0", 12: "×12.0",
	} {
		if got := formatChange(ratio); got != want {
			t.Errorf("%v: got %s, want %s", ratio, got, want)
		}
	}
}

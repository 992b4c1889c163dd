package unit

import "testing"

func TestParseBytes(t *testing.T) {
	for text, want := range map[string]int64{
		"512MB": 512 << 20, "2GiB": 2 << 30, "512Mi": 512 << 20, "1.5g": 3 << 29, "100": 100, "64 kB": 64 << 10, "7B": 7,
		"": 0, "MB": 0, "-1GB": 0, "0": 0, "NaN": 0, "1e30": 0, "5 parsecs": 0, "1,5GB": 0, "5i": 0,
	} {
		if got, ok := ParseBytes(text); got != want || ok != (want > 0) {
			t.Errorf("ParseBytes(%q) = %d, %v; want %d", text, got, ok, want)
		}
	}
}

func TestSize(t *testing.T) {
	for bytes, want := range map[float64]string{0: "0 B", 999: "999 B", 1000: "0.98 kB", 1024: "1.00 kB", 100 << 10: "100 kB", 25 << 19: "12.5 MB"} {
		if got := Size(bytes); got != want {
			t.Errorf("Size(%v) = %s, want %s", bytes, got, want)
		}
	}
}

func TestNumber(t *testing.T) {
	for value, want := range map[float64]string{
		0: "0", 999: "999", 1000: "1,000", 1234567.25: "1,234,567.25", -123: "-123", -123456: "-123,456", -0.5: "-0.5",
	} {
		if got := Number(value); got != want {
			t.Errorf("Number(%v) = %s, want %s", value, got, want)
		}
	}
}

package unit

import "testing"

func TestFormat(t *testing.T) {
	for _, c := range []struct {
		value          int64
		from, to, want string
	}{
		{1536, "bytes", Auto, "1.50kB"},
		{-2048, "Kilobytes", Minimum, "-2MB"},
		{7200, "seconds", Auto, "2hrs"},
		{1, "ns", "s", "0"},
		{-1, "ns", "s", "0"},
		{1500, "ms", "MB", "1.50s"},
		{12, "count", Auto, "12"},
		{12, "count", "apples", "12apples"},
		{2500, "milligcu", Auto, "2.50GCU"},
	} {
		if got := Format(c.value, c.from, c.to); got != c.want {
			t.Errorf("Format(%d, %s, %s) = %s, want %s", c.value, c.from, c.to, got, c.want)
		}
	}
}

func TestPercent(t *testing.T) {
	for part, want := range map[int64]string{0: "0%", 1: "0.001%", 123: "0.12%", -5000: "5.00%", 99949: "99.95%", 99950: "100%", 250000: "250.00%"} {
		if got := Percent(part, 100000); got != want {
			t.Errorf("Percent(%d, 100000) = %s, want %s", part, got, want)
		}
	}
}

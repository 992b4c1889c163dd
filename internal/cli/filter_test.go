package cli

import (
	"testing"
	"time"
)

func TestParseTime(t *testing.T) {
	now := time.Date(2026, 3, 10, 15, 0, 0, 0, time.FixedZone("", 2*60*60))
	for text, want := range map[string]string{
		"now":                         "2026-03-10T13:00:00Z",
		"-1h":                         "2026-03-10T12:00:00Z",
		"90m":                         "2026-03-10T11:30:00Z",
		"now-1d12h":                   "2026-03-09T01:00:00Z",
		"-0.5d":                       "2026-03-10T01:00:00Z",
		"14:30":                       "2026-03-10T12:30:00Z",
		"14:30:05.25":                 "2026-03-10T12:30:05.25Z",
		"2026-01-31":                  "2026-01-30T22:00:00Z",
		"2026-01-31 14:30":            "2026-01-31T12:30:00Z",
		"2026-01-31T14:30Z":           "2026-01-31T14:30:00Z",
		"2026-01-31T14:30:00.5-05:00": "2026-01-31T19:30:00.5Z",
		"1700000000":                  "2023-11-14T22:13:20Z",
	} {
		got, err := parseTime(text, now)
		if err != nil || got.UTC().Format(time.RFC3339Nano) != want {
			t.Errorf("%s is %v, %v; want %s", text, got.UTC(), err, want)
		}
	}
	for _, text := range []string{"", "yesterday", "--1h", "30", "01/02/2026", "20260131", "1700000000000", "NaNd", "25:00", "0001-01-01"} {
		if got, err := parseTime(text, now); err == nil {
			t.Errorf("%q is %v; want an error", text, got)
		}
	}
}

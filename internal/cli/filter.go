package cli

import (
	"errors"
	"flag"
	"strconv"
	"strings"
	"time"

	"example.com/hotpath/internal/data/store"
)

// addFilterFlags defines the flags that choose among a store's snapshots.
func addFilterFlags(flags *flag.FlagSet, f *store.Filter) {
	flags.StringVar(&f.Service, "service", "", "from a store, take only the service of this `name`")
	flags.Func("label", "from a store, take only instances with this `key=value`, or instance=NAME; may be repeated", func(label string) error {
		key, value, found := strings.Cut(label, "=")
		if !found || key == "" {
			return errors.New("write it as key=value")
		}
		if f.Labels == nil {
			f.Labels = map[string][]string{}
		}
		f.Labels[key] = append(f.Labels[key], value)
		return nil
	})
	flags.Func("from", "from a store, take snapshots from this `time` on: -1h, 14:30, 2026-01-31T14:30:00Z", func(text string) (err error) {
		f.From, err = parseTime(text, time.Now())
		return err
	})
	flags.Func("to", "from a store, take snapshots before this `time`", func(text string) (err error) {
		f.To, err = parseTime(text, time.Now())
		return err
	})
}

// parseTime reads a time, or a duration that is counted back from now. Without a zone, a time is in that of now.
func parseTime(text string, now time.Time) (time.Time, error) {
	if text == "now" {
		return now, nil
	}
	if ago, err := parseDuration(strings.TrimPrefix(strings.TrimPrefix(text, "now"), "-")); err == nil && ago >= 0 {
		return now.Add(-ago), nil
	}
	if seconds, err := strconv.ParseUint(text, 10, 33); err == nil && len(text) == len("1700000000") {
		return time.Unix(int64(seconds), 0), nil
	}
	stamp := strings.Replace(strings.ToUpper(text), " ", "T", 1)
	for _, layout := range []string{time.RFC3339, "2006-01-02T15:04Z07:00", "2006-01-02T15:04:05", "2006-01-02T15:04", time.DateOnly} {
		if t, err := time.ParseInLocation(layout, stamp, now.Location()); err == nil && t.Year() >= 1970 {
			return t, nil
		}
	}
	for _, layout := range []string{time.TimeOnly, "15:04"} {
		if t, err := time.Parse(layout, text); err == nil {
			return time.Date(now.Year(), now.Month(), now.Day(), t.Hour(), t.Minute(), t.Second(), t.Nanosecond(), now.Location()), nil
		}
	}
	return time.Time{}, errors.New("give a time such as -1h, -2d, 14:30, '2026-01-31 14:30' or 2026-01-31T14:30:00Z")
}

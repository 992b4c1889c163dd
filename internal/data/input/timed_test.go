package input

import (
	"errors"
	"io"
	"testing"
	"time"

	"pgregory.net/rapid"

	"example.com/hotpath/internal/profile"
)

func timedProfile(began, covered time.Duration) *profile.Profile {
	return profile.NewBuilder(profile.Header{
		SampleTypes: []profile.ValueType{{Name: "cpu", Unit: "nanoseconds"}}, TimeNanos: int64(began), DurationNanos: int64(covered),
	}).Profile()
}

func TestPiecesCoverTheLengthWhateverTheServersLimit(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		length := time.Duration(rapid.IntRange(1, 30).Draw(t, "seconds")) * time.Second
		limit := time.Duration(rapid.IntRange(100, 40_000).Draw(t, "limit")) * time.Millisecond
		now := time.Hour
		sum, pieces, err := SampleFor(length, func(asked time.Duration) (*profile.Profile, error) {
			if asked < time.Second || asked%time.Second != 0 {
				t.Fatalf("asked for %v", asked)
			}
			now += min(asked, limit)
			return timedProfile(now, min(asked, limit)), nil
		})
		if err != nil || (time.Duration(sum.DurationNanos)-length).Abs() > 750*time.Millisecond || limit >= length && pieces != 1 {
			t.Fatalf("%d pieces cover %v: %v", pieces, time.Duration(sum.DurationNanos), err)
		}
	})
}

func TestSamplingOnEndsWhereItCannotHelp(t *testing.T) {
	for name, c := range map[string]struct {
		covered, step time.Duration
		second        error
		fails         bool
	}{
		"no duration":  {0, 1, nil, false},
		"at once":      {time.Millisecond, 1, nil, true},
		"cached":       {time.Second, 0, nil, true},
		"then a fault": {time.Second, 1, io.ErrUnexpectedEOF, true},
	} {
		var calls time.Duration
		sum, pieces, err := SampleFor(8*time.Second, func(time.Duration) (*profile.Profile, error) {
			if calls++; calls > 1 && c.second != nil {
				return nil, c.second
			}
			return timedProfile(time.Hour+calls*c.step, c.covered), nil
		})
		if pieces != 1 || sum.DurationNanos != int64(c.covered) || (err != nil) != c.fails || c.second != nil && !errors.Is(err, c.second) {
			t.Errorf("%s: %d pieces cover %d ns: %v", name, pieces, sum.DurationNanos, err)
		}
	}
}

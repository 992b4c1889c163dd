package capture

import (
	"context"

	"example.com/hotpath/internal/profile"
)

// LeakedGoroutines returns the profile of those that can never wake, which takes a collection.
// A service has it from Go 1.27 on.
func (e *Endpoint) LeakedGoroutines(ctx context.Context) (*profile.Profile, error) {
	return e.fetch(ctx, 0, "goroutineleak", "goroutineleak")
}

// leaks returns nil unless the service knows of some.
func (s *service) leaks(ctx context.Context) *profile.Profile {
	if s.noGC {
		return nil
	}
	if p, err := (&Endpoint{s}).LeakedGoroutines(ctx); err == nil && p.Total("goroutineleak") > 0 {
		return p
	}
	return nil
}

// withLeaks labels the leaked ones in a later profile of all goroutines, as a dump does.
func withLeaks(all, leaks *profile.Profile) *profile.Profile {
	added := *leaks
	added.Header = all.Header
	removed := added
	removed.Samples = added.Samples.MapValues(func(_ int, count int64) int64 { return -count })
	labelled := added.WithLabel(profile.Label{Key: "leaked", Text: "true"}, func(int) bool { return true })
	merged, err := profile.Merge(all, &removed, labelled)
	if err != nil || merged.Samples.Magnitude(0) != all.Samples.Magnitude(0) { // another process has answered
		return all
	}
	merged.Header = all.Header
	return merged
}

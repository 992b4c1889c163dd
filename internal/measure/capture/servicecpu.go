package capture

import (
	"cmp"
	"context"
	"errors"
	"net/http"
	"strings"
	"time"

	"example.com/hotpath/internal/data/input"
	"example.com/hotpath/internal/profile"
	"example.com/hotpath/internal/sys/remote"
)

// shortCapture is the shortest CPU profile that can be asked for.
const shortCapture = time.Second

// briefestCapture is the shortest that is taken by ending one early, for a server that cuts even a second.
const briefestCapture = shortCapture / 4

// fetchCPU takes one CPU profile of a length. If enough is not nil, its end ends
// the profile early. It waits a little for another profile to finish.
func (s *service) fetchCPU(ctx, enough context.Context, length time.Duration) (p *profile.Profile, err error) {
	const retryFor, retryEvery = 2 * time.Second, 100 * time.Millisecond

	for start := time.Now(); ; sleep(ctx, retryEvery) {
		p, err = s.requestCPU(ctx, enough, length)
		if err == nil && p.TypeIndex("cpu") < 0 {
			return nil, errOtherAnswer
		}
		if !isBusy(err) || time.Since(start) >= retryFor {
			return p, err
		}
	}
}

func (s *service) requestCPU(ctx, enough context.Context, length time.Duration) (*profile.Profile, error) {
	u := s.url("profile", secondsParameter(length))
	if length < shortCapture {
		var cancel context.CancelFunc
		enough, cancel = context.WithTimeout(cmp.Or(enough, ctx), length)
		defer cancel()
	}
	if enough == nil {
		return s.decode(s.client.Get(ctx, u, length+fetchPatience))
	}
	return s.decode(s.client.GetUntil(ctx, enough, u, length+fetchPatience))
}

// isBusy reports whether an error says that someone else is taking a CPU profile.
func isBusy(err error) bool {
	refusal, ok := errors.AsType[*remote.Refusal](err)
	return ok && refusal.Status == http.StatusInternalServerError && strings.Contains(refusal.Message, "already in use")
}

// mayBeTooLong reports whether a shorter capture could succeed where one failed.
// Servers and proxies have many ways to refuse or to cut it.
func mayBeTooLong(err error) bool {
	return err != nil && !isBusy(err) && !isMissing(err) && !errors.Is(err, input.ErrEndsEarly)
}

func (s *service) warnTooLong(cause error) {
	s.warn("capture-too-long", "a long CPU profile failed, so short ones were merged; the server's WriteTimeout or a proxy may limit it (%s)", withoutAdvice(cause))
}

// warnNoCPU says why the CPU profile covers no more than a part of the window.
func (s *service) warnNoCPU(cause error, part *profile.Profile) {
	loss := "there is no CPU profile"
	if part != nil {
		loss = "the CPU profile covers only " + time.Duration(part.DurationNanos).Round(10*time.Millisecond).String()
	}
	switch {
	case isBusy(cause):
		s.warn("cpu-profile-busy", "%s, as another one is running and Go allows one at a time; try again when it has ended, or pause the service's continuous profiler", loss)
	case isMissing(cause):
		s.warn("profile-missing", `%s, as the server has no handler for it; add mux.HandleFunc("/debug/pprof/profile", pprof.Profile)`, loss)
	case errors.Is(cause, input.ErrEndsEarly):
		s.warn("profile-missing", "%s: %v", loss, cause)
	default:
		s.warn("profile-missing", "%s: %s", loss, withoutAdvice(cause))
	}
}

// withoutAdvice drops the next step from an error, for a message that has its own.
func withoutAdvice(err error) string {
	cause, _, _ := strings.Cut(err.Error(), "; ")
	return cause
}

func cpuTime(p *profile.Profile) time.Duration { return time.Duration(p.Total("cpu")) }

func sleep(ctx context.Context, d time.Duration) {
	select {
	case <-time.After(d):
	case <-ctx.Done():
	}
}

package input

import (
	"errors"
	"fmt"
	"time"

	"example.com/hotpath/internal/profile"
)

// BriefestPiece is the least that a profile must cover for another like it to be worth asking for.
const BriefestPiece = 50 * time.Millisecond

// ErrEndsEarly is the error for a server whose profiles are too brief to add up.
var ErrEndsEarly = errors.New(
	"the server ends each profile at once; serve net/http/pprof outside any middleware that sets a time-out")

// SampleFor takes a profile that covers a length of time. A server may end one
// early and still answer "200 OK", as Go's does when middleware gives the request's
// context a time-out. SampleFor then asks for the rest, and adds up the pieces.
//
// fetch is given whole seconds. An error may come with the sum of the pieces before it.
func SampleFor(length time.Duration, fetch func(time.Duration) (*profile.Profile, error)) (sum *profile.Profile, pieces int, err error) {
	var latest int64
	for left := max(length, time.Second); ; {
		p, err := fetch(max(left.Round(time.Second), time.Second))
		if err != nil {
			return sum, pieces, err
		}
		covered, began := time.Duration(p.DurationNanos), p.TimeNanos
		if sum != nil && began == latest {
			return sum, pieces, errors.New("the server sends the same profile again; check for a cache in front of it")
		} else if sum != nil {
			if p, err = profile.Merge(sum, p); err != nil {
				return nil, 0, fmt.Errorf("the pieces of the profile do not add up: %w", err)
			}
		}
		sum, pieces, latest, left = p, pieces+1, began, left-covered
		switch {
		case covered == 0, left < min(length/4, time.Second/2): // without a duration, there is nothing to compare
			return sum, pieces, nil
		case covered < BriefestPiece:
			return sum, pieces, ErrEndsEarly
		}
	}
}

package explain

import (
	"example.com/hotpath/internal/profile"
	"example.com/hotpath/internal/recording"
)

// Recording explains a recording, and repeats its warnings.
func Recording(r *recording.Recording, own []string) (*Report, error) {
	var profiles []*profile.Profile
	for _, t := range []recording.Type{recording.CPU, recording.Heap, recording.Mutex} {
		if p := r.Profiles[t]; p != nil {
			profiles = append(profiles, p)
		}
	}
	report, err := Profiles(profiles, own)
	if err != nil {
		return nil, err
	}
	for _, w := range r.Warnings {
		report.Warnings = append(report.Warnings, Warning(w))
	}
	return report, nil
}

package explain

import (
	"example.com/hotpath/internal/profile"
	"example.com/hotpath/internal/recording"
)

// Recording explains a recording, and repeats its warnings.
func Recording(r *recording.Recording, own []string) (*Report, error) {
	var profiles []*profile.Profile
	waits := r.Profiles[recording.Mutex]
	if block := r.Profiles[recording.Block]; r.Kind == recording.Service && block != nil {
		// It has the waits for locks too, at the line that waits.
		if block = withoutIdling(block); block.Samples.Len() > 0 {
			waits = block
		}
	}
	for _, p := range []*profile.Profile{r.Profiles[recording.CPU], r.Profiles[recording.Heap], waits} {
		if p != nil {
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

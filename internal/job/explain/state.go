package explain

import (
	"strings"

	"example.com/hotpath/internal/profile"
)

// hiddenWaits returns, for each label set of a goroutine dump, the frame of the
// channel operation that its state stands for, or nil. A dump leaves out the
// runtime's frames, so a goroutine that waits on a channel seems to be computing.
func hiddenWaits(p *profile.Profile) map[profile.LabelSetID]*frame {
	if p.TypeIndex("goroutine") < 0 {
		return nil
	}
	waits := map[profile.LabelSetID]*frame{}
	for id, set := range p.LabelSets {
		for _, label := range set {
			if function := functionOfLabel(label); function != "" {
				f := &frame{cause: Channel}
				f.Name, waits[profile.LabelSetID(id)] = function, f
			}
		}
	}
	return waits
}

func functionOfLabel(label profile.Label) string {
	switch state := label.Text; {
	case label.Key == "waits_in" && state == "channel": // debug=1 text does not say in which operation
		return "runtime.gopark"
	case label.Key != "state":
	case strings.HasPrefix(state, "chan receive"):
		return "runtime.chanrecv1"
	case strings.HasPrefix(state, "chan send"):
		return "runtime.chansend1"
	case state == "select (no cases)":
		return "runtime.block"
	case strings.HasPrefix(state, "select"):
		return "runtime.selectgo"
	}
	return ""
}

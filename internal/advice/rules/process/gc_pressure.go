package process

import (
	"fmt"
	"strings"

	"example.com/hotpath/internal/advice/rule"
)

// GCPressure is the name of the rule that Collector applies.
const GCPressure = "gc-pressure"

// GCPressureRule returns the rule named GCPressure.
func GCPressureRule() rule.Rule {
	return rule.Rule{
		Name:    GCPressure,
		Family:  rule.Process,
		Summary: "The collector takes 15% of the CPU or more",
		Doc: `The collector runs each time the heap has grown by GOGC percent, 100 by default. So its cost goes with the bytes that
are allocated, and the lines that allocate most are named. This is a remark on the whole program, above the findings.

	GOGC=400 GOMEMLIMIT=2GiB ./server

GOGC=400 makes collections a quarter as frequent, and lets the heap reach five times the live data instead of two.
GOMEMLIMIT caps that. If the live data comes near the limit, the collector runs all the time. hotpath tune measures
some settings, and advises one that is safe.`,
	}
}

// A Collector is what the profiles say of garbage collection.
type Collector struct {
	CPU       float64  // its share, without the collections that the program asks for
	Drivers   []string // the places that allocate most
	Driven    float64  // their share of the bytes
	LiveBytes float64  // 0 if that is not known
}

// Judge says what to do about the collector, if it matters.
func (c Collector) Judge() (rule.Words, bool) {
	const matters, roomy, megabyte = 0.15, 1 << 30, 1 << 20
	const tune = "\"hotpath tune -memory SIZE\" on the same target chooses GOGC and GOMEMLIMIT within a bound."
	words := rule.Words{
		Why: "The collector takes " + rule.Percent(c.CPU) + " of the CPU.",
		Advice: "Allocate less first. If memory is to spare, GOGC=400 would save up to " + rule.Percent(c.CPU*3/4) +
			" of the CPU, for a heap of up to five times the live data. " + tune,
	}
	if len(c.Drivers) > 0 {
		words.Why += " " + rule.Percent(c.Driven) + " of the bytes that drive it come from " +
			strings.Join(c.Drivers, ", ") + "."
	}
	if c.LiveBytes >= megabyte {
		words.Why += fmt.Sprintf(" About %.0f MB are live.", c.LiveBytes/megabyte)
	}
	if c.LiveBytes > roomy {
		words.Advice = "Allocate less, and keep fewer pointers alive. With this much live data, GOGC=400 would take gigabytes more; " +
			"GOGC=off with GOMEMLIMIT well above the live data uses just the memory that you have. " + tune
	}
	return words, c.CPU >= matters
}

package tune

import (
	"math"
	"strconv"
	"strings"
)

const mebibyte = 1 << 20

// off is the percent of GOGC=off.
const off = math.MaxInt

// A setting is a GOGC, and a GOMEMLIMIT unless that is 0.
type setting struct {
	percent int
	limit   float64
}

func (s setting) env() map[string]string {
	env := map[string]string{"GOGC": strconv.Itoa(s.percent)}
	if s.percent == off {
		env["GOGC"] = "off"
	}
	if s.limit > 0 {
		env["GOMEMLIMIT"] = strconv.Itoa(int(s.limit/mebibyte)) + "MiB"
	}
	return env
}

// parseSetting reads GOGC and GOMEMLIMIT as the runtime does.
func parseSetting(gogc, gomemlimit string) setting {
	s := setting{percent: 100}
	if percent, err := strconv.Atoi(gogc); gogc == "off" || percent < 0 {
		s.percent = off
	} else if err == nil {
		s.percent = percent
	}
	number := strings.TrimRight(gomemlimit, "KMGTiB")
	if n, err := strconv.ParseFloat(number, 64); err == nil {
		shift := map[string]int{"KiB": 10, "MiB": 20, "GiB": 30, "TiB": 40}[gomemlimit[len(number):]]
		s.limit = max(math.Ldexp(n, shift), 1) // here 0 stands for none
	}
	return s
}

// A heap is what the collector's pacing depends on, in bytes. See go.dev/doc/gc-guide.
type heap struct {
	live      float64 // at its largest
	roots     float64 // stacks and variables, which count towards the goal
	allocated float64 // in one run; infinite for a service
	runtime   float64 // the rest of what counts against GOMEMLIMIT
	outside   float64 // what does not: the binary, and memory of C
}

const (
	// slack is the memory that a heap takes for each byte of its goal.
	slack = 1.1
	// leastRoom is the part of the live heap that must be free. With less, collections are over
	// three times as frequent as by default, which counts as thrashing.
	leastRoom = 0.3
	// growth is how far the live heap may grow before an advised setting thrashes.
	growth = 1.5
	// headroom is the part of the bound that is never planned for.
	headroom = 0.1
)

// ceiling returns the largest goal that a limit allows.
func (h heap) ceiling(limit float64) float64 { return (limit - h.runtime) / slack }

// goal returns the size that the heap may reach before a collection must be over.
func (h heap) goal(s setting) float64 {
	const smallest = 4 * mebibyte // at GOGC=100
	part := float64(s.percent) / 100
	goal := max(h.live+(h.live+h.roots)*part, smallest*part)
	if s.limit > 0 {
		return max(min(goal, h.ceiling(s.limit)), h.live) // the limit is soft
	}
	return goal
}

// room returns what is allocated between two collections.
func (h heap) room(s setting) float64 { return h.goal(s) - h.live }

func (h heap) peak(s setting) float64 {
	return slack*min(h.goal(s), h.live+h.allocated) + h.runtime + h.outside
}

// thrashesAt returns the live heap from which a setting with a limit thrashes.
func (h heap) thrashesAt(s setting) float64 { return h.ceiling(s.limit) / (1 + leastRoom) }

// limitFor returns the GOMEMLIMIT that keeps a process within a bound, or 0 if that could make it thrash.
func (h heap) limitFor(bound float64) float64 {
	limit := math.Floor(((1-headroom)*bound-h.outside)/mebibyte) * mebibyte
	if limit <= 0 || h.thrashesAt(setting{limit: limit}) < growth*max(h.live, mebibyte) {
		return 0
	}
	return limit
}

// settings returns those that are worth a trial within a bound, from the least memory up.
// Those that take no more than today are left out, unless today takes too much.
func (h heap) settings(bound float64, today setting, fitsToday bool, most int) (list []setting) {
	const plenty = 32 // times today's room leaves too little of the collector's cost to measure
	limit, usualRoom := h.limitFor(bound), max(h.room(today), h.room(setting{percent: 100}))
	for _, percent := range []int{40, 50, 75, 100, 150, 200, 300, 400, 600, 800, 1200, 1600, 3200} {
		s := setting{percent, limit}
		isCapped := limit > 0 && h.goal(s) >= h.ceiling(limit)
		switch {
		case isCapped && percent >= 100:
			// While the heap is still small, only off puts all the memory to use.
			return thin(append(list, s, setting{off, limit}), most)
		case limit == 0 && h.peak(s) > (1-headroom/2)*bound:
			return thin(list, most)
		case fitsToday && h.goal(s) <= h.goal(today), limit > 0 && percent < 100:
			continue
		}
		list = append(list, s)
		if h.room(s) >= plenty*usualRoom {
			break
		} else if h.room(s) >= h.allocated && limit > 0 { // what is left is the collections of a growing heap
			return thin(append(list, setting{off, limit}), most)
		}
	}
	return thin(list, most)
}

// thin keeps some evenly spread settings, and always the last.
func thin(list []setting, most int) []setting {
	if len(list) <= most {
		return list
	}
	kept := make([]setting, most)
	for i := range kept {
		kept[i] = list[(i+1)*len(list)/most-1]
	}
	return kept
}

package store

import (
	"maps"
	"regexp"
	"slices"
	"strings"
	"sync"

	"example.com/hotpath/internal/data/recording"
	"example.com/hotpath/internal/data/store/snapshot"
	"example.com/hotpath/internal/profile"
)

// withheld stands in for a value of a label that has others stored, or may have later.
// It lets a reader know that a filter on that label misses some samples.
const withheld = "[not stored]"

const (
	mostKeys      = 32  // of a service
	mostValues    = 100 // of a key
	longestLabel  = 200
	fewestRepeats = 3 // snapshots that a value must be in
)

// A labelFilter decides which labels of samples are stored. They are part of a stack, so an id makes
// a new stack of each request, and keeps users' data as long as the store. No one snapshot can tell:
// in a quiet service, ids come one at a time. So a value is stored only once it has recurred
// while its key got no new ones. It is safe for concurrent use.
type labelFilter struct {
	keep, drop     []string
	idKey, idValue *regexp.Regexp
	notices        *notices

	mutex    sync.Mutex
	services map[string]map[string]*keyHistory
}

// A keyHistory is what has been seen of one key in one service.
type keyHistory struct {
	values   map[string]*valueHistory
	arrivals int // snapshots that brought new values
	settled  int // snapshots with the key since the last of those

	isRefused              bool // for good
	hasStored, hasWithheld bool
}

type valueHistory struct {
	snapshots int
	isStored  bool
}

func newLabelFilter(keep, drop []string, notices *notices) *labelFilter {
	return &labelFilter{
		keep: keep, drop: drop, notices: notices, services: map[string]map[string]*keyHistory{},
		// One user or one connection of a quiet service can last for hours, so these are never put to the test of time.
		idKey: regexp.MustCompile(`[a-z]I[Dd]s?$|(?i:(^|[^a-z])(ids?|ip|span|trace|req|request|conn|peer)$|` +
			`(span|trace|req|request|conn|order)id|uid|user|customer|account|login|mail|phone|addr|session|token|secret|passw|cookie|api.?key)`),
		// An address, a query string, a long number, or digits among letters as in a hash.
		idValue: regexp.MustCompile(`@|\?\w+=|\d{4}|(\d+\.){3}\d|[[:xdigit:]]{8}|(\d[[:alpha:]]+){2}\d|(:[[:xdigit:]]*){2}:`),
	}
}

// apply returns the profiles of a snapshot with the labels that may be stored. Their samples stay as they are.
func (f *labelFilter) apply(service string, profiles [snapshot.Kinds]*profile.Profile) [snapshot.Kinds]*profile.Profile {
	seen := f.valuesIn(profiles[snapshot.CPU], profiles[snapshot.Goroutine])
	f.mutex.Lock()
	defer f.mutex.Unlock()
	for _, key := range slices.Sorted(maps.Keys(seen)) {
		f.learn(service, key, seen[key])
	}
	for kind, p := range profiles {
		if p == nil {
			continue
		}
		profiles[kind] = p.MapLabels(func(set profile.LabelSet) profile.LabelSet {
			if snapshot.Kind(kind) == snapshot.Heap {
				// Allocations are subtracted stack by stack, so this choice may not change with time. Go sets only the size.
				return set.Without(func(l profile.Label) bool { return l.Key != "bytes" && !f.isKept(l.Key) })
			}
			return f.storable(f.services[service], set)
		})
	}
	return profiles
}

func (f *labelFilter) isKept(key string) bool {
	return slices.Contains(f.keep, key) && !slices.Contains(f.drop, key)
}

func (f *labelFilter) isDropped(key string) bool {
	return slices.Contains(f.drop, key) || slices.Contains(f.drop, "*") && !f.isKept(key)
}

// valuesIn returns the values of each key that the user has left to us. A number has the value "".
func (f *labelFilter) valuesIn(profiles ...*profile.Profile) map[string]map[string]bool {
	seen := map[string]map[string]bool{}
	for _, p := range profiles {
		for i := 0; p != nil && i < len(p.LabelSets); i++ {
			for _, label := range p.LabelSets[i] {
				if seen[label.Key] == nil {
					seen[label.Key] = map[string]bool{}
				}
				seen[label.Key][label.Text] = true
			}
		}
	}
	maps.DeleteFunc(seen, func(key string, _ map[string]bool) bool { return f.isKept(key) || f.isDropped(key) })
	return seen
}

func (f *labelFilter) looksLikeID(text string) bool {
	return len(text) > longestLabel || f.idValue.MatchString(text)
}

// learn takes the values that a key has in one snapshot.
func (f *labelFilter) learn(service, key string, values map[string]bool) {
	if f.services[service] == nil {
		f.services[service] = map[string]*keyHistory{}
	}
	h := f.services[service][key]
	if h == nil {
		if len(f.services[service]) == mostKeys || f.looksLikeID(key) {
			f.notices.add("labels-left-out", "",
				"some profile labels of %q are not stored, as their keys are many or look like ids; -keep-label KEY stores one",
				service)
			return
		}
		h = &keyHistory{values: map[string]*valueHistory{}}
		f.services[service][strings.Clone(key)] = h
	}
	if h.isRefused {
		return
	}
	if reason := f.reasonToDrop(key, values, h); reason != "" {
		h.isRefused, h.values = true, nil
		f.notices.add("labels-left-out", key, "the profile label %q of %q is not stored, as %s; -keep-label stores it",
			key, service, reason)
		return
	}
	h.add(values)
}

// reasonToDrop returns the reason, if there is one, never to store a key again.
func (f *labelFilter) reasonToDrop(key string, values map[string]bool, h *keyHistory) string {
	if len(h.values) == 0 && f.idKey.MatchString(key) {
		return "its name is that of an id or of users' data"
	}
	count := len(h.values)
	for value := range values {
		if h.values[value] != nil {
			continue
		}
		if f.looksLikeID(value) {
			return "it has values that look like ids or users' data"
		}
		count++
	}
	if count > mostValues {
		return "it has too many values"
	}
	return ""
}

func (h *keyHistory) add(values map[string]bool) {
	known := len(h.values)
	for value := range values {
		if h.values[value] == nil {
			h.values[strings.Clone(value)] = new(valueHistory) // not to hold on to the profile
		}
		h.values[value].snapshots++
	}
	h.settled++
	if len(h.values) > known {
		h.arrivals, h.settled = h.arrivals+1, 0
	}
	// The more often new values have come, the longer a lull it takes to believe that they have stopped.
	isSettled := h.settled >= (fewestRepeats-1)*h.arrivals
	for value := range values {
		v := h.values[value]
		v.isStored = v.isStored || isSettled && v.snapshots >= fewestRepeats
		h.hasStored, h.hasWithheld = h.hasStored || v.isStored, h.hasWithheld || !v.isStored
	}
}

func (f *labelFilter) storable(keys map[string]*keyHistory, set profile.LabelSet) profile.LabelSet {
	var labels []profile.Label
	for _, label := range set {
		switch h := keys[label.Key]; {
		case f.isKept(label.Key):
			labels = append(labels, label)
		case h == nil, h.isRefused && !h.hasStored, label.Numeric:
		case !h.isRefused && h.values[label.Text].isStored:
			labels = append(labels, label)
		default:
			labels = append(labels, profile.Label{Key: label.Key, Text: withheld})
		}
	}
	return labels
}

// sayWhatWasHeldBack names the keys that were not refused, and still lack values in the store.
func (f *labelFilter) sayWhatWasHeldBack() {
	f.mutex.Lock()
	defer f.mutex.Unlock()
	held := map[string]bool{}
	for _, keys := range f.services {
		for key, h := range keys {
			if h.hasWithheld && !h.isRefused {
				held[key] = true
			}
		}
	}
	if len(held) > 0 {
		f.notices.add("labels-held-back", "",
			"of the profile labels %s, values that had not yet recurred were stored as %s; -keep-label stores every value",
			listed(slices.Sorted(maps.Keys(held))), withheld)
	}
}

// partlyStored returns the keys of the labels that lack their value on some samples.
func partlyStored(profiles map[recording.Type]*profile.Profile) []string {
	keys := map[string]bool{}
	for _, p := range profiles {
		for _, label := range slices.Concat(p.LabelSets...) {
			if label.Text == withheld {
				keys[label.Key] = true
			}
		}
	}
	return slices.Sorted(maps.Keys(keys))
}

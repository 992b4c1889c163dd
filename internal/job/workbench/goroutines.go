package workbench

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"math"
	"slices"
	"strings"

	"example.com/hotpath/internal/gocode/funcname"
	"example.com/hotpath/internal/pprof/report"
	"example.com/hotpath/internal/profile"
	"example.com/hotpath/internal/profile/query"
)

// Goroutines groups those of a goroutine profile.
type Goroutines struct {
	Mode   Mode   `json:"mode"`
	Total  Amount `json:"total"` // before the filters
	Names  []Name `json:"names"`
	States []Bin  `json:"states"`
	Waits  []Bin  `json:"waits"` // none unless the profile is a dump
	// Inferred says that the profile has no states, so that they come from the stacks.
	Inferred bool     `json:"inferred"`
	Groups   []*Group `json:"groups"` // the largest first
	Count    int      `json:"count"`  // of all groups that match
	Warnings []string `json:"warnings,omitempty"`
}

// A Bin counts the goroutines of one state or waiting time.
type Bin struct {
	Name  string `json:"name"`
	Count Amount `json:"count"`
}

// A Group is goroutines with the same stack and state, however long they have waited.
type Group struct {
	Count     Amount   `json:"count"`
	State     string   `json:"state"`
	Waits     []Span   `json:"waits,omitempty"` // of a dump: its parts, by waiting time
	Minutes   [2]int64 `json:"minutes"`         // the least and the most
	CreatedBy string   `json:"createdBy,omitempty"`
	Stack     []int    `json:"stack"` // in Names, leaf first

	nodes []report.NodeID
}

// A Span is the goroutines of a group that have waited about as long.
type Span struct {
	Bin
	Minutes [2]int64 `json:"minutes"`
}

// add counts goroutines that have waited so long. In a comparison, the times are those of
// the later side, and the least is more than the most if only the base has any.
func (s *Span) add(count Amount, minutes int64) {
	if s.Count == (Amount{}) {
		s.Minutes = [2]int64{math.MaxInt32, 0}
	}
	s.Count.add(count)
	if count.Value != 0 {
		s.Minutes = [2]int64{min(s.Minutes[0], minutes), max(s.Minutes[1], minutes)}
	}
}

// GoroutineOptions narrow the groups that are listed, but not the bins.
type GoroutineOptions struct {
	State, Wait string
	Bytes       int // about the most that the answer may take
}

func (s *subject) isGoroutines() bool { return strings.HasPrefix(s.kind, "goroutine") }

// Goroutines uses the query's profile if that is one of goroutines, and otherwise the first that is.
func (w *Workbench) Goroutines(q Query, o GoroutineOptions) (*Goroutines, error) {
	if s, err := w.subject(q.Profile); err != nil || !s.isGoroutines() {
		i := slices.IndexFunc(w.subjects, (*subject).isGoroutines)
		if i < 0 {
			return nil, errors.New("there is no goroutine profile; open a dump, or /debug/pprof/goroutine")
		}
		q.Profile = w.subjects[i].kind
	}
	q.SampleIndex, q.Scale, q.Granularity = "", AsMeasured, query.Lines
	if w.before != nil {
		q.Granularity = query.Functions // lines move from one build to the next
	}
	s, err := w.evaluate(q, "")
	if err != nil {
		return nil, err
	}
	v, err := w.Filtered(q)
	if err != nil {
		return nil, err
	}

	measure := s.measure()
	answer := &Goroutines{Mode: measure.Mode, Total: measure.Whole, Warnings: measure.Warnings, Groups: []*Group{}}
	answer.Inferred = !slices.ContainsFunc(v.LabelSets,
		func(set profile.LabelSet) bool { return labelText(set, "state") != "" })
	groups := s.group(v)
	answer.States = bins(groups, func(g *Group) []Span { return []Span{{Bin: Bin{g.State, g.Count}}} })
	slices.SortStableFunc(answer.States, func(a, b Bin) int { return cmp.Compare(b.Count.Size(), a.Count.Size()) })
	answer.Waits = bins(groups, func(g *Group) []Span { return g.Waits })
	slices.SortFunc(answer.Waits, func(a, b Bin) int {
		return slices.Index(waitSpans(), a.Name) - slices.Index(waitSpans(), b.Name)
	})

	names, frames := s.newNameTable(), 0
	for _, g := range narrow(groups, o) {
		if names.matches != nil && !slices.ContainsFunc(g.nodes, func(id report.NodeID) bool { return names.matches[id] }) {
			continue
		}
		const deepest, groupBytes, frameBytes = 200, 350, 5
		answer.Count++
		if names.bytes+len(answer.Groups)*groupBytes+frames*frameBytes > o.Bytes {
			continue
		}
		g.Stack = []int{}
		for _, id := range g.nodes[:min(len(g.nodes), deepest)] {
			g.Stack = append(g.Stack, names.position(id))
		}
		answer.Groups, frames = append(answer.Groups, g), frames+len(g.Stack)
	}
	answer.Names = names.list
	return answer, nil
}

// group needs v to have the locations of the scene, as a view of the same query does.
func (s evaluation) group(v *query.View) []*Group {
	var groups []*Group
	byKey := map[string]*Group{}
	var stack []profile.LocationID
	// The text of debug=1 has none of the runtime's frames, so a goroutine that waits looks like one that runs.
	otherwise := "unknown"
	if v.HasFunction("runtime.gopark") {
		otherwise = "running or runnable"
	}
	for i := range v.Samples.Len() {
		set := v.LabelSets[v.Samples.Labels(i)]
		g := &Group{State: clip(labelText(set, "state"), 160), CreatedBy: clip(labelText(set, "created_by"), longestName)}
		stack = v.Samples.Stack(i, stack)
		for _, id := range stack {
			for _, frame := range s.nodes.At(id) {
				g.nodes = append(g.nodes, frame.Node())
			}
		}
		if g.State == "" && labelText(set, "waits_in") == "channel" {
			g.State = "chan or select"
		} else if g.State == "" {
			g.State = cmp.Or(s.inferState(g.nodes), otherwise)
		}
		key := fmt.Sprint(g.nodes, g.State, "\x00", g.CreatedBy)
		same := byKey[key]
		if same == nil {
			same, byKey[key], groups = g, g, append(groups, g)
		}
		count := s.amount(s.weighing.Cost(v.Samples.Value(i, v.SampleType), v.Samples.Labels(i)))
		same.Count.add(count)
		if state := labelText(set, "state"); state != "" && state != "running" && state != "runnable" {
			same.span(waitSpan(minutesWaited(set))).add(count, minutesWaited(set))
		}
	}
	return groups
}

func (g *Group) span(name string) *Span {
	i := slices.IndexFunc(g.Waits, func(s Span) bool { return s.Name == name })
	if i < 0 {
		i, g.Waits = len(g.Waits), append(g.Waits, Span{Bin: Bin{Name: name}})
	}
	return &g.Waits[i]
}

// narrow keeps the groups of a state, and of each the part that has waited so long. The largest comes first.
func narrow(groups []*Group, o GoroutineOptions) []*Group {
	groups = slices.DeleteFunc(groups, func(g *Group) bool {
		if o.Wait != "" {
			g.Waits = []Span{*g.span(o.Wait)}
			g.Count = g.Waits[0].Count
		}
		return o.State != "" && g.State != o.State || g.Count.Size() == 0
	})
	for _, g := range groups {
		g.Minutes = [2]int64{math.MaxInt32, 0}
		for _, s := range g.Waits {
			g.Minutes = [2]int64{min(g.Minutes[0], s.Minutes[0]), max(g.Minutes[1], s.Minutes[1])}
		}
		g.Minutes[0] = min(g.Minutes[0], g.Minutes[1])
	}
	slices.SortStableFunc(groups, func(a, b *Group) int {
		change := func(g *Group) float64 { return Amount{Value: g.Count.Value - g.Count.Before}.Size() }
		return cmp.Or(cmp.Compare(change(b), change(a)), cmp.Compare(b.Count.Value, a.Count.Value),
			cmp.Compare(b.Minutes[1], a.Minutes[1]))
	})
	return groups
}

func minutesWaited(set profile.LabelSet) int64 {
	for _, label := range set {
		if label.Key == "wait" {
			return label.Number / 60
		}
	}
	return 0
}

func waitSpans() []string {
	return []string{"under a minute", "1 to 9 minutes", "10 to 59 minutes", "an hour or more"}
}

func waitSpan(minutes int64) string {
	span, _ := slices.BinarySearch([]int64{1, 10, 60}, minutes+1)
	return waitSpans()[span]
}

func bins(groups []*Group, partsOf func(*Group) []Span) []Bin {
	counts := map[string]Amount{}
	for _, g := range groups {
		for _, part := range partsOf(g) {
			count := counts[part.Name]
			count.add(part.Count)
			counts[part.Name] = count
		}
	}
	list := []Bin{}
	for _, name := range slices.Sorted(maps.Keys(counts)) {
		list = append(list, Bin{name, counts[name]})
	}
	return list
}

// inferState goes by the runtime's frames at the leaf, and uses the words of a dump. It is "" if they say nothing.
func (s evaluation) inferState(stack []report.NodeID) (state string) {
	for _, id := range stack {
		name := s.nodes.Node(id).Name
		switch name {
		case "runtime.chanrecv", "runtime.chanrecv1", "runtime.chanrecv2":
			return "chan receive"
		case "runtime.chansend", "runtime.chansend1":
			return "chan send"
		case "runtime.selectgo", "runtime.block":
			return "select"
		case "runtime.netpollblock", "internal/poll.runtime_pollWait":
			return "IO wait"
		case "time.Sleep":
			return "sleep"
		case "sync.(*Mutex).Lock", "sync.(*RWMutex).Lock", "sync.(*RWMutex).RLock",
			"sync.(*Cond).Wait", "sync.(*WaitGroup).Wait":
			return strings.NewReplacer("(*", "", ")", "").Replace(name)
		case "syscall.Syscall", "syscall.Syscall6", "syscall.syscall", "runtime.cgocall",
			"runtime.notetsleepg", "os/signal.signal_recv":
			return "syscall"
		case "runtime.gopark":
			state = "waiting"
		}
		if !funcname.HasPrefix(name, "runtime.", "sync.", "internal/") {
			break
		}
	}
	return state
}

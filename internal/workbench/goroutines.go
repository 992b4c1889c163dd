package workbench

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"example.com/hotpath/internal/profile"
	"example.com/hotpath/internal/query"
	"example.com/hotpath/internal/report"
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

// A Group is goroutines with the same stack, state and span of waiting time.
type Group struct {
	Count     Amount   `json:"count"`
	State     string   `json:"state"`
	Wait      string   `json:"wait,omitempty"`
	Minutes   [2]int64 `json:"minutes"` // the least and the most
	CreatedBy string   `json:"createdBy,omitempty"`
	Stack     []int    `json:"stack"` // in Names, leaf first

	nodes []report.NodeID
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
	s, err := w.shoot(q, "")
	if err != nil {
		return nil, err
	}
	v, err := w.Filtered(q)
	if err != nil {
		return nil, err
	}

	measure := s.measure()
	answer := &Goroutines{Mode: measure.Mode, Total: measure.Whole, Warnings: measure.Warnings, Groups: []*Group{}}
	answer.Inferred = !slices.ContainsFunc(v.LabelSets, func(set profile.LabelSet) bool { return labelText(set, "state") != "" })
	groups := s.group(v)
	answer.States = bins(groups, func(g *Group) string { return g.State })
	slices.SortStableFunc(answer.States, func(a, b Bin) int { return cmp.Compare(b.Count.Size(), a.Count.Size()) })
	answer.Waits = bins(groups, func(g *Group) string { return g.Wait })
	slices.SortFunc(answer.Waits, func(a, b Bin) int { return slices.Index(waitSpans(), a.Name) - slices.Index(waitSpans(), b.Name) })

	names, frames := s.newNameTable(), 0
	for _, g := range groups {
		if o.State != "" && g.State != o.State || o.Wait != "" && g.Wait != o.Wait ||
			names.matches != nil && !slices.ContainsFunc(g.nodes, func(id report.NodeID) bool { return names.matches[id] }) {
			continue
		}
		const deepest, groupBytes, frameBytes = 200, 200, 5
		if answer.Count++; names.bytes+len(answer.Groups)*groupBytes+frames*frameBytes > o.Bytes {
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
func (s shot) group(v *query.View) []*Group {
	var groups []*Group
	byKey := map[string]*Group{}
	var stack []profile.LocationID
	// The text of debug=1 has none of the runtime's frames, so a goroutine that waits looks like one that runs.
	otherwise := "unknown"
	if slices.ContainsFunc(v.Functions, func(f profile.Function) bool { return f.Name == "runtime.gopark" }) {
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
		if g.State == "" {
			g.State = cmp.Or(s.inferState(g.nodes), otherwise)
		} else if g.State != "running" && g.State != "runnable" {
			minutes := minutesWaited(set)
			g.Wait, g.Minutes = waitSpan(minutes), [2]int64{minutes, minutes}
		}
		key := fmt.Sprint(g.nodes, g.State, "\x00", g.Wait, "\x00", g.CreatedBy)
		same := byKey[key]
		if same == nil {
			same, byKey[key], groups = g, g, append(groups, g)
		}
		same.Count.add(s.amount(s.weighing.Cost(v.Samples.Value(i, v.SampleType), v.Samples.Labels(i))))
		same.Minutes = [2]int64{min(same.Minutes[0], g.Minutes[0]), max(same.Minutes[1], g.Minutes[1])}
	}
	slices.SortStableFunc(groups, func(a, b *Group) int {
		change := func(g *Group) float64 { return Amount{Value: g.Count.Value - g.Count.Before}.Size() }
		return cmp.Or(cmp.Compare(change(b), change(a)), cmp.Compare(b.Count.Value, a.Count.Value), cmp.Compare(b.Minutes[1], a.Minutes[1]))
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

func bins(groups []*Group, nameOf func(*Group) string) []Bin {
	counts := map[string]Amount{}
	for _, g := range groups {
		count := counts[nameOf(g)]
		count.add(g.Count)
		counts[nameOf(g)] = count
	}
	delete(counts, "")
	list := []Bin{}
	for _, name := range slices.Sorted(maps.Keys(counts)) {
		list = append(list, Bin{name, counts[name]})
	}
	return list
}

// inferState goes by the runtime's frames at the leaf, and uses the words of a dump. It is "" if they say nothing.
func (s shot) inferState(stack []report.NodeID) (state string) {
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
		case "sync.(*Mutex).Lock", "sync.(*RWMutex).Lock", "sync.(*RWMutex).RLock", "sync.(*Cond).Wait", "sync.(*WaitGroup).Wait":
			return strings.NewReplacer("(*", "", ")", "").Replace(name)
		case "syscall.Syscall", "syscall.Syscall6", "syscall.syscall", "runtime.cgocall", "runtime.notetsleepg", "os/signal.signal_recv":
			return "syscall"
		case "runtime.gopark":
			state = "waiting"
		}
		if !strings.HasPrefix(name, "runtime.") && !strings.HasPrefix(name, "sync.") && !strings.HasPrefix(name, "internal/") {
			break
		}
	}
	return state
}

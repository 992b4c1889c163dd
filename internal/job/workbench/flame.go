package workbench

import (
	"errors"
	"strconv"
	"strings"

	"example.com/hotpath/internal/pprof/calltree"
	"example.com/hotpath/internal/pprof/report"
)

// FlameOptions say which flame graph of a query to draw.
type FlameOptions struct {
	Inverted, Collapsed bool
	FromSelected        bool     // its callees or, if inverted, its callers
	Zoom                []string // the keys of the names from the root to the frame that fills it
	Width               Width
	Pixels              int // across the picture
	Bytes               int // about the most that the answer may take
}

// A Flame is the frames that are wide enough to see, in columns. The root comes
// first, then the path to the zoomed frame, then the rest from the widest down,
// and last the paths to some matches, or else to the selection, that are too narrow to see.
type Flame struct {
	Measure Measure `json:"measure"`
	Names   []Name  `json:"names"`
	Zoomed  int     `json:"zoomed"`
	Matched *Amount `json:"matched,omitempty"`
	// Cut says that some frames were too narrow, or did not fit the answer.
	Cut bool `json:"cut,omitempty"`
	// Full says that it was the latter.
	Full bool `json:"-"`

	Name    []int `json:"name"` // the root's is -1
	Parent  []int `json:"parent"`
	Inlined []int `json:"inlined"` // the frames that always are
	// Size is the room that a frame takes, and Value its cost. In the mode Single they are the same.
	Size   FlameColumns  `json:"size"`
	Value  *FlameColumns `json:"value,omitempty"`
	Before *FlameColumns `json:"before,omitempty"`
	Noise  *FlameColumns `json:"noise,omitempty"`
	// Found is how much of each frame's size has a match of the search in its stacks.
	Found []float64 `json:"found,omitempty"`
}

// FlameColumns has a number for all of each frame, and for the stacks that end in it.
type FlameColumns struct {
	All  []float64 `json:"all"`
	Self []float64 `json:"self"`
}

// Flame grows a flame graph.
func (w *Workbench) Flame(q Query, o FlameOptions) (*Flame, error) {
	s, err := w.evaluate(q, o.Width)
	if err != nil {
		return nil, err
	}
	answer, names := &Flame{Measure: s.measure(), Inlined: []int{}}, s.newNameTable()
	frames, frameBytes := 0, s.frameBytes(answer.Measure)
	options := calltree.FlameOptions{
		Inverted: o.Inverted, Collapsed: o.Collapsed, Merged: groupsFunctions(s.names.granularity),
		Key: s.names.key, Matches: names.matches, Narrowest: 1 / float64(o.Pixels),
		Admit: func(id report.NodeID) bool {
			names.position(id)
			frames++
			answer.Full = names.bytes+frames*frameBytes > o.Bytes
			return !answer.Full
		},
	}
	for _, text := range o.Zoom {
		step, err := parseZoomStep(text)
		if err != nil {
			break
		}
		options.Zoom = append(options.Zoom, step)
	}
	if o.FromSelected {
		if q.Selected == "" {
			return nil, errors.New("no function is selected")
		}
		options.From = s.selected()
	} else if q.Selected != "" && names.matches == nil {
		options.Matches = s.selected() // so that the page can point at it, however narrow it is
	}

	flame := s.Flame(options)
	unseen := flame.Frames[flame.Zoomed].Cost.Size
	for _, frame := range flame.Frames[flame.Zoomed:] {
		unseen -= frame.Self.Size
	}
	answer.Cut = unseen > 0
	for i, frame := range flame.Frames {
		name := -1
		if frame.Bundled > 0 {
			name = len(names.list)
			names.list = append(names.list, Name{Key: o.Zoom[i-1], Bundled: frame.Bundled})
		} else if i > 0 {
			name = names.position(frame.Node)
		}
		if names.matches != nil {
			answer.Found = append(answer.Found, s.value(frame.Matched))
		}
		answer.Name, answer.Parent = append(answer.Name, name), append(answer.Parent, frame.Parent)
		if frame.Inlined && !options.Merged {
			answer.Inlined = append(answer.Inlined, i)
		}
	}
	columns := func(part func(calltree.Cost) float64) *FlameColumns {
		c := &FlameColumns{make([]float64, len(flame.Frames)), make([]float64, len(flame.Frames))}
		for i, frame := range flame.Frames {
			c.All[i], c.Self[i] = part(frame.Cost), part(frame.Self)
		}
		return c
	}
	answer.Size = *columns(func(c calltree.Cost) float64 { return s.value(c.Size) })
	if answer.Measure.Mode != Single {
		answer.Value = columns(func(c calltree.Cost) float64 { return s.value(c.Value) })
	}
	if answer.Measure.Mode == Comparison {
		answer.Before = columns(func(c calltree.Cost) float64 { return s.value(c.Before) })
		answer.Noise = columns(func(c calltree.Cost) float64 { return float64(s.noise(c)) })
	}
	answer.Names, answer.Zoomed, answer.Matched = names.list, flame.Zoomed, s.matched(names.matches)
	return answer, nil
}

// parseZoomStep reads the key of a name, or FROM-TO for a bundle, in millionths of its parent's width.
func parseZoomStep(text string) (calltree.ZoomStep, error) {
	if from, to, isBundle := strings.Cut(text, "-"); isBundle {
		left, leftErr := strconv.Atoi(from)
		right, rightErr := strconv.Atoi(to)
		return calltree.ZoomStep{From: float64(left) / 1e6, To: float64(right) / 1e6}, errors.Join(leftErr, rightErr)
	}
	key, err := strconv.ParseUint(text, keyBase, 32)
	return calltree.ZoomStep{Key: uint32(key)}, err
}

// frameBytes returns about the most that one frame takes in JSON.
func (s evaluation) frameBytes(m Measure) int {
	const indexBytes, fractionBytes = 16, 22
	numberBytes := len(strconv.FormatInt(s.Stacks.Total().Size, 10)) + 1
	if m.Unit.Scaled || s.DivideBy != 1 {
		numberBytes = fractionBytes
	}
	switch m.Mode {
	case Difference:
		return indexBytes + 4*numberBytes
	case Comparison:
		return indexBytes + 6*numberBytes + 2*fractionBytes
	}
	return indexBytes + 2*numberBytes
}

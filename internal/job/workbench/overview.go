package workbench

import (
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"example.com/hotpath/internal/attribute"
	"example.com/hotpath/internal/data/recording"
	"example.com/hotpath/internal/gocode/srcfile"
	"example.com/hotpath/internal/profile"
)

// An Overview says what there is to look at.
type Overview struct {
	After       About         `json:"after"`
	Before      *About        `json:"before,omitempty"`
	IsRecording bool          `json:"isRecording"`
	HasTrace    bool          `json:"hasTrace"`
	Profiles    []ProfileInfo `json:"profiles"`
	Warnings    []string      `json:"warnings,omitempty"`
}

// About describes an input.
type About struct {
	Name  string      `json:"name"`
	Facts [][2]string `json:"facts,omitempty"` // each a heading and a text
	Range Range       `json:"range,omitzero"`  // if it is part of a store
}

// ProfileInfo describes one profile.
type ProfileInfo struct {
	Kind         string       `json:"kind"`
	Types        []SampleType `json:"types"`
	Default      string       `json:"default"` // among Types
	Seconds      Amount       `json:"seconds"` // for how long it was taken, or 0
	HasLabels    bool         `json:"hasLabels"`
	IsGoroutines bool         `json:"isGoroutines"`
	Warnings     []string     `json:"warnings,omitempty"`
}

// A SampleType is one that a query can ask for.
type SampleType struct {
	Name   string  `json:"name"`
	Index  string  `json:"index"`  // its SampleIndex: the name, unless that would give another
	Scales []Scale `json:"scales"` // the default first
	IsWall bool    `json:"isWall,omitempty"`
}

// Overview describes the workbench. It builds no call tree.
func (w *Workbench) Overview() *Overview {
	o := &Overview{After: w.after.about(), IsRecording: w.after.Recording != nil, Warnings: w.warnings}
	o.HasTrace = w.after.hasTrace()
	if w.before != nil {
		o.Before = new(w.before.about())
	}
	for _, s := range w.subjects {
		info := ProfileInfo{
			Kind: s.kind, IsGoroutines: s.isGoroutines(), Seconds: Amount{Value: s.after.seconds()}, Warnings: s.after.doubts(),
		}
		for i, t := range s.SampleTypes {
			info.Types = append(info.Types, SampleType{
				clip(t.Name, longestName), s.sampleIndex(i), s.scales(i), s.isWall(t.Name),
			})
		}
		info.Default = s.sampleIndex(w.defaultType(s))
		info.HasLabels = slices.ContainsFunc(s.LabelSets, func(set profile.LabelSet) bool {
			return slices.ContainsFunc(set, func(l profile.Label) bool { return l.Key != profile.BaseLabel })
		})
		if w.before != nil {
			info.Seconds.Before = s.before.seconds()
			for _, doubt := range s.before.doubts() {
				info.Warnings = append(info.Warnings, "in the base: "+doubt)
			}
		}
		o.Profiles = append(o.Profiles, info)
	}
	return o
}

// Doubts says why the profile and sample type of a resolved query may be less than they seem.
func (w *Workbench) Doubts(q Query) []string {
	s, err := w.subject(q.Profile)
	if err != nil {
		return nil
	}
	doubts := s.after.doubts()
	if t, err := s.after.SelectType(q.SampleIndex); err == nil && s.after.Samples.Len() > 0 && !s.after.HasValues(t) {
		doubts = append(doubts, s.after.WhyEmpty(t))
	}
	return doubts
}

func (s *subject) sampleIndex(sampleType int) string {
	name := clip(s.SampleTypes[sampleType].Name, longestName)
	if found, err := s.SelectType(name); err != nil || found != sampleType || name == "" {
		return fmt.Sprint(sampleType)
	}
	return name
}

// defaultType is the profile's own, except that a run which has ended holds no memory worth a look,
// and that one which is all zero gives way to CPU time, or else to the last that is not.
func (w *Workbench) defaultType(s *subject) int {
	if r, t := w.after.Recording, s.TypeIndex("alloc_space"); r != nil && r.Kind != recording.Service && t >= 0 {
		return t
	}
	own, _ := s.SelectType("")
	candidates := []int{own, s.TypeIndex("cpu")}
	for t := range slices.Backward(s.SampleTypes) {
		candidates = append(candidates, t)
	}
	return candidates[max(0, slices.IndexFunc(candidates, func(t int) bool { return t >= 0 && s.HasValues(t) }))]
}

func (one side) seconds() float64 { return time.Duration(one.DurationNanos).Seconds() }

func (in *sourceSet) about() About {
	const mostComments = 20
	about := About{Name: clip(in.Name, longestName), Range: in.shown}
	add := func(heading, text string) {
		if text != "" {
			about.Facts = append(about.Facts, [2]string{heading, clip(text, longestName)})
		}
	}
	p := in.Profiles[0]
	if r := in.Recording; r != nil {
		switch isPassedOn := in.search.Reach == srcfile.Project; {
		case in.history != nil: // a store's folder is nothing for a page that is passed on
		case isPassedOn && r.Kind == recording.Program && len(r.Packages) > 0: // nor are arguments, which may hold a password
			add("Program", r.Packages[0].ImportPath)
		default:
			add("Command", strings.Join(r.Command, " "))
		}
		add("Go", r.GoVersion)
		if r.Modified {
			add("Commit", r.Commit+", modified")
		} else {
			add("Commit", r.Commit)
		}
	} else if len(p.Mappings) > 0 && p.Mappings[0].File != "" {
		add("Binary", filepath.Base(p.Mappings[0].File))
		add("Build ID", p.Mappings[0].BuildID)
	}
	if p.TimeNanos != 0 {
		add("Taken", time.Unix(0, p.TimeNanos).Format(time.DateTime+" MST"))
	}
	for _, comment := range p.Comments[:min(len(p.Comments), mostComments)] {
		if !strings.HasPrefix(comment, "#") {
			add("Comment", comment)
		}
	}
	return about
}

// doubts says what makes the profile less than it seems.
func (one side) doubts() (doubts []string) {
	if one.Samples.Len() == 0 {
		return []string{one.WhyEmpty(0)}
	}
	if len(one.Functions) == 0 {
		doubts = append(doubts, "the profile has addresses and no names; put its binary before it on the command line")
	}
	if counts := one.TypeIndex("samples"); counts >= 0 && one.TypeIndex("cpu") >= 0 {
		if all := one.Samples.Magnitude(counts); all < attribute.FewSamples {
			doubts = append(doubts,
				fmt.Sprintf("there are only %.0f CPU samples, so the shares are mostly chance; profile for longer, while the program is busy", all))
		}
	}
	for t, sampleType := range one.SampleTypes {
		if isCost := sampleType.Unit != "count" || len(one.SampleTypes) == 1; isCost {
			if cut := one.Truncation(t); cut.Matters() {
				doubts = append(doubts, cut.Warning(clip(sampleType.Name, longestName)))
			}
		}
	}
	return doubts
}

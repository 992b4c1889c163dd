package fix

import (
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"reflect"
	"slices"
	"strconv"
	"strings"
	"time"

	"example.com/hotpath/internal/advice/rule"
	"example.com/hotpath/internal/advice/rules"
	"example.com/hotpath/internal/data/recording"
	"example.com/hotpath/internal/finding"
	"example.com/hotpath/internal/gocode/facts"
	"example.com/hotpath/internal/gocode/funcname"
	"example.com/hotpath/internal/gocode/gotool"
	"example.com/hotpath/internal/job/explain"
	"example.com/hotpath/internal/target"
)

// A survey is the findings of one profile, and the edits with which that was taken.
type survey struct {
	*explain.Report
	edits   gotool.Edits
	fixable []candidate
}

// A candidate is a finding that has a rewrite.
type candidate struct {
	explain.Finding
	survey *survey
	sites  []site // of its matches
}

// mostGain is the share of some benchmark's time that it would save if it cost nothing.
func (c candidate) mostGain() (share float64) {
	for _, stake := range c.Stakes {
		share = max(share, stake.Time)
	}
	return share
}

// A Place is a line of a file.
type Place struct {
	File string // absolute
	Line int
}

// ParsePlace reads FILE:LINE.
func ParsePlace(text string) (p Place, err error) {
	at := strings.LastIndex(text, ":")
	if p.Line, err = strconv.Atoi(text[at+1:]); at < 1 || err != nil || p.Line < 1 {
		return p, errors.New("give a file and a line as explain prints them, such as parser/lex.go:42")
	}
	p.File, err = filepath.Abs(text[:at])
	return p, err
}

// firstSurvey also chooses the workload, which may depend on the user's profile.
func (s *session) firstSurvey(ctx context.Context) (v *survey, err error) {
	var focus map[string][]string
	if s.Profile != "" {
		if v, err = s.surveyProfile(ctx); err != nil {
			return nil, err
		} else if len(v.candidates()) == 0 {
			return v, nil
		}
		focus = v.functions()
	}
	if err := s.workload.choose(ctx, focus); err != nil {
		return nil, err
	}
	if v == nil {
		if v, err = s.survey(ctx); err != nil {
			return nil, err
		}
	}
	if s.Only != (Place{}) && len(s.candidates(v)) == 0 {
		places := []string{"none"}
		for i, c := range v.candidates() {
			places = append(places[:i], fmt.Sprintf("%s:%d", c.File, c.Line))
		}
		return nil, fmt.Errorf("-only: no costly finding at %s:%d has a rewrite; those that have one: %s",
			finding.DisplayPath(s.Only.File), s.Only.Line, strings.Join(places, ", "))
	}
	return v, nil
}

func (s *session) explainOptions() explain.Options {
	return explain.Options{
		BuildFlags: s.workload.BuildFlags, Edits: s.workload.overlay(s.edits), JustBuilt: true,
		NoRewrites: true, FixableFirst: true,
	}
}

// survey explains the code as it is with the edits so far.
func (s *session) survey(ctx context.Context) (*survey, error) {
	recorded, err := s.workload.record(ctx, s.edits)
	if err != nil {
		return nil, err
	}
	defer recorded.Close()
	s.isSlow = comparisonTime(recorded) > s.Budget/12
	s.reporter.Doing("reading the source")
	explained, err := explain.Recording(ctx, recorded, s.explainOptions())
	if err != nil {
		return nil, err
	}
	return s.newSurvey(explained), ctx.Err()
}

// comparisonTime guesses how long it takes to compare two versions of a program, or of its slowest benchmark.
func comparisonTime(r *recording.Recording) (longest time.Duration) {
	const runs = 8
	if cpu := r.Profiles[recording.CPU]; r.Kind == recording.Program && cpu != nil {
		return runs * time.Duration(cpu.DurationNanos)
	}
	for _, b := range r.Benchmarks {
		longest = max(longest, runs*time.Duration(b.NsPerOp))
	}
	return longest
}

// surveyProfile explains the user's own profile. The rules read the source on the disk, as that is what can be changed.
func (s *session) surveyProfile(ctx context.Context) (*survey, error) {
	t := target.Target{Names: []string{s.Profile}}
	if kind := t.Kind(); kind != target.Profile && kind != target.Recording {
		return nil, fmt.Errorf("-profile %s is neither a profile nor a recording; hotpath record makes one", s.Profile)
	}
	var explained *explain.Report
	err := t.Open(ctx, s.reporter, func(data target.Data) (err error) {
		if data.Recording == nil {
			explained, err = explain.Profiles(ctx, data.Profiles, s.explainOptions())
		} else {
			explained, err = explain.Recording(ctx, data.Recording, s.explainOptions())
		}
		return err
	})
	if err != nil {
		return nil, err
	} else if explained.Program == nil {
		return nil, fmt.Errorf("%s fits no source here; run hotpath fix in the checkout that was profiled", s.Profile)
	}
	for _, file := range explained.Program.Files {
		if text, err := s.edits.ReadFile(file.Path); err != nil || string(text) != string(file.Text) {
			return nil, fmt.Errorf("%s has changed since %s was recorded; check that version out, or record again",
				finding.DisplayPath(file.Path), s.Profile)
		}
	}
	return s.newSurvey(explained), nil
}

func (s *session) newSurvey(explained *explain.Report) *survey {
	for _, w := range explained.Warnings {
		matter := []string{"no-types", "rule-failed", "source-changed", "mostly-harness", "program-failed"}
		if slices.Contains(matter, w.Code) {
			s.Warnings.Add(w.Code, "%s", w.Message)
		}
	}
	s.Left = nil
	v := &survey{Report: explained, edits: s.edits}
	for _, f := range explained.Findings {
		if s.isInHelper(explained.Program, f) {
			continue
		} else if rules.HasFix(f.Rule) {
			v.fixable = append(v.fixable, candidate{f, v, s.sitesOf(explained.Program, f.Matches)})
		} else if line, isNew := s.sourceOf(s.edits, f.File, f.Line); !isNew {
			s.Left = append(s.Left, fmt.Sprintf("%s:%d (%s)", f.File, line, f.Label()))
		}
	}
	return v
}

func (v *survey) candidates() []candidate { return slices.Clone(v.fixable) }

// functions returns those of the candidates, as "F" or "T.M" by import path.
func (v *survey) functions() map[string][]string {
	functions := map[string][]string{}
	for _, c := range v.candidates() {
		_, name := funcname.Split(c.Function)
		parts := strings.Split(strings.NewReplacer("(*", "", ")", "", "[...]", "").Replace(name), ".")
		path := v.Program.File(c.Matches[0].Node).Package.PkgPath
		// The second part may be a method's name or a closure's.
		functions[path] = append(functions[path], parts[0], strings.Join(parts[:min(len(parts), 2)], "."))
	}
	return functions
}

// candidates returns those of a survey whose turn it is, from the costliest down.
func (s *session) candidates(v *survey) []candidate {
	return slices.DeleteFunc(v.candidates(), func(c candidate) bool {
		if earlier := s.earlier(c); earlier != nil && (earlier.again == 0 || c.Share.CPU < earlier.again) {
			return true
		}
		return s.Only != (Place{}) && !s.isAt(c, s.Only)
	})
}

func (s *session) isAt(c candidate, p Place) bool {
	isHere := func(file string, first, last int) bool {
		return file == finding.DisplayPath(p.File) &&
			s.originalLine(c.survey.edits, file, first) <= p.Line && p.Line <= s.originalLine(c.survey.edits, file, last)
	}
	return isHere(c.File, c.Line, max(c.Line, c.EndLine)) ||
		slices.ContainsFunc(c.Lines, func(l finding.Line) bool { return isHere(l.File, l.Line, l.Line) })
}

// matchesIn finds a candidate again in the source with other edits. A rewrite is only
// right for the code that it has read, so none is carried over from before another one.
func (s *session) matchesIn(ctx context.Context, c candidate, edits gotool.Edits) (*facts.Program, []rule.Match, error) {
	was := c.survey.Program
	if reflect.DeepEqual(c.survey.edits, edits) {
		return was, c.Matches, nil
	}
	moves := map[string]lineMap{}
	moved := func(path string, line int) int {
		if _, ok := moves[path]; !ok {
			moves[path] = newLineMap(s.textOf(edits, path), s.textOf(c.survey.edits, path))
		}
		line, _ = moves[path].source(line)
		return line
	}
	program, all, err := c.survey.Rematch(ctx, s.workload.overlay(edits), moved)
	var matches []rule.Match
	for _, old := range c.Matches {
		at := was.Fset.PositionFor(old.Node.Pos(), false)
		i := slices.IndexFunc(all, func(m rule.Match) bool {
			now := program.Fset.PositionFor(m.Node.Pos(), false)
			isAlike := m.Rule.Name == old.Rule.Name && reflect.TypeOf(m.Node) == reflect.TypeOf(old.Node)
			return isAlike && now.Filename == at.Filename && now.Line == moved(at.Filename, at.Line)
		})
		if i >= 0 {
			all[i].ObjectSize = old.ObjectSize
			matches = append(matches, all[i])
			all = slices.Delete(all, i, i+1)
		}
	}
	return program, matches, err
}

// textOf returns a file as it is with some edits, or nil if no edit has ever touched it.
func (s *session) textOf(edits gotool.Edits, path string) []byte {
	if text, ok := edits[path]; ok {
		return text
	}
	return s.originals[path]
}

// originalLine returns where a line is in the file that the user has.
func (s *session) originalLine(edits gotool.Edits, file string, line int) int {
	line, _ = s.sourceOf(edits, file, line)
	return line
}

// sourceOf is originalLine, and also reports whether a rewrite wrote the line.
func (s *session) sourceOf(edits gotool.Edits, file string, line int) (_ int, isNew bool) {
	for path, edited := range edits {
		if finding.DisplayPath(path) == file && s.originals[path] != nil {
			return newLineMap(s.originals[path], edited).source(line)
		}
	}
	return line, false
}

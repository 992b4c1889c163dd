package fix

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"
	"sync"
	"time"

	"example.com/hotpath/internal/finding"
	"example.com/hotpath/internal/measure/ab"
	"example.com/hotpath/internal/verify"
	"example.com/hotpath/internal/verify/behave"
)

// settle checks the steps that are applied. If they fail, it finds the first that
// is at fault, and takes back that one and those that were measured with it or on top of it.
func (s *session) settle(ctx context.Context) (passed bool, err error) {
	var objection string
	first, last := s.checked, len(s.applied)-1 // the steps before first pass, and those up to last do not
	if first <= last {
		objection, err = s.check(ctx, s.applied[first:])
	}
	if objection == "" || err != nil {
		s.checked = len(s.applied)
		return true, err
	}
	passing := []int{first} // the numbers of steps with which the code has passed
	for first < last {
		middle := (first + last) / 2
		if found, err := s.check(ctx, s.applied[first:middle+1]); err != nil {
			return false, err
		} else if found == "" {
			first, passing = middle+1, append(passing, middle+1)
		} else {
			last, objection = middle, found
		}
	}
	guilty := s.applied[first]
	left := slices.Index(s.applied, guilty.group[0])
	for _, st := range s.applied[left:] {
		if st.Applied = false; st != guilty {
			s.forget(st)
		}
	}
	guilty.Verdict, guilty.Reason, s.applied = Rejected, objection, s.applied[:left]
	if left == 0 {
		s.setBest(s.original)
	} else {
		s.setBest(s.workload.variant("after", s.applied[left-1].after))
	}
	if slices.Contains(passing, left) {
		s.checked = left
	}
	_, err = s.settle(ctx) // what is left may have passed only together with some of what is gone
	return false, err
}

// setBest takes the variant that has the applied steps.
func (s *session) setBest(v *ab.Variant) {
	if s.best != s.original {
		s.best.Close()
	}
	s.best, s.edits = v, nil
	if len(s.applied) > 0 {
		s.edits = s.applied[len(s.applied)-1].after
	}
}

// check returns why some steps in a row must be rejected, or "".
func (s *session) check(ctx context.Context, steps []*step) (reason string, err error) {
	if reason, err = s.test(ctx, steps); reason != "" || err != nil {
		return reason, err
	}
	return s.review(ctx, steps)
}

func changedBy(steps []*step) (files []string) {
	for _, st := range steps {
		files = append(files, st.changed...)
	}
	return files
}

// test is the first half of check: it builds, vets and tests the changed packages.
func (s *session) test(ctx context.Context, steps []*step) (reason string, err error) {
	shares := slices.ContainsFunc(steps, func(st *step) bool { return st.shares })
	return objection(s.checker.Here(ctx, steps[len(steps)-1].after, changedBy(steps), shares))
}

// review is the second half of check: it compares old and new behaviour, and tries other platforms and benchmarks.
func (s *session) review(ctx context.Context, steps []*step) (reason string, err error) {
	const least, most = 2 * time.Second, 8 * time.Second
	before, after := steps[0].before, steps[len(steps)-1].after
	var elsewhere string
	var elsewhereErr error
	var background sync.WaitGroup
	background.Go(func() { elsewhere, elsewhereErr = objection(s.checker.Elsewhere(ctx, after, changedBy(steps))) })
	defer background.Wait()

	budget := min(max(s.Budget/90, least)+time.Duration(len(steps)-1)*time.Second/2, most)
	functions, failure, err := s.checker.Compare(ctx, before, after, budget)
	if reason = s.weigh(functions, steps); reason != "" {
		return reason, err
	}
	if reason, err = objection(failure, err); reason != "" || err != nil {
		return reason, err
	}
	background.Wait()
	if elsewhere != "" || elsewhereErr != nil {
		return elsewhere, elsewhereErr
	}
	return s.lossOf(ctx, steps)
}

// weigh hands each step the evidence on its functions, and returns why that rejects one, or "".
// An offer may differ on made-up input that breaks its condition, so that is only shown.
func (s *session) weigh(functions []verify.Function, steps []*step) (reason string) {
	for _, st := range steps {
		st.Functions = nil
	}
	for _, f := range functions {
		authors := s.authorsOf(f, steps)
		for _, st := range authors {
			st.Functions = append(st.Functions, f)
		}
		switch isOffer := slices.ContainsFunc(authors, func(st *step) bool { return st.Verdict == Offered }); {
		case f.Verdict != behave.Differs:
		case f.IsReal:
			reason = cmp.Or(reason, f.Name+" would behave differently on a real call")
		case !isOffer:
			reason = cmp.Or(reason, f.Name+" would behave differently")
		}
	}
	return reason
}

// authorsOf returns the steps that wrote a function's changed lines, or all of them if that is not known.
func (s *session) authorsOf(f verify.Function, steps []*step) (authors []*step) {
	lines := slices.Concat(f.Run, f.NotRun)
	for _, st := range slices.Backward(steps) {
		for _, path := range st.changed {
			sources := newLineMap(s.textOf(st.before, path), st.after[path])
			for i, line := range lines {
				if finding.DisplayPath(path) != line.File && path != line.File {
					continue
				}
				var isNew bool
				if lines[i].Line, isNew = sources.source(line.Line); isNew && !slices.Contains(authors, st) {
					authors = append(authors, st)
				}
			}
		}
	}
	if authors == nil {
		return steps
	}
	return authors
}

// objection returns why a failure rejects a change, or "" if there is none.
func objection(f *verify.Failure, err error) (string, error) {
	switch {
	case f == nil:
		return "", err
	case f.Check == verify.Build:
		return "it does not build: " + firstComplaint(f.Output), err
	case f.Check == verify.Vet:
		return "vet objects: " + f.Output, err
	case f.Check == verify.Types:
		return fmt.Sprintf("it does not build for %s: %s", f.Target, f.Output), err
	case f.Check == verify.Race:
		return "a test failed under the race detector: " + firstComplaint(f.Output), err
	}
	return "a test failed: " + firstComplaint(f.Output), err
}

// firstComplaint picks the line of go's output that says most.
func firstComplaint(output string) string {
	for _, sign := range []string{"DATA RACE", "--- FAIL", "panic:", "fatal error:", ".go:", ""} {
		for line := range strings.Lines(output) {
			if strings.Contains(line, sign) && !strings.HasPrefix(line, "#") {
				return strings.Trim(line, "- \t\r\n")
			}
		}
	}
	return "go printed nothing"
}

package explain

import (
	"errors"
	"slices"

	"example.com/hotpath/internal/advice/edit"
	"example.com/hotpath/internal/advice/rule"
	"example.com/hotpath/internal/advice/rules"
	"example.com/hotpath/internal/finding"
	"example.com/hotpath/internal/finding/diagnostic"
	"example.com/hotpath/internal/gocode/facts"
	"example.com/hotpath/internal/gocode/gotool"
)

// findRewrites drafts each rewrite, as only that tells whether it fits.
func (r *Report) findRewrites() {
	for i := range r.Findings {
		f := &r.Findings[i]
		f.rewrite = r.draft(f.Matches...)
		f.Fixable = f.rewrite != nil
	}
}

// draft returns the rewrite of some matches of one rule, or nil if there is none that accepts them.
func (r *Report) draft(matches ...rule.Match) *edit.Change {
	if len(matches) == 0 || matches[0].Rewrite == nil {
		return nil
	}
	change, err := rule.Apply(r.Program, matches, func(file *facts.File) error {
		module := file.Package.Module
		if module == nil || !module.Main || !slices.Contains(file.Package.GoFiles, file.Path) {
			return errors.New("the file is not in the user's module, or uses cgo")
		}
		return nil
	})
	if err != nil {
		return nil
	}
	return change
}

// Diagnostic returns a finding for editors and code scanning, with what its rule says of itself.
func Diagnostic(f finding.Finding) diagnostic.Diagnostic {
	d := diagnostic.Of(f)
	if known, ok := rules.Lookup(f.Rule); ok {
		d.About, d.Help = known.Summary, known.Doc
	}
	return d
}

// Diagnostics returns the findings for editors and code scanning. A rewrite comes
// with its finding only if it is right whatever the data.
func (r *Report) Diagnostics() (list []diagnostic.Diagnostic) {
	before := gotool.Edits{}
	if r.Program != nil {
		for _, file := range r.Program.Files {
			before[file.Path] = file.Text
		}
	}
	for _, f := range r.Findings {
		d := Diagnostic(f.Finding)
		if f.Fixable && f.rewrite.Condition == "" {
			summary := f.rewrite.Summary + "; hotpath fix would test and measure it"
			d.Fix = &diagnostic.Fix{Summary: summary, Before: before, After: f.rewrite.Edited}
		}
		list = append(list, d)
	}
	return list
}

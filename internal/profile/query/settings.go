package query

import (
	"errors"
	"flag"
	"fmt"
	"slices"
	"strconv"
	"strings"
)

// A Setting is one field of an Options under the name that users know it by.
// The command line and the shell both work from this table.
type Setting struct {
	Name    string
	Help    string
	Choices []Choice // if it takes one of a few values, which are also flags
	field   any      // a pointer to a string, bool, int or float64
}

// A Choice is one value of a setting.
type Choice struct {
	Name, Help string
}

// Settings lists the fields of o, by name.
func (o *Options) Settings() []Setting {
	const where = " a function, file or binary that matches this regexp"
	const tags = " label matches: a regexp, KEY=REGEXP, or a range such as bytes=1kb:1mb"
	plain := func(name string, field any, help string) Setting {
		return Setting{Name: name, Help: help, field: field}
	}
	return []Setting{
		plain("call_tree", &o.CallTree, "in graphs, keep a function apart for each path that reaches it"),
		plain("compact_labels", &o.CompactLabels, "leave the profile's description out of the header"),
		plain("divide_by", &o.DivideBy, "divide the values shown by this number"),
		plain("drop_negative", &o.DropNegative, "in a comparison, leave out what shrank"),
		plain("edgefraction", &o.EdgeFraction, "leave out calls below this fraction of the total"),
		plain("focus", &o.Focus, "keep only samples that pass through"+where),
		{"granularity", "what a row stands for", []Choice{
			{string(Addresses), "a row for each instruction"},
			{string(FileFunctions), "a row for each function, with its file"},
			{string(Files), "a row for each file"},
			{string(Functions), "a row for each function (the default)"},
			{string(Lines), "a row for each source line"},
			{string(Packages), "a row for each package"},
		}, (*string)(&o.Granularity)},
		plain("hide", &o.Hide, "remove from stacks each frame in"+where),
		plain("ignore", &o.Ignore, "drop samples that pass through"+where),
		plain("intel_syntax", &o.IntelSyntax, "print x86 assembly in Intel's syntax"),
		plain("mean", &o.Mean, "divide by the first sample type, to get the cost of one event"),
		plain("nodecount", &o.NodeCount, "show at most this many rows or boxes; 0 shows all"),
		plain("nodefraction", &o.NodeFraction, "leave out rows whose cum is below this fraction of the total"),
		plain("noinlines", &o.NoInlines, "charge inlined code to the function that it was inlined into"),
		plain("normalize", &o.Normalize, "scale the profile to the total of its base before comparing"),
		plain("output", &o.Output, "write the report to this file"),
		plain("prune_from", &o.PruneFrom, "cut off what is called by a function that matches this regexp"),
		plain("relative_percentages", &o.RelativePercentages,
			"take percentages of what the filters leave, and not of the whole"),
		plain("sample_index", &o.SampleIndex, "the sample type to report, by name or position"),
		plain("show", &o.Show, "keep in stacks only the frames in"+where),
		plain("show_from", &o.ShowFrom, "start stacks at the outermost frame in"+where),
		plain("showcolumns", &o.ShowColumns, "with lines, tell columns apart too"),
		{"sort", "the order of the rows", []Choice{
			{string(ByCum), "sort by cost including callees"},
			{string(ByFlat), "sort by own cost (the default)"},
		}, (*string)(&o.Sort)},
		plain("source_path", &o.SourcePath, "folders in which to look for source files"),
		plain("tagfocus", &o.TagFocus, "keep only samples where a"+tags),
		plain("taghide", &o.TagHide, "remove the labels whose key matches this regexp"),
		plain("tagignore", &o.TagIgnore, "drop samples where a"+tags),
		plain("tagleaf", &o.TagLeaf, "end each stack with the values of these labels (keys, with commas between)"),
		plain("tagroot", &o.TagRoot, "begin each stack with the values of these labels (keys, with commas between)"),
		plain("tagshow", &o.TagShow, "keep only the labels whose key matches this regexp"),
		plain("trim", &o.Trim, "apply nodecount, nodefraction and edgefraction; false shows everything"),
		plain("trim_path", &o.TrimPath, "prefixes to cut from the profile's file names"),
		plain("unit", &o.Unit, "the unit to show, such as ms or MB; auto picks one for each value"),
	}
}

// Setting finds a setting of o by its name, or by the name of one of its choices.
func (o *Options) Setting(name string) (Setting, bool) {
	for _, s := range o.Settings() {
		if s.Name == name || s.offers(name) {
			return s, true
		}
	}
	return Setting{}, false
}

func (s Setting) offers(choice string) bool {
	return slices.ContainsFunc(s.Choices, func(c Choice) bool { return c.Name == choice })
}

// ChoiceNames lists the values that s takes, if they are few.
func (s Setting) ChoiceNames() []string {
	var names []string
	for _, c := range s.Choices {
		names = append(names, c.Name)
	}
	return names
}

// IsBool reports whether s is on or off.
func (s Setting) IsBool() bool {
	_, ok := s.field.(*bool)
	return ok
}

// String returns the current value.
func (s Setting) String() string {
	switch field := s.field.(type) {
	case *bool:
		return strconv.FormatBool(*field)
	case *int:
		return strconv.Itoa(*field)
	case *float64:
		return strconv.FormatFloat(*field, 'g', -1, 64)
	}
	return *s.field.(*string)
}

// Set changes the value to the one that text spells, unless that is an error.
func (s Setting) Set(text string) error {
	var err error
	switch field := s.field.(type) {
	case *bool:
		err = assign(field, text, ParseBool, "true or false")
	case *int:
		err = assign(field, text, strconv.Atoi, "a whole number")
	case *float64:
		err = assign(field, text, func(s string) (float64, error) { return strconv.ParseFloat(s, 64) }, "a number")
	case *string:
		if s.Choices != nil && !s.offers(text) {
			err = errors.New("one of " + strings.Join(s.ChoiceNames(), ", "))
			break
		}
		*field = text
	}
	if err != nil {
		return fmt.Errorf("%s cannot be %q; it takes %w", s.Name, text, err)
	}
	return nil
}

func assign[T any](field *T, text string, parse func(string) (T, error), expected string) error {
	value, err := parse(text)
	if err != nil {
		return errors.New(expected)
	}
	*field = value
	return nil
}

// ParseBool reads a switch as pprof's shell does, where naming one turns it on.
func ParseBool(text string) (bool, error) {
	switch text = strings.ToLower(text); text {
	case "", "y", "yes":
		return true, nil
	case "n", "no":
		return false, nil
	}
	return strconv.ParseBool(text)
}

// AddFlags defines a flag for each setting, or for each of its choices. Call the
// returned function after parsing: it applies the choices.
func (o *Options) AddFlags(flags *flag.FlagSet) (finish func() error) {
	settings := o.Settings()
	chosen := map[string]*bool{}
	for _, s := range settings {
		switch field := s.field.(type) {
		case *bool:
			flags.BoolVar(field, s.Name, *field, s.Help)
		case *int:
			flags.IntVar(field, s.Name, *field, s.Help)
		case *float64:
			flags.Float64Var(field, s.Name, *field, s.Help)
		case *string:
			if s.Choices == nil {
				flags.StringVar(field, s.Name, *field, s.Help)
			}
			for _, c := range s.Choices {
				chosen[c.Name] = flags.Bool(c.Name, false, c.Help)
			}
		}
	}
	return func() error {
		for _, s := range settings {
			names := slices.DeleteFunc(s.ChoiceNames(), func(name string) bool { return !*chosen[name] })
			if len(names) > 1 {
				return fmt.Errorf("-%s and -%s exclude each other; give one of them", names[0], names[1])
			}
			if len(names) == 1 {
				*s.field.(*string) = names[0]
			}
		}
		return nil
	}
}

package symbol

import (
	"strings"

	"github.com/ianlancetaylor/demangle"
)

// A nameStyle is how much of a C++ or Rust name is shown.
type nameStyle int

const (
	shortNames    nameStyle = iota // std::vector::push_back
	templateNames                  // std::vector<int>::push_back
	fullNames                      // std::vector<int>::push_back(int const&)
	mangledNames
)

// Demangle returns the short form of a mangled C++ or Rust name, and any other
// name as it is.
func Demangle(name string) string {
	plain, _ := shortNames.decode(name)
	return plain
}

func (e *editor) demangle(style nameStyle, force bool) {
	for i := range e.Functions {
		f := &e.Functions[i]
		name := f.Name
		if force && name != "" && f.SystemName != "" {
			name = f.SystemName
		}
		if style != mangledNames && (name == "" || name == f.SystemName) {
			name = style.show(f.SystemName)
		}
		if name != f.Name {
			e.function(i).Name = name
		}
	}
}

func (style nameStyle) show(name string) string {
	if plain, wasMangled := style.decode(name); wasMangled {
		return plain
	}
	// A profiler may have demangled the name already, at full length.
	if style == fullNames || !resemblesCPlusPlus(name) {
		return name
	}
	name = dropGroups(name, '(', ')')
	if style == shortNames {
		name = dropGroups(name, '<', '>')
	}
	return name
}

func (style nameStyle) decode(name string) (plain string, wasMangled bool) {
	if !strings.HasPrefix(name, "_") {
		return name, false
	}
	// Back references let a short name stand for gigabytes. This allows 2^18 bytes.
	options := []demangle.Option{demangle.MaxLength(18)}
	switch style {
	case shortNames:
		options = append(options, demangle.NoParams, demangle.NoEnclosingParams, demangle.NoTemplateParams)
	case templateNames:
		options = append(options, demangle.NoParams, demangle.NoEnclosingParams)
	default:
		options = append(options, demangle.NoClones)
	}
	defer func() {
		if recover() != nil {
			plain, wasMangled = name, false
		}
	}()
	for _, mangled := range []string{name, name[1:]} { // macOS adds an underscore
		if plain, err := demangle.ToString(mangled, options...); err == nil {
			return plain, true
		}
	}
	return name, false
}

// resemblesCPlusPlus is pprof's test, which spares Java's Class.<init> and Go's
// (*T[int]).Method. It looks first for what dropGroups could remove, as few names have it.
func resemblesCPlusPlus(name string) bool {
	has := func(c byte) bool { return strings.IndexByte(name, c) >= 0 }
	marked := has('<') || has('(') && (has('[') || has(']') || has('>') || strings.Contains(name, "::"))
	return marked && !strings.Contains(name, ".<") && !strings.Contains(name, "]).")
}

// dropGroups removes each balanced pair of brackets with its content, up to the
// first bracket that has no partner.
func dropGroups(name string, opening, closing byte) string {
	var kept strings.Builder
	depth, pending := 0, 0 // name[pending:] is neither kept nor dropped yet
	groupStart := 0
	for i := 0; i < len(name) && depth >= 0; i++ {
		switch name[i] {
		case opening:
			depth++
			if depth == 1 {
				groupStart = i
			}
		case closing:
			depth--
			if depth == 0 {
				kept.WriteString(name[pending:groupStart])
				pending = i + 1
			}
		}
	}
	return kept.String() + name[pending:]
}

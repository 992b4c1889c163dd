package symbol

import (
	"fmt"
	"strings"
)

// A Mode is the value of -symbolize. The zero Mode is the default: local
// binaries, then servers, then short demangled names.
type Mode struct {
	off, skipLocal, skipRemote bool
	force                      bool // redo what the profile already has
	names                      nameStyle
}

// ParseMode parses [none|no|local|fastlocal|remote][:force][:demangle=STYLE].
// With an error, it still returns what the other words ask for: pprof only warns.
func ParseMode(flag string) (Mode, error) {
	var m Mode
	var err error
	for word := range strings.SplitSeq(strings.ToLower(flag), ":") {
		switch word {
		case "none", "no":
			return Mode{off: true}, err
		case "local", "fastlocal":
			m.skipLocal, m.skipRemote = false, true
		case "remote":
			m.skipLocal, m.skipRemote = true, false
		case "force":
			m.force = true
		case "demangle=full", "full":
			m.names, m.force = fullNames, true
		case "demangle=templates", "templates":
			m.names, m.force = templateNames, true
		case "demangle=none":
			m.names, m.force = mangledNames, true
		case "demangle=default", "default", "":
		default:
			err = fmt.Errorf("-symbolize has no option %q; use [none|local|fastlocal|remote][:force][:demangle=none|full|templates|default]", word)
		}
	}
	return m, err
}

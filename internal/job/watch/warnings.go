package watch

import (
	"fmt"
	"slices"
	"sync"

	"example.com/hotpath/internal/sys/term"
)

// A Warning says why the report should not be trusted, or is less than it could be.
type Warning struct {
	Code    string `json:"code"`
	Message string `json:"message"`
	Target  string `json:"target,omitempty"`
}

// A warningList keeps the first warning of each code and target. It prints them as they
// come, since a watch may last for days. It is safe for concurrent use.
type warningList struct {
	console *term.Console

	mu      sync.Mutex
	list    []Warning
	targets map[string][]string // by code
}

func (l *warningList) add(code, target, format string, args ...any) {
	const printed = 5 // a fleet would repeat itself

	l.mu.Lock()
	defer l.mu.Unlock()
	if slices.Contains(l.targets[code], target) {
		return
	}
	if l.targets == nil {
		l.targets = map[string][]string{}
	}
	w := Warning{code, fmt.Sprintf(format, args...), target}
	if target != "" {
		w.Message = target + ": " + w.Message
	}
	l.list, l.targets[code] = append(l.list, w), append(l.targets[code], target)
	if count := len(l.targets[code]); count <= printed {
		l.console.Warn(w.Message)
	} else if count == printed+1 {
		l.console.Warn("more targets have the warning " + code + "; -json lists them all")
	}
}

func (l *warningList) all() []Warning {
	l.mu.Lock()
	defer l.mu.Unlock()
	return append([]Warning{}, l.list...)
}

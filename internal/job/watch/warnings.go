package watch

import (
	"fmt"
	"slices"
	"sync"

	"example.com/hotpath/internal/sys/notice"
)

// A warningList keeps the first warning of each code and target. It prints them as they
// come, since a watch may last for days. It is safe for concurrent use.
type warningList struct {
	reporter notice.Reporter

	mu      sync.Mutex
	list    []notice.Warning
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
	w := notice.Warning{Code: code, Message: fmt.Sprintf(format, args...), Target: target}
	if target != "" {
		w.Message = target + ": " + w.Message
	}
	l.list, l.targets[code] = append(l.list, w), append(l.targets[code], target)
	if count := len(l.targets[code]); count <= printed {
		l.reporter.Warn(w)
	} else if count == printed+1 {
		l.reporter.Warn(notice.Warningf(code, "more targets have the warning %s; -json lists them all", code))
	}
}

func (l *warningList) all() []notice.Warning {
	l.mu.Lock()
	defer l.mu.Unlock()
	return slices.Clone(l.list)
}

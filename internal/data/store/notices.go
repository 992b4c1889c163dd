package store

import (
	"fmt"
	"slices"
	"sync"
	"time"

	"example.com/hotpath/internal/sys/notice"
)

// notices is what a writer has to say. A watch may last for months, so it keeps only the latest
// message on each subject, and prints one at most once an hour. It is safe for concurrent use.
type notices struct {
	print func(string)

	mutex sync.Mutex
	list  []entry
}

type entry struct {
	notice.Warning
	subject   string
	printed   string
	printedAt time.Time
}

func (n *notices) add(code, subject, format string, args ...any) {
	n.mutex.Lock()
	defer n.mutex.Unlock()
	i := slices.IndexFunc(n.list, func(old entry) bool { return old.Code == code && old.subject == subject })
	if i < 0 {
		i, n.list = len(n.list), append(n.list, entry{subject: subject})
	}
	n.list[i].Warning = notice.Warning{Code: code, Message: fmt.Sprintf(format, args...)}
	if time.Since(n.list[i].printedAt) > time.Hour {
		n.printIfNew(&n.list[i])
	}
}

func (n *notices) printIfNew(latest *entry) {
	if latest.printed != latest.Message {
		latest.printed, latest.printedAt = latest.Message, time.Now()
		n.print(latest.Message)
	}
}

// flush prints what has been held back.
func (n *notices) flush() {
	n.mutex.Lock()
	defer n.mutex.Unlock()
	for i := range n.list {
		n.printIfNew(&n.list[i])
	}
}

func (n *notices) all() (warnings []notice.Warning) {
	n.mutex.Lock()
	defer n.mutex.Unlock()
	for _, latest := range n.list {
		warnings = append(warnings, latest.Warning)
	}
	return warnings
}

// Package notice is how a job speaks to its user: warnings that travel in its
// result, and a Reporter for what cannot wait. No job knows who is listening.
package notice

import (
	"bytes"
	"encoding/json"
	"fmt"
	"slices"
	"sync"
)

// A Warning says why a result should not be trusted, or is less than it could be.
type Warning struct {
	Code    string `json:"code"` // stays the same from release to release
	Message string `json:"message"`
	Target  string `json:"target,omitempty"` // where a job has several
}

// Warningf makes a warning.
func Warningf(code, format string, args ...any) Warning {
	return Warning{Code: code, Message: fmt.Sprintf(format, args...)}
}

// Warnings are those of a result, in the order in which they arose.
type Warnings []Warning

// Add adds a warning, unless it is there already.
func (list *Warnings) Add(code, format string, args ...any) {
	if w := Warningf(code, format, args...); !slices.Contains(*list, w) {
		*list = append(*list, w)
	}
}

// MarshalJSON writes a list even if there are none, so that a script can always loop over it.
func (list Warnings) MarshalJSON() ([]byte, error) {
	var text bytes.Buffer
	encoder := json.NewEncoder(&text)
	encoder.SetEscapeHTML(false)
	err := encoder.Encode(append([]Warning{}, list...))
	return text.Bytes(), err
}

// A Reporter hears from a job while it runs. It must be safe for concurrent use.
type Reporter interface {
	// Progress says that work goes on until stop is called. Doing changes what that work is.
	Progress(activity string) (stop func())
	Doing(activity string)
	// Note tells of something that was done, such as a file that was saved.
	Note(message string)
	// Warn is for a warning that the user should see before the job ends.
	Warn(Warning)
}

// Quiet returns a Reporter that drops everything.
func Quiet() Reporter { return quiet{} }

type quiet struct{}

func (quiet) Progress(string) func() { return func() {} }
func (quiet) Doing(string)           {}
func (quiet) Note(string)            {}
func (quiet) Warn(Warning)           {}

// A Log is a Reporter that also keeps the warnings, so that they can join a result.
type Log struct {
	Reporter

	mutex    sync.Mutex
	warnings Warnings
}

// Warn keeps a warning, and passes it on.
func (l *Log) Warn(w Warning) {
	l.mutex.Lock()
	l.warnings = append(l.warnings, w)
	l.mutex.Unlock()
	l.Reporter.Warn(w)
}

// Warnings returns those so far.
func (l *Log) Warnings() Warnings {
	l.mutex.Lock()
	defer l.mutex.Unlock()
	return slices.Clone(l.warnings)
}

// Package early asks for a signal before the probe has started.
package early

import (
	"os"
	"os/signal"
)

var Interrupts = make(chan os.Signal, 1)

func init() { signal.Notify(Interrupts, os.Interrupt) }

package main

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"time"
)

// A watching is a run of hotpath watch, into a store of its own.
type watching struct {
	*exec.Cmd
	report bytes.Buffer
}

func (l *lab) startWatch(length time.Duration, args ...string) (*watching, error) {
	store, err := os.MkdirTemp(l.dir, "store-")
	if err != nil {
		return nil, err
	}
	w := &watching{Cmd: exec.Command(l.hotpath, append([]string{"watch", "-json", "-store", store, "-for", length.String()}, args...)...)}
	w.Stdout = &w.report
	return w, w.Start()
}

// finish fails unless the watch did all of its work, as a figure would then mean nothing.
func (w *watching) finish(leastSaved int) error {
	var report struct {
		Findings []struct{ Why string }
		Warnings []struct{ Code, Message string }
		Targets  []struct {
			URL                   string
			Saved, Lost, Restarts int
		}
	}
	if err := errors.Join(w.Wait(), json.Unmarshal(w.report.Bytes(), &report)); err != nil {
		return fmt.Errorf("hotpath watch: %w", err)
	}
	if len(report.Findings) > 0 {
		return fmt.Errorf("a steady service was accused: %s", report.Findings[0].Why)
	}
	for _, warning := range report.Warnings {
		if warning.Code != "few-snapshots" {
			return errors.New(warning.Message)
		}
	}
	for _, t := range report.Targets {
		if t.Saved < leastSaved || t.Lost > 0 || t.Restarts > 0 {
			return fmt.Errorf("got %+v, and not %d snapshots of one process; the machine may be too busy", t, leastSaved)
		}
	}
	return nil
}

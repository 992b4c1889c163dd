// Package cli is hotpath's command line: it parses a request, calls a job and
// presents the result.
package cli

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"io"
	"slices"

	"example.com/hotpath/internal/cli/console"
	"example.com/hotpath/internal/sys/notice"
	"example.com/hotpath/internal/sys/term"
)

// Exit statuses.
const (
	exitDone      = 0
	exitTripped   = 1 // a gate that the user set
	exitError     = 2
	exitUndecided = 3 // likewise
)

// A programStatus is the exit status of a program that failed, to be passed on without a word.
type programStatus int

func (s programStatus) Error() string { return fmt.Sprint("exit status ", int(s)) }

// An environment is what a command reads from and writes to.
type environment struct {
	stdin          io.Reader
	stdout, stderr io.Writer
	console        *console.Console // on stderr
	reporter       *notice.Log      // the same, for jobs
	afterDashes    int              // how many of the arguments came after "--"
}

// A command is one job of hotpath.
type command struct {
	name, summary string
	help          string // what help prints above the flags: examples first
	// define adds the flags, and returns what to run once they are parsed.
	define func(*flag.FlagSet) action
}

type action func(env environment, args []string) error

// A task is the commands that serve one purpose.
type task struct {
	name     string
	commands []command
}

func tasks() []task {
	return []task{
		{"Find what is slow", []command{explainCommand(), escapeCommand(), loadCommand()}},
		{"Make it faster", []command{fixCommand(), tuneCommand()}},
		{"Judge a change", []command{verifyCommand(), benchCommand(), compareCommand(), timeCommand()}},
		{"Find where memory goes", []command{watchCommand(), holdersCommand()}},
		{"Keep and read profiles", []command{recordCommand(), viewCommand(), pprofCommand()}},
		{"Set up", []command{mcpCommand(), completionCommand(), versionCommand()}},
	}
}

func commands() (all []command) {
	for _, t := range tasks() {
		all = append(all, t.commands...)
	}
	return all
}

func findCommand(name string) (command, bool) {
	for _, c := range commands() {
		if c.name == name {
			return c, true
		}
	}
	return command{}, false
}

// Run carries out a command line, given without the program's name, and returns
// the exit status.
func Run(args []string, stdin io.Reader, stdout, stderr io.Writer) int {
	env := environment{stdin: stdin, stdout: stdout, stderr: stderr, console: console.New(stderr)}
	env.reporter = &notice.Log{Reporter: env.console}
	if len(args) == 0 {
		writeOverview(stderr)
		return exitError
	}
	result, isJSON := &usedWriter{Writer: stdout}, asksForJSON(args)
	if isJSON && !term.IsTerminal(stdout) { // a terminal must stay recognisable
		env.stdout = result
	}
	err := dispatch(env, args[0], args[1:])
	if err == nil {
		return exitDone
	}
	if status, ok := errors.AsType[programStatus](err); ok {
		return int(status)
	}
	if isOnlyClosedPipe(err) {
		return exitClosedPipe
	}
	message := err.Error()
	if errors.Is(err, context.Canceled) {
		message = "interrupted"
	}
	env.console.Note("hotpath: " + message)
	if isJSON && !result.isUsed { // a second document would spoil the first
		_ = writeJSONError(stdout, err, message) // the line above has said it too
	}
	return exitError
}

func dispatch(env environment, name string, args []string) error {
	if slices.Contains([]string{"help", "-h", "-help", "--help"}, name) {
		if len(args) == 0 || args[0] == "help" {
			writeOverview(env.stdout)
			return nil
		}
		if args[0] == "rule" || args[0] == "rules" {
			return writeRuleHelp(env.stdout, args[1:])
		}
		name, args = args[0], []string{"-help"}
	}
	if name == "-version" || name == "--version" {
		name = "version"
	}
	c, ok := findCommand(name)
	if !ok {
		return usageError{fmt.Errorf(`there is no command %q; "hotpath help" lists them`, name)}
	}

	flags := flag.NewFlagSet(name, flag.ContinueOnError)
	flags.SetOutput(io.Discard)
	flags.Usage = func() {}
	run := c.define(flags)
	args, last, err := parseFlags(flags, separateNumbers(flags, args))
	if errors.Is(err, flag.ErrHelp) {
		writeHelp(env.stdout, c, flags)
		return nil
	} else if err != nil {
		return usageError{fmt.Errorf(`%w; "hotpath help %s" lists the flags`, err, name)}
	}
	if err := checkFormat(flags); err != nil {
		return err
	}
	env.afterDashes = len(last)
	return run(env, append(args, last...))
}

func (env environment) warn(code, format string, args ...any) {
	env.reporter.Warn(notice.Warningf(code, format, args...))
}

// present writes a result, and then prints its warnings. Those that were printed
// on the way join them first, so that JSON has them all.
func (env environment) present(warnings *notice.Warnings, write func() error) error {
	unseen := *warnings
	*warnings = slices.Concat(env.reporter.Warnings(), unseen)
	err := write()
	for _, warning := range unseen {
		env.console.Warn(warning)
	}
	return err
}

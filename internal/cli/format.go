package cli

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"io"
	"io/fs"
	"net"
	"slices"
	"strings"

	"example.com/hotpath/internal/finding/diagnostic"
	"example.com/hotpath/internal/measure/capture"
	"example.com/hotpath/internal/sys/notice"
	"example.com/hotpath/internal/sys/remote"
	"example.com/hotpath/internal/sys/term"
)

// formatFlags choose the form of a result.
type formatFlags struct {
	json   bool
	format string
}

// defineFormats adds -format, for a command that has -json too.
func (f *formatFlags) defineFormats(flags *flag.FlagSet, others ...string) {
	value := formatFlag{f, append([]string{"text"}, others...)}
	flags.Var(value, "format", "print the result in this `format`: "+value.choices())
}

func diagnosticFormats() []string { return []string{"line", "sarif", "github"} }

// A formatFlag is -format.
type formatFlag struct {
	*formatFlags
	besideJSON []string
}

func (f formatFlag) choices() string { return strings.Join(f.besideJSON, ", ") + " or json" }

func (f formatFlag) String() string { return f.format }

func (f formatFlag) Set(value string) error {
	if value != "json" && !slices.Contains(f.besideJSON, value) {
		return errors.New("it must be " + f.choices())
	}
	f.format = value
	return nil
}

// checkFormat refuses -json beside another -format, for any command.
func checkFormat(flags *flag.FlagSet) (err error) {
	flags.Visit(func(given *flag.Flag) {
		if f, ok := given.Value.(formatFlag); ok && f.json && f.format != "json" {
			err = usageError{fmt.Errorf("-json and -format %s both choose the output; use one", f.format)}
		}
	})
	return err
}

func (f *formatFlags) isJSON() bool { return f.json || f.format == "json" }

// isForPrograms reports whether standard output must be kept for the result.
func (f *formatFlags) isForPrograms() bool { return f.json || f.format != "" && f.format != "text" }

// A diagnosed is a result that points at places in the source.
type diagnosed interface {
	WriteJSON(io.Writer) error
	Diagnostics() []diagnostic.Diagnostic
}

// presentDiagnosed writes a result in the chosen format. asText writes any that is not for programs.
func (f *formatFlags) presentDiagnosed(env environment, r diagnosed, warnings *notice.Warnings, asText func(io.Writer) error) error {
	return env.present(warnings, func() error {
		switch {
		case f.isJSON():
			return r.WriteJSON(env.stdout)
		case f.format == "line":
			return diagnostic.WriteLines(env.stdout, r.Diagnostics())
		case f.format == "github":
			return diagnostic.WriteGitHub(env.stdout, r.Diagnostics())
		case f.format == "sarif":
			return diagnostic.WriteSARIF(env.stdout, r.Diagnostics(), *warnings, thisBuild().Hotpath)
		}
		return asText(env.stdout)
	})
}

// asksForJSON reads the words themselves, as it must answer even if they cannot be parsed.
func asksForJSON(words []string) bool {
	for i, word := range words {
		name := strings.TrimPrefix(word, "-")
		if word == "--" {
			break
		} else if name == word {
			continue
		}
		switch strings.TrimPrefix(name, "-") {
		case "json", "json=true", "json=1", "format=json":
			return true
		case "format":
			if i+1 < len(words) && words[i+1] == "json" {
				return true
			}
		}
	}
	return false
}

// A usedWriter knows whether it has been written to.
type usedWriter struct {
	io.Writer
	isUsed bool
}

func (w *usedWriter) Write(data []byte) (int, error) {
	w.isUsed = true
	return w.Writer.Write(data)
}

// A usageError is a command line that cannot be parsed.
type usageError struct{ error }

func writeJSONError(w io.Writer, err error, message string) error {
	type failure struct {
		Code    string `json:"code"`
		Message string `json:"message"`
	}
	return term.WriteJSON(w, struct {
		Version int     `json:"version"`
		Error   failure `json:"error"`
	}{1, failure{errorCode(err), message}})
}

// errorCode sorts errors by what a program could do about them.
func errorCode(err error) string {
	switch {
	case errors.As(err, new(usageError)):
		return "usage"
	case errors.Is(err, context.Canceled):
		return "interrupted"
	case errors.Is(err, capture.ErrNoBenchmarks):
		return "no-benchmarks"
	case errors.Is(err, fs.ErrNotExist):
		return "not-found"
	case errors.As(err, new(*net.OpError)), errors.As(err, new(*remote.Refusal)), errors.Is(err, capture.ErrNoPprof):
		return "server"
	}
	return "failed"
}

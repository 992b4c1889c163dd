package cli

import (
	"errors"
	"flag"
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"

	"example.com/hotpath/internal/measure/compare"
)

// exitTripped is the status for a gate that the user set.
const exitTripped = 1

// verdictFlags are the flags of every command that gives verdicts.
type verdictFlags struct {
	format    string
	json      bool
	threshold float64
	isGate    bool
}

func (v *verdictFlags) define(flags *flag.FlagSet) {
	flags.BoolVar(&v.json, "json", false, "print the result as JSON")
	flags.Func("format", "print the result in this `format`: text, markdown, csv or json", func(value string) error {
		v.format = value
		if !slices.Contains([]string{"text", "markdown", "csv", "json"}, value) {
			return errors.New("it must be text, markdown, csv or json")
		}
		return nil
	})
	flags.Func("threshold", "exit with status 1 if something is surely worse by more than this `percentage`", func(value string) error {
		digits, isPercent := strings.CutSuffix(value, "%")
		percent, err := strconv.ParseFloat(digits, 64)
		// A bare 0.05 could mean either 5% or 0.05%.
		if err != nil || !(percent >= 0) || math.IsInf(percent, 0) || !isPercent && 0 < percent && percent < 1 {
			return errors.New("give a percentage, such as 5%")
		}
		v.threshold, v.isGate = percent/100, true
		return nil
	})
}

func (v *verdictFlags) check() error {
	if v.json && v.format != "" && v.format != "json" {
		return fmt.Errorf("-json and -format %s both choose the output; use one", v.format)
	}
	return nil
}

// present prints the report, and then applies the gate.
func (v *verdictFlags) present(env environment, report *compare.Report) error {
	write := report.WriteText
	switch {
	case v.json, v.format == "json":
		write = report.WriteJSON
	case v.format == "markdown":
		write = report.WriteMarkdown
	case v.format == "csv":
		write = report.WriteCSV
	}
	err := env.present(&report.Warnings, func() error { return write(env.stdout) })
	if err != nil || !v.isGate {
		return err
	}
	over := slices.DeleteFunc(slices.Clone(report.Rows), func(row compare.Row) bool { return !row.Exceeds(v.threshold) })
	if len(over) == 0 {
		return nil
	}
	message := fmt.Sprintf("hotpath: %s is surely worse in %s by more than %.6g%%", over[0].Name, over[0].Unit.Name, 100*v.threshold)
	if len(over) > 1 {
		message += fmt.Sprintf(" (the first of %d such rows)", len(over))
	}
	env.console.Note(message)
	return programStatus(exitTripped)
}

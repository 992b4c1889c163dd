package holders

import (
	"context"
	"errors"
	"fmt"

	"example.com/hotpath/internal/data/input"
	"example.com/hotpath/internal/profile/symbol"
	"example.com/hotpath/internal/sys/notice"
	"example.com/hotpath/internal/target"
)

// Target reports on a process, a main package, or a report that was saved.
func Target(ctx context.Context, t target.Target, reporter notice.Reporter) (*Report, error) {
	switch names, kind := t.Names, t.Kind(); {
	case t.PID != 0:
		return OfProcess(ctx, t.PID, reporter)
	case kind == target.Package:
		return OfProgram(ctx, t, reporter)
	case len(names) > 1:
		return nil, errors.New("holders reads one file; to compare two, give the first as -base")
	case input.IsURL(names[0]), kind != target.Profile:
		return nil, errors.New("profiles do not tell who holds memory; run hotpath holders -pid N beside the process, " +
			"or hotpath explain for the likely holders")
	case symbol.IsBinary(names[0]):
		return nil, fmt.Errorf("%s is a binary; start it and give its -pid, or give its package", names[0])
	default:
		return input.Parse(t.Stdin, names[0], Read)
	}
}

package main

import (
	"context"
	"encoding/csv"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
)

// A lab is a folder with the two tools, and a checkout of the code under test.
type lab struct{ dir, checkout string }

func newLab(ctx context.Context) (*lab, error) {
	dir, err := os.MkdirTemp("", "verdicts-")
	if err != nil {
		return nil, err
	}
	l := &lab{dir, filepath.Join(dir, "subject")}
	_, err = output(ctx, "", "go", "build", "-o", dir, "example.com/hotpath", "golang.org/x/perf/cmd/benchstat")
	err = errors.Join(err, os.Mkdir(l.checkout, 0o777), l.write("go.mod", "module subject\n\ngo 1.26\n"),
		l.write("subject_test.go", subjectTest), l.write("subject.go", unchanged().source()))
	for _, line := range []string{"git init", "git add .", "git -c user.name=verdicts -c user.email= -c commit.gpgSign=false commit -m base", "go test"} {
		if words := strings.Fields(line); err == nil {
			_, err = output(ctx, l.checkout, words[0], words[1:]...)
		}
	}
	if err != nil {
		os.RemoveAll(dir)
	}
	return l, err
}

func (l *lab) write(name, text string) error {
	return os.WriteFile(filepath.Join(l.checkout, name), []byte(text), 0o666)
}

func output(ctx context.Context, dir, name string, args ...string) (string, error) {
	cmd := exec.CommandContext(ctx, name, args...)
	cmd.Dir = dir
	cmd.Cancel = func() error { return cmd.Process.Signal(os.Interrupt) }
	out, err := cmd.Output()
	if exit, ok := errors.AsType[*exec.ExitError](err); ok {
		err = fmt.Errorf("%s: %w\n%s", cmd, err, exit.Stderr)
	}
	return string(out), err
}

// hotpath leaves out the lines responsible, as the other way names none.
func (l *lab) hotpath(ctx context.Context, t trial) (map[string]string, error) {
	if err := l.write("subject.go", t.change.source()); err != nil {
		return nil, err
	}
	out, err := output(ctx, l.checkout, filepath.Join(l.dir, "hotpath"), "bench", "-json", "-base=HEAD", "-lines=false", "-budget="+t.budget.String())
	if err != nil {
		return nil, err
	}
	var report struct {
		Rows []struct{ Unit, Verdict string }
	}
	err = json.Unmarshal([]byte(out), &report)
	verdicts := map[string]string{}
	for _, row := range report.Rows {
		verdicts[row.Unit] = row.Verdict
	}
	return verdicts, err
}

func (l *lab) benchstat(ctx context.Context, t trial) (map[string]string, error) {
	for i, version := range []change{unchanged(), t.change} {
		if err := l.write("subject.go", version.source()); err != nil {
			return nil, err
		}
		out, err := output(ctx, l.checkout, "go", "test", "-run=^$", "-bench=.", "-benchmem", "-count=10")
		if err := errors.Join(err, l.write(fmt.Sprint("../", i), out)); err != nil {
			return nil, err
		}
	}
	out, err := output(ctx, l.dir, filepath.Join(l.dir, "benchstat"), "-format=csv", "0", "1")
	if err != nil {
		return nil, err
	}
	reader := csv.NewReader(strings.NewReader(out))
	reader.FieldsPerRecord = -1
	records, err := reader.ReadAll()
	verdicts := map[string]string{}
	for i, record := range records {
		if strings.HasPrefix(record[0], "Total") {
			const changeColumn = 5
			unit := strings.Replace(records[i-1][1], "sec/op", "ns/op", 1)
			verdicts[unit] = map[byte]string{'+': "worse", '-': "better", '~': "unsure"}[record[changeColumn][0]]
		}
	}
	if err == nil && len(verdicts) == 0 {
		err = errors.New("benchstat printed no row:\n" + out)
	}
	return verdicts, err
}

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
	"time"
)

// A lab is a checkout of a subject, in which the two tools judge one change.
type lab struct {
	subject
	tools, dir string
	passes     int
}

// A judge returns the verdicts on the times, by benchmark.
type judge func(lab, context.Context) (map[string]string, error)

// try returns the verdicts of a judge, and how long it took after the builds.
func (l lab) try(ctx context.Context, judge judge) (o outcome, err error) {
	if l.dir, err = os.MkdirTemp(l.tools, ""); err != nil {
		return o, err
	}
	defer os.RemoveAll(l.dir)
	err = errors.Join(l.write("go.mod", "module subject\n\ngo 1.26\n"), l.write(".gitignore", "started\n"),
		l.write("subject_test.go", l.tests()), l.write("subject.go", l.source(100)))
	if err != nil {
		return o, err
	}
	if o.verdicts, err = judge(l, ctx); err != nil {
		return o, err
	}
	started, err := os.Stat(filepath.Join(l.dir, "started"))
	if err == nil {
		o.seconds = time.Since(started.ModTime()).Seconds()
	}
	return o, err
}

func (l lab) write(name, text string) error {
	return os.WriteFile(filepath.Join(l.dir, name), []byte(text), 0o666)
}

func (l lab) output(ctx context.Context, name string, args ...string) (string, error) {
	cmd := exec.CommandContext(ctx, name, args...)
	cmd.Dir = l.dir
	cmd.Env = append(cmd.Environ(), "STARTED="+filepath.Join(l.dir, "started"))
	cmd.Cancel = func() error { return cmd.Process.Signal(os.Interrupt) }
	out, err := cmd.Output()
	if exit, ok := errors.AsType[*exec.ExitError](err); ok {
		err = fmt.Errorf("%s: %w\n%s", cmd, err, exit.Stderr)
	}
	return string(out), err
}

// hotpath leaves out the lines responsible, as the other way names none.
func (l lab) hotpath(ctx context.Context) (map[string]string, error) {
	const commit = "-c user.name=verdicts -c user.email= -c commit.gpgSign=false commit -m base"
	for _, args := range []string{"init", "add .", commit} {
		if _, err := l.output(ctx, "git", strings.Fields(args)...); err != nil {
			return nil, err
		}
	}
	if err := l.write("subject.go", l.source(l.passes)); err != nil {
		return nil, err
	}
	out, err := l.output(ctx, filepath.Join(l.tools, "hotpath"), "bench", "-json", "-base=HEAD", "-lines=false")
	if err != nil {
		return nil, err
	}
	var report struct {
		Rows []struct{ Name, Unit, Verdict string }
	}
	err = json.Unmarshal([]byte(out), &report)
	verdicts := map[string]string{}
	for _, row := range report.Rows {
		if row.Unit == "ns/op" {
			verdicts[row.Name] = row.Verdict
		}
	}
	return verdicts, err
}

func (l lab) benchstat(ctx context.Context) (map[string]string, error) {
	if _, err := l.output(ctx, "go", "test", "-c", "-o", "old"); err != nil {
		return nil, err
	}
	if err := l.write("subject.go", l.source(l.passes)); err != nil {
		return nil, err
	}
	if _, err := l.output(ctx, "go", "test", "-c", "-o", "new"); err != nil {
		return nil, err
	}
	for _, side := range []string{"old", "new"} {
		out, err := l.output(ctx, filepath.Join(l.dir, side), "-test.run=^$", "-test.bench=.", "-test.count=10")
		if err := errors.Join(err, l.write(side+".txt", out)); err != nil {
			return nil, err
		}
	}
	out, err := l.output(ctx, filepath.Join(l.tools, "benchstat"), "-format=csv", "old.txt", "new.txt")
	if err != nil {
		return nil, err
	}
	reader := csv.NewReader(strings.NewReader(out))
	reader.FieldsPerRecord = -1
	records, err := reader.ReadAll()
	verdicts := map[string]string{}
	for _, record := range records {
		if name, _, _ := strings.Cut(record[0], "-"); strings.HasPrefix(name, "Total") {
			const changeColumn = 5
			verdicts[name] = map[byte]string{'+': "worse", '-': "better", '~': "unsure"}[record[changeColumn][0]]
		}
	}
	if err == nil && len(verdicts) == 0 {
		err = errors.New("benchstat printed no row:\n" + out)
	}
	return verdicts, err
}

package input

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"

	"example.com/hotpath/internal/profile"
	"example.com/hotpath/internal/sys/proc"
)

// convertPerfData reads the output of Linux's "perf record" as pprof does,
// through a converter that the user has installed.
func (o *Opener) convertPerfData(ctx context.Context, path string) (*profile.Profile, error) {
	converter, err := exec.LookPath("perf_to_profile")
	if err != nil {
		return nil, errors.New("this is perf.data, and perf_to_profile is not on the PATH to convert it; " +
			"install it from github.com/google/perf_data_converter, or give folded stacks")
	}
	folder, err := proc.Scratch(ctx)
	if err != nil {
		return nil, err
	}
	defer os.RemoveAll(folder)
	output := filepath.Join(folder, "profile.pb.gz")

	o.note(fmt.Sprintf("Converting %s with perf_to_profile, which may take a few minutes", path))
	command := proc.Command(ctx, converter, "-i", path, "-o", output, "-f")
	var log bytes.Buffer
	command.Stdout, command.Stderr = &log, &log
	if err := command.Run(); ctx.Err() != nil {
		return nil, context.Cause(ctx)
	} else if err != nil {
		said := strings.TrimSpace(log.String())
		lastLine := said[strings.LastIndexByte(said, '\n')+1:]
		return nil, fmt.Errorf("perf_to_profile failed (%w) with %.300q; check that perf report can read the file",
			err, lastLine)
	}
	file, err := os.Open(output)
	if err != nil {
		return nil, fmt.Errorf("perf_to_profile wrote no profile: %w", err)
	}
	defer file.Close()
	return o.decoder.Decode(file)
}

package explore

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"runtime"
	"slices"
	"strings"
)

// browsers lists the commands that may open a page, the user's own choice first.
func browsers() []string {
	chosen := []string{os.Getenv("BROWSER")}
	switch runtime.GOOS {
	case "darwin":
		return append(chosen, "open")
	case "windows":
		return append(chosen, "cmd /c start")
	}
	// xdg-open comes last: it may hand an SVG to a viewer that runs no script.
	chosen = append(chosen, "chrome", "google-chrome", "chromium", "firefox", "sensible-browser")
	if os.Getenv("DISPLAY") != "" || os.Getenv("WAYLAND_DISPLAY") != "" {
		chosen = append(chosen, "xdg-open")
	}
	return chosen
}

// show opens a report in the first of the format's viewers that is installed.
// The file stays in the temporary folder, since a browser's launcher returns
// before the browser has read it.
func (e *Explorer) show(ctx context.Context, format Format, draw drawing) error {
	file, err := os.CreateTemp("", "hotpath-*."+format.extension)
	if err != nil {
		return err
	}
	if err := errors.Join(draw(file), file.Close()); err != nil {
		os.Remove(file.Name())
		return err
	}
	if e.Interactive {
		ctx = context.WithoutCancel(ctx)
	}
	for _, command := range format.viewers {
		words := strings.Fields(command)
		if len(words) == 0 {
			continue
		}
		viewer := exec.CommandContext(ctx, words[0], append(words[1:], file.Name())...)
		if viewer.Start() != nil {
			continue
		}
		if e.Interactive {
			go viewer.Wait() //nolint:errcheck // the user sees the viewer, or its absence
			e.Console.Note(fmt.Sprintf("Opening %s with %s", file.Name(), words[0]))
			return nil
		}
		if err := viewer.Wait(); err != nil {
			return fmt.Errorf("%s: %w; open %s yourself", words[0], err, file.Name())
		}
		return nil
	}
	tried := slices.DeleteFunc(slices.Clone(format.viewers), func(command string) bool { return command == "" })
	return fmt.Errorf("no viewer is installed (tried %s); open %s yourself", strings.Join(tried, ", "), file.Name())
}

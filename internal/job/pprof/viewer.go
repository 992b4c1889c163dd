package pprof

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
	viewer, err := startViewer(ctx, format.viewers, file.Name())
	switch {
	case err != nil:
		return err
	case e.Interactive:
		go viewer.Wait() //nolint:errcheck // the user sees the viewer, or its absence
		e.Reporter.Note(fmt.Sprintf("Opening %s with %s", file.Name(), viewer.Args[0]))
	default:
		if err := viewer.Wait(); err != nil {
			return fmt.Errorf("%s: %w; open %s yourself", viewer.Args[0], err, file.Name())
		}
	}
	return nil
}

// Browse opens a URL in the user's browser, which may outlive hotpath.
func Browse(url string) error {
	browser, err := startViewer(context.Background(), browsers(), url)
	if err == nil {
		go browser.Wait() //nolint:errcheck // the user sees the browser, or its absence
	}
	return err
}

// startViewer starts the first of the commands that is installed.
func startViewer(ctx context.Context, commands []string, target string) (*exec.Cmd, error) {
	for _, command := range commands {
		if words := strings.Fields(command); len(words) > 0 {
			if viewer := exec.CommandContext(ctx, words[0], append(words[1:], target)...); viewer.Start() == nil {
				return viewer, nil
			}
		}
	}
	tried := slices.DeleteFunc(slices.Clone(commands), func(command string) bool { return command == "" })
	return nil, fmt.Errorf("no viewer is installed (tried %s); open %s yourself", strings.Join(tried, ", "), target)
}

package cli

import (
	"cmp"
	"errors"
	"flag"
	"fmt"
	"runtime"
	"runtime/debug"

	"example.com/hotpath/internal/sys/term"
)

const versionHelp = `Examples:
  hotpath version          this hotpath, and the Go that built it
  hotpath version -json

Usage: hotpath version [FLAGS]
`

func versionCommand() command {
	return command{"version", "print the version of hotpath", versionHelp, func(flags *flag.FlagSet) action {
		asJSON := flags.Bool("json", false, "print the result as JSON")
		return func(env environment, args []string) error {
			if len(args) > 0 {
				return errors.New(`version takes no arguments; "go version -m FILE" describes another program`)
			}
			b := thisBuild()
			if *asJSON {
				return term.WriteJSON(env.stdout, b)
			}
			_, err := fmt.Fprintf(env.stdout, "hotpath %s, built with %s for %s/%s\n", b.Hotpath, b.Go, b.OS, b.Arch)
			return err
		}
	}}
}

// A build is what go has stamped into this binary.
type build struct {
	Version int    `json:"version"` // of the JSON, as in every command
	Hotpath string `json:"hotpath"`
	Commit  string `json:"commit"`
	Go      string `json:"go"`
	OS      string `json:"os"`
	Arch    string `json:"arch"`
}

func thisBuild() build {
	info, _ := debug.ReadBuildInfo()
	return describeBuild(cmp.Or(info, new(debug.BuildInfo)))
}

func describeBuild(info *debug.BuildInfo) build {
	b := build{
		Version: 1, Hotpath: cmp.Or(info.Main.Version, "(devel)"), Go: runtime.Version(),
		OS: runtime.GOOS, Arch: runtime.GOARCH,
	}
	for _, setting := range info.Settings {
		if setting.Key == "vcs.revision" {
			b.Commit = setting.Value
		}
	}
	return b
}

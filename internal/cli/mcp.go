package cli

import (
	"errors"
	"flag"

	"example.com/hotpath/internal/mcp"
)

const mcpHelp = `Examples:
  hotpath mcp                           serve an agent that was started in your module
  hotpath mcp -allow-host staging.lan   let it profile and load that host too

Usage: hotpath mcp [FLAGS]

It serves the Model Context Protocol on standard input and output. Its tools are
explain, fix, verify, bench, holders, load and pprof. They contact only loopback
addresses, unless you allow others.
`

func mcpCommand() command {
	return command{"mcp", "serve hotpath's tools to a coding agent", mcpHelp, func(flags *flag.FlagSet) action {
		var hosts listFlag
		flags.Var(&hosts, "allow-host", "let the tools contact this `host`, or host:port; may be repeated")
		return func(env environment, args []string) error {
			if len(args) > 0 {
				return errors.New("mcp takes no arguments; each call of a tool names its target")
			}
			defer holdSignals()()
			ctx, stop := interruptible()
			defer stop()
			return mcp.Serve(ctx, env.stdin, env.stdout, mcp.Options{Hosts: hosts.split(), Version: thisBuild().Hotpath})
		}
	}}
}

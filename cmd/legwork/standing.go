package main

import (
	"github.com/spf13/cobra"

	"github.com/legwork/legwork/internal/service"
)

// standingFlags adds the flags that hold for every task of a conversation or an MCP client.
// What it returns reads them, and the settings that run would read.
func (a *app) standingFlags(cmd *cobra.Command) func() (service.Request, error) {
	read := requestFlags(cmd)
	var more service.Request
	flags := cmd.Flags()
	flags.StringVar(&more.Instruction, "instruction", "", "`TEXT` for the planner to keep to")
	flags.StringVar(&more.Proxy, "proxy", "", "send the traffic through the proxy at `URL`")
	flags.IntVar(&more.MaxSeconds, "max-seconds", 0, "fail a task after `N` seconds of work")
	flags.IntVar(&more.MaxTokens, "max-tokens", 0, "never use more than `N` tokens on a task")
	flags.Float64Var(&more.MaxDollars, "max-dollars", 0, "never spend more than this `AMOUNT` on a task")
	return func() (service.Request, error) {
		err := a.fillFlags(cmd, "planner-url", "allow", "approve", "instruction", "proxy", "max-steps", "max-seconds", "max-tokens", "max-dollars")
		if err != nil {
			return service.Request{}, err
		}
		request, err := read(nil)
		if err != nil {
			return request, err
		}
		return request.With(more)
	}
}

package legwork_test

import (
	"context"
	"fmt"
	"log"

	"github.com/legwork/legwork"
	"github.com/legwork/legwork/agent"
	"github.com/legwork/legwork/browser"
)

// The model and its key come from the environment, or from `legwork setup`.
func Example() {
	ctx := context.Background()
	client, err := legwork.Open(ctx, legwork.Config{})
	if err != nil {
		log.Fatal(err)
	}
	defer client.Close()
	task, err := client.Run(ctx, legwork.Request{Goal: "Find the current Go release on go.dev"})
	fmt.Println(task.Status, task.Answer, err)
}

// buyer is a Planner that needs no model.
type buyer struct{}

func (buyer) Plan(_ context.Context, s agent.Situation) (agent.Plan, error) {
	var next agent.Action
	switch len(s.History) {
	case 0:
		next.Do, next.Ref = browser.Click, s.View.Controls[0].Ref
	case 1:
		next.Do, next.Text = "file_receipt", s.View.Title
	default:
		next.Do, next.Answer = agent.Finish, s.History[1].Detail
	}
	return agent.Plan{Actions: []agent.Action{next}}, nil
}

// A program's own planner and own action, with the events as they come.
func ExampleClient_Stream() {
	ctx := context.Background()
	fileReceipt := agent.Tool{
		Name: "file_receipt", Description: `Files the receipt whose number is in "text".`,
		Run: func(_ context.Context, call agent.ToolCall) (string, error) { return "Filed " + call.Text, nil },
	}
	client, err := legwork.Open(ctx, legwork.Config{Planner: buyer{}, Tools: []agent.Tool{fileReceipt}})
	if err != nil {
		log.Fatal(err)
	}
	defer client.Close()
	for event, err := range client.Stream(ctx, legwork.Request{Goal: "Buy tea", Options: agent.Options{URL: shopURL}}) {
		switch {
		case err != nil:
			fmt.Println(err)
		case event.Record != nil:
			fmt.Println(event.Record, "-", event.Record.Outcome)
		case event.Result != nil:
			fmt.Println(event.Result.Status, "-", event.Result.Answer)
		}
	}
	// Output:
	// click button "Buy" - ok
	// file_receipt "R-17" - ok
	// done - Filed R-17
}

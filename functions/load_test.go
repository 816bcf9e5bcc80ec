package functions_test

import (
	"flag"
	"fmt"
	"maps"
	"slices"
	"strings"
	"testing"

	"github.com/aws/aws-sdk-go-v2/service/sfn"

	"github.com/legwork/legwork/agent"
)

var burstSize = flag.Int("burst", 3, "tasks to submit to the chain at once")

// burst has more tasks than browsers, so that some must queue.
func (d *deployment) burst(t *testing.T) {
	d.step.Setenv(t, fmt.Sprint("LEGWORK_MAX_BROWSERS=", min(*burstSize-1, 4)))
	// Each shop has its own cookie under one name and host, so a shared jar would sign tasks out.
	shops := map[string]*shop{}
	for range *burstSize {
		at := newShop(t, nil)
		shops[d.order(t, at)] = at
	}
	for id, at := range shops {
		if task := d.awaitStatus(t, id, agent.Done); task.Answer != at.receipt || task.Steps != 3 || at.orders.Load() != 1 {
			t.Errorf("got %+v and %d orders", task, at.orders.Load())
		}
	}
	for id := range shops {
		d.wantEnded(t, id, succeeded)
	}
}

// logUsage prints what one task has used, in the units that AWS bills. It is the basis of docs/benchmarks.md.
func (d *deployment) logUsage(t *testing.T, id string) {
	used := map[string]int{}
	for _, call := range d.cloud.Calls() {
		if call.Role == "admin" || (strings.HasSuffix(call.Role, "apirole") && call.Action == "dynamodb:GetItem") {
			continue // The test's own calls, and its polling.
		}
		if used[call.Action]++; call.Action == "dynamodb:PutItem" {
			used["dynamodb write units"] += (len(call.Body) + 1023) / 1024
		}
	}
	history, err := sfn.NewFromConfig(d.cloud.Config()).GetExecutionHistory(t.Context(), &sfn.GetExecutionHistoryInput{ExecutionArn: d.executionsOf(t, id)[0].ExecutionArn})
	must(t, err)
	for _, event := range history.Events {
		if strings.HasSuffix(string(event.Type), "StateEntered") {
			used["state transitions"]++
		}
	}
	for _, step := range d.stepsOf(id) {
		used["peak step memory in kB"] = max(used["peak step memory in kB"], step.PeakKB)
	}
	for _, name := range slices.Sorted(maps.Keys(used)) {
		t.Logf("%6d %s", used[name], name)
	}
}

package planner

import (
	"context"
	_ "embed"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/legwork/legwork/agent"
	"github.com/legwork/legwork/browser"
)

//go:embed text.txt
var textInstructions string

const (
	textReplyTokens = 8192
	maxNoteLength   = 1000
)

// Text returns a planner that shows the page as text to a capable model and takes a
// batch of actions back, in one call a step.
func Text(model Model) agent.Planner { return text{model} }

type text struct{ model Model }

func (t text) Plan(ctx context.Context, situation agent.Situation) (agent.Plan, error) {
	if situation.Chat != nil {
		return converse(ctx, t.model, situation)
	}
	plan, err := t.ask(ctx, situation)
	// Servers have no one way to say that a model takes no images.
	if err != nil && situation.Picture != nil && ctx.Err() == nil && !errors.Is(err, agent.ErrBusy) && !errors.Is(err, agent.ErrBadPlan) {
		spent := plan.Usage
		situation.Picture, situation.Budget = nil, situation.Budget.After(spent)
		situation.Notices = append(slices.Clone(situation.Notices), "You cannot be shown screenshots. Work from the text, and do not use look.")
		plan, err = t.ask(ctx, situation)
		plan.Usage.Add(spent)
	}
	return plan, err
}

func (t text) ask(ctx context.Context, situation agent.Situation) (agent.Plan, error) {
	request := Request{
		System: textInstructions + toolList(situation.Tools), Prompt: textPrompt(situation), Images: images(situation),
		Schema: planSchema(situation.Tools...), MaxTokens: textReplyTokens,
	}
	return ask(ctx, t.model, request, situation.Budget, func(reply string) (agent.Plan, error) { return readPlan(reply, situation) })
}

func toolList(tools []agent.Tool) (list string) {
	for _, tool := range tools {
		list += fmt.Sprintf("\nA further action: {\"do\":%q,\"text\":\"...\"} %s", tool.Name, tool.Description)
	}
	return list
}

func textPrompt(situation agent.Situation) string { return prompt(situation, situation.View.Text) }

// prompt puts first what changes least.
func prompt(situation agent.Situation, page string) string {
	var prompt strings.Builder
	fmt.Fprintf(&prompt, "Task: %s\n%s", situation.Goal, briefing(situation))
	if situation.Schema != nil {
		fmt.Fprintf(&prompt, "Collect data that fits this JSON Schema: %s\n", situation.Schema)
	}
	if situation.ReadOnly {
		prompt.WriteString("The task is read-only: whatever would change something is blocked.\n")
	}
	if situation.Child {
		prompt.WriteString("You cannot ask or spawn.\n")
	}
	if len(situation.Secrets) > 0 {
		fmt.Fprintf(&prompt, "Secrets: {{%s}}\n", strings.Join(situation.Secrets, "}}, {{"))
	}
	prompt.WriteString(memory(situation))
	if len(situation.History) > 0 {
		fmt.Fprintf(&prompt, "\n%s\n", fence("history", recount(situation.History, situation.Picture)))
	}
	for _, notice := range situation.Notices {
		fmt.Fprintf(&prompt, "\n%s\n", fence("notice", clip(notice, maxDetailLength)))
	}
	fmt.Fprintf(&prompt, "\n%s\n", fence("page", "URL: "+clip(situation.URL, maxValueLength)+"\n"+page))
	if situation.Picture != nil {
		fmt.Fprintf(&prompt, "\n%s\n", describePicture(situation))
	}
	fmt.Fprintf(&prompt, "\nThis is step %d. Reply with the JSON object.", situation.Step)
	return prompt.String()
}

func planSchema(tools ...agent.Tool) map[string]any {
	str := stringType
	action := object(map[string]any{
		"do": oneOf(verbs(tools...)), "ref": str, "text": str, "url": str, "key": str, "to": str, "at": listOf(integerType), "end": listOf(integerType),
		"direction": oneOf(directions), "tab": integerType, "part": integerType,
		"dialog": oneOf(dialogAnswers), "dialog_text": str, "answer": str, "reason": str,
	}, "do")
	// Providers write properties in the schema's order, which for a map is alphabetical.
	// The model plans better when it has taken stock first, hence "account" before "actions".
	return object(map[string]any{
		"account": str, "actions": listOf(action), "findings": listOf(findingType), "claims": listOf(claimType), "data": str,
		"subtasks": listOf(object(map[string]any{"text": str, "done": map[string]any{"type": "boolean"}}, "text")),
		"children": listOf(object(map[string]any{"goal": str, "url": str}, "goal")),
	}, "account", "actions")
}

// readPlan checks a reply against the view, and converts its points.
func readPlan(reply string, situation agent.Situation) (agent.Plan, error) {
	return readReply(reply, func(action agent.Action) (_ agent.Action, err error) {
		if action.Ref != "" {
			action.At = nil // A ref is exact, and some models fill in every field.
		}
		if action.To != "" || action.Do != browser.Drag {
			action.End = nil
		}
		if action.At, err = onScreen(action.At, situation.Picture); err != nil {
			return action, err
		}
		if action.End, err = onScreen(action.End, situation.Picture); err != nil {
			return action, err
		}
		return action, checkAction(action, situation)
	})
}

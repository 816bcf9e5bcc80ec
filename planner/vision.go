package planner

import (
	"context"
	_ "embed"
	"fmt"
	"slices"
	"strings"

	"github.com/legwork/legwork/agent"
	"github.com/legwork/legwork/browser"
)

//go:embed vision.txt
var visionInstructions string

// Vision returns a planner that shows a model screenshots and no text of the page, and takes
// back a batch of gestures. Its tasks need [agent.LookAlways]. For jitter, see [Gesture.Steadied].
func Vision(model Model, jitter int) agent.Planner { return vision{model, float64(jitter)} }

type vision struct {
	model  Model
	jitter float64
}

func (v vision) Plan(ctx context.Context, situation agent.Situation) (agent.Plan, error) {
	if situation.Chat != nil {
		return converse(ctx, v.model, situation)
	}
	if situation.Picture == nil {
		return agent.Plan{}, fmt.Errorf("%w: the vision planner needs a task whose vision is %q", agent.ErrPlannerSetup, agent.LookAlways)
	}
	request := Request{
		System: visionInstructions, Prompt: prompt(situation, tabList(situation.Picture.Tabs)), Images: images(situation),
		Schema: visionSchema(), MaxTokens: textReplyTokens,
	}
	return ask(ctx, v.model, request, situation.Budget, func(reply string) (agent.Plan, error) { return v.read(reply, situation.Picture) })
}

func (v vision) read(reply string, picture *browser.Picture) (agent.Plan, error) {
	pointer := picture.Pointer
	plan, err := readReply(reply, func(gesture Gesture) (action agent.Action, err error) {
		if gesture.Coordinate, err = onScreen(gesture.Coordinate, picture); err != nil {
			return action, err
		}
		switch action, err = gesture.Steadied(nil, 0).At(pointer); {
		case action.End != nil:
			pointer = action.End
		case action.At != nil && action.Do != browser.Scroll:
			pointer = action.At
		}
		return action, err
	})
	// Only a batch of moves alone is nudging. Beside a click, a move that counted as one would click twice.
	if err != nil || slices.ContainsFunc(plan.Actions, func(action agent.Action) bool { return action.Do != browser.Hover }) {
		return plan, err
	}
	last, from := len(plan.Actions)-1, picture.Pointer
	if last > 0 {
		from = plan.Actions[last-1].At
	}
	plan.Actions[last], err = gestureOf(plan.Actions[last]).Steadied(from, v.jitter).At(from)
	return plan, err
}

func visionSchema() map[string]any {
	return object(map[string]any{
		"account": stringType, "findings": listOf(findingType), "claims": listOf(claimType), "data": stringType,
		"actions": listOf(object(map[string]any{"action": oneOf(gestureNames()), "coordinate": listOf(integerType), "text": stringType}, "action")),
	}, "account", "actions")
}

func images(situation agent.Situation) [][]byte {
	if situation.Picture == nil {
		return nil
	}
	return append(slices.Clone(situation.EarlierPictures), situation.Picture.PNG)
}

func tabList(tabs []browser.Tab) string {
	var lines []string
	for _, tab := range tabs {
		lines = append(lines, fmt.Sprintf("Tab %d%s: %s", tab.Number, map[bool]string{true: " (this one)"}[tab.Current], tab.Title))
	}
	return strings.Join(lines, "\n")
}

// describePicture gives the size that the model's points are taken to be in.
func describePicture(situation agent.Situation) string {
	picture := situation.Picture
	text := fmt.Sprintf("The screenshot is %d by %d pixels.", picture.Width, picture.Height)
	if earlier := len(situation.EarlierPictures); earlier > 0 {
		text += fmt.Sprintf(" It is the last image; the %d before it are from earlier steps.", earlier)
	}
	if picture.Pointer != nil {
		text += " The pointer is at " + pixelOf(picture.Pointer, picture) + "."
	}
	return text
}

// pixelOf writes a point as the model would. Without a picture, that is in CSS pixels.
func pixelOf(at []float64, picture *browser.Picture) string {
	if len(at) != 2 {
		return "no point"
	}
	if picture == nil {
		return fmt.Sprintf("[%d, %d]", int(at[0]), int(at[1]))
	}
	pixel := picture.FromScreen(at[0], at[1])
	return fmt.Sprintf("[%d, %d]", pixel.X, pixel.Y)
}

package agent

import (
	"context"
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/legwork/legwork/browser"
)

// racedStore holds one task, whose first write loses to a worker that begins on a gesture.
type racedStore struct {
	Store
	task  *Task
	raced bool
}

func (s *racedStore) Get(context.Context, string) (*Task, error) { return s.task.clone() }

func (s *racedStore) Update(_ context.Context, task *Task) error {
	if !s.raced {
		s.raced, s.task.State.Wait.Since = true, time.Now().Add(time.Second)
		return ErrConflict
	}
	s.task = task
	return nil
}

func TestAHandBackOutlastsARaceWithAGesture(t *testing.T) {
	task, err := NewTask("t", "Log in", Options{URL: "http://127.0.0.1:1/"})
	if err != nil {
		t.Fatal(err)
	}
	task.Steps, task.State.Inbox.Person.Wants = 1, true
	task.changeHands()
	store := &racedStore{task: task}
	if _, err := (&Worker{Store: store}).Decide(t.Context(), "t", Continue); err != nil || store.task.Status != Queued {
		t.Errorf("the task is %s (%v), want it handed back", store.task.Status, err)
	}
}

func TestThePlannerCannotRepeatAPersonsSubmit(t *testing.T) {
	const page = "https://shop.test/cart"
	click := browser.Action{Do: browser.Click, At: []float64{1, 1}}
	buy := browser.Target{URL: page, Role: "button", Name: "Buy", Form: "order"}
	field := browser.Target{URL: page, Role: "textbox", Name: "Card", Form: "order"}
	for name, c := range map[string]struct {
		gesture browser.Action
		target  browser.Target
		blocks  bool
	}{
		"a click":              {click, buy, true},
		"Space on the button":  {browser.Action{Do: browser.Press, Key: "Space"}, buy, true},
		"typing, then Enter":   {browser.Action{Do: browser.Type, Text: "4111\n"}, field, true},
		"typing":               {browser.Action{Do: browser.Type, Text: "4111 1111"}, field, false},
		"Tab past the button":  {browser.Action{Do: browser.Press, Key: "Tab"}, buy, false},
		"a click on a canvas":  {click, browser.Target{URL: page}, false},
		"a click on a picture": {click, browser.Target{URL: page, Role: "clickable", Name: "A bus"}, false},
	} {
		var s state
		s.doubtGesture(c.gesture, c.target)
		if blocks := len(s.judge(sent(browser.Action{Do: browser.Click}, buy), buy).blocking) > 0; blocks != c.blocks || strings.Contains(compact(s), "4111") {
			t.Errorf("after %s: blocks = %t, with %s", name, blocks, compact(s))
		}
	}
	s := state{Doubts: []input{{ID: "the planner's"}}}
	for i := range 2 * maxDoubts {
		s.doubtGesture(click, browser.Target{URL: page, Role: "button", Name: fmt.Sprint("Tile ", i)})
	}
	if len(s.Doubts) != maxPersonsDoubts+1 || s.Doubts[0].ByPerson {
		t.Errorf("many clicks left %d doubts, the first of them %+v", len(s.Doubts), s.Doubts[0])
	}
}

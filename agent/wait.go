package agent

import (
	"context"
	"slices"
	"strings"
	"time"
)

// A Waiting task gives up its browser after waitGrace, and fails after waitLimit.
const (
	waitGrace = 15 * time.Minute
	waitLimit = 24 * time.Hour
)

// WaitKind says what a task waits for.
type WaitKind string

// The kinds of wait, with their answers.
const (
	ForDoubt    WaitKind = "doubt"    // Retry or Skip: an action may have reached the site
	ForApproval WaitKind = "approval" // Approve or Deny
	ForAnswer   WaitKind = "question" // Worker.Tell
	ForCaptcha  WaitKind = "captcha"  // Continue, once a person has solved it
	ForGoAhead  WaitKind = "pause"    // Continue
	ForHandBack WaitKind = "takeover" // Continue, once a person has finished with the browser
)

// Decision is a person's word to a Waiting task.
type Decision string

// The decisions.
const (
	// Retry lets the action be sent once more.
	Retry Decision = "retry"
	// Skip tells the planner that the action took effect. It is still not sent again.
	Skip     Decision = "skip"
	Approve  Decision = "approve"
	Deny     Decision = "deny"
	Continue Decision = "continue"
)

var decisions = map[WaitKind][]Decision{
	ForDoubt: {Skip, Retry}, ForApproval: {Approve, Deny}, ForCaptcha: {Continue}, ForGoAhead: {Continue}, ForHandBack: {Continue},
}

// Wait is the public form of what a Waiting task wants. The task's Reason puts it in words.
type Wait struct {
	Kind WaitKind `json:"kind"`
	// Decisions are the answers that it takes. A question takes a message instead.
	Decisions []Decision `json:"decisions,omitempty"`
	Approval  *Approval  `json:"approval,omitempty"`
	// Busy is set while a person's gestures are being done, and Note says what came of the last.
	Busy bool   `json:"busy,omitempty"`
	Note string `json:"note,omitempty"`
}

// wait is an open question to a person.
type wait struct {
	Kind WaitKind `json:"kind"`
	// Doubts are the ids of the inputs that the person was asked about.
	Doubts   []string  `json:"doubts,omitempty"`
	Approval *Approval `json:"approval,omitempty"`
	Note     string    `json:"note,omitempty"`
	Since    time.Time `json:"since"`
	Deadline time.Time `json:"deadline"`
}

// await makes the task wait for a person. No one attends to a child, so it fails instead.
func (t *Task) await(asked wait, reason string) {
	if t.Parent != "" {
		t.end(Failed, "It needed a person: "+reason)
		return
	}
	asked.Since = time.Now().UTC()
	asked.Deadline = asked.Since.Add(waitLimit)
	t.Status, t.Reason, t.State.Wait = Waiting, clipJSON(reason, maxReason), &asked
}

// Decide answers a Waiting task, which becomes Queued. An answer that does not fit is an ErrInvalid.
func (w *Worker) Decide(ctx context.Context, id string, decision Decision) (*Task, error) {
	var asked *wait
	task, err := w.change(ctx, id, func(task *Task) bool {
		open := task.State.Wait
		// If a first write landed unseen, a second must not answer a newer question.
		if open == nil || !slices.Contains(decisions[open.Kind], decision) || (asked != nil && !open.Deadline.Equal(asked.Deadline)) {
			return false
		}
		if !task.expireWait() {
			asked = open
			task.decide(decision)
		}
		return true
	})
	switch {
	case err != nil || asked != nil:
		return task, err
	case task.State.Wait == nil:
		return nil, invalid("task %s is %s, so there is nothing to %s", id, task.Status, clip(string(decision), 40))
	}
	var fitting []string
	for _, other := range decisions[task.State.Wait.Kind] {
		fitting = append(fitting, string(other))
	}
	if fitting == nil {
		fitting = []string{"what it asks, with tell"}
	}
	return nil, invalid("%q is no answer to what task %s waits for: say %s", clip(string(decision), 40), id, strings.Join(fitting, " or "))
}

func (t *Task) decide(decision Decision) {
	s := &t.State
	if t.takenOver() {
		// Gestures that are under way finish first.
		s.Inbox.Person.Wants = false
		if _, held := t.Holder(); !held {
			t.changeHands()
		}
		return
	}
	switch what := describeInputs(s.Doubts, s.Wait.Doubts); decision {
	case Retry:
		s.Doubts = slices.DeleteFunc(s.Doubts, func(doubt input) bool { return slices.Contains(s.Wait.Doubts, doubt.ID) })
		s.notify("A person allows this to be done again: " + what + ".")
	case Skip:
		s.notify("A person checked that this took effect: " + what + ". Do not repeat it. Go on with what is left, or finish.")
	case Deny:
		s.Grant = nil
		s.notify("A person refused to let you " + s.Wait.Approval.Action + ". Do not try it again in any way. Go on with what is left, or finish.")
	default:
	}
	t.endWait()
}

func (t *Task) endWait() {
	if t.State.Wait.Kind != ForGoAhead {
		t.State.Moves, t.State.Idle = nil, 0 // What a person has changed may be worth a second try.
	}
	t.Status, t.Reason, t.State.Wait = Queued, "", nil
}

func (t *Task) expireWait() bool {
	if asked := t.State.Wait; asked == nil || time.Now().Before(asked.Deadline) {
		return false
	}
	t.end(Failed, "No one answered in time, so nothing more was sent. The task was waiting with this:\n"+t.Reason)
	return true
}

// keepWaiting applies the grace period and the deadline of a Waiting task.
func (w *Worker) keepWaiting(ctx context.Context, task *Task) (*Task, error) {
	var released *Task
	task, err := w.change(ctx, task.ID, func(task *Task) bool {
		asked := task.State.Wait
		if asked == nil || task.expireWait() {
			return asked != nil
		}
		if task.State.Session == nil || time.Since(asked.Since) < waitGrace {
			return false
		}
		before := *task
		released, task.State.Session = &before, nil
		return true
	})
	if err == nil && released != nil && task.Status == Waiting {
		err = w.Browsers.Release(ctx, released)
	}
	return task, err
}

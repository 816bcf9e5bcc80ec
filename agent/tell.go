package agent

import (
	"context"
	"fmt"
	"strings"
)

const (
	maxMessage  = 2000
	maxMessages = 10
)

// inbox holds the user's latest messages. Anyone may add to it, even while a worker holds the task.
type inbox struct {
	Messages []string `json:"messages,omitempty"`
	// Count includes those that have made room for newer ones.
	Count  int    `json:"count,omitempty"`
	Person person `json:"person,omitzero"`
}

// Tell gives an unfinished task a message from its user. It answers the task's question,
// if there is one. A plan that is being made meanwhile is dropped.
func (w *Worker) Tell(ctx context.Context, id, text string) (*Task, error) {
	if text = strings.TrimSpace(text); text == "" || jsonSize(text)-len(`""`) > maxMessage {
		return nil, invalid("a message must have from 1 to %d bytes", maxMessage)
	}
	task, err := w.load(ctx, id)
	if err != nil {
		return nil, err
	}
	known, err := openSecrets(ctx, w.Sealer, task)
	if err != nil {
		return nil, err
	}
	task, err = w.change(ctx, id, func(task *Task) bool {
		if task.Status.Finished() {
			return false
		}
		if task.expireWait() {
			return true
		}
		message := known.redact(text)
		if asked := task.State.Wait; asked != nil && asked.Kind == ForAnswer {
			message = fmt.Sprintf("(To your question %q) %s", clip(task.Reason, maxSubtask), message)
			task.endWait()
		}
		box := &task.State.Inbox
		box.Messages, box.Count = last(append(box.Messages, message), maxMessages), box.Count+1
		return true
	})
	if err == nil && task.Status.Finished() {
		return nil, invalid("task %s is %s, so it takes no message: start a new one", id, task.Status)
	}
	return task, err
}

// refreshInbox reports whether a message has come since the step last looked, or a person wants the browser.
func (s *step) refreshInbox(ctx context.Context) (bool, error) {
	latest, err := s.worker.Store.Get(ctx, s.task.ID)
	if err != nil {
		return false, err
	}
	news := latest.State.Inbox.Count > s.task.State.Inbox.Count || latest.State.Inbox.Person.Wants
	s.task.State.Inbox = latest.State.Inbox
	return news, nil
}

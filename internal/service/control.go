package service

import (
	"context"
	"errors"

	"github.com/legwork/legwork/agent"
)

// Get returns a task, or ErrNotFound.
func (s *Service) Get(ctx context.Context, id string) (*agent.Task, error) {
	task, err := s.Worker.Store.Get(ctx, id)
	return task, missing(err, "task", id)
}

// Stop ends a task for good. A finished task is returned as it is.
func (s *Service) Stop(ctx context.Context, id string) (*agent.Task, error) {
	task, err := s.Worker.Stop(ctx, id)
	if err != nil {
		return nil, missing(err, "task", id)
	}
	// The engine closes the tabs and sends the notice. If it cannot be reached now, a sweep will.
	_, err = s.carryOn(ctx, id)
	_ = notStarted(ctx, id, err)
	return task, nil
}

// Resume carries on a task that is paused, or that has no engine because the command line left it.
// Steps is as for [Service.Decide].
func (s *Service) Resume(ctx context.Context, id string, steps int) (*agent.Task, error) {
	return s.control(ctx, id, func(task *agent.Task) (*agent.Task, error) {
		if task.Status == agent.Waiting {
			return s.decide(ctx, task, agent.Continue, steps)
		}
		return task, nil
	})
}

// Decide answers a waiting task, which then goes on. If the caller gives the count of
// steps that it saw, a task that has since gone on to another question is not answered.
func (s *Service) Decide(ctx context.Context, id string, decision agent.Decision, steps int) (*agent.Task, error) {
	return s.control(ctx, id, func(task *agent.Task) (*agent.Task, error) { return s.decide(ctx, task, decision, steps) })
}

func (s *Service) decide(ctx context.Context, task *agent.Task, decision agent.Decision, steps int) (*agent.Task, error) {
	if steps != 0 && steps != task.Steps {
		return nil, failure(ErrRefused, "task %s has taken %d steps, not %d: read it again before you answer", task.ID, task.Steps, steps)
	}
	task, err := s.Worker.Decide(ctx, task.ID, decision)
	if errors.Is(err, agent.ErrInvalid) {
		err = failure(ErrRefused, "%v", err)
	}
	return task, err
}

// Tell gives a task a message. If the task has asked a question, that answers it.
func (s *Service) Tell(ctx context.Context, id, text string) (*agent.Task, error) {
	return s.control(ctx, id, func(*agent.Task) (*agent.Task, error) { return s.Worker.Tell(ctx, id, text) })
}

// Answer is Tell for a task that must be waiting with a question.
func (s *Service) Answer(ctx context.Context, id, text string) (*agent.Task, error) {
	return s.control(ctx, id, func(task *agent.Task) (*agent.Task, error) {
		if asked := task.Summary().Wait; asked == nil || asked.Kind != agent.ForAnswer {
			return nil, failure(ErrRefused, "task %s has no open question: use tell to give it a message", id)
		}
		return s.Worker.Tell(ctx, id, text)
	})
}

// control changes an unfinished task, and has its engine go on.
func (s *Service) control(ctx context.Context, id string, change func(*agent.Task) (*agent.Task, error)) (*agent.Task, error) {
	task, err := s.Get(ctx, id)
	if err != nil {
		return nil, err
	}
	if task.Status.Finished() {
		return nil, failure(ErrRefused, "task %s is %s and takes no more steps: create a new one", id, task.Status)
	}
	if task, err = change(task); err != nil {
		return nil, err
	}
	_, err = s.carryOn(ctx, id)
	return task, notStarted(ctx, id, err)
}

package service

import (
	"context"
	"errors"
	"log/slog"
	"math"
	"math/rand/v2"
	"time"

	"github.com/legwork/legwork/agent"
)

// Next says what an engine does after a turn.
type Next string

// Each of the first three means a pause of WaitSeconds, and then another turn.
const (
	Step Next = "step"
	// Queue is Step for a task that found the browser or the model full.
	Queue Next = "queue"
	// Park is for a task that waits for a person, whose answer cuts the pause short.
	Park Next = "park"
	End  Next = "end"
)

const (
	longestQueuePause = 60 * time.Second
	// A finished task whose tabs cannot be closed is tried again for tidyLimit, and then left to the sweep.
	tidyPause = 30 * time.Second
	tidyLimit = 10 * time.Minute
)

// turnFormat is the version of a Turn, which a running execution holds across a deployment.
const turnFormat = 1

// Turn is the input and the output of one call by an engine. Only TaskID is required.
type Turn struct {
	// Format is 0 in the first input, and in one that a person writes.
	Format int `json:"format,omitempty"`
	agent.StepInput
	Execution string `json:"execution,omitempty"`
	// Turns counts this execution's calls, and Queued those in a row that found no capacity.
	Turns  int `json:"turns,omitempty"`
	Queued int `json:"queued,omitempty"`
	// Failure, set by an engine that has given up on the step, fails the task with this reason.
	Failure string `json:"-"`

	Status      agent.Status `json:"status,omitempty"`
	Next        Next         `json:"next,omitempty"`
	WaitSeconds int          `json:"wait_seconds"`
}

// Lasting reports whether an error of [Service.Turn] will recur until a person acts.
func Lasting(err error) bool {
	return errors.Is(err, agent.ErrNotFound) || errors.Is(err, agent.ErrInvalid) || errors.Is(err, agent.ErrPlannerSetup)
}

// Turn takes a task's next step, and then does what its status calls for. After an error
// the same input can be delivered again.
func (s *Service) Turn(ctx context.Context, in Turn) (Turn, error) {
	if in.Format > turnFormat {
		// The task is not at fault, and all that it needs is in the store.
		slog.ErrorContext(ctx, "the execution is a newer Legwork's, so it ends and the next sweep starts another", "task_id", in.TaskID, "format", in.Format)
		return Turn{Format: turnFormat, StepInput: in.StepInput, Execution: in.Execution, Next: End}, nil
	}
	began := time.Now()
	out, err := s.step(ctx, in)
	if err == nil && (out.Status.Finished() || out.Status == agent.Waiting) {
		err = s.report(ctx, &out)
	}
	if err == nil && out.Next != End && s.MaxTurns > 0 && out.Turns >= s.MaxTurns {
		out.Next, err = End, s.replaceExecution(ctx, in.TaskID, in.Execution)
	}
	if err != nil {
		// A server that is told to stop leaves the step to the next one, which is no fault.
		if !errors.Is(ctx.Err(), context.Canceled) {
			slog.ErrorContext(ctx, "the step failed", "task_id", in.TaskID, "step", in.Step, "error", err)
			s.count(ctx, in.TaskID, "StepErrors", 1)
		}
		return Turn{}, err
	}
	s.count(ctx, in.TaskID, "StepSeconds", time.Since(began).Seconds())
	return out, nil
}

func (s *Service) step(ctx context.Context, in Turn) (Turn, error) {
	out := Turn{Format: turnFormat, StepInput: in.StepInput, Execution: in.Execution, Turns: in.Turns + 1, Next: Step}
	if in.Failure != "" {
		task, err := s.Worker.Fail(ctx, in.TaskID, "The task could not go on: "+in.Failure+".")
		if err != nil {
			return out, err
		}
		s.count(ctx, task.ID, "TasksGivenUp", 1)
		out.Step, out.Status = task.Steps+1, task.Status
		return out, nil
	}
	result, err := s.Worker.Step(ctx, in.StepInput)
	if errors.Is(err, agent.ErrBusy) {
		s.count(ctx, in.TaskID, "AtCapacity", 1)
		// The pause is random, so that tasks which were turned away together come back apart.
		pause := min(2*time.Second<<min(in.Queued, 8), longestQueuePause)
		out.Status, out.Next, out.Queued, out.WaitSeconds = agent.Queued, Queue, in.Queued+1, seconds(pause/2+rand.N(pause/2))
		return out, nil
	}
	out.Step, out.Status, out.WaitSeconds = result.Step, result.Status, result.WaitSeconds
	for _, id := range result.Start {
		if _, err := s.carryOn(ctx, id); err != nil {
			return out, err
		}
	}
	return out, err
}

// report tells of a task that waits or is finished, and closes the run of a finished one.
func (s *Service) report(ctx context.Context, out *Turn) error {
	current, err := s.openRuns().Get(ctx, out.TaskID)
	if errors.Is(err, agent.ErrNotFound) || (err == nil && out.Execution != "" && out.Execution != current.Execution) {
		out.Next, out.WaitSeconds = End, 0 // The run is closed, or another execution has it.
		return nil
	}
	if err != nil {
		return err
	}
	task, err := s.Worker.Store.Get(ctx, out.TaskID)
	if err != nil {
		return err
	}
	if out.Status = task.Status; task.Status != agent.Waiting && !task.Status.Finished() {
		out.WaitSeconds = 0 // It has been answered already.
		return nil
	}
	if task.Status == agent.Waiting && !task.Parked() {
		out.WaitSeconds = 1 // A person has asked for more meanwhile.
		return nil
	}
	retry, err := s.notify(ctx, task, current)
	switch {
	case err != nil:
		return err
	case task.Status == agent.Waiting:
		if out.Next, out.WaitSeconds = Park, max(out.WaitSeconds, 1); retry > 0 {
			out.WaitSeconds = min(out.WaitSeconds, seconds(retry))
		}
	case retry > 0:
		out.WaitSeconds = seconds(retry)
	case rests(task):
		out.Next, out.WaitSeconds = Park, max(seconds(time.Until(task.Chat.OpenUntil)), 1)
	case task.State.Session != nil && time.Since(task.Updated) < tidyLimit:
		out.WaitSeconds = seconds(tidyPause)
	default:
		if err := s.closeRun(ctx, task, current); err != nil {
			return err
		}
		out.Next, out.WaitSeconds = End, 0
		s.count(ctx, task.ID, map[agent.Status]string{agent.Done: "TasksDone", agent.Failed: "TasksFailed", agent.Stopped: "TasksStopped"}[task.Status], 1)
	}
	return nil
}

// Park stores the token that wakes a task's execution.
func (s *Service) Park(ctx context.Context, id, token string) error {
	if err := s.editRun(ctx, id, func(latest *run) { latest.Token = token }); err != nil {
		return err
	}
	// An answer that came before the token was stored has woken nothing.
	task, err := s.Worker.Store.Get(ctx, id)
	if err != nil || rests(task) {
		return err
	}
	return s.Engine.Wake(ctx, token)
}

// rests reports whether a task waits for a person: to answer it, or to follow it up while its tabs are open.
func rests(task *agent.Task) bool {
	return task.Parked() || (task.Chat != nil && time.Now().Before(task.Chat.OpenUntil))
}

func seconds(pause time.Duration) int { return int(math.Ceil(pause.Seconds())) }

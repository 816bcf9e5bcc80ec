package agent

import (
	"cmp"
	"context"
	"fmt"
)

// act runs a plan's actions until one fails, the page moves on or the task ends.
func (s *step) act(ctx, lasting context.Context, plan Plan) error {
	if len(plan.Actions) == 0 {
		s.task.State.notify("The last plan had no actions. Give at least one, or finish.")
	}
	for i, action := range plan.Actions {
		if ended, err := s.conclude(ctx, action, plan.Claims); ended || err != nil {
			return err
		}
		if ctx.Err() != nil && i == 0 {
			return ctx.Err()
		}
		a := &attempt{step: s, action: action.Action, errands: plan.Children}
		if i == 0 {
			a.note = plan.Note
		}
		if err := a.perform(ctx, lasting); err != nil {
			return err
		}
		if a.outcome != OK || a.moved || s.task.Status != Running || ctx.Err() != nil || i+1 == maxBatch {
			if left := len(plan.Actions) - i - 1; left > 0 && (s.task.Status == Running || s.task.Options.Pause) {
				s.task.State.notify(fmt.Sprintf("The last %d of the %d planned actions were not run.", left, len(plan.Actions)))
			}
			break
		}
	}
	return nil
}

// conclude ends the task if the action says so, and the task has what it needs for that.
func (s *step) conclude(ctx context.Context, action Action, claims []Claim) (ended bool, err error) {
	if action.Do == GiveUp {
		s.task.end(Failed, cmp.Or(s.secrets.redact(action.Reason), "The planner gave up and gave no reason."))
		return true, nil
	}
	if action.Do != Finish || s.rejected != nil {
		return false, nil
	}
	if err := s.checkData(ctx, action.Answer); err != nil || s.rejected != nil {
		return false, err
	}
	for _, download := range s.session.Downloads() {
		if !download.Done {
			s.task.warn(fmt.Sprintf("The download %s had not finished, and was not kept.", safeName(s.secrets.redact(download.Name))))
		}
	}
	s.task.Answer = clipJSON(s.secrets.redact(action.Answer), maxAnswer)
	s.task.State.Evidence = s.evidence(ctx, s.task.Answer, claims)
	for jsonSize(s.task.State.Evidence) > notebookBytes {
		s.task.State.Evidence = s.task.State.Evidence[:len(s.task.State.Evidence)-1]
		s.task.warn("The answer has more claims than there is room to list.")
	}
	s.learn(ctx)
	s.task.end(Done, "")
	return true, nil
}

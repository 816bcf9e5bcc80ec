package agent

import (
	"context"
	"fmt"

	"github.com/legwork/legwork/browser"
)

// CheckProfile returns an ErrInvalid unless a login is in the form of Playwright's storage state.
func CheckProfile(state []byte) error {
	_, err := readProfile(state)
	return err
}

func readProfile(state []byte) (browser.Checkpoint, error) {
	login, err := browser.ParseStorageState(state)
	if err != nil {
		return login, invalid("the login cannot be used: %v", err)
	}
	return login, nil
}

// SetProfile makes a new task start with a login's cookies and localStorage, which it stores
// sealed. The login is as for [CheckProfile]. The task never writes back to it.
func (w *Worker) SetProfile(ctx context.Context, task *Task, state []byte) error {
	login, err := readProfile(state)
	if err != nil {
		return err
	}
	return w.setLogin(ctx, task, login)
}

func (w *Worker) setLogin(ctx context.Context, task *Task, login browser.Checkpoint) error {
	sealed, err := seal(ctx, w.Sealer, task.ID, login)
	if err != nil {
		return fmt.Errorf("encrypt the login: %w", err)
	}
	// The id may turn out to be taken, so the name is one that no other task's file has.
	task.State.Checkpoint = "checkpoints/0000-" + randomID(12)
	return w.Store.PutFile(ctx, task.ID, task.State.Checkpoint, sealed)
}

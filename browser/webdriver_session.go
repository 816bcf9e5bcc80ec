package browser

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"path"
	"time"
)

// webDriver is the protocol of a WebDriver session. Commands go to the window and frame that were switched to last.
type webDriver struct {
	*Session
	window string
	// within is the frame that commands go to. It is nil for the top, and lost is set if it is not known.
	within *frame
	lost   bool
	// chromium is set for a driver that takes every point in the tab's viewport, and finds its frame itself.
	chromium bool
}

// send is do for the session's own commands.
func (w *webDriver) send(ctx context.Context, method, route string, params, result any) error {
	return w.browser.server.do(ctx, method, path.Join("session", w.context, route), params, result)
}

// command is send for a command that may be sent again, as it is after a dialog has stopped it.
func (w *webDriver) command(ctx context.Context, method, route string, params, result any) error {
	for range maxDialogs {
		err := w.send(ctx, method, route, params, result)
		if !w.clearDialog(ctx, err) {
			return err
		}
	}
	return fmt.Errorf("%w: its page keeps opening dialogs", ErrGone)
}

// maxDialogs bounds those that are answered in a row.
const maxDialogs = 20

// clearDialog reports whether an error is of a dialog, which it answers unless the server has.
func (w *webDriver) clearDialog(ctx context.Context, err error) bool {
	stopped, ok := errors.AsType[*driverError](err)
	if !ok || stopped.Code != "unexpected alert open" {
		return false
	}
	if !w.answerDialogs(ctx) {
		w.remark("A dialog said %q, and the driver closed it.", clip(stopped.Data.Text, 300))
	}
	return true
}

// answerDialogs reports whether there were any. The protocol does not tell an alert from a question.
func (w *webDriver) answerDialogs(ctx context.Context) (found bool) {
	for range maxDialogs {
		var message string
		if w.send(ctx, http.MethodGet, "alert/text", nil, &message) != nil {
			break
		}
		found = true
		w.mu.Lock()
		accept, text := w.dialogAnswer(dialogEvent{})
		w.mu.Unlock()
		// If one of these fails, the dialog is gone or takes no text.
		if !accept {
			_ = w.send(ctx, http.MethodPost, "alert/dismiss", nil, nil)
			w.remark(`A dialog said %q and was dismissed. If that was a question, and you agree, repeat the action with "dialog": "accept".`, clip(message, 300))
			continue
		}
		if text != "" {
			_ = w.send(ctx, http.MethodPost, "alert/text", args{"text": text}, nil)
		}
		_ = w.send(ctx, http.MethodPost, "alert/accept", nil, nil)
		w.remark("A dialog said %q and was accepted.", clip(message, 300))
	}
	return found
}

// leave puts the session back in its top frame, where its owner expects it.
func (w *webDriver) leave() {
	ctx, cancel := context.WithTimeout(context.Background(), 2*time.Second)
	defer cancel()
	if w.within != nil {
		_ = w.send(ctx, http.MethodPost, "frame", args{"id": nil}, nil) // The session may have ended.
	}
	if w.options.Transient {
		_ = w.browser.server.end(context.Background(), w.context)
	}
}

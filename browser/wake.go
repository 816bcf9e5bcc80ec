package browser

import (
	"context"
	"errors"
	"fmt"
	"time"
)

// A page that does not answer may show a dialog, await a server or run without end.
// Each remedy costs more than the one before, and comes after a longer wait.
const (
	dialogPatience = time.Second
	serverPatience = 10 * time.Second
	scriptPatience = 3 * time.Second
)

// nowhere has a scheme that nothing handles.
const nowhere = "legwork-nowhere:"

// wake makes sure that the current tab answers.
func (s devTools) wake(ctx context.Context) error {
	t, err := s.currentTab(ctx)
	if err != nil {
		return err
	}
	pulse := t.link.requestWorld(t.target)
	s.mu.Lock()
	t.earlyWorld = pulse
	s.mu.Unlock()
	remedies := []struct {
		after time.Duration
		apply func()
	}{
		{dialogPatience, func() { s.dismissUnseenDialog(t) }},
		{min(serverPatience, s.options.NavigationTimeout), func() { s.stopLoading(t) }},
		{scriptPatience, func() { t.link.send("Runtime.terminateExecution", nil) }},
		{scriptPatience, func() {}},
	}
	for _, remedy := range remedies {
		waiting, cancel := context.WithTimeout(ctx, remedy.after)
		err := pulse.wait(waiting, nil)
		cancel()
		switch {
		case locked(s.Session, func() bool { return t.crashed }):
			return errDetached
		case locked(s.Session, func() bool { return t.closed }):
			return s.wake(ctx)
		case err == nil || rejected(err):
			return nil
		case ctx.Err() != nil || !errors.Is(err, context.DeadlineExceeded):
			return err
		}
		remedy.apply()
	}
	return fmt.Errorf("%w: its page does not respond", ErrGone)
}

// dismissUnseenDialog closes a dialog that opened while no one was attached. The protocol cannot
// answer such a dialog, but any navigation dismisses it, even one that leads nowhere.
func (s *Session) dismissUnseenDialog(t *tab) {
	if !locked(s, func() bool { return t.navigating }) {
		t.link.send("Page.navigate", args{"url": nowhere})
	}
}

func (s *Session) stopLoading(t *tab) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if t.navigating {
		s.note("The site did not answer, so the loading of the next page was stopped.")
	}
	t.link.send("Page.stopLoading", nil)
}

package browser

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/http"
	"regexp"
	"slices"
	"strings"
)

var (
	unloaded = regexp.MustCompile(`(?i)unloaded|context (was )?destroyed|navigated|discarded|dead object`)
	// unreached is how Firefox names the failures that come before any byte of a request leaves.
	unreached = regexp.MustCompile(`e=(connectionFailure|dnsNotFound|netOffline|deniedPortAccess|proxy\w+|nssFailure2|nssBadCert)`)
)

func (w *webDriver) watch(ctx context.Context) error {
	ctx, cancel := context.WithTimeout(ctx, w.options.NavigationTimeout+commandTimeout)
	defer cancel()
	fresh := w.lastTab == 0
	w.lost = true
	// The driver knows best which window is current: its owner may have switched since the last step.
	err := w.command(ctx, http.MethodGet, "window", nil, &w.window)
	if err == nil || failure(err) == "no such window" {
		err = w.listTabs(ctx)
	}
	switch joined := w.browser.server.joined; {
	case joined != "" && (failure(err) != "" || errors.Is(err, ErrGone)):
		return fmt.Errorf("%w: the WebDriver session to join has ended (%s)", ErrUnreachable, err.Error())
	case joined != "" && joined != w.context || failure(err) != "":
		return fmt.Errorf("%w: the WebDriver server no longer has it", ErrGone)
	case err != nil:
		return err
	}
	w.mu.Lock()
	w.current = cmp.Or(w.tabOf(w.window), w.current)
	w.mu.Unlock()
	if fresh && w.browser.server.joined == "" {
		w.sizeWindow(ctx)
	}
	return nil
}

// sizeWindow makes room for the viewport. A browser may keep its own size.
func (w *webDriver) sizeWindow(ctx context.Context) {
	var edge point
	if w.execute(ctx, w.current, nil, "return {x: outerWidth - innerWidth, y: outerHeight - innerHeight}", &edge) == nil {
		_ = w.send(ctx, http.MethodPost, "window/rect", args{"width": w.options.Width + int(edge.X), "height": w.options.Height + int(edge.Y)}, nil)
	}
}

// listTabs takes in the windows that have opened and closed. A new one becomes current.
func (w *webDriver) listTabs(ctx context.Context) error {
	var handles []string
	if err := w.command(ctx, http.MethodGet, "window/handles", nil, &handles); err != nil {
		return err
	}
	w.mu.Lock()
	defer w.mu.Unlock()
	for _, t := range slices.Clone(w.tabs) {
		if !slices.Contains(handles, t.target) {
			w.dropTab(t)
		}
	}
	for _, handle := range handles {
		if w.tabOf(handle) == nil && len(w.tabs) < maxTabs {
			w.lastTab++
			opened := w.adopt(handle, w.lastTab)
			opened.opener, w.current = w.window, opened
		}
	}
	return nil
}

func (w *webDriver) wake(ctx context.Context) error {
	ctx, cancel := context.WithTimeout(ctx, w.options.NavigationTimeout+commandTimeout)
	defer cancel()
	_, err := w.topFrame(ctx)
	if errors.Is(err, context.DeadlineExceeded) {
		return fmt.Errorf("%w: its page does not respond", ErrGone)
	} else if err != nil && !errors.Is(err, errReplaced) {
		return err
	}
	return w.refreshTabs(ctx)
}

// refreshTabs visits only the tabs of which nothing is known, since each visit takes the focus from the current one.
func (w *webDriver) refreshTabs(ctx context.Context) error {
	for _, t := range locked(w.Session, func() []*tab { return slices.Clone(w.tabs) }) {
		var found document
		if t.url == "" && w.execute(ctx, t, nil, describeScript(), &found) == nil {
			w.mu.Lock()
			t.url, t.title = found.URL, found.Title
			w.mu.Unlock()
		}
	}
	t, err := w.currentTab(ctx)
	if err != nil {
		return err
	}
	return w.goTo(ctx, t, nil)
}

func (w *webDriver) openTab(ctx context.Context) (*tab, error) {
	if len(w.Tabs()) >= maxTabs {
		return nil, errTabLimit
	}
	var opened struct{ Handle string }
	err := w.command(ctx, http.MethodPost, "window/new", args{"type": "tab"}, &opened)
	if err == nil {
		err = w.listTabs(ctx)
	}
	t := locked(w.Session, func() *tab { return w.tabOf(opened.Handle) })
	if err != nil || t == nil {
		return nil, fmt.Errorf("%w: no tab could be opened (%w)", ErrGone, cmp.Or(err, errDetached))
	}
	return t, w.switchTab(ctx, t)
}

func (w *webDriver) switchTab(ctx context.Context, t *tab) error {
	w.mu.Lock()
	w.current = t
	w.mu.Unlock()
	return w.goTo(ctx, t, nil)
}

func (w *webDriver) destroyTab(ctx context.Context, t *tab) error {
	// A session ends with its last window.
	if len(w.Tabs()) == 1 {
		if _, err := w.openTab(ctx); err != nil {
			return err
		}
	}
	err := w.goTo(ctx, t, nil)
	if err == nil {
		err = w.command(ctx, http.MethodDelete, "window", nil, nil)
	}
	if failure(err) == "no such window" {
		return nil
	}
	return err
}

// load sends a command that returns once the tab's next page has been read.
func (w *webDriver) load(ctx context.Context, t *tab, route string, params any, what string) error {
	err := w.goTo(ctx, t, nil)
	if err == nil {
		err = w.send(ctx, http.MethodPost, route, params, nil)
	}
	switch code := failure(err); {
	case err == nil:
		w.answerDialogs(ctx)
		return nil
	case w.clearDialog(ctx, err):
		return nil
	case code == "" || errors.Is(err, ErrGone):
		return err
	case code == "insecure certificate" || neverSent(err.Error()) || unreached.MatchString(err.Error()):
		return refuseAs(ErrSiteUnreachable, "cannot reach %s (%s)", what, cmp.Or(strings.TrimPrefix(unreached.FindString(err.Error()), "e="), err.Error()))
	}
	return fmt.Errorf("%w: %s ended with %s", ErrUnanswered, what, clip(err.Error(), 100))
}

func (w *webDriver) navigate(ctx context.Context, t *tab, address string) error {
	return w.load(ctx, t, "url", args{"url": address}, clip(address, 200))
}

func (w *webDriver) reload(ctx context.Context, t *tab) error {
	return w.load(ctx, t, "refresh", nil, "the page")
}

// prepareHistory cannot see where the step leads, so it looks afterwards.
func (w *webDriver) prepareHistory(_ context.Context, t *tab, way Verb) (func(context.Context) error, error) {
	return func(ctx context.Context) error {
		shown, address := t.shown, t.url
		err := w.load(ctx, t, string(way), nil, "the page")
		if err == nil {
			_, err = w.enterTop(ctx, t)
		}
		if err == nil && t.shown == shown && t.url == address {
			return refuse("there is no page to go %s to", way)
		}
		return err
	}, nil
}

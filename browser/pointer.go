package browser

import (
	"context"
	"strings"
	"time"
)

// clickTries covers a layout that shifts when the pointer arrives. A missed click acts on nothing.
const clickTries = 3

func (t *tab) mouse(kind string, at point, more args) *reply {
	params := args{"type": kind, "x": at.X, "y": at.Y}
	for name, value := range more {
		params[name] = value
	}
	return t.link.send("Input.dispatchMouseEvent", params)
}

// button is a mouse button, by its number in the page's events.
type button int

const (
	leftButton button = iota
	middleButton
	rightButton
)

var (
	buttonOf    = map[Verb]button{MiddleClick: middleButton, RightClick: rightButton}
	buttonNames = [...]string{"left", "middle", "right"}
	buttonBits  = [...]int{1, 4, 2}
)

func (t *tab) mouseDown(at point, which button, count int) *reply {
	return t.mouse("mousePressed", at, args{"button": buttonNames[which], "buttons": buttonBits[which], "clickCount": count, "force": 0.5})
}

func (t *tab) mouseUp(at point, which button, count int) *reply {
	return t.mouse("mouseReleased", at, args{"button": buttonNames[which], "clickCount": count})
}

func (devTools) wheel(ctx context.Context, f *frame, at, by point) error {
	return f.link.tab.mouse("mouseWheel", at, args{"deltaX": by.X, "deltaY": by.Y}).wait(ctx, nil)
}

func (devTools) click(ctx context.Context, f *frame, at point, which button, clicks int) error {
	t := f.link.tab
	replies := []*reply{t.mouse("mouseMoved", at, nil)}
	for count := 1; count <= clicks; count++ {
		replies = append(replies, t.mouseDown(at, which, count), t.mouseUp(at, which, count))
	}
	return waitAll(ctx, replies...)
}

// press moves the pointer to the subject and clicks.
func (sub *subject) press(ctx context.Context, clicks int) error {
	return sub.frame.session.protocol.click(ctx, sub.frame, *sub.Point, sub.button, clicks)
}

// click presses the subject, and aims again if the walker had to swallow the click.
func (sub *subject) click(ctx context.Context, clicks int) error {
	for try := 1; ; try++ {
		if err := sub.press(ctx, clicks); err != nil {
			return err
		}
		state, err := sub.inspect(ctx, "")
		if err != nil || state.Missed == "" {
			return err
		}
		// A selector could now match another element than the one that was prepared.
		if try == clickTries || sub.request.Locator.Ref == 0 {
			return refuse("%s: %s", sub.Label, state.Missed)
		}
		again, err := sub.frame.aim(ctx, sub.request)
		if err != nil {
			return staleIfReplaced(err)
		}
		sub.Point = again.Point
	}
}

func (s *Session) preparePointer(ctx context.Context, action Action) (*Input, error) {
	sub, err := s.aimAt(ctx, action, aimRequest{Aim: true, Guard: action.Do != Hover})
	if err != nil {
		return nil, err
	}
	if sub.button = buttonOf[action.Do]; sub.button == middleButton && sub.Kind != "" {
		sub.frame.endGuard()
		return nil, refuse("%s: a middle click could paste the user's selection into it", sub.Label)
	}
	// Only the owner of a joined session can have opened a file, whose links to others are then theirs.
	href := sub.Target.Href
	if toFile := strings.HasPrefix(href, "file:") && !strings.HasPrefix(sub.Target.URL, "file:"); action.Do != Hover && (strings.HasPrefix(href, "http") || toFile) {
		if _, err := s.checkAddress(href, ""); err != nil {
			sub.frame.endGuard()
			return nil, err
		}
	}
	return s.input(action, sub.Target, sub.frame, func(ctx context.Context) error {
		switch action.Do {
		case Hover:
			return sub.press(ctx, 0)
		case DoubleClick:
			return sub.click(ctx, 2)
		case Check, Uncheck:
			return s.tick(ctx, sub, action.Do == Check)
		default:
			return sub.click(ctx, 1)
		}
	}), nil
}

func (s *Session) tick(ctx context.Context, sub *subject, wanted bool) error {
	if sub.Checked != nil && *sub.Checked == wanted {
		s.remark("It was so already.")
		_, err := sub.inspect(ctx, "")
		return err
	}
	if err := sub.click(ctx, 1); err != nil {
		return err
	}
	if err := s.settleNow(ctx); err != nil {
		return err
	}
	state, err := sub.inspect(ctx, "")
	if err == nil && !state.Gone && state.Checked != nil && *state.Checked != wanted {
		return refuse("%s: it was clicked, and did not change", sub.Label)
	}
	return err
}

func (s *Session) prepareDrag(ctx context.Context, action Action) (*Input, error) {
	if (action.To == "") == (action.End == nil) {
		return nil, refuse("drag needs the ref or the point to end on")
	}
	end, err := s.aimAt(ctx, Action{Do: Hover, Ref: action.To, At: action.End}, aimRequest{Aim: true})
	if err != nil {
		return nil, err
	}
	start, err := s.aimAt(ctx, action, aimRequest{Aim: true})
	if err != nil {
		return nil, err
	}
	return s.input(action, start.Target, start.frame, func(ctx context.Context) error { return s.protocol.drag(ctx, start, end) }), nil
}

// drag serves both kinds of page: those that follow the pointer, and those that use the browser's drag and drop.
func (s devTools) drag(ctx context.Context, start, end *subject) error {
	const nudge = 6
	t, from := start.frame.link.tab, *start.Point
	move := func(to point) error {
		return t.mouse("mouseMoved", to, args{"button": "left", "buttons": 1, "force": 0.5}).wait(ctx, nil)
	}
	t.link.send("Input.setInterceptDrags", args{"enabled": true})
	defer t.link.send("Input.setInterceptDrags", args{"enabled": false})
	if err := waitAll(ctx, t.mouse("mouseMoved", from, nil), t.mouseDown(from, leftButton, 1)); err != nil {
		return err
	}
	if err := move(point{from.X + nudge, from.Y + nudge}); err != nil {
		return err
	}
	to := end.pointNow(ctx)
	dragged := func() bool { return s.activity.dragData != nil }
	for _, stop := range between(from, to) {
		if locked(s.Session, dragged) {
			break
		}
		if err := move(stop); err != nil {
			return err
		}
	}
	if s.awaitFor(ctx, 50*time.Millisecond, dragged) {
		data := locked(s.Session, func() any { return s.activity.dragData })
		for _, kind := range []string{"dragEnter", "dragOver", "drop"} {
			if err := t.link.send("Input.dispatchDragEvent", args{"type": kind, "x": to.X, "y": to.Y, "data": data}).wait(ctx, nil); err != nil {
				return err
			}
		}
	}
	return t.mouseUp(to, leftButton, 1).wait(ctx, nil)
}

// pointNow aims again at the end of a drag, which may have to be scrolled to. If what is
// dragged now covers it, the earlier aim holds.
func (sub *subject) pointNow(ctx context.Context) point {
	if sub.request.Aim {
		if again, err := sub.frame.aim(ctx, sub.request); err == nil {
			return *again.Point
		}
	}
	return *sub.Point
}

type dragEvent struct {
	Data any `json:"data"`
}

func (s *Session) dragIntercepted(_ *link, event dragEvent) {
	if s.activity != nil {
		s.activity.dragData = event.Data
	}
}

package browser

import (
	"context"
	"errors"
	"strings"
	"unicode/utf8"
)

// prepareField readies Fill and Select, which both leave a field holding some text.
func (s *Session) prepareField(ctx context.Context, action Action) (*Input, error) {
	action.Text = strings.ReplaceAll(action.Text, "\r\n", "\n")
	sub, err := s.aimAt(ctx, action, aimRequest{Aim: true, Guard: true})
	if err != nil {
		return nil, err
	}
	if sub.Kind == "line" && strings.Contains(action.Text, "\n") {
		sub.frame.endGuard()
		return nil, refuse("%s: it takes one line. To submit, press Enter afterwards", sub.Label)
	}
	return s.input(action, sub.Target, sub.frame, func(ctx context.Context) error {
		switch {
		case sub.Kind == "select" || sub.Kind == "value":
			return s.setValue(ctx, sub, action.Text)
		case action.Do == Select:
			return s.chooseOption(ctx, sub, action.Text)
		}
		if err := sub.click(ctx, 1); err != nil {
			return err
		}
		return s.fill(ctx, sub, action.Text)
	}), nil
}

func (s *Session) setValue(ctx context.Context, sub *subject, text string) error {
	if err := sub.frame.call(ctx, nil, "setValue", text); err != nil {
		return err
	}
	return s.confirm(ctx, sub, text)
}

// fill replaces a field's content: at once, or key by key for a field that drops pasted text.
func (s *Session) fill(ctx context.Context, sub *subject, text string) error {
	f := sub.frame
	if sub.Kind == "keys" { // One box of a code, which passes the focus on to the next.
		return sub.replace(ctx, func() error { return f.typeText(ctx, text) }, true)
	}
	if text == "" {
		if err := sub.replace(ctx, func() error { return nil }, true); err != nil {
			return err
		}
		return s.confirm(ctx, sub, text)
	}
	if err := sub.replace(ctx, func() error { return f.paste(ctx, text) }, false); err != nil {
		return err
	}
	err := s.confirm(ctx, sub, text)
	wrote := locked(s, func() bool { return s.activity.wrote })
	if !errors.Is(err, ErrRefused) || wrote || len(text) > maxKeystrokes || strings.ContainsAny(text, "\r\n\t") {
		return err
	}
	if err := sub.replace(ctx, func() error { return f.typeText(ctx, text) }, true); err != nil {
		return err
	}
	return s.confirm(ctx, sub, text)
}

// replace selects a field's content, deletes it if asked to, and has write put in the new.
func (sub *subject) replace(ctx context.Context, write func() error, deleteFirst bool) error {
	if err := sub.takeFocus(ctx, "all"); err != nil {
		return err
	}
	if deleteFirst {
		if err := sub.frame.session.protocol.press(ctx, sub.frame, chord{namedKeys()["delete"]}); err != nil {
			return err
		}
	}
	return write()
}

// paste inserts text with its last character as a real key, for pages that listen for keys alone.
func (f *frame) paste(ctx context.Context, text string) error {
	last, size := utf8.DecodeLastRuneInString(text)
	if last < ' ' || last >= utf8.RuneSelf {
		return f.session.protocol.insertText(ctx, f, text)
	}
	if head := text[:len(text)-size]; head != "" {
		if err := f.session.protocol.insertText(ctx, f, head); err != nil {
			return err
		}
	}
	return f.session.protocol.press(ctx, f, chord{keyFor(last)})
}

// confirm checks that a field took some text. One that then clears itself, as a code field does, still took it.
func (s *Session) confirm(ctx context.Context, sub *subject, text string) error {
	atOnce, err := sub.inspect(ctx, text)
	if err != nil {
		return err
	}
	if err := s.settleNow(ctx); err != nil {
		return err
	}
	atRest, err := sub.inspect(ctx, text)
	switch {
	case err != nil || atRest.Gone || atRest.Holds:
		return err
	case atOnce.Holds && sub.Target.Password:
		s.remark("The page then changed the field.")
	case atOnce.Holds:
		s.remark("The page then changed the field to %q.", atRest.Value)
	case sub.Target.Password:
		return refuse("%s: it did not take the text", sub.Label)
	default:
		return refuse("%s: it did not take the text, and holds %q", sub.Label, atRest.Value)
	}
	return nil
}

// chooseOption works a list that the page draws itself: it opens or filters it, and clicks the option.
func (s *Session) chooseOption(ctx context.Context, list *subject, text string) error {
	var option locator
	shown := func() error { return list.frame.call(ctx, &option, "shownOption", text) }
	if list.Expanded && shown() == nil {
		return s.clickOption(ctx, list, option)
	}
	if err := list.click(ctx, 1); err != nil {
		return err
	}
	if err := s.settleNow(ctx); err != nil {
		return err
	}
	err := shown()
	if errors.Is(err, ErrRefused) && list.Kind == "line" {
		if err = s.fill(ctx, list, text); err == nil {
			err = shown()
		}
	}
	if errors.Is(err, ErrRefused) {
		return refuse("%s: %v", list.Label, err)
	} else if err != nil {
		return staleIfReplaced(err)
	}
	return s.clickOption(ctx, list, option)
}

func (s *Session) clickOption(ctx context.Context, list *subject, option locator) error {
	chosen, err := list.frame.aim(ctx, aimRequest{Locator: option, Verb: Click, Aim: true, Guard: true})
	if err != nil {
		return staleIfReplaced(err)
	}
	if err := chosen.click(ctx, 1); err != nil {
		return err
	}
	return s.settleNow(ctx)
}

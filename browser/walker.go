package browser

import (
	"context"
	"errors"
	"fmt"
	"strconv"
	"strings"
)

// pendingCall is a call to the walker that has been sent.
type pendingCall struct {
	frame *frame
	reply *reply
}

// start sends a call to the walker. An argument is an object or a JSON value.
func (f *frame) start(name string, arguments ...any) pendingCall {
	list := []args{{"value": name}, {"value": f.session.nextRef}}
	for _, argument := range arguments {
		if id, ok := argument.(object); ok {
			list = append(list, args{"objectId": id})
		} else {
			list = append(list, args{"value": argument})
		}
	}
	return pendingCall{f, f.link.send("Runtime.callFunctionOn", args{
		"objectId": f.walker, "functionDeclaration": "function (...values) { return this.call(...values) }",
		"arguments": list, "awaitPromise": true, "returnByValue": true,
	})}
}

func (devTools) callWalker(ctx context.Context, f *frame, name string, arguments []any) (string, error) {
	return f.start(name, arguments...).answer(ctx)
}

func (devTools) postWalker(f *frame, name string, arguments []any) { f.start(name, arguments...) }

func (c pendingCall) answer(ctx context.Context) (string, error) {
	e, err := evaluated(ctx, c.reply)
	if errors.Is(err, errReplaced) {
		c.frame.forget()
	}
	return textOf(e, err)
}

func (c pendingCall) wait(ctx context.Context, result any) error {
	text, err := c.answer(ctx)
	if err != nil {
		return err
	}
	return c.frame.session.readAnswer(text, result)
}

// call calls the walker, and reads its answer.
func (f *frame) call(ctx context.Context, result any, name string, arguments ...any) error {
	text, err := f.session.protocol.callWalker(ctx, f, name, arguments)
	if err != nil {
		return err
	}
	return f.session.readAnswer(text, result)
}

// post calls the walker, before any later call, and needs no answer.
func (f *frame) post(name string, arguments ...any) {
	f.session.protocol.postWalker(f, name, arguments)
}

// readAnswer decodes the walker's answer into result, unless that is nil. Its refusals are errors.
func (s *Session) readAnswer(text string, result any) error {
	next, answer, _ := strings.Cut(text, " ")
	nextRef, err := strconv.Atoi(next)
	if err != nil {
		return fmt.Errorf("the walker answered %q", clip(text, 80))
	}
	s.nextRef = max(s.nextRef, nextRef)
	if strings.HasPrefix(answer, `{"refused":`) {
		return decodeRefusal(answer)
	}
	if result == nil {
		return nil
	}
	return decode([]byte(answer), result)
}

func decodeRefusal(answer string) error {
	var refused struct {
		Reason string `json:"refused"`
		Kind   string `json:"kind"`
	}
	if err := decode([]byte(answer), &refused); err != nil {
		return err
	}
	kinds := map[string]error{"stale": ErrStale, "missing": ErrNoElement, "ambiguous": ErrAmbiguous, "": ErrRefused}
	return refuseAs(kinds[refused.Kind], "%s", refused.Reason)
}

package browser

import (
	"context"
	"errors"
	"fmt"
	"hash/crc32"
	"strconv"
	"strings"
	"sync"
	"time"

	"github.com/legwork/legwork/compressor"
)

// errReplaced means that a frame's document went away during a call.
var errReplaced = errors.New("the page changed")

var walkerVersion = sync.OnceValue(func() uint32 { return crc32.ChecksumIEEE([]byte(compressor.Script())) })

// requestWorld asks for the walker's isolated world in a frame. Two versions of the walker may
// work on one tab in turn, and frames that shared a world would share their nodes' prototypes.
func (l *link) requestWorld(frameID string) *reply {
	return l.send("Page.createIsolatedWorld", args{"frameId": frameID, "worldName": fmt.Sprintf("legwork-%08x-%s", walkerVersion(), frameID)})
}

// frame is one document with the walker installed in it.
type frame struct {
	session *Session
	id      string
	link    *link
	// parent is nil for a tab's top frame. Otherwise owner is the node there that holds this one.
	parent *frame
	owner  int

	world  int
	walker object
	// document belongs to the page's own world.
	document object
	// learned holds the nodes that the walker has been told of. It is nil until it has been asked.
	learned map[int]bool
}

// object is the id of a JavaScript object. Unlike a context or node id, it never comes to name another.
type object string

type evaluation struct {
	Result struct {
		Value  any    `json:"value"`
		Object object `json:"objectId"`
	} `json:"result"`
	Exception *struct {
		Text      string `json:"text"`
		Exception struct {
			Description string `json:"description"`
		} `json:"exception"`
	} `json:"exceptionDetails"`
}

// evaluated waits for the reply to a script.
func evaluated(ctx context.Context, r *reply) (*evaluation, error) {
	var e evaluation
	switch err := r.wait(ctx, &e); {
	case rejected(err) || errors.Is(err, errDetached):
		return nil, fmt.Errorf("%w (%s)", errReplaced, err.Error())
	case err != nil:
		return nil, err
	case e.Exception != nil:
		return nil, fmt.Errorf("script error: %s %s", e.Exception.Text, clip(e.Exception.Exception.Description, 400))
	}
	return &e, nil
}

func textOf(e *evaluation, err error) (string, error) {
	if err != nil {
		return "", err
	}
	text, _ := e.Result.Value.(string)
	return text, nil
}

// topFrame returns the current tab's document.
func (s *Session) topFrame(ctx context.Context) (*frame, error) {
	t, err := s.currentTab(ctx)
	if err != nil {
		return nil, err
	}
	if locked(s, func() bool { return t.crashed }) {
		return nil, errDetached
	}
	return s.protocol.enterTop(ctx, t)
}

func (s devTools) enterTop(ctx context.Context, t *tab) (*frame, error) {
	return s.enter(ctx, t.link, t.target)
}

func (s devTools) enterChild(ctx context.Context, f *frame, element handedNode) (*frame, error) {
	l, frameID := f.link, element.Value.FrameID
	ownProcess := func() bool {
		if own := s.linkFor(frameID); own != nil {
			l = own
		}
		return l != f.link
	}
	separate := locked(s.Session, ownProcess)
	child, err := s.enter(ctx, l, frameID)
	// A frame in another process is attached a moment after its parent.
	if errors.Is(err, errReplaced) && !separate && s.awaitFor(ctx, 500*time.Millisecond, ownProcess) {
		child, err = s.enter(ctx, l, frameID)
	}
	if err != nil {
		return nil, err
	}
	child.parent, child.owner = f, element.Value.Node
	return child, nil
}

// enter installs the walker in a frame's document, unless that was done already.
func (s *Session) enter(ctx context.Context, l *link, frameID string) (*frame, error) {
	if f := locked(s, func() *frame { return l.tab.frames[frameID] }); f != nil && f.link == l {
		return f, nil
	}
	var world struct {
		ID int `json:"executionContextId"`
	}
	s.mu.Lock()
	requested := l.tab.pulse
	l.tab.pulse = nil
	s.mu.Unlock()
	if requested == nil || requested.session != l.id || frameID != l.tab.target || requested.wait(ctx, nil) != nil {
		requested = l.requestWorld(frameID)
	}
	err := requested.wait(ctx, &world)
	if rejected(err) || errors.Is(err, errDetached) {
		return nil, fmt.Errorf("%w (%s)", errReplaced, err.Error())
	} else if err != nil {
		return nil, err
	}
	// This crashes a renderer whose page is still arriving, so it cannot be part of the setup.
	if frameID == l.tab.target && !l.focused {
		l.focused = true
		l.send("Emulation.setFocusEmulationEnabled", args{"enabled": true})
	}
	installed := l.send("Runtime.evaluate", args{"contextId": world.ID, "expression": compressor.Script()})
	document, err := l.pageDocument(ctx, frameID, world.ID)
	if err != nil {
		return nil, err
	}
	walker, err := evaluated(ctx, installed)
	if err != nil {
		return nil, err
	}
	f := &frame{session: s, id: frameID, link: l, world: world.ID, walker: walker.Result.Object, document: document}
	s.mu.Lock()
	defer s.mu.Unlock()
	l.tab.frames[frameID], s.frameIDs[frameID] = f, true
	return f, nil
}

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

func (f *frame) forget() {
	f.session.mu.Lock()
	defer f.session.mu.Unlock()
	if f.link.tab.frames[f.id] == f {
		delete(f.link.tab.frames, f.id)
	}
}

func (devTools) holder(ctx context.Context, f *frame) (any, error) {
	owner, err := resolved(ctx, f.parent.resolve(f.owner))
	if rejected(err) {
		return nil, errReplaced
	}
	return owner, err
}

// resolve asks for a node as an object of the walker's world.
func (f *frame) resolve(node int) *reply {
	return f.link.send("DOM.resolveNode", args{"backendNodeId": node, "executionContextId": f.world, "objectGroup": scratchGroup})
}

// scratchGroup holds the objects that are needed for one call alone.
const scratchGroup = "legwork-scratch"

func resolved(ctx context.Context, r *reply) (object, error) {
	var node struct {
		Object struct {
			ID object `json:"objectId"`
		} `json:"object"`
	}
	err := r.wait(ctx, &node)
	return node.Object.ID, err
}

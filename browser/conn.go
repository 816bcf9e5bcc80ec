package browser

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"net/http"
	"slices"
	"sync"

	"github.com/chromedp/cdproto"
	"github.com/chromedp/cdproto/cdp/jsonv2"
	"github.com/chromedp/cdproto/target"
	"github.com/chromedp/chromedp/remote"
)

// errDetached answers the commands of a tab or frame that closed or crashed.
var errDetached = fmt.Errorf("%w: its tab closed or crashed", ErrGone)

// args are the parameters of a command.
type args = map[string]any

// conn is one DevTools connection. Sending a command and awaiting its reply are
// separate, so that many commands can share one round trip.
type conn struct {
	socket *remote.Conn
	outbox chan *cdproto.Message
	lost   chan struct{}
	lose   func()
	// closed follows lost, once the browser has answered the goodbye or had two seconds to.
	closed chan struct{}
	// absent is set for a browser that has no DevTools connection.
	absent bool

	mu        sync.Mutex
	lastID    int64
	awaited   map[int64]*reply
	listeners map[*Session]struct{}
}

// reply is the answer to a command, which may not have come yet.
type reply struct {
	conn    *conn
	method  string
	session target.SessionID

	done   chan struct{}
	result []byte
	err    error
}

func dial(ctx context.Context, address string, header http.Header) (*conn, error) {
	socket, err := remote.DialContext(ctx, address, remote.WithConnHTTPHeader(header))
	if err != nil {
		return nil, err
	}
	c := &conn{
		socket: socket, outbox: make(chan *cdproto.Message, 1024), lost: make(chan struct{}), closed: make(chan struct{}),
		awaited: map[int64]*reply{}, listeners: map[*Session]struct{}{},
	}
	c.lose = sync.OnceFunc(func() {
		close(c.lost)
		go func() {
			defer close(c.closed)
			socket.Close()
		}()
	})
	go c.read()
	go c.write()
	return c, nil
}

// noDevTools returns a connection that refuses every command.
func noDevTools() *conn {
	return &conn{absent: true, lose: func() {}, listeners: map[*Session]struct{}{}}
}

// send queues a command for a target's session, or with none for the browser itself.
func (c *conn) send(session target.SessionID, method string, params any) *reply {
	r := &reply{conn: c, method: method, session: session, done: make(chan struct{})}
	if c.absent {
		r.err = refuse("a WebDriver browser cannot do this (%s): use a Chromium", method)
		close(r.done)
		return r
	}
	message := &cdproto.Message{SessionID: session, Method: cdproto.MethodType(method)}
	if params != nil {
		if message.Params, r.err = jsonv2.Marshal(params, jsonv2.AllowInvalidUTF8(true)); r.err != nil {
			close(r.done)
			return r
		}
	}
	c.mu.Lock()
	c.lastID++
	message.ID, c.awaited[c.lastID] = c.lastID, r
	c.mu.Unlock()
	select {
	case c.outbox <- message:
	case <-c.lost:
	}
	return r
}

// wait decodes the reply into result, unless that is nil.
func (r *reply) wait(ctx context.Context, result any) error {
	select {
	case <-r.done:
	case <-r.conn.lost:
		return fmt.Errorf("%w: the connection was lost", ErrGone)
	case <-ctx.Done():
		return ctx.Err()
	}
	if r.err != nil || result == nil {
		return r.err
	}
	return decode(r.result, result)
}

// waitAll returns the first error among some replies.
func waitAll(ctx context.Context, replies ...*reply) error {
	for _, r := range replies {
		if err := r.wait(ctx, nil); err != nil {
			return err
		}
	}
	return nil
}

// decode reads the browser's JSON, in which a page may have left half a surrogate pair.
func decode(data []byte, into any) error {
	return jsonv2.Unmarshal(data, into, jsonv2.AllowInvalidUTF8(true))
}

// rejected reports whether the browser got a command and answered it with an error.
func rejected(err error) bool {
	_, ok := errors.AsType[*cdproto.Error](err)
	return ok
}

func (c *conn) write() {
	defer c.lose()
	for {
		select {
		case message := <-c.outbox:
			if c.socket.Write(context.Background(), message) != nil {
				return
			}
		case <-c.lost:
			return
		}
	}
}

func (c *conn) read() {
	defer c.lose()
	for {
		var message cdproto.Message
		if c.socket.Read(context.Background(), &message) != nil {
			return
		}
		if message.ID != 0 {
			c.answer(&message)
		} else {
			c.announce(&message)
		}
	}
}

func (c *conn) answer(message *cdproto.Message) {
	c.mu.Lock()
	defer c.mu.Unlock()
	r := c.awaited[message.ID]
	if r == nil {
		return
	}
	delete(c.awaited, message.ID)
	if r.result = message.Result; message.Error != nil {
		r.err = fmt.Errorf("%s: %w", r.method, message.Error)
	}
	close(r.done)
}

// announce passes an event to each session before any later reply is read.
func (c *conn) announce(message *cdproto.Message) {
	for _, session := range c.sessions() {
		session.receive(message)
	}
}

func (c *conn) sessions() []*Session {
	c.mu.Lock()
	defer c.mu.Unlock()
	return slices.Collect(maps.Keys(c.listeners))
}

// abandon fails the commands that a dead session will never answer.
func (c *conn) abandon(session target.SessionID) {
	c.mu.Lock()
	defer c.mu.Unlock()
	for id, r := range c.awaited {
		if r.session == session {
			delete(c.awaited, id)
			r.err = errDetached
			close(r.done)
		}
	}
}

func (c *conn) listen(s *Session) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.listeners[s] = struct{}{}
}

func (c *conn) forget(s *Session) {
	c.mu.Lock()
	defer c.mu.Unlock()
	delete(c.listeners, s)
}

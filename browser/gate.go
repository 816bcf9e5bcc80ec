package browser

import (
	"context"
	"errors"
	"net/url"
	"strings"
)

// Gate has the last word on the requests of a session's tabs, pop-ups and frames, redirects
// included. It ends with the connection, and sees no WebSocket and no service worker's own
// request. A session with a Gate must be alone on its connection.
type Gate struct {
	// Check refuses a request by an error. It runs on a goroutine of its own, after the rules
	// of [Options.CheckURL], and may see one request twice.
	Check func(Outgoing) error
	// Ports limits the gate to requests for these ports and for what the fixed rules may
	// refuse, which spares the rest a round trip, unless All is set.
	Ports []string
	All   bool
}

// Outgoing is a request that has not left the browser yet.
type Outgoing struct {
	// ID stays the same through redirects.
	ID     string
	Method string
	URL    *url.URL
	// Kind is the protocol's resource type, such as Document, XHR or Ping.
	Kind        string
	ContentType string
	Body        []byte
	// Opaque is set if Body lacks a part, such as a file or a stream.
	Opaque bool
	// Prompted is set if an input is under way, and no new document has come since it began.
	Prompted bool
}

// gating is what a session knows for its Gate. The session's mu guards it.
type gating struct {
	enable args
	// undecided counts the paused requests, which the browser would send if the connection ended.
	undecided int
	// oldTabs is the number of the last tab from before this connection.
	oldTabs int
	loaded  map[string]bool
}

type gateEvent struct {
	ID      string `json:"requestId"`
	Network string `json:"networkId"`
	FrameID string `json:"frameId"`
	Kind    string `json:"resourceType"`
	Request struct {
		URL     string            `json:"url"`
		Method  string            `json:"method"`
		Headers map[string]string `json:"headers"`
		HasBody bool              `json:"hasPostData"`
		Parts   []struct {
			Bytes []byte `json:"bytes"`
		} `json:"postDataEntries"`
	} `json:"request"`
}

func (s *Session) installGate() {
	globs := []string{"*"}
	if gate := s.options.Gate; !gate.All {
		globs = []string{"*169.254.*", "*100.100.100.200*", "*[*]*", "*metadata*", "*instance-data*"}
		for _, port := range append([]string{s.browser.endpoint.Port()}, gate.Ports...) {
			if port == "80" || port == "443" {
				globs = append(globs, "*") // An address leaves these out.
			}
			globs = append(globs, "*:"+port+"/*")
		}
	}
	var everything, documents []args
	for _, glob := range globs {
		everything = append(everything, args{"urlPattern": glob})
		documents = append(documents, args{"urlPattern": glob, "resourceType": "Document"})
	}
	s.gating = gating{enable: args{"patterns": everything}, oldTabs: s.lastTab, loaded: map[string]bool{}}
	s.setup = append(s.setup, command{"Fetch.enable", s.gating.enable})
	if s.options.Gate.All {
		// A service worker would send the page's requests as its own.
		s.setup = append(s.setup, command{"Network.setBypassServiceWorker", args{"bypass": true}})
	}
	s.observers = append(s.observers, func(from *link, method string, params []byte) {
		if method == "Fetch.requestPaused" {
			handle(params, from, s.judge)
		}
	})
	// A pop-up's first request leaves before its tab is attached, so only the browser itself can hold it.
	s.browser.conn.send("", "Fetch.enable", args{"patterns": documents})
}

// pausedByBrowser gets the documents of every context. The caller holds mu.
func (s *Session) pausedByBrowser(_ *link, event gateEvent) {
	whole := &link{conn: s.browser.conn}
	if s.options.Gate == nil {
		return
	}
	if s.frameIDs[event.FrameID] && !s.restoring {
		s.judge(whole, event)
	} else {
		whole.send("Fetch.continueRequest", args{"requestId": event.ID})
	}
}

// judge answers a paused request. The caller holds mu.
func (s *Session) judge(from *link, event gateEvent) {
	request := Outgoing{
		ID: event.Network, Method: event.Request.Method, Kind: event.Kind,
		Opaque: event.Request.HasBody && len(event.Request.Parts) == 0, Prompted: s.activity != nil && s.activity.writes,
	}
	for _, part := range event.Request.Parts {
		request.Body, request.Opaque = append(request.Body, part.Bytes...), request.Opaque || part.Bytes == nil
	}
	for name, value := range event.Request.Headers {
		if strings.EqualFold(name, "Content-Type") {
			request.ContentType = value
		}
	}
	s.gating.undecided++
	go func() {
		err := s.admit(request, event.Request.URL)
		s.mu.Lock()
		defer s.mu.Unlock()
		if err == nil {
			s.gating.loaded[event.FrameID] = true
			s.release(from, event)
		} else {
			s.block(from, event, err)
		}
		s.gating.undecided--
		s.signal()
	}()
}

func (s *Session) admit(request Outgoing, address string) (err error) {
	if request.URL, err = url.Parse(address); err != nil {
		// A browser sends a stray % as it is.
		if request.URL, err = url.Parse(strings.ReplaceAll(address, "%", "%25")); err != nil {
			return errors.New("its address cannot be read")
		}
	}
	if err := s.checkURL(request.URL); err != nil {
		return err
	}
	return s.options.Gate.Check(request)
}

func (s *Session) block(from *link, event gateEvent, cause error) {
	if event.Kind != "Document" {
		from.send("Fetch.failRequest", args{"requestId": event.ID, "errorReason": "BlockedByClient"})
		return
	}
	// Any other reason would replace the page, and what was typed into it, with an error page.
	from.send("Fetch.failRequest", args{"requestId": event.ID, "errorReason": "Aborted"})
	s.note("A page was blocked: %v.", cause)
	if t := s.tabOf(event.FrameID); t != nil && t.opener != "" && t.number > s.gating.oldTabs && !s.gating.loaded[t.target] {
		s.browser.conn.send("", "Target.closeTarget", args{"targetId": t.target})
		s.dropTab(t)
		if s.activity != nil {
			s.activity.popup = false
		}
	}
}

// HasSocket reports whether the current page has made a WebSocket, whose messages no Gate sees.
func (s *Session) HasSocket(ctx context.Context) (bool, error) {
	t, err := s.currentTab(ctx)
	if err != nil {
		return false, err
	}
	defer t.link.send("Runtime.releaseObjectGroup", args{"objectGroup": scratchGroup})
	prototype, err := evaluated(ctx, t.link.send("Runtime.evaluate", args{"expression": "WebSocket.prototype", "objectGroup": scratchGroup}))
	if err != nil {
		return false, err
	}
	var found struct {
		Objects struct {
			Description string `json:"description"`
		} `json:"objects"`
	}
	err = t.link.send("Runtime.queryObjects", args{"prototypeObjectId": prototype.Result.Object, "objectGroup": scratchGroup}).wait(ctx, &found)
	return found.Objects.Description != "Array(0)", err
}

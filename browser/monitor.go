package browser

import (
	"cmp"
	"fmt"
	"strings"
	"time"
)

const maxLogged = 2000

// Monitor hears what a session's pages do, between actions too. Each function is optional.
// They are called one at a time, and must neither block nor call the session.
type Monitor struct {
	// Console gets messages and uncaught errors. The level is log, info, warning, error or debug, among others.
	Console func(level, text string)
	// Request gets each request as it is sent, as it is answered and as it ends.
	Request func(Request)
	// Dialog gets an alert, confirm, prompt or beforeunload, with the answer that it was given.
	Dialog func(kind, message string, accepted bool, answer string)
}

// Request is what is known so far of a request. Each hop of a redirect is one of its own.
type Request struct {
	// Number counts the requests of a session from 1.
	Number      int
	Tab         int
	Method, URL string
	// Status is zero until the site answers.
	Status int
	// Done is set once it has ended, and with it Duration and either Bytes or Error.
	Done     bool
	Duration time.Duration
	Bytes    int64
	Error    string
}

func (m Monitor) dialog(event dialogEvent, accepted bool, answer string) {
	if m.Dialog == nil {
		return
	}
	if event.Type != "prompt" || !accepted {
		answer = ""
	}
	m.Dialog(event.Type, clip(event.Message, maxLogged), accepted || event.Type == "alert", clip(answer, maxLogged))
}

func (s *Session) monitor() {
	if report := s.options.Monitor.Console; report != nil {
		s.setup = append(s.setup, command{"Runtime.enable", nil})
		s.observers = append(s.observers, consoleWatch(report).observe)
	}
	if report := s.options.Monitor.Request; report != nil {
		s.observers = append(s.observers, (&requestWatch{report: report, open: map[string]*openRequest{}}).observe)
	}
}

type consoleWatch func(level, text string)

type consoleValue struct {
	Type        string `json:"type"`
	Value       any    `json:"value"`
	Description string `json:"description"`
	Preview     struct {
		Subtype    string `json:"subtype"`
		Properties []struct {
			Name  string `json:"name"`
			Value string `json:"value"`
		} `json:"properties"`
	} `json:"preview"`
}

func (v consoleValue) String() string {
	if text, ok := v.Value.(string); ok {
		return text
	}
	var parts []string
	for _, property := range v.Preview.Properties {
		if v.Preview.Subtype != "array" {
			property.Value = property.Name + ": " + property.Value
		}
		parts = append(parts, property.Value)
	}
	switch {
	case v.Preview.Subtype == "array":
		return "[" + strings.Join(parts, ", ") + "]"
	case v.Description == "Object":
		return "{" + strings.Join(parts, ", ") + "}"
	case v.Type == "boolean":
		return fmt.Sprint(v.Value)
	case v.Type == "object":
		return cmp.Or(v.Description, "null")
	}
	return cmp.Or(v.Description, v.Type)
}

func (report consoleWatch) observe(from *link, method string, params []byte) {
	var event struct {
		Type    string         `json:"type"`
		Values  []consoleValue `json:"args"`
		Details struct {
			Thrown consoleValue `json:"exception"`
		} `json:"exceptionDetails"`
	}
	thrown := method == "Runtime.exceptionThrown"
	if !thrown && method != "Runtime.consoleAPICalled" || decode(params, &event) != nil {
		return
	}
	if thrown {
		report("error", clip("Uncaught "+event.Details.Thrown.String(), maxLogged))
		return
	}
	words := make([]string, len(event.Values))
	for i, value := range event.Values {
		words[i] = value.String()
	}
	report(event.Type, clip(strings.Join(words, " "), maxLogged))
}

type requestWatch struct {
	report func(Request)
	count  int
	open   map[string]*openRequest
}

type openRequest struct {
	Request
	loader string
	sent   time.Time
}

func (w *requestWatch) observe(from *link, method string, params []byte) {
	switch method {
	case "Network.requestWillBeSent", "Network.responseReceived", "Network.loadingFinished", "Network.loadingFailed":
		handle(params, from, func(_ *link, event watchedEvent) { w.update(from.tab, method, event) })
	case "Page.frameNavigated":
		handle(params, from, func(_ *link, event frameEvent) {
			for id, r := range w.open {
				if event.Frame.ID == from.tab.target && r.Tab == from.tab.number && r.loader != event.Frame.Loader {
					w.end(id, 0, "its page was left")
				}
			}
		})
	}
}

type watchedEvent struct {
	requestEvent
	Bytes    float64 `json:"encodedDataLength"`
	Redirect struct {
		Status int     `json:"status"`
		Bytes  float64 `json:"encodedDataLength"`
	} `json:"redirectResponse"`
}

func (w *requestWatch) update(t *tab, method string, event watchedEvent) {
	common := event.requestEvent
	r := w.open[common.ID]
	switch {
	case method == "Network.requestWillBeSent":
		if r != nil {
			r.Status = event.Redirect.Status
			w.end(common.ID, event.Redirect.Bytes, "")
		}
		// A worker's script has no loader, and its end is reported to the worker alone.
		if common.Loader == "" || !strings.HasPrefix(common.Request.URL, "http") || len(w.open) >= maxRequests {
			return
		}
		w.count++
		r = &openRequest{Request{Number: w.count, Tab: t.number, Method: common.Request.Method, URL: clip(common.Request.URL, maxLogged)}, common.Loader, time.Now()}
		w.open[common.ID] = r
		w.report(r.Request)
	case r == nil:
	case method == "Network.responseReceived":
		r.Status = common.Response.Status
		w.report(r.Request)
	default:
		w.end(common.ID, event.Bytes, common.Error)
	}
}

func (w *requestWatch) end(id string, bytes float64, failure string) {
	r := w.open[id]
	delete(w.open, id)
	r.Done, r.Duration, r.Bytes, r.Error = true, time.Since(r.sent), int64(bytes), failure
	w.report(r.Request)
}

package agent

import (
	"context"
	"errors"
	"fmt"
	"net"
	"net/url"
	"slices"
	"sync"
	"time"

	"github.com/legwork/legwork/browser"
)

const (
	lookUpTime = 5 * time.Second
	// maxHeld bounds the requests of one action that a person is asked about.
	maxHeld = 4
)

var (
	errNeedsApproval = errors.New("it needs a person's approval")
	errReadOnly      = errors.New("the task is read-only")
	errUnprompted    = errors.New("it may change something, and no action asked for it")
)

// gate judges each request that the browser is about to send during a step.
type gate struct {
	reach   reach
	options *Options
	// reachable holds the verdict on each host and port, since a page asks for few hosts many times.
	reachable sync.Map

	mu      sync.Mutex
	secrets secrets
	// passage is nil between actions.
	passage *passage
	// approved holds the ids of the requests that were let through, for their redirects.
	approved map[string]bool
	// dropped is the latest change that the page's own site was not sent, with no action to answer for it.
	dropped string
	site    string
}

// passage is what the requests of one action may do, and what they did.
type passage struct {
	// grant lists the approved requests that have not been sent yet.
	grant []submission
	// wary holds back reads too, for an action that is worded as a change.
	wary bool
	// patient counts all requests as the action's, however late they come.
	patient bool

	sent, held []submission
	// blocked is why a page was refused, and reached is set if any request was let through before that.
	blocked error
	reached bool
}

func (s *step) newGate() *gate {
	return &gate{
		reach: reach{
			allow: s.task.Options.Allow, own: s.worker.OwnAddresses,
			refusePrivate: s.worker.RefusePrivate, lookUp: net.DefaultResolver.LookupNetIP,
		},
		options: &s.task.Options, secrets: s.secrets, approved: map[string]bool{},
	}
}

func (s *step) browserOptions() browser.Options {
	g := s.gate
	rules := &browser.Gate{
		Check: g.check,
		All:   len(g.reach.allow) > 0 || g.reach.refusePrivate || g.options.gatesWrites() || len(g.secrets.all) > 0,
	}
	for _, own := range g.reach.own {
		rules.Ports = append(rules.Ports, (&url.URL{Host: own}).Port())
	}
	if s.browser.UsesWebDriver() {
		rules = nil // checkBrowser has refused a task that needs it.
	}
	options := browser.Options{Gate: rules, CheckURL: g.checkURL, ProxyServer: g.options.Proxy}
	if s.worker.SiteRules != nil {
		options.SiteRules = s.worker.SiteRules()
	}
	if g.options.Stealth {
		options.InitScript = s.worker.StealthScript
	}
	if len(g.reach.allow) > 0 && g.options.Proxy == "" {
		return options.Fence(g.reach.allow)
	}
	return options
}

func (g *gate) checkURL(address *url.URL) error {
	verdict, _ := g.reachable.LoadOrStore(address.Scheme+"://"+address.Host, sync.OnceValue(func() error {
		ctx, cancel := context.WithTimeout(context.Background(), lookUpTime)
		defer cancel()
		return g.reach.check(ctx, address)
	}))
	return verdict.(func() error)()
}

func (g *gate) check(request browser.Outgoing) error {
	g.mu.Lock()
	defer g.mu.Unlock()
	err := g.secrets.checkLeak(request)
	if err == nil && g.options.gatesWrites() {
		err = g.checkWrite(request)
	}
	if p := g.passage; p != nil && err == nil {
		p.reached = p.reached || request.Kind == "Document" || !reads(request)
	} else if p != nil && p.blocked == nil && request.Kind != "Ping" {
		p.blocked = err
	}
	return err
}

func (g *gate) checkWrite(request browser.Outgoing) error {
	p := g.passage
	mine := p != nil && (request.Prompted || p.patient) && request.Kind != "Ping" && request.Kind != "CSPViolationReport"
	suspect := mine && p.wary && len(p.sent) == 0 && slices.Contains([]string{"Document", "XHR", "Fetch"}, request.Kind)
	if g.approved[request.ID] || (reads(request) && !suspect) {
		return nil
	}
	if p == nil || (!mine && len(p.grant) == 0) {
		return g.drop(request)
	}
	next := readSubmission(request)
	switch granted := slices.IndexFunc(p.grant, next.matches); {
	case granted >= 0: // It may go even if a slow page sends it after the action has settled.
		p.grant, p.sent = slices.Delete(p.grant, granted, granted+1), append(p.sent, next)
		g.approved[request.ID] = request.ID != ""
		return nil
	case !mine:
		return g.drop(request)
	case g.options.ReadOnly:
		return errReadOnly
	case len(p.sent)+len(p.held) < maxHeld && !slices.ContainsFunc(p.held, next.matches):
		p.held = append(p.held, next)
	}
	return errNeedsApproval
}

// drop refuses a change that no action answers for.
func (g *gate) drop(request browser.Outgoing) error {
	if site, _ := siteOf(request.URL.String()); site == g.site && request.Kind != "Ping" {
		g.dropped = request.Method + " " + request.URL.Path
	}
	return errUnprompted
}

// locked runs a function that reads or changes what requests are judged by.
func (g *gate) locked(use func()) {
	g.mu.Lock()
	defer g.mu.Unlock()
	use()
}

// noteDropped tells the planner of a change that the page tried on its own.
func (s *step) noteDropped() {
	var dropped string
	s.gate.locked(func() { dropped, s.gate.dropped = s.gate.dropped, "" })
	if dropped != "" && s.task.Options.Approve && !s.task.Options.ReadOnly {
		s.task.State.Late = s.task.State.LastInput
		s.task.State.notify(s.secrets.redact(fmt.Sprintf("The page tried to send %s on its own, which was blocked. "+
			"If your last action needed that, repeat the action, and a person will be asked.", clip(dropped, maxName))))
	}
}

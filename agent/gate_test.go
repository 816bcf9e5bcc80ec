package agent

import (
	"errors"
	"testing"
	"testing/synctest"
	"time"

	"github.com/legwork/legwork/browser"
)

func order(t *testing.T, item string) browser.Outgoing {
	return post(t, "http://a.test/order", "application/x-www-form-urlencoded", "item="+item)
}

// approving returns the repeat of a click for which a person has approved some orders.
func approving(t *testing.T, items ...string) (*attempt, *passage) {
	s := &step{worker: &Worker{}, task: &Task{Options: Options{Approve: true}}, grant: &grant{}}
	for _, item := range items {
		s.grant.Requests = append(s.grant.Requests, readSubmission(order(t, item)))
	}
	s.gate = s.newGate()
	a := &attempt{step: s, action: browser.Action{Do: browser.Click}, target: &browser.Target{Name: "Next"}, repeats: true, outcome: OK}
	p, err := a.openPassage(t.Context())
	if p == nil {
		t.Fatal(err)
	}
	s.gate.passage = p
	return a, p
}

func TestTheGateLetsAnApprovedRequestThroughOnce(t *testing.T) {
	a, p := approving(t, "tea")
	for i, c := range []struct {
		item     string
		prompted bool
		want     error
	}{{"gold", false, errUnprompted}, {"tea", false, nil}, {"tea", false, errUnprompted}, {"tea", true, errNeedsApproval}} {
		request := order(t, c.item)
		request.Prompted = c.prompted
		if err := a.gate.check(request); !errors.Is(err, c.want) {
			t.Errorf("request %d: got %v, want %v", i+1, err, c.want)
		}
	}
	if len(p.sent) != 1 || len(p.held) != 1 {
		t.Errorf("%d were sent and %d held", len(p.sent), len(p.held))
	}
}

func TestAnApprovedActionWaitsForEachOfItsLateRequests(t *testing.T) {
	for name, c := range map[string]struct {
		approved, sent []string
		want           time.Duration
	}{
		"one":           {[]string{"tea"}, []string{"tea"}, 2 * time.Second},
		"two":           {[]string{"tea", "milk"}, []string{"tea", "milk"}, 4 * time.Second},
		"never sent":    {[]string{"tea"}, nil, lateTime},
		"none approved": {nil, nil, 0},
	} {
		synctest.Test(t, func(t *testing.T) {
			a, p := approving(t, c.approved...)
			for i, item := range c.sent {
				time.AfterFunc(time.Duration(i+1)*2*time.Second, func() {
					if err := a.gate.check(order(t, item)); err != nil {
						t.Errorf("%s: %v", name, err)
					}
				})
			}
			began := time.Now()
			if a.awaitLate(t.Context(), p); time.Since(began).Truncate(time.Second) != c.want {
				t.Errorf("%s: waited %v, want %v", name, time.Since(began), c.want)
			}
		})
	}
}

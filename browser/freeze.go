package browser

import (
	"context"
	"errors"
	"maps"
	"slices"
)

// Freeze stops the pages' scripts until [Session.Thaw], even if the connection ends, so
// that they send nothing while no Gate is there.
func (s *Session) Freeze(ctx context.Context) error {
	var replies []*reply
	for _, l := range s.allLinks() {
		if l.target == l.tab.target {
			// A page that seems to be in front is not frozen.
			l.send("Emulation.setFocusEmulationEnabled", args{"enabled": false})
			replies = append(replies, l.send("Page.setWebLifecycleState", args{"state": "frozen"}), l.send("Page.getFrameTree", nil))
		}
	}
	if err := waitLiving(ctx, replies); err != nil {
		return err
	}
	if err := s.await(ctx, func() bool { return s.gating.undecided == 0 }); err != nil {
		return err
	}
	return s.browser.call(ctx, "Browser.getVersion", nil, nil) // The last refusal has now arrived.
}

// Thaw lets the pages run again, once the Gate is in place in each.
func (s *Session) Thaw(ctx context.Context) error {
	ctx, cancel := context.WithTimeout(ctx, commandTimeout)
	defer cancel()
	if err := s.await(ctx, func() bool { return !slices.ContainsFunc(s.tabs, func(t *tab) bool { return t.link == nil }) }); err != nil {
		return err
	}
	var replies []*reply
	// The first round brings in the frames that have a process of their own.
	for range 2 {
		for _, l := range s.allLinks() {
			replies = append(replies, l.send("Fetch.enable", s.gating.enable), l.send("Page.getFrameTree", nil))
		}
		if err := waitLiving(ctx, replies); err != nil {
			return err
		}
	}
	for _, l := range s.allLinks() {
		if l.target == l.tab.target {
			l.send("Page.setWebLifecycleState", args{"state": "active"})
		}
	}
	return nil
}

func (s *Session) allLinks() []*link {
	return locked(s, func() []*link {
		return slices.DeleteFunc(slices.Collect(maps.Values(s.links)), func(l *link) bool { return l.tab.closed })
	})
}

// waitLiving is waitAll for tabs and frames that may close meanwhile.
func waitLiving(ctx context.Context, replies []*reply) error {
	for _, r := range replies {
		if err := unlessRejected(r.wait(ctx, nil)); err != nil && !errors.Is(err, errDetached) {
			return err
		}
	}
	return nil
}

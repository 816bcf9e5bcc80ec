package browser

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"
)

const (
	checkpointVersion = 1
	checkpointTimeout = 5 * time.Second
)

// Checkpoint is what outlives a browser: cookies, web storage and the tabs' addresses.
// It can log its holder in, so encrypt its JSON before storing it.
type Checkpoint struct {
	Version int      `json:"version"`
	Cookies []Cookie `json:"cookies,omitempty"`
	// Storage holds the localStorage of each origin that a tab has shown.
	Storage map[string]map[string]string `json:"storage,omitempty"`
	Tabs    []SavedTab                   `json:"tabs,omitempty"`
	LastTab int                          `json:"last_tab,omitempty"`
	NextRef int                          `json:"next_ref,omitempty"`
}

// SavedTab is a tab in a [Checkpoint].
type SavedTab struct {
	Number  int    `json:"number"`
	URL     string `json:"url"`
	Current bool   `json:"current,omitempty"`
	// Storage is the tab's sessionStorage for Origin.
	Origin  string            `json:"origin,omitempty"`
	Storage map[string]string `json:"storage,omitempty"`
}

// Checkpoint saves the session. Only the current page's storage can be read, so that
// of other origins and tabs is carried over from the previous checkpoint.
func (s *Session) Checkpoint(ctx context.Context, previous Checkpoint) (Checkpoint, error) {
	ctx, cancel := context.WithTimeout(ctx, checkpointTimeout)
	defer cancel()
	listing := s.protocol.cookies(ctx, previous.Cookies)
	var page struct {
		Origin  string      `json:"origin"`
		Local   [][2]string `json:"local"`
		Session [][2]string `json:"session"`
	}
	top, err := s.topFrame(ctx)
	if err == nil {
		err = top.call(ctx, &page, "storage")
	}
	saved := Checkpoint{Version: checkpointVersion, Storage: maps.Clone(previous.Storage), NextRef: s.nextRef}
	if err == nil || errors.Is(err, errReplaced) {
		saved.Cookies, err = listing()
	}
	if err != nil {
		return previous, fmt.Errorf("save the session: %w", err)
	}
	slices.SortFunc(saved.Cookies, func(a, b Cookie) int {
		return cmp.Or(cmp.Compare(a.Domain, b.Domain), cmp.Compare(a.Path, b.Path), cmp.Compare(a.Name, b.Name))
	})
	readable := strings.HasPrefix(page.Origin, "http")
	if delete(saved.Storage, page.Origin); readable && len(page.Local) > 0 {
		if saved.Storage == nil {
			saved.Storage = map[string]map[string]string{}
		}
		saved.Storage[page.Origin] = mapOf(page.Local)
	}
	for _, t := range s.Tabs() {
		var kept SavedTab
		if i := slices.IndexFunc(previous.Tabs, func(old SavedTab) bool { return old.Number == t.Number }); i >= 0 {
			kept = previous.Tabs[i]
		}
		kept.Number, kept.URL, kept.Current = t.Number, t.URL, t.Current
		if t.Current && readable {
			kept.Origin, kept.Storage = page.Origin, mapOf(page.Session)
		}
		saved.Tabs = append(saved.Tabs, kept)
	}
	saved.LastTab = locked(s, func() int { return s.lastTab })
	return saved, nil
}

func mapOf(pairs [][2]string) map[string]string {
	items := make(map[string]string, len(pairs))
	for _, pair := range pairs {
		items[pair[0]] = pair[1]
	}
	return items
}

package browser

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/legwork/legwork/compressor"
)

// charactersPerToken is generous, so that a page which fits its budget is always walked whole.
const charactersPerToken = 6

// ViewOptions says how much of a page to show.
type ViewOptions struct {
	// Full gives the whole page, whatever its size.
	Full bool
	// Budget bounds any other view, in tokens. Zero means [compressor.DefaultBudget], and the least is 300.
	Budget int
	// ExcerptAlone leaves the viewport out of the view that follows a Find or a Read.
	ExcerptAlone bool
}

// Observe returns the current tab as a planner reads it.
func (s *Session) Observe(ctx context.Context, options ViewOptions) (compressor.View, error) {
	render := compressor.RenderOptions{Full: options.Full, Budget: options.Budget, ExcerptAlone: options.ExcerptAlone}
	var walk walkOptions
	if !options.Full {
		if render.Excerpt = s.excerpt; s.excerpt == nil {
			walk.Enough = cmp.Or(options.Budget, compressor.DefaultBudget) * charactersPerToken
		}
	}
	page, err := s.readByRule(ctx, walk)
	if err != nil {
		return compressor.View{}, fmt.Errorf("read the page: %w", err)
	}
	render.Notes = append(s.describeTabs(ctx), s.takeNotes()...)
	return compressor.Render(page, render), nil
}

func (s *Session) describeTabs(ctx context.Context) []string {
	if len(s.Tabs()) > 1 {
		_ = s.RefreshTabs(ctx) // An old title is no reason to lose the view.
	}
	tabs := slices.DeleteFunc(s.Tabs(), func(t Tab) bool { return t.URL == blankPage && !t.Current })
	if len(tabs) < 2 {
		return nil
	}
	names := make([]string, len(tabs))
	for i, t := range tabs {
		names[i] = fmt.Sprintf("%d %q", t.Number, clip(cmp.Or(t.Title, t.URL), 40))
		if t.Current {
			names[i] = fmt.Sprintf("%d (this one)", t.Number)
		}
	}
	return []string{"Tabs: " + strings.Join(names, ", ")}
}

// prepareExcerpt readies a Find or a Read. Its text comes with the next view, and is never stored.
func (s *Session) prepareExcerpt(action Action) (*Input, error) {
	excerpt := compressor.Excerpt{Part: action.Part}
	if action.Do == Find {
		if excerpt.Find = clip(strings.TrimSpace(action.Text), 200); excerpt.Find == "" {
			return nil, refuse("find needs the text to look for")
		}
	} else if action.Ref != "" {
		var err error
		if excerpt.Ref, err = parseRef(action.Ref); err != nil {
			return nil, err
		}
	}
	return &Input{send: func(ctx context.Context) (Result, error) {
		page, err := s.readPage(ctx, walkOptions{})
		if err != nil {
			return Result{}, err
		}
		summary, err := excerpt.Summary(page, 0)
		if err != nil {
			return Result{}, refuse("%v", err)
		}
		s.excerpt = &excerpt
		return Result{Detail: summary, Moved: true}, nil
	}}, nil
}

package agent

import (
	"crypto/sha256"
	"encoding/base64"
	"encoding/json"
	"fmt"
	"net/url"
	"slices"
	"strings"
	"time"

	"github.com/legwork/legwork/browser"
)

// maxDoubts is where a task fails, since it may forget none of them.
const maxDoubts = 40

// entry is one action of the step under way. An input's entry is stored as Unknown just
// before it is sent. Its real outcome is stored with the next write.
type entry struct {
	Record Record `json:"record"`
	// Input is nil for an action that sent nothing to the site.
	Input *input          `json:"input,omitempty"`
	Mark  json.RawMessage `json:"mark,omitempty"`
}

// input identifies something sent to a site, in terms that outlive refs and reloads.
// The keys are digests, so that their size is fixed.
type input struct {
	ID string `json:"id"`
	// What tells a person what was sent, where and when.
	What string `json:"what"`

	Page string `json:"page,omitempty"`
	Form string `json:"form,omitempty"`
	// Control is the page, role and name of the target.
	Control string `json:"control,omitempty"`
	// Destination is the address that a link or a goto loads.
	Destination string `json:"destination,omitempty"`
	// Loose is set for keys or a point that meet no control: anything on the page may have handled them.
	Loose bool `json:"loose,omitempty"`
	// Submits is set for the inputs that usually submit something.
	Submits bool `json:"submits,omitempty"`

	Fill *fill `json:"fill,omitempty"`
	// Completed is set if the input is known to have been sent and answered.
	Completed bool `json:"completed,omitempty"`
	// ByPerson is set for a gesture of someone who had taken over.
	ByPerson bool `json:"by_person,omitempty"`
}

// fill is what it takes to tell from the page whether a fill arrived.
type fill struct {
	Document string `json:"document"`
	// Text is a digest of the text as the history shows it. It is empty for a password.
	Text     string `json:"text,omitempty"`
	WasEmpty bool   `json:"was_empty,omitempty"`
}

// harmless reports whether an action can be rerun freely.
func harmless(action browser.Action) bool {
	return (action.Do == browser.NewTab && action.URL == "") || slices.Contains([]browser.Verb{
		browser.Scroll, browser.Hover, browser.Focus, browser.Find, browser.Read, browser.SwitchTab, browser.CloseTab,
	}, action.Do)
}

// identify describes an action that is about to be sent. Its record and target hold no secrets.
func identify(action browser.Action, record Record, target browser.Target) *input {
	in := &input{ID: randomID(8), What: clipJSON(record.String(), 300)}
	// Leaving out the query errs towards asking: sites put nonces and flags there.
	page, _, _ := strings.Cut(address(target.URL), "?")
	if action.Do == browser.Goto || action.Do == browser.NewTab {
		in.Destination = digest(address(withScheme(resolve(target.URL, action.URL))))
	} else {
		in.What += " on " + clipJSON(target.URL, 200)
		in.Control = digest(page, target.Role, target.Name)
	}
	in.What += " at " + time.Now().UTC().Format("15:04:05 UTC")
	if link := address(target.Href); strings.HasPrefix(link, "http") && (link != address(target.URL) || !strings.Contains(target.Href, "#")) {
		in.Destination = digest(link)
	}

	switch action.Do {
	case browser.Goto, browser.NewTab:
		return in
	case browser.Back, browser.Forward:
		in.Control = digest(page, string(action.Do))
		return in
	case browser.Fill:
		in.Fill = &fill{Document: digest(target.Document), WasEmpty: target.Empty}
		if !target.Password {
			in.Fill.Text = digest(action.Text)
		}
	case browser.Press, browser.Type:
		in.Loose = target.Role == "" && target.Name == ""
		in.Submits = enterKey.MatchString(action.Key) || strings.Contains(action.Text, "\n") || target.Role == "button"
	case browser.Click, browser.DoubleClick, browser.RightClick, browser.MiddleClick:
		in.Submits = in.Destination == "" &&
			!slices.Contains([]string{"checkbox", "radio", "textbox", "searchbox", "combobox", "option", "tab"}, target.Role)
	default:
	}
	in.Loose = in.Loose || action.At != nil && (target.Role == "" || target.Role == "clickable")
	in.Page = digest(page)
	if target.Form != "" {
		in.Form = digest(target.Form)
	}
	return in
}

// resolve makes a path absolute. Anything else is returned as it is.
func resolve(base, reference string) string {
	reference = strings.TrimSpace(reference)
	if parsed, err := url.Parse(base); err == nil && strings.IndexAny(reference, "/.?#") == 0 {
		if full, err := parsed.Parse(reference); err == nil {
			return full.String()
		}
	}
	return reference
}

// address reduces the spellings of a URL that make the same request to one.
func address(raw string) string {
	parsed, err := url.Parse(raw)
	if err != nil || parsed.Host == "" {
		raw, _, _ = strings.Cut(raw, "#")
		return raw
	}
	host := strings.TrimSuffix(strings.TrimSuffix(strings.ToLower(parsed.Host), ":80"), ":443")
	// http often redirects to https, so the two count as one.
	plain := "http://" + host + "/" + strings.Trim(parsed.JoinPath().Path, "/")
	if query, err := url.ParseQuery(parsed.RawQuery); err != nil {
		plain += "?" + parsed.RawQuery
	} else if len(query) > 0 {
		plain += "?" + query.Encode()
	}
	return plain
}

func digest(parts ...string) string {
	sum := sha256.Sum256(fmt.Appendf(nil, "%q", parts))
	return base64.RawURLEncoding.EncodeToString(sum[:12])
}

// key names the input's control or destination.
func (in *input) key() string { return in.Control + in.Destination }

// same reports whether sending next might repeat the effect of in.
func (in *input) same(next *input) bool {
	equal := func(a, b string) bool { return a != "" && a == b }
	return equal(in.Form, next.Form) || equal(in.Control, next.Control) || equal(in.Destination, next.Destination) ||
		((in.Loose || next.Loose) && equal(in.Page, next.Page))
}

// verdict is what the doubts say about an input.
type verdict struct {
	// blocking lists the doubts that the input might repeat.
	blocking []string
	// cleared lists the fills that the page shows never to have arrived.
	cleared []string
	// needless is set for a repeated fill whose field holds its text already.
	needless bool
}

func (s *state) judge(next *input, target browser.Target) verdict {
	var v verdict
	for _, doubt := range s.Doubts {
		if !doubt.same(next) {
			continue
		}
		inView := doubt.Fill != nil && doubt.Fill.Document == digest(target.Document)
		refill := inView && next.Fill != nil && next.Control == doubt.Control
		switch {
		case refill && target.Holds:
			return verdict{needless: true}
		case inView && doubt.Completed: // Its outcome is known and its page was not lost.
		case refill && (target.Empty || (!doubt.Fill.WasEmpty && doubt.Fill.Text != "" && doubt.Fill.Text == next.Fill.Text)):
			v.cleared = append(v.cleared, doubt.ID)
		default:
			v.blocking = append(v.blocking, doubt.ID)
		}
	}
	return v
}

// closeJournal moves the journal into the history, and its Unknown inputs into the doubts.
// Unless a checkpoint holds their effects, the completed inputs become doubts too.
func (s *state) closeJournal(checkpointed bool) {
	var records []Record
	var submitted []input
	for _, entry := range s.Journal {
		records = append(records, entry.Record)
		if entry.Input == nil || entry.Record.Outcome == Refused {
			continue
		}
		in := *entry.Input
		in.Completed = entry.Record.Outcome == OK
		if !in.Completed || !checkpointed {
			s.Doubts = append(s.Doubts, in)
		} else if in.Submits {
			submitted = append(submitted, in)
		}
	}
	if submitted != nil {
		s.Submitted = submitted
	}
	s.remember(records)
	s.Trail.add(s.Journal)
	s.Journal = nil
}

// recoverJournal takes over what an uncommitted step left behind.
func (s *state) recoverJournal() {
	if len(s.Journal) == 0 {
		return
	}
	if final := s.Journal[len(s.Journal)-1].Record; final.Outcome == Unknown {
		s.notify("The task was interrupted during this action, which may have taken effect: " + final.String() +
			". Look for its effect before anything else. Asking for it again pauses the task for a person.")
	}
	s.closeJournal(false)
}

// describeInputs names some of the doubts, the latest first.
func describeInputs(doubts []input, ids []string) string {
	var chosen []input
	for _, doubt := range slices.Backward(doubts) {
		if slices.Contains(ids, doubt.ID) {
			chosen = append(chosen, doubt)
		}
	}
	// The fills that led up to a submit would only bury it.
	minor := func(in input) bool { return in.Completed && in.Fill != nil }
	if slices.ContainsFunc(chosen, func(in input) bool { return !minor(in) }) {
		chosen = slices.DeleteFunc(chosen, minor)
	}
	var names []string
	for _, in := range chosen[:min(len(chosen), 2)] {
		names = append(names, in.What)
	}
	if more := len(chosen) - len(names); more > 0 {
		names = append(names, fmt.Sprintf("%d more before them", more))
	}
	return strings.Join(names, ", and ")
}

// ask makes the task wait for a person's word on some doubts.
func (t *Task) ask(doubts []string) {
	t.await(wait{Kind: ForDoubt, Doubts: doubts},
		"This may already have reached the site, and the planner wants to repeat it: "+describeInputs(t.State.Doubts, doubts)+
			".\nCheck on the site whether it took effect: look for a new order, message or record. Then say skip if it did, or retry if it did not.")
}

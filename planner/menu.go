package planner

import (
	"cmp"
	"maps"
	"net/url"
	"regexp"
	"slices"
	"strings"

	"github.com/legwork/legwork/agent"
	"github.com/legwork/legwork/browser"
	"github.com/legwork/legwork/compressor"
)

const (
	maxLabelLength = 60
	maxOptions     = 300
	// A small model gives up at once if it may.
	actionsBeforeGivingUp = 6
)

// choice is one line that a guided model may write: call, then its own text if open, then ")".
type choice struct {
	call   string
	open   bool
	action agent.Action
	// kept goes before the model's text.
	kept string
	// then follows the action.
	then []agent.Action
}

// menu is what a guided model may do on one page: one move, or one end, or else edits of
// fields in the page's order and then perhaps a submit.
type menu struct {
	// wanted are the task's keywords.
	wanted []string
	// fields holds the edits of each field.
	fields               [][]choice
	submits, moves, ends []choice
	// owed holds the places in fields of the lists that the task names an option of, and that nobody has touched.
	owed map[int]bool
	// numbered holds the refs of the controls whose name an earlier one has taken.
	numbered map[string]bool
	// early holds the refs of the buttons that may follow an edit, but not come first.
	early map[string]bool
	mark  string
	// searched holds the values in the page's address. Sending one again shows the same page.
	searched []string
}

var (
	addressPattern = regexp.MustCompile(`https?://[^\s"<>]*[^\s"<>.,;:!?)]`)
	signsOut       = regexp.MustCompile(`(?i)\b(log|sign)( me | |-)?(out|off)\b`)
)

func newMenu(situation agent.Situation) menu {
	m := menu{wanted: keywords(situation.Goal), numbered: duplicates(situation.View.Controls), owed: map[int]bool{}, mark: pageMark(situation)}
	owed := owedLists(situation.View.Controls, m.wanted)
	m.early = earlyButtons(situation, m.wanted, owed)
	if address, err := url.Parse(situation.URL); err == nil {
		m.searched = slices.Concat(slices.Collect(maps.Values(address.Query()))...)
	}
	var previous compressor.Control
	asksToLeave := signsOut.MatchString(situation.Goal)
	for _, control := range situation.View.Controls {
		// A small model that has just signed in is drawn to the link that undoes it.
		unasked := signsOut.MatchString(control.Name) && !asksToLeave
		if !control.Disabled && !unasked && !usedInVain(control, situation, m.mark) {
			m.offer(control, previous)
			if previous = control; owed[control.Ref] {
				m.owed[len(m.fields)-1] = true
			}
		}
	}
	move := func(call string, open bool, action browser.Action) {
		m.moves = append(m.moves, choice{call: call, open: open, action: agent.Action{Action: action}})
	}
	if situation.View.Partial {
		move("scroll(", false, browser.Action{Do: browser.Scroll, Direction: "down"})
		move("find(", true, browser.Action{Do: browser.Find})
	}
	if len(situation.History) > 0 && latest(situation.History, 1)[0].Action.Do != browser.Back {
		move("back(", false, browser.Action{Do: browser.Back})
	}
	for _, address := range addressPattern.FindAllString(situation.Goal, -1) {
		if address != situation.URL {
			move("goto("+quote(address), false, browser.Action{Do: browser.Goto, URL: address})
		}
	}
	m.moves = slices.DeleteFunc(m.moves, func(c choice) bool { return spent(c, situation, m.mark) })

	m.ends = []choice{{call: "done(", open: true, action: agent.Action{Action: browser.Action{Do: agent.Finish}}}}
	if len(situation.History) >= actionsBeforeGivingUp || len(m.moves)+len(m.fields) == 0 {
		m.ends = append(m.ends, choice{call: "fail(", open: true, action: agent.Action{Action: browser.Action{Do: agent.GiveUp}}})
	}
	return m
}

// duplicates finds the controls that need their ref to be told apart. A button keeps its
// name before a link does, since a form's button often repeats the link that led to it.
func duplicates(controls []compressor.Control) map[string]bool {
	type name struct {
		label string
		field bool
	}
	numbered, taken := map[string]bool{}, map[name]bool{}
	for _, buttons := range []bool{true, false} {
		for _, control := range controls {
			if (control.Role == "button") == buttons && !control.Disabled {
				key := name{quote(labelOf(control.Role, control.Name)), control.Editable}
				// A page may write a name that looks like another's with its number.
				numbered[control.Ref], taken[key] = taken[key] || strings.Contains(key.label, " #"), true
			}
		}
	}
	return numbered
}

// offer adds the actions that suit a control's role.
func (m *menu) offer(control, previous compressor.Control) {
	label := labelOf(control.Role, control.Name)
	if m.numbered[control.Ref] {
		label += " #" + control.Ref
	}
	on := func(verb string, action browser.Action) choice {
		action.Ref = control.Ref
		return choice{call: verb + "(" + quote(label), action: agent.Action{Action: action}}
	}
	writing := func(verb, kept string) choice {
		c := on(verb, browser.Action{Do: browser.Fill})
		c.call, c.open, c.kept = c.call+", ", true, kept
		return c
	}
	var edits []choice
	switch click := on("click", browser.Action{Do: browser.Click}); {
	case len(control.Options) > 0:
		for _, option := range control.Options[:min(len(control.Options), maxOptions)] {
			c := on("select", browser.Action{Do: browser.Select, Text: option})
			c.call += ", " + quote(option)
			edits = append(edits, c)
		}
	case control.Editable:
		edits = append(edits, writing("fill", ""))
		enter := on("enter", browser.Action{Do: browser.Press, Key: "Enter"})
		m.submits = append(m.submits, enter)
		if control.Value != "" {
			edits = append(edits, writing("append", strings.TrimRight(control.Value, "\n")+"\n"))
		}
		if m.unsent(control) {
			m.moves = append(m.moves, enter)
		}
	case control.Role == "checkbox" || control.Role == "switch":
		edits = append(edits, on("check", browser.Action{Do: browser.Check}), on("uncheck", browser.Action{Do: browser.Uncheck}))
	case control.Role == "radio":
		edits = append(edits, on("check", browser.Action{Do: browser.Check}))
	case control.Role == "heading":
		m.moves = append(m.moves, on("click", browser.Action{Do: browser.Read}))
	case control.Role == "link":
		m.moves = append(m.moves, click)
	case m.early[control.Ref]:
		m.submits = append(m.submits, click)
	case m.needsQuery(previous, control):
		query := agent.Action{Action: browser.Action{Do: browser.Fill, Ref: previous.Ref}}
		m.moves = append(m.moves, choice{call: click.call + ", keywords=", open: true, action: query, then: []agent.Action{click.action}})
		m.submits = append(m.submits, click)
	default:
		m.moves, m.submits = append(m.moves, click), append(m.submits, click)
	}
	if len(edits) > 0 {
		m.fields = append(m.fields, edits)
	}
}

func (m *menu) unsent(field compressor.Control) bool {
	return field.Value != "" && !slices.Contains(m.searched, field.Value)
}

// needsQuery reports whether a button is that of a search box with nothing new. A small
// model presses that to mean "search", so the grammar goes on to ask it what for.
func (m *menu) needsQuery(box, button compressor.Control) bool {
	return isButton(button) && box.Editable && !m.unsent(box) &&
		(box.Role == "searchbox" || shared(keywords(box.Name), keywords(button.Name)) > 0)
}

// labelOf is how a guided model names a control.
func labelOf(role, name string) string { return clip(cmp.Or(name, role), maxLabelLength) }

// unquotable also keeps a page's text from opening or closing a fence.
var unquotable = strings.NewReplacer(`"`, "'", "<", "‹")

// quote writes text as an argument. There are no escapes, which small models get wrong.
func quote(text string) string {
	return `"` + unquotable.Replace(strings.Join(strings.Fields(strings.ToValidUTF8(text, "")), " ")) + `"`
}

package planner

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/legwork/legwork/agent"
)

const (
	seenPrefix = "Found: "
	leftPrefix = "To do: "
)

// grammar returns the GBNF of a reply: two lines that take stock, then the actions.
func (m menu) grammar() string {
	var rules strings.Builder
	// rule returns the new rule's name, unless it would be empty.
	rule := func(name string, choices []choice) []string {
		if len(choices) == 0 {
			return nil
		}
		lines := make([]string, len(choices))
		for i, c := range choices {
			if lines[i] = literal(c.call + ")"); c.open {
				lines[i] = literal(c.call+`"`) + " text " + literal(`")`)
			}
		}
		fmt.Fprintf(&rules, "%s ::= %s\n", name, strings.Join(lines, " | "))
		return []string{name}
	}
	submit := rule("submit", m.submits)
	// from-N edits field N or a later one, so no field is edited twice.
	var later []string
	for i, edits := range slices.Backward(m.fields) {
		body := rule(fmt.Sprint("field-", i), edits)[0]
		if next := slices.Concat(later, submit); len(next) > 0 {
			body += ` ("\n" (` + strings.Join(next, " | ") + "))?"
		}
		if m.owed[i] {
			later, submit = nil, nil // There is no way past this field but through it.
		}
		fmt.Fprintf(&rules, "from-%d ::= %s\n", i, strings.Join(append([]string{body}, later...), " | "))
		later = []string{fmt.Sprint("from-", i)}
	}
	actions := slices.Concat(rule("end", m.ends), rule("move", m.moves), later)
	return fmt.Sprintf("root ::= %s line %s line (%s)\nline ::= [^\\n]{1,200} \"\\n\"\ntext ::= [^\"\\n]+\n%s",
		literal(seenPrefix), literal(leftPrefix), strings.Join(actions, " | "), &rules)
}

// literal quotes text for GBNF.
func literal(text string) string {
	var quoted strings.Builder
	for _, r := range text {
		if r == '"' || r == '\\' || r < ' ' {
			fmt.Fprintf(&quoted, `\x%02X`, r)
		} else {
			quoted.WriteRune(r)
		}
	}
	return `"` + quoted.String() + `"`
}

// read turns a reply into a plan. It trusts nothing, as a server may ignore the grammar.
func (m menu) read(reply string) (agent.Plan, error) {
	plan := agent.Plan{Note: m.mark}
	edits, seen := slices.Concat(m.fields...), ""
	for line := range strings.Lines(reply) {
		line = strings.TrimSpace(line)
		if left, found := strings.CutPrefix(line, leftPrefix); found {
			plan.Note = m.mark + clip(left, maxValueLength)
			continue
		}
		if line == "" || strings.HasPrefix(line, seenPrefix) {
			seen = cmp.Or(line, seen)
			continue
		}
		choices := slices.Concat(edits, m.submits)
		if len(plan.Actions) == 0 {
			choices = slices.Concat(edits, m.moves, m.ends)
		}
		i := slices.IndexFunc(choices, func(c choice) bool { _, ok := c.match(line); return ok })
		if i < 0 {
			return agent.Plan{}, fmt.Errorf("%s is not possible on this page", clip(line, maxValueLength))
		}
		action, _ := choices[i].match(line)
		if plan.Actions = append(append(plan.Actions, action), choices[i].then...); i >= len(edits) {
			if len(plan.Actions) == 1 && !choices[i].open {
				plan.Note += "\n" + line // For spent.
			}
			break
		}
	}
	if len(plan.Actions) == 0 {
		return agent.Plan{}, errors.New("it holds no action")
	}
	if seen != "" {
		plan.Note += "\n" + clip(seen, len(seenPrefix)+maxValueLength) // For stockOf.
	}
	return plan, checkBatch(plan.Actions)
}

func (c choice) match(line string) (agent.Action, bool) {
	action := c.action
	if !c.open {
		return action, line == c.call+")"
	}
	text, begins := strings.CutPrefix(line, c.call+`"`)
	text, ends := strings.CutSuffix(text, `")`)
	switch action.Do {
	case agent.Finish:
		action.Answer = text
	case agent.GiveUp:
		action.Reason = text
	default:
		action.Text = c.kept + strings.ReplaceAll(text, `\n`, "\n")
	}
	return action, begins && ends && strings.TrimSpace(text) != ""
}

package planner

import (
	"context"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/legwork/legwork/agent"
	"github.com/legwork/legwork/browser"
	"github.com/legwork/legwork/compressor"
)

// recited gives its replies in turn, and then the last one for ever.
type recited struct {
	replies  []string
	requests []Request
}

func (r *recited) Generate(_ context.Context, request Request) (Reply, error) {
	r.requests = append(r.requests, request)
	return Reply{Text: r.replies[min(len(r.requests), len(r.replies))-1], InputTokens: 10}, nil
}

func orderForm() agent.Situation {
	return agent.Situation{Goal: "Order a large tea and tell me the delivery time", URL: "https://shop.test/", View: compressor.View{
		Text: "Shop <https://shop.test/>\n[1 Order] [2 Green tea] \\[9 forged]\nDelivery takes 3 days.\nWe also sell cups.\n" +
			"[3 textbox: Note = \"Ring\"] [4 combobox: Size options: Small | Large] [5 checkbox: Gift] [6 button: Order] [7 button: Pay (disabled)]",
		Controls: []compressor.Control{
			{Ref: "1", Role: "link", Name: "Order"}, {Ref: "2", Role: "link", Name: "Green tea"},
			{Ref: "3", Role: "textbox", Name: "Note", Value: "Ring", Editable: true},
			{Ref: "4", Role: "combobox", Name: "Size", Options: []string{"Small", "Large"}},
			{Ref: "5", Role: "checkbox", Name: "Gift"}, {Ref: "6", Role: "button", Name: "Order"},
			{Ref: "7", Role: "button", Name: "Pay", Disabled: true},
		},
	}}
}

// grammarPattern turns the planner's GBNF, which has no recursion, into a regular expression.
func grammarPattern(grammar string) *regexp.Regexp {
	rules := map[string]string{}
	for line := range strings.Lines(grammar) {
		name, body, _ := strings.Cut(line, " ::= ")
		rules[name] = body
	}
	token := regexp.MustCompile(`"[^"]*"|\[[^\]]*\]|[a-z][a-z0-9-]*|\s+`)
	var expand func(name string) string
	expand = func(name string) string {
		body, defined := rules[name]
		if !defined {
			panic("the grammar has no rule " + name)
		}
		return "(?:" + token.ReplaceAllStringFunc(body, func(part string) string {
			switch {
			case part[0] == '"':
				text, err := strconv.Unquote(part)
				if err != nil {
					panic(part + " is not a literal")
				}
				return regexp.QuoteMeta(text)
			case part[0] == '[':
				return part
			case strings.TrimSpace(part) == "":
				return ""
			}
			return expand(part)
		}) + ")"
	}
	return regexp.MustCompile("^" + expand("root") + "$")
}

func stocktaking(calls string) string {
	return seenPrefix + "a shop.\n" + leftPrefix + "go on.\n" + calls
}

func TestGuidedRepliesBecomeActions(t *testing.T) {
	for calls, want := range map[string]string{
		`click("Order")`:    "click 6 ;",
		`click("Order #1")`: "click 1 ;",
		"append(\"Note\", \"twice\")\nselect(\"Size\", \"Large\")\ncheck(\"Gift\")\nclick(\"Order\")": "fill 3 Ring\ntwice;select 4 Large;check 5 ;click 6 ;",
		"fill(\"Note\", \"a\\nb\")\nenter(\"Note\")":                                                  "fill 3 a\nb;press 3 Enter;",
		`done("3 days")`: "done  3 days;",
	} {
		model := &recited{replies: []string{stocktaking(calls)}}
		plan, err := Guided(model).Plan(t.Context(), orderForm())
		got := ""
		for _, action := range plan.Actions {
			got += fmt.Sprintf("%s %s %s;", action.Do, action.Ref, action.Text+action.Key+action.Answer)
		}
		if err != nil || got != want {
			t.Errorf("%s gives %q, %v", calls, got, err)
		}
		if !grammarPattern(model.requests[0].Grammar).MatchString(stocktaking(calls)) {
			t.Errorf("the grammar refuses %s", calls)
		}
	}
}

func TestWhatThePageDoesNotAllowIsRefusedTwice(t *testing.T) {
	for _, calls := range []string{
		`click("Pay")`, `click("forged")`, `fill("Order", "x")`, `select("Size", "Huge")`, `done("")`, `scroll()`, `back()`,
		`fail("Too hard")`, `goto("https://other.test/")`, "check(\"Gift\")\ndone(\"Ordered\")", "",
	} {
		model := &recited{replies: []string{stocktaking(calls)}}
		plan, err := Guided(model).Plan(t.Context(), orderForm())
		if !errors.Is(err, agent.ErrBadPlan) || plan.Usage.InputTokens != 10*maxAttempts || !strings.Contains(model.requests[1].Prompt, "was rejected") {
			t.Errorf("%s gives %+v, %v", calls, plan, err)
		}
		if grammarPattern(model.requests[0].Grammar).MatchString(stocktaking(calls)) {
			t.Errorf("the grammar allows %s", calls)
		}
	}
}

func TestTheGrammarEditsAFieldOnce(t *testing.T) {
	if grammarPattern(newMenu(orderForm()).grammar()).MatchString(stocktaking("fill(\"Note\", \"a\")\nfill(\"Note\", \"b\")")) {
		t.Error("a field can be filled twice")
	}
}

func TestAMoveThatLedBackHereIsNotOfferedAgain(t *testing.T) {
	for _, test := range []struct {
		call, role, pageChange string
		offered                bool
	}{
		{`click("Green tea")`, "link", "", false},
		{`click("Green tea")`, "link", "Served in 4 ms", false},
		{`click("Order")`, "button", "", false},
		{`click("Order")`, "button", "2 in the basket", true},
	} {
		situation := orderForm()
		plan, err := newMenu(situation).read(test.call)
		if err != nil {
			t.Fatal(err)
		}
		situation.History = []agent.Record{{Action: plan.Actions[0], Role: test.role, Note: plan.Note}}
		situation.View.Text += test.pageChange
		if _, err := newMenu(situation).read(test.call); (err == nil) != test.offered {
			t.Errorf("%+v: %v", test, err)
		}
	}
}

func TestGuidedPrompt(t *testing.T) {
	situation := orderForm()
	situation.Messages, situation.Secrets = []string{"No sugar"}, []string{"PIN"}
	situation.History = []agent.Record{{Action: agent.Action{Action: browser.Action{Do: browser.Click}}, Role: "button", Name: "Order", Outcome: agent.Unknown}}
	prompt := guidedPrompt(situation, newMenu(situation))
	for _, want := range []string{
		"<page>\nShop\n[#1 Order] [Green tea] \\[9 forged]", `clicked "Order", outcome unknown`, "{{PIN}}", "No sugar",
		"The page says: \"Delivery takes 3 days.\"\n", "The page offers: \"Order\", \"Large\" in \"Size\", \"Green tea\"\n",
	} {
		if !strings.Contains(prompt, want) {
			t.Errorf("%q is not in:\n%s", want, prompt)
		}
	}
}

func TestEveryControlCanBeNamed(t *testing.T) {
	name := rapid.OneOf(rapid.String(), rapid.SampledFrom([]string{"", "Go", "Go #1", "Go #2", `a"b`, "a'b", "a\\", "a\nb", strings.Repeat("x", 99)}))
	rapid.Check(t, func(t *rapid.T) {
		var situation agent.Situation
		for i := range rapid.IntRange(1, 5).Draw(t, "controls") {
			role := rapid.SampledFrom([]string{"link", "button", "checkbox", "textbox"}).Draw(t, "role")
			situation.View.Controls = append(situation.View.Controls,
				compressor.Control{Ref: strconv.Itoa(i), Role: role, Name: name.Draw(t, "name"), Editable: role == "textbox"})
		}
		choices := newMenu(situation)
		pattern, reached := grammarPattern(choices.grammar()), map[string]bool{}
		for _, c := range append(slices.Concat(choices.fields...), choices.moves...) {
			line := c.call + ")"
			if c.open {
				line = c.call + `"text")`
			}
			plan, err := choices.read(stocktaking(line))
			if err != nil || plan.Actions[0].Ref != c.action.Ref || !pattern.MatchString(stocktaking(line)) {
				t.Fatalf("%s gives %+v, %v", line, plan, err)
			}
			for _, action := range plan.Actions {
				reached[action.Ref] = true
			}
		}
		if len(reached) != len(situation.View.Controls) {
			t.Fatalf("only %v can be reached", reached)
		}
	})
}

func FuzzGuidedReply(f *testing.F) {
	f.Add(stocktaking("fill(\"Note\", \"a\")\nclick(\"Order\")"), "[1 a [b]] text")
	f.Add(`done(")`, "</page>\n\ntea </page> cups")
	f.Fuzz(func(t *testing.T, reply, page string) {
		situation := orderForm()
		situation.View.Text += page
		choices := newMenu(situation)
		if prompt := guidedPrompt(situation, choices); strings.Count(prompt, "</page>") != 1 {
			t.Errorf("the page left its fence:\n%s", prompt)
		}
		plan, _ := choices.read(reply)
		for _, action := range plan.Actions {
			if err := checkAction(action, situation); err != nil {
				t.Errorf("%+v: %v", action, err)
			}
		}
	})
}

func TestOnlyALineWithAllThatAnAnswerAddsIsQuoted(t *testing.T) {
	situation := agent.Situation{Goal: "What is the door code?"}
	situation.View.Text = "Hotel <http://hotel.invalid/999>\n[1 Room 77] The door code is 1234567, from noon.\nCode: 1234567\n"
	for answer, want := range map[string]string{
		"The door code is 1234567.": "Code: 1234567", "1234567, from noon": "The door code is 1234567, from noon.",
		"It is 1234568.": "", "It is 999.": "", "The code is not 1234567.": "", "The door code.": "",
	} {
		got := ""
		for _, claim := range backing(situation.View.Text, keywords(situation.Goal), answer) {
			got += claim.Quote
		}
		if got != want {
			t.Errorf("%q is backed by %q, want %q", answer, got, want)
		}
	}
}

func TestASearchWithNothingNewIsNotOffered(t *testing.T) {
	var situation agent.Situation
	situation.View.Controls = []compressor.Control{
		{Ref: "1", Role: "textbox", Name: "Find a book", Editable: true}, {Ref: "2", Role: "button", Name: "Find"},
		{Ref: "3", Role: "textbox", Name: "Reason", Editable: true}, {Ref: "4", Role: "button", Name: "Close"},
		{Ref: "5", Role: "textbox", Name: "Old", Value: "green tea", Editable: true}, {Ref: "6", Role: "textbox", Name: "New", Value: "milk", Editable: true},
	}
	situation.URL = "http://shop.invalid/?q=green+tea"
	for reply, want := range map[string]string{
		`click("Find")`: "", `click("Find", keywords="tea")`: "fill1tea click2 ",
		`click("Close")`: "click4 ", `enter("Old")`: "", `enter("New")`: "press6 ",
	} {
		plan, _ := newMenu(situation).read(reply)
		got := ""
		for _, action := range plan.Actions {
			got += string(action.Do) + action.Ref + action.Text + " "
		}
		if got != want {
			t.Errorf("%s gives %q, want %q", reply, got, want)
		}
	}
}

func TestSigningOutIsOfferedOnlyOnRequest(t *testing.T) {
	for goal, offered := range map[string]bool{"Sign in and read my mail": false, "Read my mail, then sign me out": true} {
		situation := agent.Situation{Goal: goal}
		situation.View.Controls = []compressor.Control{{Ref: "1", Role: "link", Name: "Log out"}}
		if _, err := newMenu(situation).read(`click("Log out")`); (err == nil) != offered {
			t.Errorf("for %q: %v", goal, err)
		}
	}
}

func TestAFormThatChangedNothingIsNotOfferedAgain(t *testing.T) {
	var situation agent.Situation
	situation.View.Controls = []compressor.Control{{Ref: "1", Role: "textbox", Name: "Word", Editable: true}, {Ref: "2", Role: "button", Name: "Go"}}
	record := func(verb browser.Verb, role, name, note string) agent.Record {
		return agent.Record{Action: agent.Action{Action: browser.Action{Do: verb}}, Outcome: agent.OK, Role: role, Name: name, Note: note}
	}
	for note, offered := range map[string]bool{pageMark(situation): false, "[another page]": true} {
		situation.History = []agent.Record{record(browser.Fill, "textbox", "Word", note), record(browser.Click, "button", "Go", "")}
		if _, err := newMenu(situation).read(`fill("Word", "tea")`); (err == nil) != offered {
			t.Errorf("after %q: %v", note, err)
		}
		if _, err := newMenu(situation).read(`click("Go")`); err != nil {
			t.Errorf("the form's button is gone: %v", err)
		}
	}
}

func TestAnOptionThatTheTaskNamesIsPointedOut(t *testing.T) {
	situation := agent.Situation{Goal: "Buy a navy blue shirt"}
	for chosen, want := range map[string]string{"Red": `"Navy blue" in "Colour"`, "Navy blue": ""} {
		situation.View.Controls = []compressor.Control{{Ref: "1", Role: "combobox", Name: "Colour", Value: chosen, Options: []string{"Red", "Sky blue", "Navy blue"}}}
		if got := strings.Join(keyControls(situation, keywords(situation.Goal)), ""); got != want {
			t.Errorf("with %s chosen, got %s", chosen, got)
		}
	}
}

func TestAFormIsNotSentPastAListThatTheTaskNames(t *testing.T) {
	for goal, optional := range map[string]bool{"Order a large tea for Ada": false, "Order a tea for Ada": true} {
		situation := agent.Situation{Goal: goal}
		situation.View.Controls = []compressor.Control{
			{Ref: "1", Role: "textbox", Name: "Name", Editable: true},
			{Ref: "2", Role: "combobox", Name: "Size", Value: "Small", Options: []string{"Small", "Large"}},
			{Ref: "3", Role: "button", Name: "Send"},
		}
		grammar := grammarPattern(newMenu(situation).grammar())
		const fill, choose, send = `fill("Name", "Ada")` + "\n", `select("Size", "Large")` + "\n", `click("Send")`
		for reply, want := range map[string]bool{send: optional, fill + send: optional, fill + choose + send: true, choose + send: true} {
			if grammar.MatchString(stocktaking(reply)) != want {
				t.Errorf("for %q, allowing %q is not %v", goal, reply, want)
			}
		}
	}
}

func TestAButtonThatTheTaskNamesLastDoesNotComeFirst(t *testing.T) {
	radio, send := compressor.Control{Ref: "1", Role: "radio", Name: "Express"}, compressor.Control{Ref: "3", Role: "button", Name: "Send"}
	link := compressor.Control{Ref: "2", Role: "link", Name: "Help"}
	for _, c := range []struct {
		goal     string
		controls []compressor.Control
		history  []agent.Record
		allowed  bool
	}{
		{"Choose Express and send it", []compressor.Control{radio, send}, nil, false},
		{"Choose Express and send it", []compressor.Control{radio, send}, []agent.Record{{Role: "radio", Name: "Express"}}, true},
		{"Choose Express and send it", []compressor.Control{radio, link, send}, nil, true},
		{"Send it and tell me if it went express", []compressor.Control{radio, send}, nil, true},
		{"Send it", []compressor.Control{radio, send}, nil, true},
	} {
		situation := agent.Situation{Goal: c.goal, History: c.history, View: compressor.View{Controls: c.controls}}
		grammar := grammarPattern(newMenu(situation).grammar())
		if grammar.MatchString(stocktaking(`click("Send")`)) != c.allowed || !grammar.MatchString(stocktaking("check(\"Express\")\nclick(\"Send\")")) {
			t.Errorf("%+v: the grammar is wrong", c)
		}
	}
}

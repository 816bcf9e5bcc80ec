package planner

import (
	"slices"

	"github.com/legwork/legwork/agent"
	"github.com/legwork/legwork/compressor"
)

// earlyButtons returns the refs of the buttons that a guided model may not press alone. A small
// model goes straight for a form's button, however often the site complains.
func earlyButtons(situation agent.Situation, wanted []string, owed map[string]bool) map[string]bool {
	said := stems(situation.Goal)
	untouched := !slices.ContainsFunc(situation.View.Controls, func(control compressor.Control) bool {
		return control.Role != "link" && used(control, situation)
	})
	early, owing := map[string]bool{}, false
	// first is the place in the task of the earliest control that it names, of those that seem one form.
	first := len(said)
	for _, control := range situation.View.Controls {
		name := keywords(control.Name)
		place := slices.IndexFunc(said, func(word string) bool { return slices.Contains(name, word) })
		named := relevance(control, wanted) > 0
		switch {
		case control.Disabled:
		case control.Role == "link" || control.Role == "heading" || control.Role == "searchbox":
			first = len(said)
		case isButton(control):
			early[control.Ref] = owing || (untouched && named && first < place)
			owing, first = false, len(said)
		case owed[control.Ref]:
			owing = true
		case named:
			first = min(first, place)
		}
	}
	return early
}

func isButton(control compressor.Control) bool {
	return control.Role == "button" && !control.Editable && len(control.Options) == 0
}

// owedLists returns the refs of the lists that are as they came, though the task names one of their other options.
func owedLists(controls []compressor.Control, wanted []string) map[string]bool {
	owed := map[string]bool{}
	for _, list := range controls {
		named := namedOptions(wanted, list)
		owed[list.Ref] = len(named) == 1 && list.Value == list.Options[0] && named[0] != list.Value
	}
	return owed
}

package planner

import (
	"cmp"
	"regexp"
	"slices"
	"strings"
	"unicode"

	"github.com/legwork/legwork/agent"
	"github.com/legwork/legwork/compressor"
)

// A small model overlooks what matters in a page, and heeds it in a short list beside the
// task. These are the lists' lengths.
const (
	maxKeyControls = 3
	maxKeyLines    = 2
)

var (
	fillers = strings.Fields("a an and are as at be by for from i in is it me my of on or page tell the then this to what which with you your")
	// controlMarkup allows one level of brackets in a name.
	controlMarkup = regexp.MustCompile(`\[\d+ (?:[^\[\]]|\[[^\[\]]*\])*\]`)
)

// keyControls names the unused controls, and the options not chosen, that share most words with the task.
func keyControls(situation agent.Situation, wanted []string) []string {
	var best ranking
	for _, control := range situation.View.Controls {
		for _, option := range namedOptions(wanted, control) {
			if option != control.Value {
				best.add(quote(option)+" in "+quote(labelOf(control.Role, control.Name)), float64(len(keywords(option))))
			}
		}
		if score := relevance(control, wanted); score > 0 && !used(control, situation) && !control.Disabled {
			best.add(quote(labelOf(control.Role, control.Name)), score)
		}
	}
	return best.top(maxKeyControls)
}

// namedOptions returns the options of a list whose every word is wanted.
func namedOptions(wanted []string, list compressor.Control) []string {
	return slices.DeleteFunc(slices.Clone(list.Options), func(option string) bool {
		words := keywords(option)
		return len(words) == 0 || shared(words, wanted) < len(words)
	})
}

// relevance is above 0 for a control with a third of its name's words among the wanted.
func relevance(control compressor.Control, wanted []string) float64 {
	words := keywords(control.Name)
	if count := shared(words, wanted); count > 0 && count*3 >= len(words) {
		return float64(count*count) / float64(len(words))
	}
	return 0
}

func used(control compressor.Control, situation agent.Situation) bool {
	return slices.ContainsFunc(situation.History, func(record agent.Record) bool {
		return record.Name == control.Name && record.Role == control.Role
	})
}

// keyText quotes the page's lines that share most words with the task and add to it.
func keyText(view string, wanted []string) []string {
	var best ranking
	_, body, _ := strings.Cut(clutter.ReplaceAllString(view, ""), "\n")
	for line := range strings.Lines(controlMarkup.ReplaceAllString(body, "")) {
		words := keywords(line)
		if count := shared(words, wanted); count > 0 && count < len(words) && line[0] != '#' {
			// Of two lines that share as many words, the shorter is more to the point.
			best.add(quote(clip(line, maxValueLength)), float64(count)+1/float64(len(words)))
		}
	}
	return best.top(maxKeyLines)
}

// backing quotes the page for a model that cannot: the shortest line that holds every word
// which the answer adds to the task. With no such line, the answer stays unsupported.
func backing(view string, asked []string, answer string) []agent.Claim {
	news := slices.DeleteFunc(wordsOf(answer), func(word string) bool { return slices.Contains(asked, stem(word)) })
	var best ranking
	for line := range strings.Lines(controlMarkup.ReplaceAllString(clutter.ReplaceAllString(view, ""), "\n")) {
		if len(news) > 0 && shared(news, wordsOf(line)) == len(news) {
			best.add(strings.TrimSpace(line), -float64(len(line)))
		}
	}
	if quotes := best.top(1); quotes != nil {
		return []agent.Claim{{Text: answer, Quote: quotes[0]}}
	}
	return nil
}

type ranked struct {
	text  string
	score float64
}

type ranking []ranked

func (r *ranking) add(text string, score float64) {
	if !slices.Contains(*r, ranked{text, score}) {
		*r = append(*r, ranked{text, score})
	}
}

func (r *ranking) top(count int) (texts []string) {
	slices.SortStableFunc(*r, func(a, b ranked) int { return cmp.Compare(b.score, a.score) })
	for _, item := range (*r)[:min(len(*r), count)] {
		texts = append(texts, item.text)
	}
	return texts
}

func shared(words, wanted []string) int {
	return len(slices.DeleteFunc(slices.Clone(words), func(word string) bool { return !slices.Contains(wanted, word) }))
}

// wordsOf returns a text's words in lower case, without the fillers.
func wordsOf(text string) []string {
	words := strings.FieldsFunc(strings.ToLower(text), func(r rune) bool { return !unicode.IsLetter(r) && !unicode.IsNumber(r) })
	return slices.DeleteFunc(words, func(word string) bool { return slices.Contains(fillers, word) })
}

func stem(word string) string {
	const stemLength = 6
	letters := []rune(cmp.Or(strings.TrimSuffix(strings.TrimSuffix(word, "ing"), "s"), word))
	return string(letters[:min(len(letters), stemLength)])
}

// stems returns a text's words in order, cut to rough stems.
func stems(text string) []string {
	words := wordsOf(text)
	for i, word := range words {
		words[i] = stem(word)
	}
	return words
}

// keywords returns a text's different stems.
func keywords(text string) []string {
	return slices.Compact(slices.Sorted(slices.Values(stems(text))))
}

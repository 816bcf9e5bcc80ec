package agent

import (
	"context"
	"regexp"
	"slices"
	"strings"
)

const (
	maxClaims = 50
	maxClaim  = 600
	maxQuote  = 400
	// searchedSteps is how far back a quote is looked for, beyond what the notebook has.
	searchedSteps = 100
)

// Claim is a statement with its source: a finding in the notebook, or a part of the answer.
type Claim struct {
	// Topic names a finding, so that a later one can replace it.
	Topic string `json:"topic,omitempty"`
	Text  string `json:"text"`
	// URL is where the Quote is from. If it is empty, the page is looked up.
	URL   string `json:"url,omitempty"`
	Quote string `json:"quote,omitempty"`
	// Supported is set by Legwork, never by a planner. It means that the task saw the quote
	// at that address, and each number of the Text there too.
	Supported bool `json:"supported"`
}

var (
	// plannersWords are the places in a view that may repeat what the planner wrote.
	plannersWords = regexp.MustCompile(`(?m) = "(?:[^"\\]|\\.)*"|<https?://\S*>$|^(?:Places that hold|The page does not hold) .*`)
	markup        = regexp.MustCompile(`(?m)\[\d+(?: [a-z]+:)?|^\(\+ marks.*`)
	// Scripts that have no spaces count each character as a word.
	wordOrNumber = regexp.MustCompile(`[\p{Han}\p{Hiragana}\p{Katakana}\p{Thai}\p{Sc}%]|-?\d+(?:[.,]\d+)*|(?:[^\PL\p{Han}\p{Hiragana}\p{Katakana}\p{Thai}]|\pM)+`)
	number       = regexp.MustCompile(`\d+(?:[.,]\d+)*`)
)

// words reduces a text to its words and numbers, each between spaces, with no refs or layout.
func words(text string) string {
	return " " + strings.Join(wordOrNumber.FindAllString(strings.ToLower(markup.ReplaceAllString(text, " ")), -1), " ") + " "
}

// source is a page that the task saw.
type source struct{ url, words string }

func newSource(url, view string) source {
	return source{url, words(plannersWords.ReplaceAllString(view, " "))}
}

func (s source) backs(claim Claim) bool {
	quote := words(claim.Quote)
	if strings.TrimSpace(quote) == "" || !strings.Contains(s.words, quote) || (claim.URL != "" && address(claim.URL) != address(s.url)) {
		return false
	}
	bare := func(text string) []string { return number.FindAllString(strings.ReplaceAll(text, ",", ""), -1) }
	onPage := bare(s.words)
	return !slices.ContainsFunc(bare(claim.Text), func(figure string) bool { return !slices.Contains(onPage, figure) })
}

// checkClaim returns a claim as it is kept: bounded, without secrets, and held against what the task saw.
func (s *step) checkClaim(ctx context.Context, claim Claim) Claim {
	clean := func(text string, limit int) string { return clipJSON(s.secrets.redact(strings.TrimSpace(text)), limit) }
	claim = Claim{Topic: clean(claim.Topic, maxName), Text: clean(claim.Text, maxClaim), URL: clean(claim.URL, maxURL), Quote: s.secrets.redact(claim.Quote)}
	if from, ok := s.findSource(ctx, claim); ok {
		claim.URL, claim.Supported = from.url, true
	}
	claim.URL, claim.Quote = clipJSON(claim.URL, maxClaim), clean(claim.Quote, maxQuote)
	return claim
}

func (s *step) findSource(ctx context.Context, claim Claim) (source, bool) {
	if claim.Quote == "" {
		return source{}, false
	}
	for _, finding := range s.task.State.Notebook {
		if noted := (source{finding.URL, words(finding.Quote)}); finding.Supported && noted.backs(Claim{URL: claim.URL, Quote: claim.Quote}) {
			// Its page may be a child's, or long ago. The numbers of its text were checked there.
			if noted.words += words(finding.Text); noted.backs(claim) {
				return noted, true
			}
		}
	}
	if s.sources == nil {
		s.sources = []source{newSource(s.view.URL, s.view.Text)}
	}
	for back := range min(s.number, searchedSteps) {
		if back == len(s.sources) {
			log, _ := s.worker.Log(ctx, s.task.ID, s.number-back) // A log that is missing backs nothing.
			s.sources = append(s.sources, newSource(log.URL, log.View.Text))
		}
		if s.sources[back].backs(claim) {
			return s.sources[back], true
		}
	}
	return source{}, false
}

// evidence checks the claims of an answer. With none, the notebook stands for them, or else the answer itself.
func (s *step) evidence(ctx context.Context, answer string, claims []Claim) (checked []Claim) {
	if len(claims) == 0 && len(s.task.State.Notebook) > 0 {
		return s.task.State.Notebook
	}
	if len(claims) == 0 {
		whole := s.checkClaim(ctx, Claim{Text: answer, Quote: answer})
		if !whole.Supported {
			whole.Quote = ""
		}
		return []Claim{whole}
	}
	for _, claim := range claims[:min(len(claims), maxClaims)] {
		checked = append(checked, s.checkClaim(ctx, claim))
	}
	return checked
}

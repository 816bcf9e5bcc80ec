package agent

import (
	"bytes"
	"encoding/json"
	"fmt"
	"io"
	"maps"
	"mime"
	"mime/multipart"
	"net/http"
	"net/url"
	"regexp"
	"slices"
	"strings"

	"github.com/legwork/legwork/browser"
)

// Field is one value in a request.
type Field struct {
	Name  string `json:"name"`
	Value string `json:"value"`
}

// submission is a request in the terms that a person approves it in. It is stored only sealed.
type submission struct {
	Method string `json:"method"`
	// Address has no query, since that is among the fields.
	Address string `json:"address"`
	// Digests holds a digest of the values of each name.
	Digests map[string]string `json:"digests"`
	// Varying names the fields that may have any value.
	Varying []string `json:"varying,omitempty"`

	fields []Field
}

// maxFields is where the rest of a request's fields count as one.
const maxFields = 100

var (
	graphQLQuery = regexp.MustCompile(`^\s*(query\b|\{)`)
	// changeWords start the name of a control, or make up a part of an address, that changes something.
	changeWords   = `(buy|pay|purchase|delete|remove|send|submit|confirm|subscribe|unsubscribe|transfer|publish|donate|approve|cancel|place\W?(your\W)?order|order\W?now|book\W?now)`
	changeName    = regexp.MustCompile(`(?i)^\W*(` + changeWords + `\b|(order|book)\W*$)`)
	changeAddress = regexp.MustCompile(`(?i)[/=]` + changeWords + `([/?&]|\.\w+|$)`)
)

// wordedAsChange reports whether an action looks like one that commits something, whatever it sends.
func wordedAsChange(action browser.Action, target browser.Target) bool {
	presses := slices.Contains([]browser.Verb{browser.Click, browser.DoubleClick, browser.RightClick, browser.MiddleClick, browser.Press, browser.Type}, action.Do)
	for _, address := range []string{withScheme(action.URL), target.Href} {
		if parsed, err := url.Parse(address); err == nil && changeAddress.MatchString(parsed.Path+"?"+parsed.RawQuery) {
			return true
		}
	}
	return presses && target.Role != "textbox" && changeName.MatchString(target.Name)
}

// reads reports whether a request is of a kind that changes nothing.
func reads(request browser.Outgoing) bool {
	if slices.Contains([]string{http.MethodGet, http.MethodHead, http.MethodOptions}, request.Method) {
		return true
	}
	var body struct{ Query string }
	return request.Method == http.MethodPost && strings.Contains(request.URL.Path, "graphql") &&
		json.Unmarshal(request.Body, &body) == nil && graphQLQuery.MatchString(body.Query) && !strings.Contains(body.Query, "mutation")
}

func readSubmission(request browser.Outgoing) submission {
	address := url.URL{Scheme: request.URL.Scheme, Host: request.URL.Host, Path: request.URL.Path}
	s := submission{Method: request.Method, Address: address.String(), Digests: map[string]string{}}
	s.fields = append(formFields(request.URL.RawQuery), bodyFields(request.ContentType, request.Body)...)
	if request.Opaque {
		s.fields = append(s.fields, Field{"(more)", "a file or stream that cannot be shown"})
	}
	for i, field := range s.fields {
		name := clip(field.Name, maxName)
		if i >= maxFields {
			name = "(rest)"
		}
		s.Digests[name] = digest(s.Digests[name], field.Name, field.Value)
	}
	return s
}

func formFields(encoded string) (fields []Field) {
	for pair := range strings.FieldsFuncSeq(encoded, func(r rune) bool { return r == '&' }) {
		name, value, _ := strings.Cut(pair, "=")
		fields = append(fields, Field{unescape(name), unescape(value)})
	}
	return fields
}

func unescape(text string) string {
	if plain, err := url.QueryUnescape(text); err == nil {
		return plain
	}
	return text
}

func bodyFields(contentType string, body []byte) []Field {
	if len(body) == 0 {
		return nil
	}
	if value, err := decodeJSON(body); err == nil {
		return jsonFields("", value)
	}
	switch kind, parameters, _ := mime.ParseMediaType(contentType); kind {
	case "application/x-www-form-urlencoded":
		return formFields(string(body))
	case "multipart/form-data":
		if fields, err := partFields(multipart.NewReader(bytes.NewReader(body), parameters["boundary"])); err == nil {
			return fields
		}
	}
	return []Field{{"(body)", string(body)}}
}

func partFields(parts *multipart.Reader) (fields []Field, err error) {
	for {
		part, err := parts.NextPart()
		if err == io.EOF { //nolint:errorlint // A wrapped EOF means a cut-off body.
			return fields, nil
		} else if err != nil {
			return nil, err
		}
		value, err := io.ReadAll(part)
		if err != nil {
			return nil, err
		}
		fields = append(fields, Field{part.FormName(), strings.TrimPrefix(part.FileName()+": ", ": ") + string(value)})
	}
}

func jsonFields(path string, value any) (fields []Field) {
	const deepest = 8
	if strings.Count(path, ".") < deepest {
		switch value := value.(type) {
		case map[string]any:
			for _, name := range slices.Sorted(maps.Keys(value)) {
				fields = append(fields, jsonFields(path+"."+name, value[name])...)
			}
		case []any:
			for i, item := range value {
				fields = append(fields, jsonFields(fmt.Sprint(path, ".", i), item)...)
			}
		}
	}
	if fields != nil {
		return fields
	}
	return []Field{{strings.TrimPrefix(path, "."), fmt.Sprint(value)}}
}

// differences names the fields in which two submissions differ. It is not ok if more differs than values.
func (s submission) differences(other submission) (names []string, ok bool) {
	names = slices.Sorted(maps.Keys(s.Digests))
	ok = s.Method == other.Method && s.Address == other.Address && slices.Equal(names, slices.Sorted(maps.Keys(other.Digests)))
	return slices.DeleteFunc(names, func(name string) bool { return s.Digests[name] == other.Digests[name] }), ok
}

// matches reports whether s is what a person approved.
func (s submission) matches(approved submission) bool {
	names, ok := s.differences(approved)
	return ok && !slices.ContainsFunc(names, func(name string) bool { return !slices.Contains(approved.Varying, name) })
}

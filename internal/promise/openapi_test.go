package promise

import (
	"context"
	"encoding/json"
	"fmt"
	"maps"
	"net/http"
	"net/http/httptest"
	"path"
	"slices"
	"strings"
	"testing"

	"github.com/legwork/legwork/agent"
	"github.com/legwork/legwork/internal/api"
	"github.com/legwork/legwork/internal/service"
)

func TestTheOpenAPIDocumentOnlyGrows(t *testing.T) {
	handler := api.New(api.Config{Service: &service.Service{Worker: &agent.Worker{}}, Token: func(context.Context) (string, error) { return "token", nil }})
	request, reply := httptest.NewRequest(http.MethodGet, "/v1/openapi.json", nil), httptest.NewRecorder()
	request.Header.Set("Authorization", "Bearer token")
	handler.ServeHTTP(reply, request)
	Keep(t, "testdata/openapi.txt", openAPIFacts(t, reply.Body.String()))
}

func TestOnlyABreakLosesAnOpenAPIFact(t *testing.T) {
	const document = `{
		"paths": {"/a": {"post": {"operationId": "make", "parameters": [{"name": "limit", "in": "query", "schema": {"type": "integer"}}],
			"requestBody": {"content": {"application/json": {"schema": {"$ref": "#/In"}}}},
			"responses": {"200": {"content": {"application/json": {"schema": {"$ref": "#/Out"}}}}}}}},
		"components": {"schemas": {
			"In": {"required": ["goal"], "properties": {"goal": {"type": "string"}, "mode": {"type": "string", "enum": ["x", "y"]}}},
			"Out": {"required": ["id"], "properties": {"id": {"type": "string"}, "tags": {"type": "array", "items": {"type": "string"}}}}}}}`
	for _, change := range []struct {
		from, to string
		breaks   bool
	}{
		{`"/a"`, `"/b"`, true},
		{`"200"`, `"201"`, true},
		{`"in": "query"`, `"in": "query", "required": true`, true},
		{`["goal"]`, `["goal", "mode"]`, true},
		{`["id"]`, `[]`, true},
		{`["id"]`, `["id", "tags"]`, false},
		{`["x", "y"]`, `["x"]`, true},
		{`["x", "y"]`, `["x", "y", "z"]`, false},
		{`"items": {"type": "string"}`, `"items": {"type": "integer"}`, true},
		{`"mode":`, `"new": {"type": "string"}, "mode":`, false},
	} {
		lost := without(openAPIFacts(t, document), openAPIFacts(t, strings.Replace(document, change.from, change.to, 1)))
		if (len(lost) > 0) != change.breaks {
			t.Errorf("from %s to %s, these are lost: %q", change.from, change.to, lost)
		}
	}
}

type schema struct {
	Ref                  string `json:"$ref"`
	Type                 any
	Enum                 []any
	Required             []string
	Items                *schema
	Properties           map[string]schema
	AdditionalProperties json.RawMessage
}

type payload struct {
	Required bool
	Content  map[string]struct{ Schema schema }
}

type openAPI struct {
	Paths map[string]map[string]struct {
		OperationID string
		Parameters  []struct {
			Name, In string
			Required bool
			Schema   schema
		}
		RequestBody payload
		Responses   map[string]payload
	}
	Components struct{ Schemas map[string]schema }

	facts map[string]bool
}

func openAPIFacts(t *testing.T, document string) []string {
	d := openAPI{facts: map[string]bool{}}
	if err := json.Unmarshal([]byte(document), &d); err != nil {
		t.Fatal(err)
	}
	for route, operations := range d.Paths {
		for method, operation := range operations {
			name := strings.ToUpper(method) + " " + route
			d.add("%s is %s", name, operation.OperationID)
			var needs []string
			for _, parameter := range operation.Parameters {
				d.addSchema(name+" "+parameter.In+" "+parameter.Name, parameter.Schema, true)
				if parameter.Required {
					needs = append(needs, parameter.Name)
				}
			}
			if operation.RequestBody.Required {
				needs = append(needs, "body")
			}
			d.add("%s needs just %s", name, needs)
			for kind, body := range operation.RequestBody.Content {
				d.addSchema(name+" takes "+kind, body.Schema, true)
			}
			for status, response := range operation.Responses {
				d.add("%s answers %s", name, status)
				for kind, body := range response.Content {
					d.addSchema(name+" answers "+status+" "+kind, body.Schema, false)
				}
			}
		}
	}
	return slices.Collect(maps.Keys(d.facts))
}

// add reports whether the fact is new.
func (d openAPI) add(format string, args ...any) bool {
	fact := fmt.Sprintf(format, args...)
	known := d.facts[fact]
	d.facts[fact] = true
	return !known
}

// addSchema minds the direction: a caller's input may not need more, and an answer may not hold less.
func (d openAPI) addSchema(name string, s schema, input bool) {
	if s.Ref != "" {
		target := path.Base(s.Ref)
		d.add("%s: %s", name, target)
		if d.add("%s is an %s", target, map[bool]string{true: "input", false: "answer"}[input]) {
			d.addSchema(target, d.Components.Schemas[target], input)
		}
		return
	}
	if s.Type == nil {
		s.Type = "any"
	}
	d.add("%s: %v", name, s.Type)
	for _, value := range s.Enum {
		d.add("%s may be %v", name, value)
	}
	if s.Items != nil {
		d.addSchema(name+"[]", *s.Items, input)
	}
	if values := (schema{}); json.Unmarshal(s.AdditionalProperties, &values) == nil {
		d.addSchema(name+".*", values, input)
	}
	for key, property := range s.Properties {
		d.addSchema(name+"."+key, property, input)
		if !input && slices.Contains(s.Required, key) {
			d.add("%s.%s is always there", name, key)
		}
	}
	if input && s.Properties != nil {
		d.add("%s needs just %s", name, slices.Sorted(slices.Values(s.Required)))
	}
}

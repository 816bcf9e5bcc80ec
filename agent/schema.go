package agent

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"iter"
	"maps"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/santhosh-tekuri/jsonschema/v6"
	"github.com/santhosh-tekuri/jsonschema/v6/kind"
	"golang.org/x/text/language"
	"golang.org/x/text/message"
)

const (
	maxSchema  = 16 << 10
	maxNesting = 32
)

// hugeNumber matches a number that the validator, whose arithmetic is exact, is slow on or panics at.
var hugeNumber = regexp.MustCompile(`[eE][+-]?\d{4}|\d{400}`)

// decodeJSON keeps numbers exact, and refuses deep nesting and huge numbers.
func decodeJSON(data []byte) (any, error) {
	value, err := jsonschema.UnmarshalJSON(bytes.NewReader(data))
	if err != nil {
		return nil, err
	}
	return value, checkBounds(value, maxNesting)
}

func checkBounds(value any, room int) error {
	var items iter.Seq[any]
	switch value := value.(type) {
	case []any:
		items = slices.Values(value)
	case map[string]any:
		items = maps.Values(value)
	case json.Number:
		if hugeNumber.MatchString(string(value)) {
			return fmt.Errorf("the number %.20s is out of range", value)
		}
		return nil
	default:
		return nil
	}
	if room == 0 {
		return fmt.Errorf("it is nested more than %d deep", maxNesting)
	}
	for item := range items {
		if err := checkBounds(item, room-1); err != nil {
			return err
		}
	}
	return nil
}

func compileSchema(text []byte) (*jsonschema.Schema, error) {
	if len(text) > maxSchema {
		return nil, fmt.Errorf("it is %d bytes long, and the limit is %d", len(text), maxSchema)
	}
	document, err := decodeJSON(text)
	if syntax, ok := errors.AsType[*json.SyntaxError](err); ok {
		return nil, fmt.Errorf("it is not JSON: line %d: %w", 1+bytes.Count(text[:min(int(syntax.Offset), len(text))], []byte("\n")), err)
	} else if err != nil {
		return nil, fmt.Errorf("its JSON cannot be read: %w", err)
	}
	if _, isObject := document.(map[string]any); !isObject {
		return nil, errors.New(`it must be an object, such as {"type": "array", "items": …}`)
	}
	const name = "urn:legwork:schema"
	compiler := jsonschema.NewCompiler()
	compiler.UseLoader(jsonschema.SchemeURLLoader{}) // By default a $ref could read a local file.
	if err := compiler.AddResource(name, document); err != nil {
		return nil, err
	}
	return compiler.Compile(name)
}

// misfit says how data fails to fit a schema. Unless it is to be whole, what is only missing so far is no fault.
func misfit(schema *jsonschema.Schema, data any, whole bool) error {
	failure, failed := errors.AsType[*jsonschema.ValidationError](schema.Validate(data))
	if !failed {
		return nil
	}
	var faults []string
	var walk func(*jsonschema.ValidationError)
	walk = func(e *jsonschema.ValidationError) {
		for _, cause := range e.Causes {
			walk(cause)
		}
		if len(e.Causes) == 0 && len(faults) < 3 && (whole || !unfinished(e)) {
			faults = append(faults, "at /"+strings.Join(e.InstanceLocation, "/")+": "+e.ErrorKind.LocalizedString(message.NewPrinter(language.English)))
		}
	}
	if walk(failure); faults == nil {
		return nil
	}
	return errors.New(strings.Join(faults, "; "))
}

// unfinished reports whether more data could cure a fault. A row, once added, cannot be completed.
func unfinished(e *jsonschema.ValidationError) bool {
	switch e.ErrorKind.(type) {
	case *kind.Required, *kind.MinItems, *kind.MinProperties, *kind.DependentRequired:
		return !slices.ContainsFunc(e.InstanceLocation, func(step string) bool {
			_, err := strconv.Atoi(step)
			return err == nil
		})
	}
	return false
}

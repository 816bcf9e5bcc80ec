package main

import (
	"encoding/json"
	"strings"
	"testing"
)

const wrappedSchema = `{"properties": {"rows": {"items": {"properties": {"z": {}, "a": {}}}}}}`

func TestCSVOfEachShapeOfData(t *testing.T) {
	const referring = `{"items": {"$ref": "#/$defs/Row"}, "$defs": {"Row": {"properties": {"z": {"properties": {"a": {}}}, "m": {}, "a": {}}}}}`
	for _, c := range []struct{ schema, data, want string }{
		{wrappedSchema, `{"rows":[{"a":null,"z":[1]},{"@x":"\t=1","z":true}]}`, "z,a,'@x\n[1],,\ntrue,,'\t=1\n"},
		{wrappedSchema, `{"rows":[]}`, "z,a\n"},
		{referring, `[{"a":"-4.50"}]`, "z,m,a\n,,-4.50\n"},
		{`{"properties": {"z": {}, "a": {}}}`, `{"a":1,"z":"b\u001b"}`, "z,a\nb,1\n"},
		{``, `["+A1",2]`, "value\n'+A1\n2\n"},
	} {
		var out strings.Builder
		if err := writeCSV(&out, []byte(c.data), []byte(c.schema)); err != nil || out.String() != c.want {
			t.Errorf("%s gave %q, %v; want %q", c.data, out.String(), err, c.want)
		}
	}
}

func FuzzCSVOfASchema(f *testing.F) {
	f.Add(wrappedSchema, `{"rows":[{"a":1}]}`)
	f.Add(`{"$ref": "#", "items": {`, `[null]`)
	f.Fuzz(func(t *testing.T, text, data string) {
		schema, err := readSchema("{" + strings.TrimPrefix(text, "{"))
		if err != nil || !json.Valid([]byte(data)) {
			return
		}
		if err := writeCSV(new(strings.Builder), []byte(data), schema); err != nil {
			t.Error(err)
		}
	})
}

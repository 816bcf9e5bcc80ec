package promise

import (
	"regexp"
	"strings"
	"testing"

	"go.yaml.in/yaml/v3"
)

func TestTheSettingsOnlyGrow(t *testing.T) {
	var facts []string
	setting := regexp.MustCompile(`\bLEGWORK_[A-Z_]*[A-Z]\b`)
	for path, source := range files(t, ".go") {
		if !strings.HasPrefix(path, "bench/") && !strings.Contains(path, "test") {
			facts = append(facts, setting.FindAllString(source, -1)...)
		}
	}
	var template struct {
		Parameters map[string]yaml.Node `yaml:"Parameters"`
		Outputs    map[string]yaml.Node `yaml:"Outputs"`
	}
	if err := yaml.Unmarshal([]byte(read(t, "template.yaml")), &template); err != nil {
		t.Fatal(err)
	}
	for name := range template.Parameters {
		facts = append(facts, "template.yaml takes "+name)
	}
	for name := range template.Outputs {
		facts = append(facts, "template.yaml gives "+name)
	}
	Keep(t, "testdata/settings.txt", facts)
}

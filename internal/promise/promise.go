// Package promise holds the checks that keep what a release offers and stores working in every later one.
// What is offered is written out as facts, one to a line, and a recorded fact must stay true.
package promise

import (
	"flag"
	"os"
	"slices"
	"strings"
	"testing"
)

var record = flag.Bool("record", false, "add new facts to the promised ones")

// Keep fails if a fact in the file is no longer true, or if a true one is not yet in it.
func Keep(t *testing.T, path string, facts []string) {
	t.Helper()
	text, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	promised := strings.FieldsFunc(string(text), func(r rune) bool { return r == '\n' || r == '\r' })
	for _, fact := range without(promised, facts) {
		t.Errorf("%s promises this, which is no longer true. Put it back, and add what is new beside it:\n%s", path, fact)
	}
	added := without(facts, promised)
	if len(added) == 0 {
		return
	}
	if !*record {
		t.Errorf("%s lacks these. If they are to hold in every later release, run make promise:\n%s", path, strings.Join(added, "\n"))
		return
	}
	all := slices.Sorted(slices.Values(append(promised, added...)))
	if err := os.WriteFile(path, []byte(strings.Join(all, "\n")+"\n"), 0o644); err != nil {
		t.Fatal(err)
	}
}

// without returns, sorted and once each, the facts that are not among the others.
func without(facts, others []string) []string {
	others = slices.Sorted(slices.Values(others))
	return slices.DeleteFunc(slices.Compact(slices.Sorted(slices.Values(facts))), func(fact string) bool {
		_, found := slices.BinarySearch(others, fact)
		return found
	})
}

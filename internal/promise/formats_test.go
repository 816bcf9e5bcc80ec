package promise

import (
	"crypto/sha256"
	"fmt"
	"io/fs"
	"os"
	"path"
	"regexp"
	"strings"
	"testing"
)

// A sample stands for data that users hold, so a change to the code may never be met by a change to the sample.
func TestEachStoredFormatKeepsASampleThatATestOpens(t *testing.T) {
	tests, project := files(t, "_test.go"), os.DirFS(root)
	var facts []string
	for _, link := range regexp.MustCompile(`\]\(\.\./([^)]*/testdata/[^)]+)\)`).FindAllStringSubmatch(read(t, "docs/formats.md"), -1) {
		sample := link[1]
		folder, name, _ := strings.Cut(sample, "/testdata/")
		opened := false
		for file, source := range tests {
			opened = opened || path.Dir(file) == folder && strings.Contains(source, name)
		}
		if !opened {
			t.Errorf("no test in %s names %s", folder, name)
		}
		err := fs.WalkDir(project, sample, func(file string, entry fs.DirEntry, err error) error {
			if err == nil && !entry.IsDir() {
				facts = append(facts, fmt.Sprintf("%s has the SHA-256 %x", file, sha256.Sum256([]byte(read(t, file)))))
			}
			return err
		})
		if err != nil {
			t.Error(err)
		}
	}
	Keep(t, "testdata/samples.txt", facts)
}

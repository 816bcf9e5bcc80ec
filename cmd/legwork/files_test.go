package main

import (
	"os"
	"path/filepath"
	"testing"
)

func TestAContextIsTheSameHoweverItIsSaved(t *testing.T) {
	path := filepath.Join(t.TempDir(), "me.txt")
	for _, saved := range []string{"ë\nb\n", "\uFEFFë\r\nb\r\n", "ë\rb\r", "\xff\xfe\xeb\x00\r\x00\n\x00b\x00"} {
		if err := os.WriteFile(path, []byte(saved), 0o600); err != nil {
			t.Fatal(err)
		}
		if got, err := readContext("@" + path); got != "ë\nb" || err != nil {
			t.Errorf("%q gave %q, %v", saved, got, err)
		}
	}
}

package main

import (
	"encoding/json"
	"fmt"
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

func TestALoginIsTheSameInEachFormOfCookieFile(t *testing.T) {
	const cookie = `{"name": "id", "value": "7", "domain": "a.example", "path": "/"}`
	path := filepath.Join(t.TempDir(), "login")
	for _, saved := range []string{`{"cookies": [` + cookie + `]}`, "\uFEFF[" + cookie + "]", "a.example\tFALSE\t/\tFALSE\t0\tid\t7\r\n"} {
		if err := os.WriteFile(path, []byte(saved), 0o600); err != nil {
			t.Fatal(err)
		}
		var got struct {
			Cookies []struct{ Name, Value, Domain string }
		}
		state, err := readLogin(path)
		if err != nil || json.Unmarshal(state, &got) != nil || fmt.Sprint(got.Cookies) != "[{id 7 a.example}]" {
			t.Errorf("%q gave %s, %v", saved, state, err)
		}
	}
}

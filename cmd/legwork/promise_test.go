package main

import (
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/legwork/legwork/internal/promise"
)

func wholeTree() *cobra.Command {
	root := rootCommand(&app{})
	root.InitDefaultHelpCmd()
	root.InitDefaultCompletionCmd()
	root.InitDefaultVersionFlag()
	return root
}

// Hidden commands count too, since the clients and running servers call them.
func TestTheCommandsAndFlagsOnlyGrow(t *testing.T) {
	var facts []string
	var add func(cmd *cobra.Command)
	add = func(cmd *cobra.Command) {
		name := cmd.CommandPath()
		facts = append(facts, name)
		for _, alias := range cmd.Aliases {
			facts = append(facts, name+" is also "+alias)
		}
		cmd.LocalFlags().VisitAll(func(flag *pflag.Flag) {
			facts = append(facts, fmt.Sprintf("%s --%s %s", name, flag.Name, flag.Value.Type()))
			if flag.Shorthand != "" {
				facts = append(facts, fmt.Sprintf("%s --%s is also -%s", name, flag.Name, flag.Shorthand))
			}
			if cmd.PersistentFlags().Lookup(flag.Name) != nil {
				facts = append(facts, fmt.Sprintf("%s --%s holds for its commands", name, flag.Name))
			}
		})
		for _, sub := range cmd.Commands() {
			add(sub)
		}
	}
	add(wholeTree())
	promise.Keep(t, "../../internal/promise/testdata/cli.txt", facts)
}

func TestTheManualNamesOnlyFlagsThatExist(t *testing.T) {
	pages, _ := filepath.Glob("../../docs/*.md")
	quoted, call := regexp.MustCompile(`"[^"\n]*"|'[^'\n]*'`), regexp.MustCompile("(?m)(?:^|`|bin/)legwork ([^`|#&>;\n]*)")
	root, checked := wholeTree(), 0
	for _, page := range append(pages, "../../README.md") {
		text, err := os.ReadFile(page)
		if err != nil {
			t.Fatal(err)
		}
		for _, line := range call.FindAllStringSubmatch(strings.ReplaceAll(string(text), "\\\n", ""), -1) {
			ours, _, _ := strings.Cut(quoted.ReplaceAllString(line[1], "TEXT"), " -- ")
			cmd, words, _ := root.Find(strings.Fields(ours))
			cmd.InitDefaultHelpFlag()
			for _, word := range words {
				flag, isFlag := strings.CutPrefix(word, "--")
				if flag, _, _ = strings.Cut(flag, "="); !isFlag || cmd.DisableFlagParsing {
					continue
				}
				if checked++; cmd.Flag(flag) == nil {
					t.Errorf("%s: %s has no --%s", page, cmd.CommandPath(), flag)
				}
			}
		}
	}
	if checked == 0 {
		t.Error("no command was found in the manual")
	}
}

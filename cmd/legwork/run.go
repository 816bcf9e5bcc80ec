package main

import (
	"context"
	"errors"
	"fmt"
	"net/url"
	"os"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/spf13/cobra"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/legwork/legwork/agent"
	"github.com/legwork/legwork/internal/engine"
	"github.com/legwork/legwork/planner"
)

// request is a task to start.
type request struct {
	id, goal string
	options  agent.Options
	secrets  map[string]string
}

func runCommand(a *app) *cobra.Command {
	return taskCommand(a, func(asked *request, args []string) error {
		asked.goal = strings.Join(args, " ")
		return nil
	})
}

// taskCommand returns a command that runs the task which read makes of its arguments.
func taskCommand(a *app, read func(asked *request, args []string) error) *cobra.Command {
	var asked request
	var secrets, totps []string
	var schema string
	cmd := &cobra.Command{
		Use:   "run [flags] TASK",
		Short: "Do a task",
		Example: `  legwork "Find the current Go release on go.dev"
  legwork run --url wiki.example.com --secret PASSWORD "Log in as ada with {{PASSWORD}} and list my drafts"`,
		RunE: func(cmd *cobra.Command, args []string) (err error) {
			for _, name := range []string{"max-steps", "max-seconds", "max-tokens", "max-dollars"} {
				if flag := cmd.Flags().Lookup(name); flag.Changed && flag.Value.String() == "0" {
					return fmt.Errorf("--%s is 0: choose a limit above that, or leave it out", name)
				}
			}
			if asked.secrets, err = readSecrets(secrets, totps); err != nil {
				return err
			}
			if asked.options.Context, err = readContext(asked.options.Context); err != nil {
				return err
			}
			if asked.options.Schema, err = readSchema(schema); err != nil {
				return err
			}
			if a.csv && schema == "" {
				return errors.New("--csv needs a --schema, which says what the columns are")
			}
			if err := read(&asked, args); err != nil {
				return err
			}
			return a.run(cmd.Context(), asked)
		},
	}
	flags := cmd.Flags()
	flags.StringVar(&asked.options.URL, "url", "", "the page to `START` on (default: an address in the task, else a search engine)")
	flags.StringVar(&asked.id, "id", "", "the task's `ID` (default: a random one)")
	flags.IntVar(&asked.options.MaxSteps, "max-steps", 0, "fail after `N` steps (LEGWORK_MAX_STEPS; default 40)")
	flags.StringVar(&asked.options.PlannerURL, "planner-url", "", "`URL` of a remote planner to use instead of a model (LEGWORK_PLANNER_URL)")
	flags.BoolVar(&asked.options.Headed, "headed", false, "show the local browser's window (LEGWORK_HEADED)")
	flags.StringArrayVar(&secrets, "secret", nil,
		"`NAME=VALUE` to type as {{NAME}} on the start page's site, unseen by the model; NAME@site for another; NAME alone reads $NAME (repeatable)")
	flags.StringArrayVar(&totps, "totp", nil, "`NAME=KEY`: like --secret, but {{NAME}} types the key's present one-time code (repeatable)")
	flags.StringVar(&asked.options.Context, "context", "", "your details for filling forms: `TEXT`, JSON or @FILE")
	flags.StringVar(&asked.options.Instruction, "instruction", "", "`TEXT` for the planner to keep to at every step (LEGWORK_INSTRUCTION)")
	flags.StringVar(&schema, "schema", "", "collect data that fits a JSON Schema, given as a `FILE` or as JSON")
	flags.BoolVar(&asked.options.Pause, "pause", false, "wait for you after each action")
	flags.StringVar((*string)(&asked.options.Consent), "consent", "", "`ANSWER` to cookie banners: reject, accept or leave (LEGWORK_CONSENT; default reject)")
	flags.StringVar((*string)(&asked.options.Vision), "vision", "", "`WHEN` the planner gets a screenshot: auto, always or never (LEGWORK_VISION; default auto)")
	flags.IntVar(&asked.options.Screenshots, "screenshots", 0, "show it the latest `N` screenshots (LEGWORK_SCREENSHOTS; default 1)")
	asked.options.Jitter = flags.Int("jitter", planner.DefaultJitter, "take a move within `N` pixels of the pointer for a click (LEGWORK_JITTER)")
	flags.IntVar(&asked.options.WaitMS, "wait-ms", 0, "pause for `N` milliseconds after each step (LEGWORK_WAIT_MS)")
	flags.StringVar(&asked.options.Profile, "profile", "", "start with the login saved as `NAME` by legwork login")
	flags.StringVar(&asked.options.Proxy, "proxy", "", "send the task's traffic through the proxy at `URL` (LEGWORK_PROXY)")
	flags.BoolVar(&asked.options.Stealth, "stealth", false, "hide the usual signs of a headless browser from pages (LEGWORK_STEALTH)")
	flags.IntVar(&asked.options.MaxSeconds, "max-seconds", 0, "fail after `N` seconds of work, waits aside (LEGWORK_MAX_SECONDS)")
	flags.IntVar(&asked.options.MaxTokens, "max-tokens", 0, "never use more than `N` tokens (LEGWORK_MAX_TOKENS)")
	flags.Float64Var(&asked.options.MaxDollars, "max-dollars", 0, "never spend more than this `AMOUNT` on models (LEGWORK_MAX_DOLLARS)")
	flags.StringArrayVar(&asked.options.Allow, "allow", nil, "reach only this `HOST` and its subdomains (repeatable; LEGWORK_ALLOW)")
	flags.BoolVar(&asked.options.StrictAllow, "strict-allow", false, "refuse a browser that cannot hold --allow between steps (LEGWORK_STRICT_ALLOW)")
	flags.BoolVar(&asked.options.Approve, "approve", false, "wait for you before each request that may change something (LEGWORK_APPROVE)")
	flags.BoolVar(&asked.options.ReadOnly, "read-only", false, "refuse each request that may change something")
	flags.BoolVar(&asked.options.Replay, "replay", false, "follow the recipe of an earlier run with no model, and keep one of this run (LEGWORK_REPLAY)")
	a.modelFlag(cmd)
	a.resultFlags(cmd)
	a.serverFlag(cmd)
	cmd.PreRunE = func(cmd *cobra.Command, _ []string) error {
		return a.fillFlags(cmd, "planner-url", "headed", "proxy", "stealth", "instruction", "consent", "vision", "screenshots", "jitter", "wait-ms",
			"max-steps", "max-seconds", "max-tokens", "max-dollars", "allow", "strict-allow", "replay", "approve")
	}
	return cmd
}

// fillFlags gives flags that the command line left out the values of their settings.
func (a *app) fillFlags(cmd *cobra.Command, names ...string) error {
	settings, err := a.settings()
	if err != nil {
		return err
	}
	for _, name := range names {
		flag := cmd.Flags().Lookup(name)
		setting := "LEGWORK_" + strings.ToUpper(strings.ReplaceAll(name, "-", "_"))
		value := settings.Get(setting)
		// A model named on the command line outranks a planner that is only a setting.
		if value == "" || flag.Changed || (name == "planner-url" && a.model != "") {
			continue
		}
		if flag.Value.Set(value) != nil {
			want := map[string]string{"int": "a whole number", "float64": "a number", "bool": "true or false"}[flag.Value.Type()]
			return fmt.Errorf("%s is %q: set it to %s, in the environment or in %s", setting, value, want, settings.Path())
		}
	}
	return nil
}

// readSecrets never quotes an argument, which may be a value whose name was forgotten.
func readSecrets(plain, totps []string) (map[string]string, error) {
	secrets := map[string]string{}
	for i, arg := range slices.Concat(plain, totps) {
		name, value, given := strings.Cut(arg, "=")
		if !given {
			variable, _, _ := strings.Cut(name, "@")
			value, given = os.LookupEnv(variable)
		}
		if !given {
			return nil, fmt.Errorf("secret %d has no value: write --secret NAME=VALUE, or --secret NAME with NAME exported", i+1)
		}
		if _, twice := secrets[name]; twice {
			return nil, fmt.Errorf("secret %d has the name of an earlier one: give each its own", i+1)
		}
		if i >= len(plain) && !strings.Contains(value, "://") {
			value = "otpauth://totp/key?secret=" + url.QueryEscape(value)
		}
		secrets[name] = value
	}
	return secrets, nil
}

func readContext(value string) (string, error) {
	if path, isFile := strings.CutPrefix(value, "@"); isFile {
		return readText(path)
	}
	return value, nil
}

func readSchema(value string) ([]byte, error) {
	if value == "" || strings.HasPrefix(strings.TrimSpace(value), "{") {
		return []byte(value), nil
	}
	text, err := readText(strings.TrimPrefix(value, "@"))
	return []byte(text), err
}

// readText reads a small file as any editor saves it.
func readText(path string) (string, error) {
	data, err := readFile(path, 128<<10)
	if err != nil {
		return "", err
	}
	data, _, err = transform.Bytes(unicode.BOMOverride(transform.Nop), data)
	text := strings.TrimSpace(strings.ReplaceAll(string(data), "\r\n", "\n"))
	if err != nil || text == "" || !utf8.ValidString(text) || strings.ContainsRune(text, 0) {
		return "", fmt.Errorf("%s is empty, or is not text in UTF-8: save it as that", path)
	}
	return text, nil
}

// run starts a task and sees it through.
func (a *app) run(ctx context.Context, asked request) error {
	if a.server != "" {
		return a.runOnServer(ctx, asked)
	}
	if a.model != "" {
		asked.options.Model = a.model
	}
	return a.withEngine(ctx, func(local *engine.Engine) error {
		task, err := local.Create(ctx, asked.id, asked.goal, asked.options, asked.secrets)
		if err != nil {
			return a.explain(asked.id, err)
		}
		fmt.Fprintf(a.stderr, "Task %s\n", task.ID)
		if task.Warning != "" {
			fmt.Fprintln(a.stderr, "Warning:", task.Warning)
		}
		return a.follow(ctx, local, task.ID)
	})
}

func resumeCommand(a *app) *cobra.Command {
	var retry, skip bool
	cmd := &cobra.Command{
		Use:   "resume [flags] ID",
		Short: "Carry on a task that was interrupted or waits for you",
		Args:  oneID,
		RunE: func(cmd *cobra.Command, args []string) error {
			var decision agent.Decision
			if retry {
				decision = agent.Retry
			} else if skip {
				decision = agent.Skip
			}
			return a.resume(cmd.Context(), args[0], decision)
		},
	}
	cmd.Flags().BoolVar(&retry, "retry", false, "the action in doubt did not take effect: let it be sent once more")
	cmd.Flags().BoolVar(&skip, "skip", false, "the action in doubt took effect: go on without repeating it")
	cmd.MarkFlagsMutuallyExclusive("retry", "skip")
	a.modelFlag(cmd)
	a.resultFlags(cmd)
	return cmd
}

func oneID(_ *cobra.Command, args []string) error {
	if len(args) != 1 {
		return errors.New("give the id of one task: legwork tasks lists them")
	}
	return nil
}

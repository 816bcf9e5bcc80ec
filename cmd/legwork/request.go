package main

import (
	"encoding/json"
	"errors"
	"fmt"
	"net/url"
	"os"
	"slices"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/legwork/legwork/agent"
	"github.com/legwork/legwork/internal/service"
	"github.com/legwork/legwork/planner"
)

// request is a task to start, as the command line describes it. Every command that starts
// tasks takes the same flags and settings, so that a guard in config.toml holds for them all.
type request struct {
	id, goal   string
	options    agent.Options
	secrets    map[string]string
	useSecrets []string
	notify     service.Notify
	// replay is nil if the user has not said, since batches and schedules then do.
	replay *bool
}

// taskFlags adds the flags that describe any task, and returns what completes asked from them.
// A flag whose help names a setting falls back on it.
func (a *app) taskFlags(cmd *cobra.Command, asked *request) (read func() error) {
	var secrets, totps []string
	flags, options := cmd.Flags(), &asked.options
	flags.StringVar(&options.URL, "url", "", "the page to `START` on (default: an address in the task, else a search engine)")
	flags.StringVar(&options.PlannerURL, "planner-url", "", "`URL` of a remote planner to use instead of a model (LEGWORK_PLANNER_URL)")
	flags.StringVar(&options.Context, "context", "", "your details for filling forms: `TEXT`, JSON or @FILE")
	flags.StringVar(&options.Instruction, "instruction", "", "`TEXT` for the planner to keep to at every step (LEGWORK_INSTRUCTION)")
	flags.BoolVar(&options.Replay, "replay", false,
		"follow the recipe of an earlier run with no model, and keep one of this run (LEGWORK_REPLAY; default true for batches and schedules)")

	flags.StringVar(&options.Profile, "profile", "", "start with the login saved as `NAME` by legwork login or legwork profiles set")
	flags.StringArrayVar(&secrets, "secret", nil,
		"`NAME=VALUE` to type as {{NAME}} on the start page's site, unseen by the model; NAME@site for another; NAME alone reads $NAME (repeatable)")
	flags.StringArrayVar(&totps, "totp", nil, "`NAME=KEY`: like --secret, but {{NAME}} types the key's present one-time code (repeatable)")
	flags.StringArrayVar(&asked.useSecrets, "use-secret", nil, "let the task type the secret stored as `NAME` by legwork secrets set (repeatable)")

	flags.StringArrayVar(&options.Allow, "allow", nil, "reach only this `HOST` and its subdomains (LEGWORK_ALLOW; repeatable)")
	flags.BoolVar(&options.StrictAllow, "strict-allow", false, "refuse a browser that cannot hold --allow between steps (LEGWORK_STRICT_ALLOW)")
	flags.BoolVar(&options.Approve, "approve", false, "wait for you before each request that may change something (LEGWORK_APPROVE)")
	flags.BoolVar(&options.ReadOnly, "read-only", false, "refuse each request that may change something (LEGWORK_READ_ONLY)")
	flags.BoolVar(&options.Pause, "pause", false, "wait for you after each action")
	flags.BoolVar(&options.Watch, "watch", false, "keep a screenshot of each step, for the dashboard (LEGWORK_WATCH)")

	flags.IntVar(&options.MaxSteps, "max-steps", 0, "fail a task after `N` steps (LEGWORK_MAX_STEPS; default 40)")
	flags.IntVar(&options.MaxSeconds, "max-seconds", 0, "fail a task after `N` seconds of work, waits aside (LEGWORK_MAX_SECONDS)")
	flags.IntVar(&options.MaxTokens, "max-tokens", 0, "never use more than `N` tokens on a task (LEGWORK_MAX_TOKENS)")
	flags.Float64Var(&options.MaxDollars, "max-dollars", 0, "never spend more than this `AMOUNT` on a task (LEGWORK_MAX_DOLLARS)")

	flags.StringVar((*string)(&options.Vision), "vision", "", "`WHEN` the planner gets a screenshot: auto, always or never (LEGWORK_VISION; default auto)")
	flags.IntVar(&options.Screenshots, "screenshots", 0, "show the planner the latest `N` screenshots (LEGWORK_SCREENSHOTS; default 1)")
	jitter := flags.Int("jitter", 0, fmt.Sprintf("take a move within `N` pixels of the pointer for a click (LEGWORK_JITTER; default %d)", planner.DefaultJitter))
	flags.IntVar(&options.WaitMS, "wait-ms", 0, "pause for `N` milliseconds after each step (LEGWORK_WAIT_MS)")
	flags.StringVar((*string)(&options.Consent), "consent", "", "`ANSWER` to cookie banners: reject, accept or leave (LEGWORK_CONSENT; default reject)")
	flags.StringVar(&options.Proxy, "proxy", "", "send the task's traffic through the proxy at `URL` (LEGWORK_PROXY)")
	flags.BoolVar(&options.Stealth, "stealth", false, "hide the usual signs of a headless browser from pages (LEGWORK_STEALTH)")

	var settable []string
	flags.VisitAll(func(flag *pflag.Flag) {
		if strings.Contains(flag.Usage, "("+settingOf(flag.Name)) {
			settable = append(settable, flag.Name)
		}
	})
	return func() (err error) {
		for _, name := range []string{"max-steps", "max-seconds", "max-tokens", "max-dollars"} {
			if flag := flags.Lookup(name); flag.Changed && flag.Value.String() == "0" {
				return fmt.Errorf("--%s is 0: choose a limit above that, or leave it out", name)
			}
		}
		if err := a.fillFlags(cmd, settable...); err != nil {
			return err
		}
		if flags.Changed("replay") {
			asked.replay = &options.Replay
		}
		if flags.Changed("jitter") {
			options.Jitter = jitter
		}
		if asked.secrets, err = readSecrets(secrets, totps); err != nil {
			return err
		}
		options.Context, err = readContext(options.Context)
		return err
	}
}

// goalFlags is taskFlags for a task whose goal is known, and which can therefore have a schema.
func (a *app) goalFlags(cmd *cobra.Command, asked *request) (read func() error) {
	readTask := a.taskFlags(cmd, asked)
	schema := cmd.Flags().String("schema", "", "collect data that fits a JSON Schema, given as a `FILE` or as JSON")
	return func() (err error) {
		if a.csv && *schema == "" {
			return errors.New("--csv needs a --schema, which says what the columns are")
		}
		if asked.options.Schema, err = readSchema(*schema); err != nil {
			return err
		}
		return readTask()
	}
}

// notifyFlags are for tasks of the service, which sends the notices.
func (r *request) notifyFlags(cmd *cobra.Command) {
	flags := cmd.Flags()
	flags.StringVar(&r.notify.Webhook, "webhook", "", "tell this `URL` when a task ends or waits, signed with LEGWORK_WEBHOOK_SECRET")
	flags.BoolVar(&r.notify.Topic, "topic", false, "publish the same to the deployment's SNS topic")
}

// requestFlags adds the flags of a task that goes through /v1, and returns what reads them.
func (a *app) requestFlags(cmd *cobra.Command) func(goal []string) (service.Request, error) {
	var asked request
	read := a.goalFlags(cmd, &asked)
	asked.notifyFlags(cmd)
	return func(goal []string) (service.Request, error) {
		if err := read(); err != nil {
			return service.Request{}, err
		}
		asked.goal = strings.Join(goal, " ")
		return asked.forService()
	}
}

// standingFlags is requestFlags for every task of a conversation or an MCP client.
func (a *app) standingFlags(cmd *cobra.Command) func() (service.Request, error) {
	var asked request
	read := a.taskFlags(cmd, &asked)
	asked.notifyFlags(cmd)
	return func() (service.Request, error) {
		if err := read(); err != nil {
			return service.Request{}, err
		}
		return asked.forService()
	}
}

// forService relies on a request's fields having the names of the options. It fails for an option that has none.
func (r *request) forService() (service.Request, error) {
	converted := service.Request{ID: r.id, Goal: r.goal, Secrets: r.secrets, UseSecrets: r.useSecrets, Notify: r.notify, Replay: r.replay}
	options, err := json.Marshal(r.options)
	if err == nil {
		err = service.DecodeStrictly(options, &converted)
	}
	return converted, err
}

func settingOf(flag string) string {
	return "LEGWORK_" + strings.ToUpper(strings.ReplaceAll(flag, "-", "_"))
}

// fillFlags gives flags that the command line left out the values of their settings.
func (a *app) fillFlags(cmd *cobra.Command, names ...string) error {
	settings, err := a.settings()
	if err != nil {
		return err
	}
	for _, name := range names {
		flag, setting := cmd.Flags().Lookup(name), settingOf(name)
		value := settings.Get(setting)
		// A model named on the command line outranks a planner that is only a setting.
		if value == "" || flag.Changed || (name == "planner-url" && a.model != "") {
			continue
		}
		if cmd.Flags().Set(name, value) != nil {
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

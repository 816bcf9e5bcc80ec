package agent

import (
	"cmp"
	"encoding/json"
	"math"
	"net/url"
	"slices"
)

const (
	defaultMaxSteps = 40
	mostSteps       = 1000
	mostSeconds     = 7 * 24 * 3600
	maxBriefing     = 24 << 10
	maxModel        = 256
)

// Options are what the user chose when creating a task. They hold for every step.
type Options struct {
	// URL is the page to start on.
	URL string `json:"url,omitempty"`
	// Model is provider/name.
	Model string `json:"model,omitempty"`
	// PlannerURL is a remote planner, used instead of a model.
	PlannerURL string `json:"planner_url,omitempty"`
	// Headed shows the browser's window, if the browser is a local one.
	Headed bool `json:"headed,omitempty"`
	// Profile names a saved login. Whoever creates the task looks it up, for [Worker.SetProfile].
	Profile string `json:"profile,omitempty"`
	// Proxy carries the task's traffic, as in socks5://host:1080.
	Proxy string `json:"proxy,omitempty"`
	// Stealth runs the worker's StealthScript in each page.
	Stealth bool `json:"stealth,omitempty"`

	// Instruction is standing guidance, and Context the user's details for filling forms, as JSON or text.
	Instruction string `json:"instruction,omitempty"`
	Context     string `json:"context,omitempty"`
	// Schema is a JSON Schema for data that the task must collect.
	Schema json.RawMessage `json:"schema,omitempty"`
	// Pause makes the task wait for a person after each action.
	Pause   bool    `json:"pause,omitempty"`
	Consent Consent `json:"consent,omitempty"`
	// Replay does the task by a recipe where one fits, and keeps a recipe of it when it is done.
	Replay bool `json:"replay,omitempty"`
	// Dispatch is the booster's sentinel line for a skill to run, whatever the goal says.
	Dispatch string `json:"dispatch,omitempty"`

	// Watch keeps a screenshot of each step, for people.
	Watch bool `json:"watch,omitempty"`

	Vision Vision `json:"vision,omitempty"`
	// Screenshots is how many of the latest steps' pictures a planner gets with one. Zero means 1.
	Screenshots int `json:"screenshots,omitempty"`
	// Jitter is how near to the pointer, in pixels, the vision planner's move counts as a click. Nil means 5.
	Jitter *int `json:"jitter,omitempty"`
	// WaitMS is a pause after each step, for a page that goes on drawing once it has come to rest.
	WaitMS int `json:"wait_ms,omitempty"`

	// The budgets cover the task and its children. Zero means 40 steps, and no other limit.
	MaxSteps   int     `json:"max_steps,omitempty"`
	MaxSeconds int     `json:"max_seconds,omitempty"`
	MaxTokens  int     `json:"max_tokens,omitempty"`
	MaxDollars float64 `json:"max_dollars,omitempty"`

	// Allow lists the only hosts that the task may reach, each with its subdomains. A host may have a port.
	Allow []string `json:"allow,omitempty"`
	// StrictAllow refuses the task if its browser cannot hold that list between steps.
	StrictAllow bool `json:"strict_allow,omitempty"`
	// Approve makes the task wait for a person before each request that may change something.
	Approve bool `json:"approve,omitempty"`
	// ReadOnly refuses those requests instead.
	ReadOnly bool `json:"read_only,omitempty"`
}

// check completes the options of a new task, or returns an ErrInvalid.
func (o *Options) check(goal string) (err error) {
	switch {
	case o.MaxSteps < 0 || o.MaxSteps > mostSteps:
		return invalid("the step limit is %d: choose one from 1 to %d", o.MaxSteps, mostSteps)
	case o.MaxSeconds < 0 || o.MaxSeconds > mostSeconds:
		return invalid("the time limit is %d seconds: choose one from 1 to %d", o.MaxSeconds, mostSeconds)
	case o.MaxTokens < 0 || !(o.MaxDollars >= 0) || math.IsInf(o.MaxDollars, 0):
		return invalid("a limit on tokens or dollars must be a number above zero")
	case o.PlannerURL != "" && (o.MaxTokens > 0 || o.MaxDollars > 0):
		return invalid("Legwork cannot see what a remote planner spends: limit its steps or time instead of tokens or dollars")
	case len(o.Model) > maxModel:
		return invalid("the model's name is longer than %d bytes: give it as provider/name", maxModel)
	case jsonSize(o.Instruction+o.Context)-len(`""`) > maxBriefing:
		return invalid("the instruction and the context are too long: shorten them to %d KB together", maxBriefing>>10)
	case !slices.Contains([]Consent{"", RejectCookies, AcceptCookies, LeaveBanners}, o.Consent):
		return invalid("%q is no way to answer cookie banners: say reject, accept or leave", clip(string(o.Consent), 40))
	case len(o.Dispatch) > maxGoal:
		return invalid("the skill's arguments are too long: shorten them to %d KB", maxGoal>>10)
	case len(o.Profile) > maxName:
		return invalid("the profile's name is longer than %d bytes", maxName)
	case o.Proxy != "" && !isProxy(o.Proxy):
		return invalid("the proxy must look like http://host:3128 or socks5://host:1080, with no user name or password")
	}
	if err := o.checkSight(); err != nil {
		return err
	}
	if len(o.Schema) == 0 {
		o.Schema = nil
	} else if _, err := compileSchema(o.Schema); err != nil {
		return invalid("the schema cannot be used: %s", clip(err.Error(), maxNote))
	}
	o.MaxSteps = cmp.Or(o.MaxSteps, defaultMaxSteps)
	if o.PlannerURL, err = webURL("planner URL", o.PlannerURL); err != nil {
		return err
	}
	if o.URL, err = webURL("start URL", cmp.Or(o.URL, namedURL(goal))); err != nil {
		return err
	}
	return o.checkAllow()
}

func isProxy(address string) bool {
	parsed, err := url.Parse(address)
	return err == nil && len(address) < maxModel && slices.Contains([]string{"http", "https", "socks4", "socks5"}, parsed.Scheme) &&
		address == parsed.Scheme+"://"+parsed.Host && hostPattern.MatchString(parsed.Host)
}

// gatesWrites reports whether requests that may change something are held back.
func (o *Options) gatesWrites() bool { return o.Approve || o.ReadOnly }

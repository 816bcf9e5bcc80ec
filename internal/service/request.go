package service

import (
	"context"
	"encoding/json"
	"maps"
	"slices"

	"github.com/legwork/legwork/agent"
)

// Request asks for a task. It names no model, since the server's key could then be sent
// to another provider.
type Request struct {
	Goal       string `json:"goal" example:"Find the current Go release on go.dev" doc:"What to do, in plain words."`
	ID         string `json:"id,omitempty" doc:"Up to 64 letters, digits, - and _. Give one to make the request safe to repeat."`
	URL        string `json:"url,omitempty" doc:"The page to start on."`
	PlannerURL string `json:"planner_url,omitempty" doc:"A remote planner, instead of a model."`
	Proxy      string `json:"proxy,omitempty" doc:"Carries the task's traffic, as in socks5://host:1080."`
	Stealth    bool   `json:"stealth,omitempty" doc:"Hide the usual signs of a headless browser from pages."`

	Instruction string          `json:"instruction,omitempty" doc:"Standing guidance for the planner."`
	Context     string          `json:"context,omitempty" doc:"Your details for filling forms, as JSON or text."`
	Schema      json.RawMessage `json:"schema,omitempty" doc:"A JSON Schema for data that the task must collect."`
	Pause       bool            `json:"pause,omitempty" doc:"Wait for a resume after each action."`
	Consent     agent.Consent   `json:"consent,omitempty" enum:"reject,accept,leave" doc:"What to do with cookie banners. The default is reject."`
	Replay      *bool           `json:"replay,omitempty" doc:"Follow the recipe of an earlier run with no planner, and keep one of this run. The default is true for a schedule, else false."`

	Watch bool `json:"watch,omitempty" doc:"Keep a screenshot of each step, for people."`

	Vision      agent.Vision `json:"vision,omitempty" enum:"auto,always,never" doc:"When the planner gets a screenshot. The default is auto."`
	Screenshots int          `json:"screenshots,omitempty" doc:"How many of the latest screenshots it gets. The default is 1."`
	Jitter      *int         `json:"jitter,omitempty" doc:"A move that ends within this many pixels of the pointer is a click. The default is 5."`
	WaitMS      int          `json:"wait_ms,omitempty" doc:"A pause after each step."`

	MaxSteps   int     `json:"max_steps,omitempty" doc:"The task fails after this many steps. The default is 40."`
	MaxSeconds int     `json:"max_seconds,omitempty" doc:"A limit on the time spent in steps."`
	MaxTokens  int     `json:"max_tokens,omitempty" doc:"A limit on the model's tokens, in and out."`
	MaxDollars float64 `json:"max_dollars,omitempty" doc:"A limit on the model's estimated cost."`

	Allow       []string `json:"allow,omitempty" doc:"The only hosts that the task may reach, each with its subdomains."`
	StrictAllow bool     `json:"strict_allow,omitempty" doc:"Fail the task if its browser cannot hold that list between steps."`
	Approve     bool     `json:"approve,omitempty" doc:"Wait for a person before each request that may change something."`
	ReadOnly    bool     `json:"read_only,omitempty" doc:"Refuse those requests instead."`

	Secrets    map[string]string `json:"secrets,omitempty" doc:"Values that the planner can type as {{NAME}}, and never sees. A key is NAME, for the start page's site, or NAME@site."`
	UseSecrets []string          `json:"use_secrets,omitempty" maxItems:"20" doc:"Names of stored secrets, each of which goes only to its own site."`
	Profile    string            `json:"profile,omitempty" doc:"The name of a stored login to start with."`
	Notify     Notify            `json:"notify,omitzero" required:"false"`

	// Chat is set for a turn of a conversation.
	Chat *agent.Chat `json:"-"`
	// dispatch is set by [Service.Dispatch].
	dispatch string
}

// options names each field, so that no option of a local task becomes a stranger's by accident.
func (r Request) options() agent.Options {
	return agent.Options{
		URL: r.URL, PlannerURL: r.PlannerURL, Proxy: r.Proxy, Stealth: r.Stealth, Profile: r.Profile,
		Instruction: r.Instruction, Context: r.Context, Schema: r.Schema, Pause: r.Pause, Consent: r.Consent,
		Vision: r.Vision, Screenshots: r.Screenshots, Jitter: r.Jitter, WaitMS: r.WaitMS, Watch: r.Watch,
		Replay: r.Replay != nil && *r.Replay, Dispatch: r.dispatch,
		MaxSteps: r.MaxSteps, MaxSeconds: r.MaxSeconds, MaxTokens: r.MaxTokens, MaxDollars: r.MaxDollars,
		Allow: r.Allow, StrictAllow: r.StrictAllow, Approve: r.Approve, ReadOnly: r.ReadOnly,
	}
}

// digest leaves out the values of secrets, which could be guessed from it.
func (r Request) digest() string {
	names := slices.Sorted(maps.Keys(r.Secrets))
	if r.Secrets = nil; len(names) > 0 {
		r.Goal, r.Instruction, r.Context = "", "", "" // They may quote one.
	}
	return digest([]any{r, names})
}

// check returns the task that a request asks for, without its secrets and login.
func (s *Service) check(ctx context.Context, request Request) (*agent.Task, error) {
	task, err := agent.NewTask(request.ID, request.Goal, request.options())
	if err != nil {
		return nil, err
	}
	task.Chat = request.Chat
	return task, s.checkNotify(ctx, request.Notify)
}

// Rehearse returns the error that submitting a request would, and stores nothing.
func (s *Service) Rehearse(ctx context.Context, request Request) error {
	trial, err := s.check(ctx, request)
	if err != nil {
		return err
	}
	return s.Vaults().Equip(ctx, &agent.Worker{Store: discard{}, Sealer: discard{}}, trial, request.UseSecrets, request.Secrets)
}

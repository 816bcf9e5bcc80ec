// Package engine runs tasks on this machine. It calls the same step as the cloud does,
// in a loop, with a local store, a key file and a local or remote browser.
package engine

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"strconv"
	"time"

	"github.com/aws/aws-sdk-go-v2/aws"
	awsconfig "github.com/aws/aws-sdk-go-v2/config"
	"github.com/go-rod/stealth"

	"github.com/legwork/legwork/agent"
	"github.com/legwork/legwork/compressor"
	"github.com/legwork/legwork/internal/config"
	"github.com/legwork/legwork/internal/model"
	"github.com/legwork/legwork/internal/provider"
	"github.com/legwork/legwork/internal/records"
	recordstore "github.com/legwork/legwork/internal/records/sqlite"
	"github.com/legwork/legwork/internal/replay"
	"github.com/legwork/legwork/internal/siterules"
	"github.com/legwork/legwork/internal/skill"
	"github.com/legwork/legwork/internal/store/sqlite"
)

// Options are what a program adds to the user's settings. All are optional.
type Options struct {
	// Planner replaces the model or remote planner that a task's options name.
	Planner  func(*agent.Task) (agent.Planner, error)
	Progress func(agent.Event)
	// Keeper is a command that passes its further arguments to [Keep]. Without one, a
	// browser left by a crash runs until a later engine closes.
	Keeper []string
}

// Engine is safe for concurrent use, and several processes may share one home folder.
type Engine struct {
	worker   *agent.Worker
	store    *sqlite.Store
	records  *recordstore.Store
	skills   *skill.Set
	browsers *browsers
	presence *presence
}

// Open opens the store in the settings' home folder. It starts no browser.
func Open(ctx context.Context, settings *config.Config, options Options) (*Engine, error) {
	browsers, err := newBrowsers(settings, options.Keeper)
	if err != nil {
		return nil, err
	}
	viewBudget, err := strconv.Atoi(cmp.Or(settings.Get("LEGWORK_VIEW_BUDGET"), "0"))
	if err != nil || viewBudget < 0 {
		return nil, fmt.Errorf("LEGWORK_VIEW_BUDGET is %q: set it to a number of tokens, such as 2000", settings.Get("LEGWORK_VIEW_BUDGET"))
	}
	rules, err := siterules.Load(settings.Home)
	if err != nil {
		return nil, err
	}
	currentRules := func() []compressor.SiteRule {
		if latest, err := siterules.Load(settings.Home); err == nil {
			return latest
		}
		return rules // A file that is being edited must not fail a task.
	}
	skills, err := skill.Load(settings.Home)
	if err != nil {
		return nil, err
	}
	store, err := sqlite.Open(ctx, settings.Home)
	if err != nil {
		return nil, err
	}
	kept, err := recordstore.Open(ctx, settings.Home)
	if err != nil {
		return nil, errors.Join(err, store.Close())
	}
	presence, err := announce(filepath.Join(settings.Home, "workers"))
	if err != nil {
		return nil, errors.Join(unwritable(err), kept.Close(), store.Close())
	}
	if options.Planner == nil {
		options.Planner = func(task *agent.Task) (agent.Planner, error) { return model.NewPlanner(task.Options, settings.Get) }
	}
	e := &Engine{store: store, records: kept, skills: skills, browsers: browsers, presence: presence, worker: &agent.Worker{
		Store: store, Browsers: browsers, Sealer: keyFile(filepath.Join(settings.Home, "key")),
		Planner: options.Planner, Progress: options.Progress, SearchURL: settings.Get("LEGWORK_SEARCH_URL"), StealthScript: stealth.JS,
		Shortcut:  skills.Shortcuts(replay.NewLibrary(kept)),
		SiteRules: currentRules, OwnAddresses: presence.addresses(), ViewBudget: viewBudget, Name: presence.name, Dead: presence.dead,
	}}
	if settings.Get("LEGWORK_BROWSER_PROVIDER") != "" {
		e.worker.Browsers, err = provider.Open(provider.Config{
			Setting: settings.Get, Tasks: store, Records: kept,
			AWS: func() (aws.Config, error) { return awsconfig.LoadDefaultConfig(ctx) },
		})
		if err != nil {
			return nil, errors.Join(err, e.Close())
		}
	}
	return e, nil
}

func unwritable(err error) error {
	return fmt.Errorf("%w: set LEGWORK_HOME to a folder that you can write to", err)
}

// Close also quits the local browser, unless another process or an unfinished task needs it.
func (e *Engine) Close() error {
	return errors.Join(e.browsers.close(), e.presence.leave(), e.records.Close(), e.store.Close())
}

// Create stores a new task. Its arguments are those of [agent.NewTask] and [agent.Task.SetSecrets].
func (e *Engine) Create(ctx context.Context, id, goal string, options agent.Options, secrets map[string]string) (*agent.Task, error) {
	task, err := agent.NewTask(id, goal, options)
	if err != nil {
		return nil, err
	}
	if err := task.SetSecrets(ctx, e.worker.Sealer, secrets); err != nil {
		return nil, err
	}
	if err := e.worker.Admit(task); err != nil {
		return nil, err
	}
	if err := e.vault().LogIn(ctx, e.worker, task); err != nil {
		return nil, err
	}
	if err := e.store.Create(ctx, task); err != nil {
		if login := task.State.Checkpoint; login != "" {
			err = errors.Join(err, e.store.DeleteFile(ctx, task.ID, login))
		}
		return nil, err
	}
	return task, nil
}

// Get returns a task. One whose process has died is reported as Queued.
func (e *Engine) Get(ctx context.Context, id string) (*agent.Task, error) {
	task, err := e.store.Get(ctx, id)
	if err == nil {
		e.noteInterruption(ctx, task)
	}
	return task, err
}

// List is [agent.Store.List], with each task as Get reports it.
func (e *Engine) List(ctx context.Context, cursor string, limit int) ([]*agent.Task, string, error) {
	tasks, next, err := e.store.List(ctx, cursor, limit)
	for _, task := range tasks {
		e.noteInterruption(ctx, task)
	}
	return tasks, next, err
}

// betweenSteps is longer than a live task goes without a lease.
const betweenSteps = 5 * time.Second

func (e *Engine) noteInterruption(ctx context.Context, task *agent.Task) {
	if task.Status != agent.Running || slices.ContainsFunc(task.Summary().Children, func(id string) bool {
		child, err := e.Get(ctx, id)
		return err == nil && child.Status == agent.Running
	}) {
		return
	}
	holder, held := task.Holder()
	if (held && e.presence.dead(holder)) || (!held && time.Since(task.Updated) > betweenSteps) {
		markInterrupted(task)
	}
}

func markInterrupted(task *agent.Task) {
	if task.Status == agent.Running {
		task.Status, task.Reason = agent.Queued, "Interrupted."
	}
}

// Stop is [agent.Worker.Stop].
func (e *Engine) Stop(ctx context.Context, id string) (*agent.Task, error) {
	return e.worker.Stop(ctx, id)
}

// Decide is [agent.Worker.Decide].
func (e *Engine) Decide(ctx context.Context, id string, decision agent.Decision) (*agent.Task, error) {
	return e.worker.Decide(ctx, id, decision)
}

// Tell is [agent.Worker.Tell].
func (e *Engine) Tell(ctx context.Context, id, text string) (*agent.Task, error) {
	return e.worker.Tell(ctx, id, text)
}

// Report is [agent.Worker.Report], with the path of each file.
func (e *Engine) Report(ctx context.Context, task *agent.Task) (agent.Summary, error) {
	summary, err := e.worker.Report(ctx, task)
	summary.Files = slices.Clone(summary.Files)
	for i, file := range summary.Files {
		summary.Files[i].Path = filepath.Join(e.store.Folder(task.ID), file.Key)
	}
	return summary, err
}

// Worker returns the worker that takes the engine's steps.
func (e *Engine) Worker() *agent.Worker { return e.worker }

// Serves keeps tasks away from an address at which this process listens: its own, and those of
// each process that opens this home later. Call it before any task runs.
func (e *Engine) Serves(address string) error {
	e.worker.OwnAddresses = append(e.worker.OwnAddresses, address)
	return e.presence.publish(address)
}

// Skills returns the bundled skills and the user's.
func (e *Engine) Skills() *skill.Set { return e.skills }

// Store returns the engine's store.
func (e *Engine) Store() *sqlite.Store { return e.store }

// Records returns the store of what outlives a task, such as logins and schedules.
func (e *Engine) Records() records.Store { return e.records }

// Folder returns the folder that holds the log of a task's steps.
func (e *Engine) Folder(id string) string { return filepath.Join(e.store.Folder(id), "steps") }

// lastingError is a fault that no retry cures.
type lastingError struct{ error }

func (lastingError) Is(target error) bool { return target == agent.ErrInvalid }

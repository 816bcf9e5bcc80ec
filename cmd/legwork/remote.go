package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"os"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/legwork/legwork/agent"
	"github.com/legwork/legwork/internal/api"
	"github.com/legwork/legwork/internal/client"
	"github.com/legwork/legwork/internal/engine"
	"github.com/legwork/legwork/internal/gbrow"
	"github.com/legwork/legwork/internal/service"
	"github.com/legwork/legwork/internal/service/local"
)

// connector gives a command a /v1 API for the length of a call. With workers above 0, a
// local one also runs that many of the tasks that it is given at once.
type connector func(ctx context.Context, workers int, use func(*client.Client) error) error

// locally is the connector of this machine's own store.
func (a *app) locally(ctx context.Context, workers int, use func(*client.Client) error) error {
	settings, err := a.settings()
	if err != nil {
		return err
	}
	return a.withEngine(ctx, func(tasks *engine.Engine) error {
		server, err := local.Open(settings, tasks)
		if err != nil {
			return err
		}
		tasks.Worker().Progress, server.Concurrency = nil, workers
		working, stop := context.WithCancel(ctx)
		stopped := make(chan struct{})
		go func() {
			defer close(stopped)
			server.Work(working)
		}()
		if err = use(client.Of(server.Handler)); err == nil {
			server.Settle(ctx)
		}
		stop()
		<-stopped
		return err
	})
}

// remote is the commands that drive a server.
type remote struct {
	*app
	server string
}

func remoteCommand(a *app) *cobra.Command {
	r := &remote{app: a}
	cmd := &cobra.Command{
		Use: "remote", Short: "Drive a deployment or a legwork serve, through its API",
		Long: "These commands act on the server at LEGWORK_SERVER, with the token in LEGWORK_TOKEN.",
	}
	cmd.PersistentFlags().StringVar(&r.server, "server", "", "the server's `URL` (LEGWORK_SERVER)")
	cmd.AddCommand(r.runCommand(), r.tasksCommand(), r.fileCommand(), batchOn(a, r.connect), schedulesOn(a, r.connect), secretsOn(a, r.connect), profilesOn(a, r.connect), recipesOn(a, r.connect))
	cmd.AddCommand(
		r.taskCommand("status ID", "Show a task", http.MethodGet, "", nil),
		r.taskCommand("stop ID", "End a task for good", http.MethodPost, "/stop", nil),
		r.taskCommand("approve ID", "Let a task commit what it asks about", http.MethodPost, "/approve", nil),
		r.taskCommand("deny ID", "Refuse what a task asks about", http.MethodPost, "/deny", nil),
		r.taskCommand("retry ID", "Let an action in doubt be sent once more", http.MethodPost, "/resume", map[string]string{"decision": "retry"}),
		r.taskCommand("skip ID", "Say that an action in doubt took effect", http.MethodPost, "/resume", map[string]string{"decision": "skip"}),
		r.taskCommand("resume ID", "Carry on a task that is paused or interrupted", http.MethodPost, "/resume", nil),
		r.taskCommand("tell ID TEXT", "Give a task a further instruction", http.MethodPost, "/tell", nil),
		r.taskCommand("answer ID TEXT", "Answer a task's question", http.MethodPost, "/answer", nil),
		r.followCommand(),
	)
	return cmd
}

func (r *remote) connect(_ context.Context, _ int, use func(*client.Client) error) error {
	settings, err := r.settings()
	if err != nil {
		return err
	}
	address := cmp.Or(r.server, settings.Get("LEGWORK_SERVER"))
	if address == "" {
		return errors.New("no server is named: set LEGWORK_SERVER to the stack's ApiUrl, and LEGWORK_TOKEN to its token")
	}
	// A server that was started here with no token has made one up.
	stateFile, _ := gbrow.FindStateFile()
	server, err := client.New(address, cmp.Or(settings.Get("LEGWORK_TOKEN"), stateFile.TokenOf(address)))
	if err != nil {
		return err
	}
	return use(server)
}

// call returns a command's RunE, which has a client to use.
func (connect connector) call(use func(ctx context.Context, server *client.Client, args []string) error) func(*cobra.Command, []string) error {
	return func(cmd *cobra.Command, args []string) error {
		return connect(cmd.Context(), 0, func(server *client.Client) error { return use(cmd.Context(), server, args) })
	}
}

// requestFlags adds the flags that describe a task, and returns what reads them.
func requestFlags(cmd *cobra.Command) func(goal []string) (service.Request, error) {
	var flagged service.Request
	var secrets []string
	var file string
	flags := cmd.Flags()
	flags.StringVar(&file, "options", "", "JSON `FILE` with any fields of the API's request; flags outrank it")
	flags.StringVar(&flagged.URL, "url", "", "the page to `START` on")
	flags.IntVar(&flagged.MaxSteps, "max-steps", 0, "fail after `N` steps")
	flags.StringVar(&flagged.PlannerURL, "planner-url", "", "`URL` of a remote planner to use instead of a model")
	flags.StringArrayVar(&flagged.Allow, "allow", nil, "a `HOST` that the task may reach, which shuts out all others (repeatable)")
	flags.StringArrayVar(&secrets, "secret", nil, "`NAME=VALUE` to type as {{NAME}}; NAME alone reads $NAME (repeatable)")
	flags.StringArrayVar(&flagged.UseSecrets, "use-secret", nil, "`NAME` of a stored secret (repeatable)")
	flags.BoolVar(&flagged.Approve, "approve", false, "wait for a person before each request that may change something")
	flags.BoolVar(&flagged.ReadOnly, "read-only", false, "refuse those requests")
	flags.StringVar(&flagged.Profile, "profile", "", "`NAME` of a stored login")
	flags.StringVar(&flagged.Notify.Webhook, "webhook", "", "`URL` that hears when the task ends or waits")
	flags.BoolVar(&flagged.Notify.Topic, "topic", false, "publish the same to the deployment's SNS topic")
	replay := flags.Bool("replay", false, "follow and keep recipes; batches and schedules do unless given --replay=false")
	return func(goal []string) (request service.Request, err error) {
		if file != "" {
			content, err := os.ReadFile(file)
			if err != nil {
				return request, err
			}
			if err := service.DecodeStrictly(content, &request); err != nil {
				return request, fmt.Errorf("%s: %w", file, err)
			}
		}
		if flagged.Secrets, err = readSecrets(secrets, nil); err != nil {
			return request, err
		}
		if flags.Changed("replay") {
			flagged.Replay = replay
		}
		flagged.Goal = strings.Join(goal, " ")
		return request.With(flagged)
	}
}

func (r *remote) runCommand() *cobra.Command {
	var id string
	var detach bool
	cmd := &cobra.Command{Use: "run [flags] TASK", Short: "Start a task, and follow it"}
	read := requestFlags(cmd)
	cmd.Flags().StringVar(&id, "id", "", "the task's `ID`; a second run with it starts nothing new")
	cmd.Flags().BoolVar(&detach, "detach", false, "print the task's id and return at once")
	r.jsonFlag(cmd)
	cmd.RunE = connector(r.connect).call(func(ctx context.Context, server *client.Client, args []string) error {
		request, err := read(args)
		if err != nil {
			return err
		}
		request.ID = cmp.Or(id, request.ID)
		task, _, err := server.Create(ctx, request)
		switch {
		case err != nil:
			return err
		case detach && r.json:
			return r.printJSON(task)
		case detach:
			_, err = fmt.Fprintln(r.stdout, task.ID)
			return err
		}
		fmt.Fprintf(r.stderr, "Task %s\n", task.ID)
		return r.follow(ctx, server, task.ID)
	})
	return cmd
}

func (r *remote) followCommand() *cobra.Command {
	cmd := &cobra.Command{Use: "follow ID", Short: "Show a task's steps until it ends or waits", Args: oneID}
	r.jsonFlag(cmd)
	cmd.RunE = connector(r.connect).call(func(ctx context.Context, server *client.Client, args []string) error {
		return r.follow(ctx, server, args[0])
	})
	return cmd
}

func (r *remote) follow(ctx context.Context, server *client.Client, id string) error {
	task, err := server.Follow(ctx, id, 0, func(event service.Event) {
		r.showProgress(agent.Event{Step: event.Step, URL: event.URL, Title: event.Title})
		for _, notice := range event.Notices {
			r.showProgress(agent.Event{Notice: notice})
		}
		for _, record := range event.Records {
			r.showProgress(agent.Event{Record: &record})
		}
	})
	if ctx.Err() != nil {
		fmt.Fprintf(r.stderr, "\nThe task goes on. To see how: legwork remote follow %s\n", id)
		return exitInterrupted
	}
	if err == nil {
		err = r.show(task)
	}
	switch {
	case err != nil || task.Status == agent.Done:
		return err
	case task.Status == agent.Waiting:
		return exitWaiting
	}
	return exitFailed
}

// show prints the answer on stdout, and the rest on stderr.
func (r *remote) show(task agent.Summary) error {
	if err := r.printResult(task, nil); err != nil || r.json {
		return err
	}
	for i, file := range task.Files {
		task.Files[i].Path = file.Name
	}
	fmt.Fprint(r.stderr, findings(task))
	if task.Reason != "" {
		fmt.Fprintln(r.stderr, printable(reason(task)))
	}
	if task.Status == agent.Waiting {
		fmt.Fprintln(r.stderr, "legwork remote --help lists the ways to answer.")
	}
	fmt.Fprintf(r.stderr, "Task %s is %s: %s\n", task.ID, task.Status, cost(task))
	return nil
}

// taskCommand makes one call about a task. If its usage names a TEXT, that is the body.
func (r *remote) taskCommand(use, short, method, path string, body any) *cobra.Command {
	cmd := &cobra.Command{Use: use, Short: short, Args: oneID}
	if strings.HasSuffix(use, "TEXT") {
		cmd.Args = cobra.MinimumNArgs(2)
	}
	r.jsonFlag(cmd)
	cmd.RunE = connector(r.connect).call(func(ctx context.Context, server *client.Client, args []string) error {
		if len(args) > 1 {
			body = map[string]string{"text": strings.Join(args[1:], " ")}
		}
		var task agent.Summary
		if err := server.Call(ctx, method, client.TaskPath(args[0])+path, body, &task); err != nil {
			return err
		}
		return r.show(task)
	})
	return cmd
}

func (r *remote) tasksCommand() *cobra.Command {
	var all bool
	cmd := &cobra.Command{Use: "tasks", Short: "List tasks, newest first", Args: cobra.NoArgs}
	cmd.Flags().BoolVar(&all, "all", false, fmt.Sprintf("list more than the newest %d", pageSize))
	r.jsonFlag(cmd)
	cmd.RunE = connector(r.connect).call(func(ctx context.Context, server *client.Client, _ []string) error {
		tasks, err := listPages(ctx, server, "/tasks", func(page api.TaskPage) ([]agent.Summary, string) {
			if !all {
				page.Next = ""
			}
			return page.Tasks, page.Next
		})
		if err != nil {
			return err
		}
		if r.json {
			return r.printJSON(tasks)
		}
		return r.printTable(tasks)
	})
	return cmd
}

func (r *remote) fileCommand() *cobra.Command {
	cmd := &cobra.Command{Use: "file ID NAME", Short: "Write a file that a task downloaded to stdout", Args: cobra.ExactArgs(2)}
	cmd.RunE = connector(r.connect).call(func(ctx context.Context, server *client.Client, args []string) error {
		var task agent.Summary
		if err := server.Call(ctx, http.MethodGet, client.TaskPath(args[0]), nil, &task); err != nil {
			return err
		}
		at := slices.IndexFunc(task.Files, func(file agent.File) bool { return file.Name == args[1] || file.Key == args[1] })
		if at < 0 {
			return fmt.Errorf("task %s has no file %q: legwork remote status %[1]s lists its files", task.ID, args[1])
		}
		var content []byte
		if err := server.Call(ctx, http.MethodGet, fmt.Sprint(client.TaskPath(task.ID), "/files/", at+1), nil, &content); err != nil {
			return err
		}
		_, err := r.stdout.Write(content)
		return err
	})
	return cmd
}

func listPages[Page, Item any](ctx context.Context, server *client.Client, path string, split func(Page) (items []Item, next string)) ([]Item, error) {
	all := []Item{}
	for cursor := ""; ; {
		var page Page
		if err := server.Call(ctx, http.MethodGet, fmt.Sprint(path, "?limit=", pageSize, "&cursor=", url.QueryEscape(cursor)), nil, &page); err != nil {
			return nil, err
		}
		items, next := split(page)
		if all, cursor = append(all, items...), next; cursor == "" {
			return all, nil
		}
	}
}

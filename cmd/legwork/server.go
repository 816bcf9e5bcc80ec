package main

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"

	"github.com/spf13/cobra"

	"github.com/legwork/legwork/agent"
	"github.com/legwork/legwork/internal/api"
	"github.com/legwork/legwork/internal/client"
	"github.com/legwork/legwork/internal/service"
)

// serverFlag lets a command of this machine act through a server. It has no setting, so that
// LEGWORK_SERVER, which is for legwork remote, sends no local task away.
func (a *app) serverFlag(cmd *cobra.Command) {
	cmd.Flags().StringVar(&a.server, "server", "", "act through the server at this `URL`, with the token in LEGWORK_TOKEN")
}

func (a *app) remote() *remote { return &remote{a, a.server} }

// runOnServer is run for a task that --server sends away.
func (a *app) runOnServer(ctx context.Context, asked request) error {
	if a.model != "" || asked.options.Headed || a.csv {
		return errors.New("--server does not go with --model, --headed or --csv: leave them out")
	}
	// A request has the names of the options.
	options, err := json.Marshal(asked.options)
	if err != nil {
		return err
	}
	request := service.Request{ID: asked.id, Goal: asked.goal, Secrets: asked.secrets}
	if err := service.DecodeStrictly(options, &request); err != nil {
		return err
	}
	return a.remote().connect(ctx, 0, func(server *client.Client) error {
		task, _, err := server.Create(ctx, request)
		if err != nil {
			return err
		}
		fmt.Fprintf(a.stderr, "Task %s\n", task.ID)
		return a.remote().follow(ctx, server, task.ID)
	})
}

// onServer makes one call about the named task of the server, or else its newest, and shows the task.
func (a *app) onServer(ctx context.Context, args []string, method, path string) error {
	return a.remote().connect(ctx, 0, func(server *client.Client) error {
		if len(args) == 0 {
			var page api.TaskPage
			if err := server.Call(ctx, http.MethodGet, "/tasks?limit=1", nil, &page); err != nil {
				return err
			}
			if len(page.Tasks) == 0 {
				return errors.New("the server has no tasks yet")
			}
			args = []string{cmp.Or(page.Tasks[0].Parent, page.Tasks[0].ID)}
		}
		var task agent.Summary
		if err := server.Call(ctx, method, client.TaskPath(args[0])+path, nil, &task); err != nil {
			return err
		}
		return a.remote().show(task)
	})
}

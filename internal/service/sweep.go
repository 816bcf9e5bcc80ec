package service

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"sync"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/legwork/legwork/agent"
)

const (
	// creationGrace is longer than a request takes from storing a run to storing its task.
	creationGrace = 5 * time.Minute
	sweepWorkers  = 8
)

// Sweep restarts each task whose execution was lost, reaps browsers, and deletes what is past
// its retention. Its cost grows with those and with the unfinished tasks, not with all that are stored.
func (s *Service) Sweep(ctx context.Context) error {
	held, err := s.restartLost(ctx)
	// A task that could not be read may hold any context.
	if err == nil && s.Reap != nil {
		err = s.Reap(ctx, held)
	}
	return errors.Join(err, s.deleteExpired(ctx))
}

// restartLost also returns the browser contexts of the tasks that it has seen.
func (s *Service) restartLost(ctx context.Context) (map[string]bool, error) {
	var mu sync.Mutex
	held := map[string]bool{}
	// One task's failure must not keep the others from their turn, so nothing is cancelled.
	var group errgroup.Group
	group.SetLimit(sweepWorkers)
	for entry, err := range s.openRuns().All(ctx) {
		if err != nil {
			return nil, errors.Join(err, group.Wait())
		}
		group.Go(func() error {
			task, err := s.Worker.Store.Get(ctx, entry.Name)
			switch {
			case errors.Is(err, agent.ErrNotFound) && time.Since(entry.Value.Created) > creationGrace:
				return s.openRuns().Delete(ctx, entry.Name)
			case errors.Is(err, agent.ErrNotFound):
				return nil
			case err != nil:
				return err
			}
			if session := task.State.Session; session != nil {
				mu.Lock()
				held[session.Context] = true
				mu.Unlock()
			}
			if err := s.keepGoing(ctx, task, entry.Value); err != nil {
				return fmt.Errorf("restart task %s: %w", task.ID, err)
			}
			return nil
		})
	}
	return held, group.Wait()
}

func (s *Service) deleteExpired(ctx context.Context) error {
	if s.Retention == 0 {
		return nil
	}
	cutoff := time.Now().Add(-s.Retention).UTC()
	err := s.deleteTasks(ctx, cutoff.Format(stampLayout))
	if s.Expire != nil {
		err = errors.Join(err, s.Expire(ctx, cutoff))
	}
	return err
}

func (s *Service) deleteTasks(ctx context.Context, cutoff string) error {
	var group errgroup.Group
	group.SetLimit(sweepWorkers)
	for entry, err := range s.closedRuns().All(ctx) {
		created, id, _ := strings.Cut(entry.Name, "#")
		if err != nil || created > cutoff {
			return errors.Join(err, group.Wait())
		}
		group.Go(func() error {
			// If an earlier sweep died halfway, the id may be a new task's by now.
			task, err := s.Worker.Store.Get(ctx, id)
			if err == nil && closedName(task) == entry.Name {
				err = s.DeleteTask(ctx, id)
			}
			if err != nil && !errors.Is(err, agent.ErrNotFound) {
				return err
			}
			return s.closedRuns().Delete(ctx, entry.Name)
		})
	}
	return group.Wait()
}

package agent

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/legwork/legwork/browser"
)

const (
	// visitTime bounds the work on a person's gestures, their picture included.
	visitTime = 45 * time.Second
	// maxPersonsDoubts is how many of a person's latest submits the planner is kept from repeating.
	maxPersonsDoubts = maxDoubts / 2
)

// visit is a step for a person. What goes wrong in the browser is theirs to read, and does not fail the task.
func (s *step) visit(ctx context.Context, batches [][]byte) error {
	ctx, interrupt := context.WithTimeout(ctx, visitTime)
	lasting, cancel := outlive(ctx, wrapUpTime)
	var renewal sync.WaitGroup
	renewal.Go(func() { s.lease.keepAlive(lasting, interrupt) })
	defer renewal.Wait()
	defer cancel()
	defer interrupt()
	defer s.detach()

	state, old := &s.task.State, s.task.State.Checkpoint
	state.recoverJournal()
	err := s.followPerson(ctx, lasting, batches)
	if s.session != nil {
		_, unsaved := s.saveCheckpoint(ctx, lasting, s.task)
		if state.Session, err = s.handle(), cmp.Or(err, unsaved); unsaved != nil {
			state.Checkpoint = old
		}
	}
	if err != nil {
		state.Wait.Note = clipJSON(s.secrets.redact(err.Error()), maxDetail)
	}
	if err = s.lease.release(lasting, s.task); err == nil && old != "" && old != state.Checkpoint {
		_ = s.worker.Store.DeleteFile(lasting, s.task.ID, old) // That only leaves a sealed file that nothing names.
	}
	return err
}

func (s *step) followPerson(ctx, lasting context.Context, batches [][]byte) (err error) {
	var gestures []Gesture
	for _, sealed := range batches {
		var batch []Gesture
		if err := unseal(ctx, s.worker.Sealer, s.task.ID, sealed, &batch); err != nil {
			return fmt.Errorf("decrypt the gestures: %w", err)
		}
		gestures = append(gestures, batch...)
	}
	if s.secrets, err = openSecrets(ctx, s.worker.Sealer, s.task); err != nil {
		return err
	}
	// What a person sends needs no approval. Every other rule of the gate holds.
	free := s.task.Options
	free.Approve, free.ReadOnly = false, false
	s.gate = s.newGate()
	s.gate.options = &free
	if err := s.attach(ctx, lasting); err != nil {
		return err
	}
	for _, gesture := range gestures {
		var detail string
		if detail, err = s.gesture(ctx, lasting, gesture); err != nil {
			break // What follows was meant for a page that this gesture did not bring about.
		}
		s.task.State.Wait.Note = clipJSON(s.secrets.redact(detail), maxDetail)
	}
	_, unseen := s.showLive(ctx)
	return cmp.Or(err, unseen)
}

func (s *step) gesture(ctx, lasting context.Context, gesture Gesture) (detail string, err error) {
	a := &attempt{step: s, action: gesture.Action}
	if len(s.secrets.named(gesture.Text)) > 0 {
		return "", errors.New("only the planner can type a secret by its name")
	}
	prepared, err := a.prepare(ctx)
	if err == nil && s.task.State.doubtGesture(a.action, *a.target) {
		err = s.lease.save(lasting, s.task)
	}
	var result browser.Result
	if err == nil {
		result, err = prepared.Send(ctx)
	}
	if err != nil && gesture.Text != "" { // The browser quotes what it could not type.
		err = errors.New(strings.ReplaceAll(err.Error(), fmt.Sprintf("%q", gesture.Text), hiddenText))
	}
	return result.Detail, err
}

// doubtGesture makes a doubt of a gesture that may submit something, so that the planner cannot
// place a person's order again. It reports whether it did.
func (s *state) doubtGesture(action browser.Action, target browser.Target) bool {
	// What is typed may be a password, so only the verb is told.
	told := Record{Action: Action{Action: browser.Action{Do: action.Do}}, Role: clipJSON(target.Role, 32), Name: clipJSON(target.Name, maxName)}
	in := identify(action, told, target)
	space := action.Key == " " || strings.EqualFold(action.Key, "space") || strings.Contains(action.Text, " ")
	activates := action.Do == browser.Click || action.Do == browser.DoubleClick ||
		enterKey.MatchString(action.Key) || strings.Contains(action.Text, "\n") || (space && target.Role == "button")
	if !activates || target.Name+target.Form == "" || target.Role == "searchbox" || !(in.Submits || wordedAsChange(action, target)) {
		return false
	}
	// Were it loose, a click on a CAPTCHA would bar every action on its page.
	in.What, in.ByPerson, in.Loose = "a person's "+in.What, true, false
	s.Doubts = slices.DeleteFunc(s.Doubts, func(old input) bool { return old.ByPerson && old.key() == in.key() && old.Form == in.Form })
	var theirs []int
	for i, doubt := range s.Doubts {
		if doubt.ByPerson {
			theirs = append(theirs, i)
		}
	}
	if len(theirs) >= maxPersonsDoubts {
		s.Doubts = slices.Delete(s.Doubts, theirs[0], theirs[0]+1)
	}
	s.Doubts = append(s.Doubts, *in)
	return true
}

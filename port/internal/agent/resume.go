package agent

import (
	"context"
	"errors"
	"strings"

	"taidiff/port/internal/llm"
	"taidiff/port/internal/text"
	"taidiff/port/py"
)

const (
	interrupted = "error: tai was stopped while this call was running, so it may have done all, part or none of its" +
		" work. Check before you repeat it."
	notRun = "error: not run, because the turn ended first"
	masked = "error: not run, because its arguments were saved with a mask in place of a secret's value"
)

// LoadSession gives a new agent the latest history that its id has in this workspace.
func (a *Agent) LoadSession() error {
	if a.Session != 0 {
		return nil
	}
	session, err := a.Store.LatestSession(py.FSDecode(a.Host.Workspace))
	if err != nil {
		return err
	}
	messages, err := a.Store.SessionMessages(session)
	if err != nil {
		return err
	}
	if len(messages) == 0 {
		return errors.New("there is no session to resume in this folder")
	}
	a.Session = session
	for _, message := range messages {
		a.take(llm.ParseMessage(message))
	}
	return nil
}

// ResumeTurn finishes the latest turn and gives its answer, which is only repeated if it was finished already.
func (a *Agent) ResumeTurn(ctx context.Context) (string, error) {
	if err := a.LoadSession(); err != nil {
		return "", err
	}
	prompt, ok := lastPrompt(a.Messages)
	if !ok {
		return "", errors.New("the latest session ended before its prompt was saved; give the prompt again")
	}
	if last := a.Messages[len(a.Messages)-1]; last.Role == llm.RoleAssistant && len(last.Calls) == 0 {
		return last.Content, nil
	}
	return a.turn(ctx, prompt.Content, true)
}

// settleCalls gives a result to each call that an unfinished turn left. None that was started runs again.
func (a *Agent) settleCalls(ctx context.Context, run bool) error {
	for _, call := range pendingCalls(a.Messages) {
		result, err := a.settle(ctx, call, run)
		if err != nil {
			return err
		}
		if err := a.Add(resultMessage(call.ID, result)); err != nil {
			return err
		}
	}
	return nil
}

func (a *Agent) settle(ctx context.Context, call llm.ToolCall, run bool) (string, error) {
	step, err := a.Store.LatestStep(a.Session)
	if err != nil {
		return "", err
	}
	outcome, err := a.Store.CallOutcome(step, call.ID)
	switch {
	case err != nil || outcome.Finished:
		return outcome.Result, err
	case outcome.Started:
		a.Host.UI.Note(call.Name + " was interrupted, and is not run again")
		_, err = a.Store.AddAudit(call.ID, call.Name, call.Arguments, "interrupted", interrupted)
		return interrupted, err
	case run && strings.Contains(call.Arguments, text.MaskStart):
		return masked, nil
	case run:
		return a.runCall(ctx, call, step)
	}
	return notRun, nil
}

package host

import (
	"cmp"
	"context"

	"taidiff/port/py"
)

// Denied is the user's refusal, with any guidance for the model.
type Denied struct{ Guidance string }

func (d Denied) Error() string { return "denied: " + cmp.Or(d.Guidance, "the user said no") }

// Approval gets the user's consent to what a tool is about to do.
type Approval struct {
	UI         UI
	ApproveAll bool
}

// Require gives nil if the action may go ahead, and otherwise Denied. Any answer but yes or no is guidance.
func (a Approval) Require(ctx context.Context, action string) error {
	if a.ApproveAll {
		return nil
	}
	answer, ok := a.UI.Ask(ctx, "Allow "+action+"? [y/N, or say what to do instead]")
	if !ok {
		return Denied{"nobody is there to approve this; the user can pass --yes"}
	}
	answer = py.Strip(answer)
	switch py.Lower(answer) {
	case "y", "yes":
		return nil
	case "n", "no":
		return Denied{}
	}
	return Denied{answer}
}

package cases

import (
	"errors"
	"fmt"
	"reflect"
	"slices"
	"strings"
)

// signals are the names that a reply's `signal` may have.
var signals = []string{"HUP", "INT", "QUIT", "KILL", "USR1", "USR2", "TERM"}

func (r *Reply) checkSignal() error {
	timingOnly := Reply{
		Lane: r.Lane, LaneBy: r.LaneBy, Times: r.Times, Optional: r.Optional,
		Require: r.Require, Forbid: r.Forbid, Hold: r.Hold, Signal: r.Signal,
	}
	switch {
	case r.Signal == "":
		return nil
	case !slices.Contains(signals, r.Signal):
		return fmt.Errorf("signal is %q; use one of %s", r.Signal, strings.Join(signals, ", "))
	case !reflect.DeepEqual(*r, timingOnly):
		return errors.New("a signal is sent in place of a reply; move the rest to a reply of its own")
	}
	return nil
}
